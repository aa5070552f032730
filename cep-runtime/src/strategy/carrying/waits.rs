//! What a run whose events still fit waits for now.
//!
//! It keeps the open waits that the new pattern opens too. Another count can also open a wait that the
//! run never had. Events have passed since which might have closed that, so it is opened only where it
//! is known that none did, or where its link passes over events anyway.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::paths::{Paths, Tried};
use crate::edit::{Retrial, StageEdit};
use crate::image::{Index, Run, SavedRuns, Step};
use crate::pattern::{Pattern, Recent, owned_key};
use crate::run::{Bits, EventId, Position, StageId};
use crate::storage::Storage;
use crate::strategy::saving::stages;
use crate::time::Timestamp;

/// A stage, and an event that it took.
type Taken = (u16, Index);

pub(super) struct Waits<'a, P: Pattern, S: Storage> {
    pub(super) paths: &'a Paths<'a, P, S>,
    pub(super) now: Timestamp,
    /// Where runs in a loop are alike, those with the same last event have seen the same since. These are
    /// the last events after which a run still waits for the repeat.
    repeating: BTreeSet<Taken>,
    /// For such a last event, a run that had enough events to open the waits that leave the loop.
    ripe: BTreeMap<Taken, &'a Run>,
    /// Of each stage that may repeat more often now, the last event that it took in each key.
    latest: BTreeSet<Taken>,
}

impl<'a, P: Pattern, S: Storage> Waits<'a, P, S> {
    pub(super) fn new(
        paths: &'a Paths<'a, P, S>,
        saved: &'a SavedRuns<()>,
        counts: &[u32],
        now: Timestamp,
    ) -> Self {
        let (mut repeating, mut ripe) = (BTreeSet::new(), BTreeMap::new());
        for (run, &count) in saved.runs.iter().zip(counts) {
            let (Step(_, stage, event), edit) =
                (run.last, &paths.edit.stages[usize::from(run.last.1)]);
            if edit.old == edit.new || !edit.was_alike || !edit.is_alike || run.waits.is_empty() {
                continue;
            }
            let repeats = run.waits.contains(&Some(stage));
            repeating.extend(repeats.then_some((stage, event)));
            if count >= edit.old.least && repeats {
                ripe.insert((stage, event), run);
            } else if count == edit.old.most && !(edit.is_greedy && run.matched) {
                ripe.entry((stage, event)).or_insert(run);
            }
        }
        Self { paths, now, repeating, ripe, latest: latest_events(paths, saved) }
    }

    /// `count` is the number of events that the run's last stage has taken in a row.
    pub(super) fn carry(
        &self,
        run: &Run,
        tried: &Tried<P>,
        first: EventId,
        count: u32,
    ) -> Option<Run> {
        let (core, pattern) = (self.paths.core, &self.paths.core.pattern);
        let Position { place, ref open, .. } = tried.position;
        if first != tried.chain.latest
            && !self.paths.is_within(first, core.time_of(tried.chain.latest))
        {
            return None;
        }
        let mut position = self.like(run, tried);
        if !run.waits.is_empty() {
            self.open_new_waits(run, tried, count, &mut position);
        }
        // A match that the new pattern would have had earlier is not made up for.
        pattern.complete(&mut position);
        if self.ends_on_other_windows(tried, first, &position) {
            position.close_all();
        }
        let can_end = open.members().any(|it| pattern.target_of(place, it).is_none());
        let held = run.held.filter(|&(time, _)| can_end && self.is_still_match(run, tried, time));
        (position.is_live() || held.is_some()).then(|| Run {
            waits: stages(&position.open, |it| pattern.target_of(place, it)),
            marks: stages(&position.marks, |it| pattern.owner_of(place, it)),
            matched: run.matched && can_end && held == run.held,
            held,
            kept: run.kept.filter(|_| held.is_some()),
            pins: if held.is_some() && core.pins() { run.pins.clone() } else { Vec::new() },
            ..*run
        })
    }

    /// Those of the new waits and marks that a saved run has.
    fn like(&self, run: &Run, tried: &Tried<P>) -> Position<P::Bits> {
        let (pattern, Position { place, open, marks }) =
            (&self.paths.core.pattern, &tried.position);
        let number = |stage: Option<StageId>| stage.map(|it| it.0);
        Position {
            place: *place,
            open: open.filtered(|it| run.waits.contains(&number(pattern.target_of(*place, it)))),
            marks: marks.filtered(|it| run.marks.contains(&number(pattern.owner_of(*place, it)))),
        }
    }

    fn open_new_waits(
        &self,
        run: &Run,
        tried: &Tried<P>,
        count: u32,
        position: &mut Position<P::Bits>,
    ) {
        let (pattern, place) = (&self.paths.core.pattern, position.place);
        let (edit, last) = (self.paths.edit, (run.last.1, run.last.2));
        let StageEdit { old, is_greedy, may_repeat, may_leave, .. } =
            edit.stages[usize::from(place.0)];

        let is_repeat = |wait| pattern.target_of(place, wait) == Some(place);
        let mut new = tried.position.clone();
        if count == old.most {
            let is_open = self.repeating.contains(&last)
                || (may_repeat && !edit.changes_timers && self.latest.contains(&last));
            new.open =
                new.open.filtered(|it| is_open && is_repeat(it) && !(is_greedy && run.matched));
            new.marks = Bits::NONE;
        } else if count >= old.least {
            return;
        } else if let Some(ripe) = self.ripe.get(&last) {
            let Position { open, marks, .. } = self.like(ripe, tried);
            position.open.insert(open);
            position.marks = marks;
            return;
        } else {
            new.open = new.open.filtered(|it| may_leave && !is_repeat(it));
        }
        self.paths.expire(tried, &mut new, self.now);
        if new.is_live() {
            position.open.insert(new.open);
            position.marks.insert(new.marks);
        }
    }

    /// Whether a deadline is overdue, at which the run would read windows that have moved on since.
    fn ends_on_other_windows(
        &self,
        tried: &Tried<P>,
        first: EventId,
        position: &Position<P::Bits>,
    ) -> bool {
        let (paths, mut later) = (self.paths, position.clone());
        paths.edit.ends_on_windows && (paths.edit.changes_within || paths.edit.changes_timers) && {
            paths.expire(tried, &mut later, self.now);
            later != *position || !paths.is_within(first, self.now)
        }
    }

    /// For a held match that completed at `time`.
    fn is_still_match(&self, run: &Run, tried: &Tried<P>, time: i128) -> bool {
        let Paths { core, edit, .. } = *self.paths;
        let has_waited = time > core.time_of(tried.chain.latest).as_nanos();
        let is_accepted = match edit.having {
            Retrial::Needless => true,
            Retrial::Needed if core.pattern.shared_loop().is_none() => {
                core.pattern.accepts(&tried.memory, self.paths.past(Some(tried)), Recent::none())
            }
            _ => false,
        };
        is_accepted
            && !(has_waited && (edit.changes_within || edit.changes_timers))
            && (!core.pins() || (edit.keeps_windows && !run.pins.is_empty()))
    }
}

/// A run that ends with an earlier event would have taken the later one, had it been waiting.
fn latest_events<P: Pattern, S: Storage>(
    paths: &Paths<'_, P, S>,
    saved: &SavedRuns<()>,
) -> BTreeSet<Taken> {
    let (core, edits) = (paths.core, &paths.edit.stages);
    let grows = |it: &Taken| edits[usize::from(it.0)].new.most > edits[usize::from(it.0)].old.most;
    let mut ends = BTreeSet::from_iter(saved.taken().filter(grows));
    for step in saved.steps.iter().chain(saved.runs.iter().map(|run| &run.last)) {
        if let Some(earlier) = step.0.map(|it| saved.steps[it as usize]).filter(|it| it.1 == step.1)
        {
            ends.remove(&(earlier.1, earlier.2));
        }
    }
    for log in &saved.logs {
        for &event in log.events.iter().rev().skip(1) {
            ends.remove(&(log.stage, event));
        }
    }
    // Where two have the same time, neither is known to be the later.
    let mut latest = BTreeMap::new();
    for (stage, event) in ends {
        let (time, (visit, route)) =
            (core.time_of(EventId::new(event)), core.visit_of(EventId::new(event)));
        let known = latest.entry((stage, owned_key(&core.pattern, visit, Some(route))));
        let known = known.or_insert((Timestamp::MIN, None));
        if time >= known.0 {
            *known = (time, (time > known.0).then_some((stage, event)));
        }
    }
    latest.into_values().filter_map(|(_, taken)| taken).collect()
}
