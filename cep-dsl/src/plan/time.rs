//! How an event's time is read, and the timers of the waits.

use std::collections::BTreeSet;

use crate::automaton::Automaton;
use crate::model::{Duration, FieldId, Table, Time, ids};
use crate::vocabulary::Nanos;

ids!(TimerId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EventTime {
    pub field: FieldId,
    /// What an integer field counts. `None` if the field is a `timestamp`.
    pub unit: Option<Nanos>,
}

impl EventTime {
    /// `None` under processing time.
    pub fn new(time: Time) -> Option<Self> {
        match time {
            Time::Processing => None,
            Time::Timestamp(field) => Some(Self { field, unit: None }),
            Time::Integer { field, unit } => Some(Self { field, unit: Some(unit) }),
        }
    }

    /// The nanoseconds since the epoch, from the field's integer or its timestamp's nanoseconds.
    #[inline]
    pub fn nanos(self, value: i128) -> i128 {
        // An integer field has at most 64 bits and a unit is at most a day, so this cannot overflow.
        self.unit.map_or(value, |unit| value * unit.0)
    }
}

pub(super) fn timers(automaton: &Automaton) -> Table<TimerId, Duration> {
    let durations = automaton.waits.values().iter().filter_map(|wait| wait.timer);
    BTreeSet::from_iter(durations).into_iter().collect()
}
