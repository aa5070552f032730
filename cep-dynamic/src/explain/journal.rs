//! A story while it is written: its moments, and which of its runs are alive.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cep_dsl::internal::model::{Id, NodeId};
use cep_runtime::__private::prelude::{Route, Trace};
use cep_runtime::Timestamp;

use super::story::{EventNumber, Moment, Note, Occasion, Path, PathId, RunNumber, Story, What};
use crate::Record;
use crate::machine::Interpreter;

#[derive(Default)]
pub(super) struct Journal {
    story: Story,
    /// By the address of a record's values, which the story keeps alive.
    numbers: HashMap<usize, EventNumber>,
    /// For each event, the routes on which it has the wanted key, as bits.
    routes: Vec<u32>,
    /// The paths that follow on a path with an event. They differ in their stages.
    followers: HashMap<(Option<PathId>, EventNumber), Vec<PathId>>,
    runs: usize,
    /// With what each waits for, in words.
    live: BTreeMap<PathId, String>,
    /// Where the present moment tells of each completion.
    completions: HashMap<PathId, usize>,
    /// The event that the last moment is about, until something else happens.
    pub(super) in_hand: Option<EventNumber>,
    pub(super) last_match: Option<PathId>,
    /// Why the run that is about to time out has lost its last waits, if not to `within`.
    pub(super) expiry: Option<(PathId, String)>,
    /// Runs were given up to make room for the event in hand.
    pub(super) is_short_of_room: bool,
    /// The next output is a held match that goes out as given up.
    pub(super) is_doubting: bool,
    work: usize,
}

fn address(record: &Record) -> usize {
    std::ptr::from_ref(record.row()).addr()
}

impl Journal {
    pub(super) fn admit(&mut self, record: &Record, routes: u32) -> Option<EventNumber> {
        let (number, is_wanted) = (EventNumber(self.story.events.len()), routes != 0);
        self.story.is_cut |= is_wanted && number.0 >= Story::MOST_WORK;
        self.in_hand = None;
        (is_wanted && !self.story.is_cut).then(|| {
            self.numbers.insert(address(record), number);
            self.story.events.push(record.clone());
            self.routes.push(routes);
            number
        })
    }

    /// `None` for a record of another key, and for all once the story is cut.
    pub(super) fn number(&self, record: &Record) -> Option<EventNumber> {
        self.numbers.get(&address(record)).copied().filter(|_| !self.story.is_cut)
    }

    /// The same, if the route leads it to the wanted key.
    pub(super) fn number_on(&self, record: &Record, route: Route) -> Option<EventNumber> {
        self.number(record).filter(|number| self.routes[number.0] >> route.0 & 1 == 1)
    }

    /// `None` as for [`number`](Self::number).
    pub(super) fn find(&mut self, run: Trace<'_, Interpreter>) -> Option<PathId> {
        const STEPS_FOR_A_NOTE: usize = 32;
        self.number_on(run.last_event(), run.recent.route())?;
        self.work += run.events().len() / STEPS_FOR_A_NOTE;
        run.events().try_fold(None, |before, (stage, record)| {
            let followers = self.followers.get(&(before, self.number(record)?))?;
            followers.iter().find(|id| self.story.paths[id.0].stage == stage).map(|&id| Some(id))
        })?
    }

    pub(super) fn begin(&mut self, time: Option<Timestamp>, occasion: Occasion) {
        self.is_short_of_room = false;
        self.completions = HashMap::new();
        self.story.is_cut |= self.work > Story::MOST_WORK;
        self.in_hand = match occasion {
            Occasion::Event(number) if !self.story.is_cut => Some(number),
            _ => None,
        };
        if !self.story.is_cut {
            self.story.moments.push(Moment { time, occasion, notes: Vec::new() });
        }
    }

    /// Begins a moment without an event, unless that is the present one.
    pub(super) fn pass_time(&mut self, time: Timestamp) {
        let is_present = self.story.moments.last().is_some_and(|moment| match moment.occasion {
            Occasion::TimePassing => moment.time == Some(time),
            Occasion::EndOfInput => true,
            Occasion::Event(_) | Occasion::Refused(..) | Occasion::Keyless(_) => false,
        });
        if !is_present {
            self.begin(Some(time), Occasion::TimePassing);
        }
    }

    fn present(&mut self) -> Option<&mut Moment> {
        self.story.moments.last_mut().filter(|_| !self.story.is_cut)
    }

    pub(super) fn note(&mut self, path: Option<PathId>, what: What, is_ending: bool) {
        if let Some(path) = path.filter(|_| is_ending) {
            self.live.remove(&path);
        }
        self.work += 1;
        let completion = path.filter(|_| what == What::Held);
        let Some(Moment { notes, .. }) = self.present() else { return };
        let position = notes.len();
        notes.push(Note { path, what, is_ending });
        self.completions.extend(completion.map(|path| (path, position)));
    }

    /// A match that goes out in the moment of its completion was never held.
    pub(super) fn note_release(&mut self, path: PathId, what: What) {
        self.last_match = Some(path);
        match (self.completions.remove(&path), self.present()) {
            (Some(position), Some(moment)) => moment.notes[position].what = what,
            _ => self.note(Some(path), what, false),
        }
    }

    /// Notes that a stage takes the event. The new run `inherits` the number of one that ends by it.
    pub(super) fn take(
        &mut self,
        before: Option<PathId>,
        (rank, stage): (NodeId, &str),
        event: EventNumber,
        inherits: bool,
    ) -> PathId {
        let parent = before.map(|id| &self.story.paths[id.0]);
        let run = parent.filter(|_| inherits).map(|parent| parent.run).unwrap_or_else(|| {
            self.runs += 1;
            RunNumber(self.runs)
        });
        let (id, len) = (PathId(self.story.paths.len()), parent.map_or(1, |it| it.len + 1));
        let (stage, stage_rank) = (stage.to_owned(), rank.index());
        self.story.paths.push(Path { run, before, stage, stage_rank, event, len });
        self.followers.entry((before, event)).or_default().push(id);
        self.note(before, What::Takes(id), inherits);
        id
    }

    pub(super) fn keep_alive(&mut self, path: PathId, waits: String) {
        self.live.insert(path, waits);
    }

    pub(super) fn waits_of(&self, path: PathId) -> &str {
        self.live.get(&path).map_or("", String::as_str)
    }

    pub(super) fn is_live(&self, path: PathId) -> bool {
        self.live.contains_key(&path)
    }

    pub(super) fn live_runs(&self) -> usize {
        self.live.len()
    }

    /// Takes back what the event in hand was to do to a run. The runtime shows that before it makes
    /// room, so the run may be gone before its turn. One whose match is out has had its turn.
    pub(super) fn retract(&mut self, path: Option<PathId>) {
        let Some(event) = self.in_hand else { return };
        let mut children = self.followers.get(&(path, event)).cloned().unwrap_or_default();
        let Some(Moment { notes, .. }) = self.present() else { return };
        // A key that gives up all its runs loses those that the event has just made, and those first.
        if notes.iter().any(|note| matches!(note.what, What::Takes(child) if Some(child) == path)) {
            return;
        }
        let was_dropped = |child: &PathId| {
            notes.iter().any(|note| {
                note.path == Some(*child)
                    && matches!(note.what, What::Dropped(_) | What::Doubted(_))
            })
        };
        let made = Vec::from_iter(children.extract_if(.., |child| was_dropped(child)));
        let concerned = BTreeSet::from_iter(children.iter().copied().map(Some).chain([path]));
        let is_new_match = |note: &Note| note.what.is_release() && note.path != path;
        if notes.iter().any(|note| concerned.contains(&note.path) && is_new_match(note)) {
            return;
        }
        let is_out = |what: &What| {
            what.is_release()
                || matches!(what, What::Skipped { was_held: true, .. })
                || matches!(what, What::Takes(child) if made.contains(child))
        };
        notes.retain_mut(|note| {
            note.is_ending &= !concerned.contains(&note.path);
            !concerned.contains(&note.path) || (note.path == path && is_out(&note.what))
        });
        let held = notes.iter().enumerate().filter(|(_, note)| note.what == What::Held);
        self.completions = held.filter_map(|(at, note)| Some((note.path?, at))).collect();
        self.followers.remove(&(path, event));
        for child in children {
            self.live.remove(&child);
        }
    }

    /// For when the runs that the event was to start have found no room.
    pub(super) fn retract_starts(&mut self) {
        if self.in_hand.is_some_and(|event| self.followers.contains_key(&(None, event))) {
            self.retract(None);
        }
    }

    pub(super) fn refuse(&mut self, record: &Record, why: String) {
        let Some(number) = self.number(record) else { return };
        if self.in_hand != Some(number) {
            return self.begin(None, Occasion::Refused(number, why));
        }
        self.retract(None);
        self.in_hand = None;
        if let Some(moment) = self.present() {
            moment.occasion = Occasion::Refused(number, why);
        }
    }

    pub(super) fn forget(&mut self, record: &Record, why: String) {
        if let Some(event) = self.number(record) {
            self.note(None, What::Forgotten { event, why }, false);
        }
    }

    pub(super) fn end_input(&mut self) {
        self.begin(None, Occasion::EndOfInput);
    }

    /// The runtime closes the last waits without a word, before it lets held matches go.
    pub(super) fn into_story(mut self) -> Story {
        let endings = std::mem::take(&mut self.live).into_iter().map(|(path, waits)| Note {
            path: Some(path),
            what: What::Ends(format!("the input ends while it waits for {waits}")),
            is_ending: true,
        });
        if let Some(moment) = self.present() {
            moment.notes.splice(..0, endings);
        }
        self.story.moments.pop_if(|it| it.occasion == Occasion::EndOfInput && it.notes.is_empty());
        self.story
    }
}
