//! Turns what the runtime shows into a story.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cep_dsl::internal::automaton::{Cause, Wait};
use cep_dsl::internal::model::Id;
use cep_runtime::__private::prelude::{EventId, Observer, Offer, Position, Trace, Vacant};
use cep_runtime::{Pattern, Timestamp};

use super::reasons::{Reasons, limit_of, name_of};
use super::story::{EventNumber, Moment, Note, Occasion, Path, PathId, RunNumber, Story, What};
use crate::machine::{self, Interpreter, Scope, Set};
use crate::{Output, Record};

/// Clones share one story.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    story: Story,
    /// By the address of a record's values, which the story keeps alive.
    numbers: HashMap<usize, EventNumber>,
    paths: HashMap<(Option<PathId>, String, EventNumber), PathId>,
    runs: usize,
    live: BTreeSet<PathId>,
    last_match: Option<PathId>,
    /// The last moment is that of the event in hand.
    is_at_event: bool,
    work: usize,
}

fn address(record: &Record) -> usize {
    Arc::as_ptr(&record.cells).addr()
}

impl Recorder {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a record part of the story, before it is pushed. That has to be so for all of one key.
    pub fn admit(&self, record: &Record) -> Option<EventNumber> {
        let state = &mut *self.state();
        let number = EventNumber(state.story.events.len());
        state.story.is_cut |= number.0 >= Story::MOST_WORK;
        (!state.story.is_cut).then(|| {
            state.numbers.insert(address(record), number);
            state.story.events.push(record.clone());
            number
        })
    }

    pub fn output(&self, output: &Output<'_>) {
        let state = &mut *self.state();
        let (run, what) = match output {
            Output::Late(record) => {
                return state
                    .refuse(record, "it is late: its time is below the watermark".to_owned());
            }
            Output::Rejected(record, why) => {
                return state.refuse(record, format!("it is rejected: {why}"));
            }
            Output::Match(run) => (run, What::Match),
            Output::Timeout(run) => (run, What::Timeout(deadline_of(run.trace))),
            Output::Dropped(run, why) => (run, What::Dropped(why.to_string())),
            Output::Abandoned(run) => (run, What::Dropped("the pattern was changed".to_owned())),
        };
        let Some(path) = state.find(run.trace) else { return };
        // A held match goes out with its own time, in whichever moment lets it go.
        if what == What::Match {
            state.last_match = Some(path);
        } else {
            state.pass_time(run.time());
            state.live.remove(&path);
        }
        state.note(Some(path), what);
    }

    /// The story, once the set has finished.
    pub fn finish(&self) -> Story {
        let state = &mut *self.state();
        if !state.story.is_cut && !state.live.is_empty() {
            state.begin(None, Occasion::EndOfInput);
            for path in std::mem::take(&mut state.live) {
                state.note(Some(path), What::Ends("the input ends while it waits".to_owned()));
            }
        }
        // A match that went out in the moment of its completion was never held.
        for moment in &mut state.story.moments {
            let matched =
                moment.notes.iter().filter(|note| note.what == What::Match).map(|note| note.path);
            let matched = BTreeSet::from_iter(matched);
            moment.notes.retain(|note| note.what != What::Held || !matched.contains(&note.path));
        }
        std::mem::take(&mut state.story)
    }
}

fn deadline_of(run: Trace<'_, Interpreter>) -> String {
    let (pattern, first) = (run.pattern, run.events().next());
    let start = first.and_then(|(_, record)| pattern.time(record));
    match pattern.model().settings.window {
        Some(window) if start.is_none_or(|start| (run.time() - start).as_nanos() >= window.0) => {
            format!("`within {window}` has passed since its first event")
        }
        _ => "its last wait has reached its limit".to_owned(),
    }
}

/// The open waits of a position, each with its bit.
fn open_waits<'a>(pattern: &'a Interpreter, position: &Position<Set>) -> Vec<(usize, &'a Wait)> {
    let waits = pattern.tables.region(position.place).waits.iter().enumerate();
    waits
        .filter(|&(bit, _)| position.open.contains(bit))
        .map(|(bit, &id)| (bit, &pattern.model().automaton.waits[id]))
        .collect()
}

impl State {
    fn begin(&mut self, time: Option<Timestamp>, occasion: Occasion) {
        self.is_at_event = matches!(occasion, Occasion::Event(_));
        self.story.is_cut |= self.work > Story::MOST_WORK;
        if !self.story.is_cut {
            self.story.moments.push(Moment { time, occasion, notes: Vec::new() });
        }
    }

    /// Begins a moment for a deadline, unless the present one is at that time.
    fn pass_time(&mut self, time: Timestamp) {
        let last = self
            .story
            .moments
            .last()
            .filter(|it| self.is_at_event || it.occasion == Occasion::TimePassing);
        if last.is_none_or(|moment| moment.time != Some(time)) {
            self.begin(Some(time), Occasion::TimePassing);
        }
    }

    fn note(&mut self, path: Option<PathId>, what: What) {
        if let Some(moment) = self.story.moments.last_mut().filter(|_| !self.story.is_cut) {
            self.work += 1;
            moment.notes.push(Note { path, what });
        }
    }

    fn refuse(&mut self, record: &Record, why: String) {
        if let Some(&number) = self.numbers.get(&address(record)) {
            self.begin(None, Occasion::Refused(number, why));
        }
    }

    /// `None` for a run of another key.
    fn find(&mut self, run: Trace<'_, Interpreter>) -> Option<PathId> {
        const STEPS_FOR_A_NOTE: usize = 32;
        self.numbers.get(&address(run.last_event())).filter(|_| !self.story.is_cut)?;
        self.work += run.events().len() / STEPS_FOR_A_NOTE;
        run.events().try_fold(None, |before, (stage, record)| {
            let step = (before, stage.to_owned(), *self.numbers.get(&address(record))?);
            self.paths.get(&step).copied().map(Some)
        })?
    }

    /// Notes the new run of a wait that takes the event. `inherits` gives it its parent's number.
    fn take(
        &mut self,
        pattern: &Interpreter,
        before: Option<PathId>,
        wait: &Wait,
        event: EventNumber,
        inherits: bool,
    ) -> PathId {
        let (node, parent) = (
            wait.target.expect("a wait for the end takes nothing"),
            before.map(|id| &self.story.paths[id.0]),
        );
        let run = parent.filter(|_| inherits).map(|parent| parent.run).unwrap_or_else(|| {
            self.runs += 1;
            RunNumber(self.runs)
        });
        let (stage, len) =
            (pattern.model().outline.name(node).to_owned(), parent.map_or(1, |it| it.len + 1));
        let id = PathId(self.story.paths.len());
        self.paths.insert((before, stage.clone(), event), id);
        self.story.paths.push(Path { run, before, stage, stage_rank: node.index(), event, len });
        self.note(before, What::Takes(id));
        id
    }
}

/// What an event does to one run.
struct Reaction {
    after: Position<Set>,
    takes: Set,
    negation: Option<cep_dsl::internal::model::NodeId>,
    /// For each bit that a rule closed, the cause.
    closers: HashMap<usize, Cause>,
    completes: bool,
}

fn react(
    pattern: &Interpreter,
    before: &Position<Set>,
    offer: &Offer<'_, Interpreter>,
) -> Reaction {
    let (mut after, mut negation, mut closers) = (before.clone(), None, HashMap::new());
    let waits = open_waits(pattern, before);
    let outcome =
        pattern.carry_out(&mut after, machine::Occasion::Event(offer), &mut |step, now| {
            if let Cause::Negation(node) = step.cause {
                negation.get_or_insert(node);
            }
            for &(bit, _) in waits.iter().filter(|(bit, _)| !now.open.contains(*bit)) {
                closers.entry(bit).or_insert(step.cause);
            }
        });
    let completes = negation.is_none() && pattern.complete(&mut after);
    Reaction { after, takes: outcome.verdict.takes, negation, closers, completes }
}

impl Observer<Interpreter> for Recorder {
    fn arrives(&self, record: &Record, time: Timestamp) -> bool {
        let state = &mut *self.state();
        state.is_at_event = false;
        let Some(&number) = state.numbers.get(&address(record)) else { return false };
        state.begin(Some(time), Occasion::Event(number));
        !state.story.is_cut
    }

    fn offers(
        &self,
        pattern: &Interpreter,
        run: Option<Trace<'_, Interpreter>>,
        position: Position<Set>,
        offer: &Offer<'_, Interpreter>,
    ) {
        let state = &mut *self.state();
        let (path, event) =
            (run.and_then(|run| state.find(run)), state.numbers[&address(offer.event)]);
        let Reaction { after, takes, negation, closers, completes } =
            react(pattern, &position, offer);
        let (reasons, waits) = (
            Reasons { pattern, scope: Scope::of_offer(pattern, offer) },
            open_waits(pattern, &position),
        );
        let goes_on = after.is_live() && negation.is_none();
        let takers = Vec::from_iter(waits.iter().filter(|(bit, _)| takes.contains(*bit)));
        let heir = takers.last().filter(|_| !goes_on && !completes).map(|(bit, _)| *bit);

        for &(bit, wait) in
            waits.iter().filter(|(bit, _)| !takes.contains(*bit) && negation.is_none())
        {
            let closer = closers.get(&bit).copied();
            let (name, why) = (name_of(pattern, wait), reasons.not_taken(wait, closer));
            match closer {
                Some(_) if heir.is_some() || (wait.target.is_none() && !takers.is_empty()) => {}
                Some(_) => state.note(path, What::Closes { wait: name, why }),
                None if wait.target.is_some() => state.note(path, What::Passes { wait: name, why }),
                None => {}
            }
        }
        for &&(bit, wait) in &takers {
            let child = state.take(pattern, path, wait, event, heir == Some(bit));
            let (mut position, _) =
                pattern.take(position.place, bit as u32, offer, EventId::VACANT);
            if pattern.complete(&mut position) {
                state.note(Some(child), What::Held);
            }
            match negation.filter(|_| position.is_live()) {
                Some(node) => state.note(Some(child), What::Ends(reasons.negation(node))),
                None => state.live.extend(position.is_live().then_some(child)),
            }
        }
        let Some(path) = path else { return };
        if completes {
            state.note(Some(path), What::Held);
        }
        if !goes_on {
            state.live.remove(&path);
        }
        if !goes_on && !completes && heir.is_none() {
            let why = negation
                .map_or("it has no open wait left".to_owned(), |node| reasons.negation(node));
            state.note(Some(path), What::Ends(why));
        }
    }

    fn expires(&self, run: Trace<'_, Interpreter>, before: &Position<Set>, after: &Position<Set>) {
        let state = &mut *self.state();
        let Some(path) = state.find(run) else { return };
        state.pass_time(run.time());
        for (_, wait) in open_waits(run.pattern, before)
            .into_iter()
            .filter(|(bit, _)| !after.open.contains(*bit))
        {
            if wait.target.is_some() {
                state.note(
                    Some(path),
                    What::Closes {
                        wait: name_of(run.pattern, wait),
                        why: limit_of(run.pattern, wait),
                    },
                );
            }
        }
        if !after.is_live() {
            state.live.remove(&path);
        }
    }

    fn completes_in_time(&self, run: Trace<'_, Interpreter>, is_over: bool) {
        let state = &mut *self.state();
        let Some(path) = state.find(run) else { return };
        state.pass_time(run.time());
        state.note(Some(path), What::Held);
        if is_over {
            state.live.remove(&path);
        }
    }

    fn skips(&self, run: Trace<'_, Interpreter>, was_held: bool) {
        let state = &mut *self.state();
        let (Some(path), Some(by)) = (state.find(run), state.last_match) else { return };
        if !was_held {
            state.live.remove(&path);
        }
        let settings = run.pattern.model().normal_settings(run.pattern.schema());
        let strategy =
            settings.into_iter().find(|setting| setting.starts_with("skip")).unwrap_or_default();
        state.note(Some(path), What::Skipped { by, strategy, was_held });
    }
}
