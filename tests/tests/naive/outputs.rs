//! What comes out of a matcher, in a form that all three can give.

use std::fmt::{self, Display, Formatter};

use crate::patterns::tree::{Millis, Value};

/// One for each call of a script.
pub type Outputs = Vec<Answer>;

pub struct Answer {
    pub reports: Vec<Report>,
    /// A muted match that could have been reported, and the match that was in its place. Only the naive
    /// matcher gives them.
    pub stand_ins: Vec<(String, String)>,
    pub counts: Counts,
    /// The naive matcher gives the most that the rules allow.
    pub remembered_keys: u64,
}

impl Answer {
    pub fn has_loss(&self) -> bool {
        self.reports.iter().any(|report| matches!(report.outcome, Outcome::Lost))
    }
}

/// Of all calls so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub matches: u64,
    pub muted: u64,
    pub keyless: u64,
}

pub struct Report {
    pub outcome: Outcome,
    pub key: Vec<Value>,
    /// The stage's name and the event's id.
    pub events: Vec<(String, u32)>,
    pub time: Millis,
    /// The values of `emit`, or of `emit on timeout`.
    pub emit: Vec<Value>,
}

pub enum Outcome {
    Match,
    Timeout {
        has_matched: bool,
    },
    Late,
    /// A run, an event or a mute was lost at a limit.
    Lost,
}

impl Report {
    pub fn late(id: u32, time: Millis) -> Self {
        let events = vec![(String::new(), id)];
        Self { outcome: Outcome::Late, key: Vec::new(), events, time, emit: Vec::new() }
    }

    pub fn lost() -> Self {
        Self { outcome: Outcome::Lost, events: Vec::new(), ..Self::late(0, 0) }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.outcome {
            Outcome::Match => write!(f, "match")?,
            Outcome::Timeout { has_matched: false } => write!(f, "timeout")?,
            Outcome::Timeout { has_matched: true } => write!(f, "timeout after a match")?,
            Outcome::Lost => write!(f, "lost")?,
            Outcome::Late => write!(f, "late")?,
        }
        self.key.iter().try_for_each(|part| write!(f, " /{part}"))?;
        self.events.iter().try_for_each(|(stage, id)| write!(f, " {stage}:{id}"))?;
        write!(f, " @{}", self.time)?;
        self.emit.iter().try_for_each(|value| write!(f, " {value}"))
    }
}
