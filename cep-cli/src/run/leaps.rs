//! The rows whose times leap ahead, so that one which is rejected can be named.

use std::collections::VecDeque;

use cep_dynamic::{TimeDelta, Timestamp};

use crate::input::rows::{Origin, RowView};

/// A verdict comes within a few events.
const MOST_KEPT: usize = 16;

pub struct Leaps {
    jump: TimeDelta,
    /// The times of the last two rows. A wrong date can follow another.
    previous: [Timestamp; 2],
    kept: VecDeque<(Timestamp, Origin)>,
    has_just_leapt: bool,
}

impl Leaps {
    pub fn new(jump: TimeDelta, reached: Timestamp) -> Self {
        Self { jump, previous: [reached; 2], kept: VecDeque::new(), has_just_leapt: false }
    }

    #[inline]
    pub fn note(&mut self, row: RowView<'_>) {
        let [older, latest] = std::mem::replace(&mut self.previous, [row.time; 2]);
        self.previous[0] = latest;
        self.has_just_leapt = false;
        if row.time - older.min(latest) > self.jump {
            self.has_just_leapt = latest > Timestamp::MIN && row.time - latest > self.jump;
            self.kept.truncate(MOST_KEPT - 1);
            self.kept.push_front((row.time, row.origin));
        }
    }

    /// `None` for a row of an earlier run.
    pub fn origin_of(&self, time: Timestamp) -> Option<Origin> {
        self.kept.iter().find(|(own, _)| *own == time).map(|(_, origin)| *origin)
    }

    /// The last row, if it has leapt.
    pub fn unconfirmed(&self) -> Option<(Timestamp, Origin)> {
        self.kept.front().copied().filter(|_| self.has_just_leapt)
    }
}
