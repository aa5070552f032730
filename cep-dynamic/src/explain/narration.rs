//! The moments of a story as sentences, for the text and the page alike.

use std::collections::HashMap;

use super::story::{EventNumber, Moment, Note, Occasion, PathId, RunNumber, Story, What};

use super::words::{self, counted, joined};

const KEYLESS: &str = "no run or window sees it, as a part of its key is absent";

pub struct Narrator<'a> {
    pub story: &'a Story,
    /// How many events of the whole input lack a part of their key.
    pub keyless: u64,
    /// What to say after the count of late events.
    pub on_lateness: &'static str,
    pub title: String,
    /// The file and line of each event, or an empty text.
    pub origins: Vec<String>,
}

pub struct Heading {
    /// As `#3` for an event, or what stands in for one.
    pub label: String,
    pub place: String,
    pub event: Option<String>,
}

pub struct Sentence {
    pub tone: Tone,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Window,
    Pass,
    Close,
    Take,
    Held,
    End,
    Timeout,
    Muted,
    Match,
}

impl Tone {
    pub fn of(what: &What) -> Self {
        match what {
            What::Takes(_) => Self::Take,
            What::Passes { .. } | What::MissesWindow { .. } => Self::Pass,
            What::Closes { .. } => Self::Close,
            What::Ends(_)
            | What::Refused(_)
            | What::Skipped { .. }
            | What::GivesWay { .. }
            | What::Dropped(_)
            | What::Doubted(_)
            | What::Forgotten { .. } => Self::End,
            What::EntersWindow { .. } | What::EmptiesWindow { .. } => Self::Window,
            What::Muted(_) => Self::Muted,
            What::Held => Self::Held,
            What::Match => Self::Match,
            What::Timeout(_) => Self::Timeout,
        }
    }

    /// Its class in the page's style sheet.
    pub fn class(self) -> &'static str {
        match self {
            Self::Window => "window",
            Self::Muted => "muted",
            Self::Pass => "pass",
            Self::Close => "close",
            Self::Take => "take",
            Self::Held => "held",
            Self::End => "end",
            Self::Timeout => "timeout",
            Self::Match => "match",
        }
    }
}

pub fn label(event: EventNumber) -> String {
    format!("#{}", event.0 + 1)
}

impl Narrator<'_> {
    pub fn run(&self, path: PathId) -> RunNumber {
        self.story.paths[path.0].run
    }

    pub fn heading(&self, moment: &Moment) -> Heading {
        let time = moment.time.map(|time| time.to_string());
        let without_event = |label: &str| Heading {
            label: label.to_owned(),
            place: time.clone().unwrap_or_default(),
            event: None,
        };
        match moment.occasion {
            Occasion::Event(number) | Occasion::Refused(number, _) | Occasion::Keyless(number) => {
                Heading {
                    label: label(number),
                    place: joined(
                        time.iter().chain([&self.origins[number.0]]).filter(|it| !it.is_empty()),
                        "  ",
                    ),
                    event: Some(words::event(&self.story.events[number.0])),
                }
            }
            Occasion::TimePassing => without_event("time reaches"),
            Occasion::EndOfInput => without_event("end of input"),
        }
    }

    /// Runs that pass over an event for the same reason share a sentence.
    pub fn sentences(&self, moment: &Moment) -> Vec<Sentence> {
        let mut passers = HashMap::<_, Vec<usize>>::new();
        for note in &moment.notes {
            if let (Some(path), What::Passes { wait, why }) = (note.path, &note.what) {
                passers.entry((wait, why)).or_default().push(self.run(path).0);
            }
        }
        let told = moment.notes.iter().filter_map(|note| {
            let text = match (note.path, &note.what) {
                (Some(_), What::Passes { wait, why }) => match &passers.remove(&(wait, why))?[..] {
                    [_] => self.sentence(note),
                    runs => format!("runs {} still wait for {wait}: {why}", joined(runs, ", ")),
                },
                _ => self.sentence(note),
            };
            Some(Sentence { tone: Tone::of(&note.what), text })
        });
        let refusal = match &moment.occasion {
            Occasion::Refused(_, why) => {
                Some(Sentence { tone: Tone::End, text: format!("no run sees it, as {why}") })
            }
            Occasion::Keyless(_) => Some(Sentence { tone: Tone::End, text: KEYLESS.to_owned() }),
            _ => None,
        };
        told.chain(refusal).collect()
    }

    pub fn sentence(&self, note: &Note) -> String {
        let Some(path) = note.path else { return self.of_no_run(&note.what) };
        let run = format!("run {}", self.run(path).0);
        match &note.what {
            What::Takes(child) => match (&self.story.paths[child.0].stage, self.run(*child).0) {
                (stage, _) if note.is_ending => format!("{run} takes it as `{stage}`"),
                (stage, new) => format!("run {new} branches off {run}, and takes it as `{stage}`"),
            },
            What::Passes { wait, why } => format!("{run} still waits for {wait}: {why}"),
            What::Closes { wait, why } => format!("{run} stops waiting for {wait}: {why}"),
            What::Ends(why) => format!("{run} ends: {why}"),
            What::Held => format!("{run} completes, and its match is held for the skip strategy"),
            What::Match => format!("{run} matches: {}", self.steps(path)),
            What::Refused(why) => format!("{run} completes, but `having` refuses it: {why}"),
            What::Timeout(why) => format!("{run} times out: {why}"),
            What::Skipped { by, strategy, was_held } => format!(
                "{}{run} is dropped by `{strategy}`, after the match of run {}",
                if *was_held { "the held match of " } else { "" },
                self.run(*by).0
            ),
            What::GivesWay { by, is_older, was_held } => format!(
                "{}{run} gives way to run {}, which is {}",
                if *was_held { "the held match of " } else { "" },
                self.run(*by).0,
                if *is_older { "newer" } else { "preferred" }
            ),
            What::Dropped(why) => format!("{run} is given up: {why}"),
            What::Doubted(why) => {
                format!("{run} completes, but may have been cut short earlier, when {why}")
            }
            What::Muted(until) => {
                format!("{run} completes, but is not reported: the key is muted until {until}")
            }
            What::EntersWindow { .. }
            | What::EmptiesWindow { .. }
            | What::MissesWindow { .. }
            | What::Forgotten { .. } => self.of_no_run(&note.what),
        }
    }

    fn of_no_run(&self, what: &What) -> String {
        match what {
            What::Takes(child) => {
                let stage = &self.story.paths[child.0].stage;
                format!("run {} starts, and takes it as `{stage}`", self.run(*child).0)
            }
            What::Passes { wait, why } => format!("no run starts at {wait}: {why}"),
            What::EntersWindow { window, holds } => {
                let events = counted(*holds, "event", "events");
                format!("it enters the window `{window}`, which then holds {events}")
            }
            What::EmptiesWindow { window, why } => {
                format!("it empties the window `{window}`: {why}")
            }
            What::MissesWindow { window, why } => {
                format!("it does not enter the window `{window}`: {why}")
            }
            What::Forgotten { event, why } => {
                format!(
                    "after this, {} is lost to the key's windows, `lag` or mute: {why}",
                    label(*event)
                )
            }
            _ => unreachable!("all else happens to a run"),
        }
    }

    /// As in `fails #1 #2, success #4`.
    pub fn steps(&self, path: PathId) -> String {
        const MOST_LISTED: usize = 8;
        let steps = self.story.steps(path);
        let stages = steps.chunk_by(|one, other| one.stage == other.stage).map(|taken| {
            let events = match taken {
                [first, .., last] if taken.len() > MOST_LISTED => {
                    format!(
                        "{} … {} ({} events)",
                        label(first.event),
                        label(last.event),
                        taken.len()
                    )
                }
                _ => joined(taken.iter().map(|step| label(step.event)), " "),
            };
            format!("`{}` {events}", taken[0].stage)
        });
        joined(stages, ", ")
    }
}
