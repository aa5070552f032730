//! What one event does to one run, by the interpreter's own rules.

use std::collections::HashMap;

use cep_dsl::internal::automaton::Wait;
use cep_dsl::internal::model::NodeId;
use cep_dsl::internal::plan::Cause;
use cep_dsl::internal::vocabulary::GroupKind;
use cep_runtime::__private::prelude::Transitions;
use cep_runtime::__private::prelude::{
    Choosing, Effect, EventId, Offer, Position, Recent, Windows,
};

use super::inspector::Inspector;
use super::journal::Journal;
use super::reasons::{Reasons, completion};
use super::story::{EventNumber, PathId, What};
use super::waits::{name_of, open_waits, waits_in_words};
use crate::machine::{Interpreter, Set};

pub(super) struct Reaction<'a> {
    pattern: &'a Interpreter,
    offer: &'a Offer<'a, Interpreter>,
    after: Position<Set>,
    /// The waits that take the event, and the other ones that were open.
    takers: Vec<(usize, &'a Wait)>,
    others: Vec<(usize, &'a Wait)>,
    /// Why a negation or `unless` ends the run, if one does.
    veto: Option<String>,
    /// For each bit that a rule closed, the cause.
    closers: HashMap<usize, Cause>,
    completes: bool,
}

impl<'a> Reaction<'a> {
    pub(super) fn new(
        pattern: &'a Interpreter,
        before: Position<Set>,
        offer: &'a Offer<'a, Interpreter>,
    ) -> Self {
        let waits = open_waits(pattern, &before);
        let (mut after, mut veto, mut closers) = (before, None, HashMap::new());
        let reasons = Reasons { pattern, run: Inspector::of_offer(pattern, offer) };
        let verdict = pattern.offer_watched(&mut after, offer, |cause, now| {
            veto = veto.take().or_else(|| reasons.veto(cause));
            for &(bit, _) in waits.iter().filter(|(bit, _)| !now.open.contains(*bit)) {
                closers.entry(bit).or_insert(cause);
            }
        });
        let completes = veto.is_none() && pattern.complete(&mut after);
        let (takers, others) = waits.into_iter().partition(|(bit, _)| verdict.takes.contains(*bit));
        Self { pattern, offer, after, takers, others, veto, closers, completes }
    }

    fn reasons(&self) -> Reasons<'a> {
        Reasons { pattern: self.pattern, run: Inspector::of_offer(self.pattern, self.offer) }
    }

    /// `run` is `None` for the empty run.
    pub(super) fn write(
        &self,
        journal: &mut Journal,
        run: Option<(PathId, Recent<'_, Interpreter>)>,
        event: EventNumber,
    ) {
        let path = run.map(|(path, _)| path);
        if run.is_none() {
            self.write_windows(journal);
        }
        let goes_on = self.after.is_live() && self.veto.is_none();
        let ends = path.is_some() && !goes_on && !self.completes;
        if ends && self.takers.is_empty() {
            return journal.note(path, What::Ends(self.cause_of_end()), true);
        }
        if !ends {
            self.write_refusals(journal, path);
        }
        for (index, &taker) in self.takers.iter().enumerate() {
            self.write_take(journal, path, taker, event, ends && index + 1 == self.takers.len());
        }
        if self.completes {
            journal.note(
                path,
                completion(
                    self.pattern,
                    self.offer.memory,
                    self.offer.past,
                    run.map_or(self.offer.recent, |it| it.1).now(),
                ),
                !goes_on,
            );
        }
        if let Some(path) = path.filter(|_| goes_on) {
            journal.keep_alive(path, waits_in_words(self.pattern, &self.after));
        }
    }

    fn write_windows(&self, journal: &mut Journal) {
        let Offer { event, recent, .. } = *self.offer;
        for (index, window) in self.pattern.model().windows.values().iter().enumerate() {
            let (name, reasons) = (window.name.text.clone(), self.reasons());
            let what = match (self.pattern.effect(index, event, recent), &window.until) {
                (Effect::Enters, _) => {
                    What::EntersWindow { window: name, holds: recent.now().count(index) as usize }
                }
                (Effect::Empties, Some(until)) => {
                    What::EmptiesWindow { window: name, why: reasons.deciding_part(until) }
                }
                _ => What::MissesWindow {
                    window: name,
                    why: reasons.deciding_part(&window.condition),
                },
            };
            journal.note(None, what, false);
        }
    }

    fn cause_of_end(&self) -> String {
        if let Some(why) = &self.veto {
            return why.clone();
        }
        let causes = self.others.iter().map(|(bit, wait)| {
            let why = self.reasons().not_taken(wait, self.closers.get(bit).copied());
            format!("its wait for {} closes: {why}", name_of(self.pattern, wait))
        });
        Vec::from_iter(causes).join("; ")
    }

    fn write_refusals(&self, journal: &mut Journal, path: Option<PathId>) {
        for (bit, wait) in &self.others {
            let closer = self.closers.get(bit).copied().filter(|_| path.is_some());
            // The wait for the end of a greedy stage only gives way to the longer run.
            if wait.target.is_none()
                && (closer.is_some() || self.completes || wait.guards.is_empty())
            {
                continue;
            }
            let why = self.reasons().not_taken(wait, self.closers.get(bit).copied());
            let wait = name_of(self.pattern, wait);
            let what = if closer.is_some() {
                What::Closes { wait, why }
            } else {
                What::Passes { wait, why }
            };
            journal.note(path, what, false);
        }
    }

    fn write_take(
        &self,
        journal: &mut Journal,
        path: Option<PathId>,
        (bit, wait): (usize, &Wait),
        event: EventNumber,
        inherits: bool,
    ) {
        let (pattern, node) =
            (self.pattern, wait.target.expect("a wait for the end takes nothing"));
        let outline = &pattern.model().outline;
        let is_choice = |&id: &NodeId| {
            outline.nodes[id].group().is_some_and(|it| it.kind != GroupKind::Sequence)
        };
        let rank = outline.outwards(node).filter(is_choice).last().unwrap_or(node);
        let child = journal.take(path, (rank, outline.name(node)), event, inherits);
        let slot = EventId::UNSTORED;
        let (mut position, memory) = pattern.take(self.after.place, bit as u32, self.offer, slot);
        if pattern.complete(&mut position) {
            let past = self.offer.past.then((position.place, self.offer.event), slot);
            let what = completion(pattern, &memory, past, self.offer.recent.now());
            if what == What::Held && outline.prefers() {
                pattern.keep_preferred_waits(&mut position);
            }
            journal.note(Some(child), what, !position.is_live());
        }
        match &self.veto {
            _ if !position.is_live() => {}
            Some(why) => journal.note(Some(child), What::Ends(why.clone()), true),
            None => journal.keep_alive(child, waits_in_words(pattern, &position)),
        }
    }
}
