//! How far rows are out of order. A lone row that leaps ahead has a wrong date, and is no disorder.

use cep_dynamic::{TimeDelta, Timestamp};
use cep_runtime::__private::confirms;

/// If more rows than one in this many seem to have wrong dates, they are more likely out of order.
const ROWS_FOR_A_WRONG_DATE: u64 = 100;

pub struct Disorder {
    jump: TimeDelta,
    rows: u64,
    /// Without the wrong dates and the suspect.
    newest: Timestamp,
    suspect: Option<Timestamp>,
    /// The furthest that a row was behind `newest`.
    lag: TimeDelta,
    wrong_dates: u64,
    earliest_wrong: Timestamp,
    /// The furthest that a row was behind one with a wrong date.
    lag_behind_wrong: TimeDelta,
}

impl Disorder {
    pub fn new(jump: TimeDelta) -> Self {
        Self {
            jump,
            rows: 0,
            newest: Timestamp::MIN,
            suspect: None,
            lag: TimeDelta::ZERO,
            wrong_dates: 0,
            earliest_wrong: Timestamp::MAX,
            lag_behind_wrong: TimeDelta::ZERO,
        }
    }

    #[inline]
    pub fn note(&mut self, time: Timestamp) {
        self.rows += 1;
        if let Some(suspect) = self.suspect.take() {
            self.judge(suspect, time);
        }
        if time < self.newest {
            self.lag = self.lag.max(self.newest - time);
        } else if time - self.newest > self.jump {
            self.suspect = Some(time);
        } else {
            self.newest = time;
        }
    }

    #[cold]
    fn judge(&mut self, suspect: Timestamp, next: Timestamp) {
        if confirms(self.newest, suspect, next, self.jump) {
            self.newest = suspect;
        } else {
            (self.wrong_dates, self.earliest_wrong) =
                (self.wrong_dates + 1, self.earliest_wrong.min(suspect));
            self.lag_behind_wrong = self.lag_behind_wrong.max(suspect - next);
        }
    }

    /// Whether other rows have come near a date that seemed wrong.
    fn has_reached_wrong_date(&self, is_at_end: bool) -> bool {
        let reached = self.suspect.filter(|_| is_at_end).unwrap_or(self.newest);
        self.earliest_wrong - reached <= self.jump
    }

    /// Whether a matcher that allows so much disorder would not give the results of the sorted rows.
    #[inline]
    pub fn needs_sorting(&self, tolerance: TimeDelta, is_at_end: bool) -> bool {
        let is_common = || is_at_end && self.wrong_dates * ROWS_FOR_A_WRONG_DATE > self.rows;
        self.lag > tolerance
            || (self.wrong_dates > 0 && (self.has_reached_wrong_date(is_at_end) || is_common()))
    }

    /// The `out_of_order` with which no row would have been late.
    pub fn lag_of_a_stream(&self) -> TimeDelta {
        let is_real = self.wrong_dates > 0 && self.has_reached_wrong_date(true);
        if is_real { self.lag.max(self.lag_behind_wrong) } else { self.lag }
    }
}
