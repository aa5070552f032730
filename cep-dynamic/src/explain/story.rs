//! What a recorder has seen. Its reasons are plain text, with pattern text between backticks.

use cep_runtime::Timestamp;

use crate::Record;

/// An index into [`Story::events`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventNumber(pub usize);

/// An index into [`Story::paths`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathId(pub usize);

/// Counted from 1. A run that takes an event and cannot also go on without it keeps its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunNumber(pub usize);

#[derive(Debug, Default)]
pub struct Story {
    /// In the order of arrival.
    pub events: Vec<Record>,
    /// Only those that a note names were really taken.
    pub paths: Vec<Path>,
    /// In the order of matching.
    pub moments: Vec<Moment>,
    /// It passed [`Story::MOST_WORK`], and tells only the beginning.
    pub is_cut: bool,
}

/// The events that a run has taken: those of `before`, and one more.
#[derive(Debug)]
pub struct Path {
    pub run: RunNumber,
    pub before: Option<PathId>,
    pub stage: String,
    /// Stages that are written later have greater ranks, but all in one `any_of` or `all_of` share one.
    pub stage_rank: usize,
    pub event: EventNumber,
    pub len: usize,
}

#[derive(Debug)]
pub struct Moment {
    /// `None` for the end of input, and for an event that never had its turn.
    pub time: Option<Timestamp>,
    pub occasion: Occasion,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Occasion {
    Event(EventNumber),
    /// The event was late or rejected, for this reason.
    Refused(EventNumber, String),
    /// A part of the event's key is absent.
    Keyless(EventNumber),
    /// A deadline, or a limit that another key's event reached.
    TimePassing,
    EndOfInput,
}

#[derive(Debug)]
pub struct Note {
    /// `None` for the empty run, which every event is offered to.
    pub path: Option<PathId>,
    pub what: What,
    /// The path has no open wait after this. Each has one such note, unless the story is cut.
    pub is_ending: bool,
}

#[derive(Debug, PartialEq)]
pub enum What {
    /// It takes the event, which makes this path. If that has another run's number, it branches.
    Takes(PathId),
    /// A wait does not take the event, and stays open. `wait` is as in "`followed_by paid`".
    Passes {
        wait: String,
        why: String,
    },
    /// A wait closes without taking an event.
    Closes {
        wait: String,
        why: String,
    },
    /// It is over, with no report.
    Ends(String),
    /// It has completed, and the skip strategy holds the match back for an earlier run.
    Held,
    Match,
    /// It has completed, but `having` fails for this reason.
    Refused(String),
    Timeout(String),
    /// The match with the path `by` drops the run, or its held match.
    Skipped {
        by: PathId,
        strategy: String,
        was_held: bool,
    },
    /// `choose` keeps the path `by` in place of the run, or of its held match.
    GivesWay {
        by: PathId,
        is_older: bool,
        was_held: bool,
    },
    Dropped(String),
    /// Its match goes out as given up, since a run that was lost for this reason might have replaced it.
    Doubted(String),
    /// Its match is not reported, as its key is muted up to this time.
    Muted(Timestamp),
    /// The event enters a window, which then holds so many. These three have no path.
    EntersWindow {
        window: String,
        holds: usize,
    },
    EmptiesWindow {
        window: String,
        why: String,
    },
    MissesWindow {
        window: String,
        why: String,
    },
    /// An event is lost to its windows, or the mute that it began is, for this reason. It has no path.
    Forgotten {
        event: EventNumber,
        why: String,
    },
}

impl Occasion {
    pub fn event(&self) -> Option<EventNumber> {
        match *self {
            Self::Event(number) | Self::Refused(number, _) | Self::Keyless(number) => Some(number),
            Self::TimePassing | Self::EndOfInput => None,
        }
    }
}

impl What {
    pub(super) fn is_release(&self) -> bool {
        matches!(self, Self::Match | Self::Doubted(_) | Self::Muted(_))
    }
}

impl Story {
    /// The most events, and the most notes, that are kept. A long run's note counts several times.
    pub const MOST_WORK: usize = 500_000;

    /// The steps of a path, from its first event on.
    pub fn steps(&self, id: PathId) -> Vec<&Path> {
        let backwards = std::iter::successors(Some(&self.paths[id.0]), |path| {
            Some(&self.paths[path.before?.0])
        });
        let mut steps = Vec::from_iter(backwards);
        steps.reverse();
        steps
    }
}
