//! Turns what the runtime shows, and its outputs, into notes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cep_dsl::internal::model::Duration;
use cep_dsl::internal::vocabulary::Modifier;
use cep_runtime::__private::prelude::{Loser, Observer, Offer, Position, Route, Timed, Trace};
use cep_runtime::{Limit, Timestamp};

use super::journal::Journal;
use super::reaction::Reaction;
use super::reasons::completion;
use super::story::{Occasion, PathId, What};
use super::waits::{clause, name_of, open_waits, timer_of, waits_in_words};
use crate::machine::{Interpreter, Set};
use crate::memory::Memory;
use crate::{Output, Record, Run};

/// Clones share one journal.
#[derive(Clone, Default)]
pub(super) struct Recorder(Arc<Mutex<Journal>>);

impl Recorder {
    pub(super) fn journal(&self) -> MutexGuard<'_, Journal> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn output(&self, output: &Output<'_>) {
        let journal = &mut *self.journal();
        match output {
            Output::Late(record) => {
                let why = "it is late: it is further behind than `out_of_order` allows";
                journal.refuse(record, why.to_owned());
            }
            Output::Rejected(record, why) => {
                journal.refuse(record, format!("it is rejected: {why}"))
            }
            // A held match has its own time, but belongs to the moment that lets it go.
            Output::Match(run) => {
                if let Some(path) = journal.find(run.trace) {
                    journal.note_release(path, What::Match);
                }
            }
            Output::Timeout(run) => note_timeout(journal, run),
            Output::Dropped(run, limit) => note_drop(journal, run, *limit),
            Output::Forgotten(record, limit) => journal.forget(record, limit.to_string()),
            Output::Abandoned(_) => unreachable!("a watch never changes its set"),
        }
    }
}

fn note_timeout(journal: &mut Journal, run: &Run<'_>) {
    let Some(path) = journal.find(run.trace) else { return };
    journal.pass_time(run.time());
    let why = match (journal.expiry.take(), run.trace.pattern.model().settings.within) {
        (Some((expired, why)), _) if expired == path => why,
        (_, Some(within)) => has_passed(journal, run.trace.pattern, within, path),
        (_, None) => unreachable!("only a timer or `within` makes a timeout"),
    };
    journal.note(Some(path), What::Timeout(why), true);
}

fn has_passed(journal: &Journal, pattern: &Interpreter, within: Duration, path: PathId) -> String {
    let (within, waits) = (clause(pattern, Modifier::Within, within), journal.waits_of(path));
    format!("{within} has passed since its first event, while it waited for {waits}")
}

fn note_drop(journal: &mut Journal, run: &Run<'_>, limit: Limit) {
    let is_match = std::mem::take(&mut journal.is_doubting);
    let Some(path) = journal.find(run.trace) else { return };
    if is_match {
        return journal.note_release(path, What::Doubted(limit.to_string()));
    }
    // An event that visits its keys is stored before its turn, so the one in hand has had its own.
    let is_for_next_event = limit == Limit::Events && run.trace.pattern.settings().visits;
    if journal.in_hand.is_none() || is_for_next_event {
        journal.pass_time(run.time());
    } else {
        journal.is_short_of_room = true;
        journal.retract(Some(path));
    }
    journal.note(Some(path), What::Dropped(limit.to_string()), true);
}

impl Observer<Interpreter> for Recorder {
    fn arrives(&self, _: &Interpreter, record: &Record, route: Route, time: Timestamp) -> bool {
        let journal = &mut *self.journal();
        journal.in_hand = None;
        if let Some(number) = journal.number_on(record, route) {
            journal.begin(Some(time), Occasion::Event(number));
        }
        journal.in_hand.is_some()
    }

    fn lacks_key(&self, _: &Interpreter, record: &Record, route: Route, time: Timestamp) {
        let journal = &mut *self.journal();
        if let Some(number) = journal.number_on(record, route) {
            journal.begin(Some(time), Occasion::Keyless(number));
        }
    }

    fn offers(
        &self,
        pattern: &Interpreter,
        run: Option<Trace<'_, Interpreter>>,
        position: Position<Set>,
        offer: &Offer<'_, Interpreter>,
    ) {
        let journal = &mut *self.journal();
        let Some(event) = journal.in_hand else { return };
        if run.is_none() && pattern.model().outline.prefers() {
            journal.retract_starts();
        }
        let run = run
            .map(|run| (journal.find(run).expect("every event of the key is wanted"), run.recent));
        Reaction::new(pattern, position, offer).write(journal, run, event);
    }

    fn expires(&self, run: Trace<'_, Interpreter>, before: &Position<Set>, after: &Position<Set>) {
        let (journal, pattern) = (&mut *self.journal(), run.pattern);
        let Some(path) = journal.find(run) else { return };
        journal.pass_time(run.time());
        let mut closed = open_waits(pattern, before);
        closed.retain(|(bit, wait)| !after.open.contains(*bit) && wait.timer.is_some());
        let closed =
            closed.iter().map(|(_, wait)| (wait, name_of(pattern, wait), timer_of(pattern, wait)));
        if after.is_live() {
            for (_, wait, why) in closed.filter(|(wait, ..)| wait.target.is_some()) {
                journal.note(Some(path), What::Closes { wait, why }, false);
            }
            journal.keep_alive(path, waits_in_words(pattern, after));
        } else {
            let causes = closed.map(|(_, wait, why)| format!("{why}, while it waited for {wait}"));
            journal.expiry = Some((path, Vec::from_iter(causes).join("; ")));
        }
    }

    fn completes_in_time(&self, run: Trace<'_, Interpreter>, memory: &Memory, is_over: bool) {
        let journal = &mut *self.journal();
        let Some(path) = journal.find(run) else { return };
        journal.pass_time(run.time());
        let has_expired = journal.expiry.take().is_some_and(|(expired, _)| expired == path);
        journal.note(
            Some(path),
            completion(run.pattern, memory, run.past(), run.recent),
            is_over || has_expired,
        );
    }

    fn mutes(&self, run: Trace<'_, Interpreter>, until: Timestamp) {
        let journal = &mut *self.journal();
        if let Some(path) = journal.find(run) {
            journal.note_release(path, What::Muted(until));
        }
    }

    fn doubts(&self) {
        self.journal().is_doubting = true;
    }

    fn gives_way(&self, run: Trace<'_, Interpreter>, loser: Loser, winner: Trace<'_, Interpreter>) {
        let journal = &mut *self.journal();
        let (Some(path), Some(by)) = (journal.find(run), journal.find(winner)) else { return };
        if loser == Loser::BeforeItsTurn {
            journal.retract(Some(path));
        }
        let (is_older, was_held) = (!run.pattern.model().outline.prefers(), loser == Loser::Match);
        // The journal has ended a run by the event that it will now never see.
        let is_live = loser == Loser::BeforeItsTurn || journal.is_live(path);
        // A run that was complete and is over has nothing but its match to lose.
        let what = What::GivesWay { by, is_older, was_held: was_held || !is_live };
        journal.note(Some(path), what, is_live && !was_held);
    }

    fn lapses(&self, run: Trace<'_, Interpreter>) {
        let journal = &mut *self.journal();
        let (Some(path), Some(within)) = (journal.find(run), run.pattern.model().settings.within)
        else {
            return;
        };
        journal.pass_time(run.time());
        let why = has_passed(journal, run.pattern, within, path);
        journal.note(Some(path), What::Ends(why), true);
    }

    fn skips(&self, run: Trace<'_, Interpreter>, was_held: bool) {
        let journal = &mut *self.journal();
        let (Some(path), Some(by)) = (journal.find(run), journal.last_match) else { return };
        if journal.is_short_of_room && !was_held {
            journal.retract(Some(path));
        }
        let strategy = run.pattern.model().show_skip().unwrap_or_default();
        journal.note(Some(path), What::Skipped { by, strategy, was_held }, !was_held);
    }
}
