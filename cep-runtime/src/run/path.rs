//! Borrowed access to the events of one run, whatever the strategy and the kind of storage.

use super::bits::Bits;
use super::history::{Chain, EventId, History, Step, Stored};
use super::position::StageId;
use super::span::{Occurrence, Span};
use super::takers::Takers;
use crate::storage::{Array, Storage, Switch, Vacant};

/// The types of a pattern's state. What is switched off takes no space, and its code folds away.
pub trait Layout: Sized + 'static {
    /// The pattern's event.
    type Input: 'static;
    /// How it stores one.
    type Held: super::Hold<Self::Input>;
    /// Holds a set of waits or of marks.
    type Bits: Bits;
    /// A run's counters and aggregates.
    type Memory: Clone + Vacant;
    /// The parts of conditions that read only the event, worked out once for all runs.
    type Facts;
    /// On with a skip strategy or `choose`.
    type Skips: Switch;
    /// On with any of `Settings::timers`.
    type Timers: Switch;
    /// On if times are stored with the events, as they have to be where `time` can give `None`.
    type Arrivals: Switch;
    /// On if the general strategy may be the pattern's.
    type General: Switch;
    /// On if the log strategy may be the pattern's.
    type Log: Switch;
    /// On if the preferred strategy may be the pattern's.
    type Prefers: Switch;
    /// On if the pattern may have `choose newest`.
    type Replaces: Switch;
    /// On if, under the log strategy, a run can wait anywhere but in the convoy.
    type Bundles: Switch;
    /// On if `Settings::visits` may be true.
    type Visits: Switch;
    /// The aggregates of some events that follow each other in a window. A vacant one is of no event.
    type Summary: Clone + Vacant;
    /// At least one element for each window.
    type PerWindow<T: Vacant>: Array<T>;
    /// At least one element for each value set.
    type PerValueSet<T: Vacant>: Array<T>;
    /// At least one element for each of `Settings::timers`.
    type PerTimer<T: Vacant>: Array<T>;
    /// An array with at least one element for each join.
    type PerJoin<T: Vacant>: Array<T>;
    /// An array with at least one element for each measure.
    type PerMeasure<T: Vacant>: Array<T>;
    /// An array with at least one element for each expression under `distinct`.
    type PerDistinct<T: Vacant>: Array<T>;
}

type StoredFor<P> = Stored<
    <P as Layout>::Held,
    <P as Layout>::Skips,
    <P as Layout>::Arrivals,
    <P as Layout>::Visits,
>;
pub(crate) type HistoryOf<P, S> = History<
    <P as Layout>::Held,
    <P as Layout>::Skips,
    <P as Layout>::Arrivals,
    <P as Layout>::Visits,
    S,
>;
type SpanOf<'a, P> = Span<'a, <P as Layout>::PerDistinct<Occurrence>>;
pub(super) type Taken<'a, P> = (StageId, &'a <P as Layout>::Input);

#[derive(Clone, Copy)]
pub enum Slot {
    InHand,
    Stored(EventId),
}

/// What a condition can read of the events that a run has taken.
pub struct Past<'a, P: Layout> {
    path: Path<'a, P>,
    /// Where the path's event in hand is to be stored.
    slot: Option<EventId>,
}

impl<P: Layout> Clone for Past<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Layout> Copy for Past<'_, P> {}

impl<'a, P: Layout> Past<'a, P> {
    #[inline]
    pub(crate) fn new(path: Path<'a, P>) -> Self {
        Self { path, slot: None }
    }

    #[inline]
    pub(crate) fn path(self) -> Path<'a, P> {
        self.path
    }

    /// That of the run which takes the event in hand.
    #[inline]
    pub fn then(self, in_hand: Taken<'a, P>, slot: EventId) -> Self {
        Self { path: self.path.then(in_hand), slot: Some(slot) }
    }

    /// One of the run's events.
    #[inline]
    pub fn event(&self, id: EventId) -> &'a P::Input {
        match self.path.in_hand {
            Some((_, event)) if self.slot == Some(id) => event,
            _ => self.path.event(id),
        }
    }

    /// The run's last event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn previous(&self) -> Option<&'a P::Input> {
        match (self.path.in_hand, self.path.stored) {
            (Some((_, event)), _) => Some(event),
            (None, Some((_, chain))) => Some(self.path.event(chain.latest)),
            (None, None) => Some(self.path.event(self.path.span()?.last)),
        }
    }

    /// The events that a stage took, the latest first.
    #[inline]
    pub fn taken_by(self, stage: impl Takers) -> impl Iterator<Item = &'a P::Input> + Clone {
        let mut path = self.path.around(stage);
        let backwards = core::iter::from_fn(move || path.pop());
        backwards.filter(move |taken| stage.has(taken.0)).map(|taken| taken.1)
    }

    /// The same in order.
    #[inline]
    pub fn events_of(self, stage: impl Takers) -> impl Iterator<Item = &'a P::Input> {
        self.path.around(stage).walk().filter(move |taken| stage.has(taken.0)).map(|taken| taken.1)
    }

    #[inline]
    pub fn first_of(self, stage: impl Takers) -> Option<&'a P::Input> {
        match self.path.span_of(stage) {
            Some(span) => Some(self.path.event(span.first)),
            None => self.taken_by(stage).last(),
        }
    }

    #[inline]
    pub fn last_of(self, stage: impl Takers) -> Option<&'a P::Input> {
        match self.path.span_of(stage) {
            Some(span) => Some(self.path.event(span.last)),
            None => self.taken_by(stage).next(),
        }
    }

    /// The stage's event with this number, counted from 0 at its first or at its last.
    #[inline]
    pub fn nth_of(
        self,
        stage: impl Takers,
        from_last: bool,
        number: usize,
    ) -> Option<&'a P::Input> {
        match (from_last, number) {
            (false, 0) => self.first_of(stage),
            (false, _) => self.events_of(stage).nth(number),
            (true, _) => self.taken_by(stage).nth(number),
        }
    }

    /// Where the event of [`nth_of`](Self::nth_of) is stored.
    #[inline]
    pub fn nth_slot(self, stage: impl Takers, from_last: bool, number: usize) -> Option<Slot> {
        let number =
            if from_last { number } else { self.count_of(stage).checked_sub(number + 1)? };
        let mut path = self.path.around(stage);
        let backwards = core::iter::from_fn(move || match path.in_hand.take() {
            Some((stage, _)) => Some((stage, Slot::InHand)),
            None => path.pop_stored().map(|(stage, id)| (stage, Slot::Stored(id))),
        });
        backwards.filter(|taken| stage.has(taken.0)).nth(number).map(|taken| taken.1)
    }

    #[inline]
    pub fn count_of(self, stage: impl Takers) -> usize {
        match self.path.span_of(stage) {
            Some(span) => span.len() as usize,
            None => self.taken_by(stage).count(),
        }
    }

    /// The number of different values of one of the shared loop's expressions under `distinct`.
    #[inline]
    pub fn distinct(self, expression: usize) -> i64 {
        self.path.span().map_or(0, |span| span.distinct(expression))
    }
}

/// The events of a run, in this order: those of its span and before, those of its own chain, and the
/// event in hand. So a match that does not go on costs no storage.
pub(crate) struct Path<'a, P: Layout> {
    events: &'a [StoredFor<P>],
    pub(super) steps: &'a [Step],
    span: Option<SpanOf<'a, P>>,
    /// The stage that took the latest event of the chain, and the chain from there.
    pub(super) stored: Option<(StageId, Chain)>,
    pub(super) in_hand: Option<Taken<'a, P>>,
    /// The span counts only for the steps before it.
    skips_loop: bool,
}

impl<P: Layout> Clone for Path<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Layout> Copy for Path<'_, P> {}

impl<'a, P: Layout> Path<'a, P> {
    #[inline]
    pub(crate) fn new<S: Storage>(
        history: &'a HistoryOf<P, S>,
        stored: Option<(StageId, Chain)>,
    ) -> Self {
        let (events, steps) = (history.events.slots(), history.steps.slots());
        Self { events, steps, span: None, stored, in_hand: None, skips_loop: false }
    }

    /// For a chain whose steps are not those of the history.
    #[cfg(feature = "serde")]
    pub(crate) fn through(self, steps: &'a [Step]) -> Self {
        Self { steps, ..self }
    }

    #[inline]
    pub(crate) fn after(self, span: Option<SpanOf<'a, P>>) -> Self {
        Self { span, ..self }
    }

    #[inline]
    pub(crate) fn then(self, in_hand: Taken<'a, P>) -> Self {
        Self { in_hand: Some(in_hand), ..self }
    }

    #[inline(always)]
    pub(super) fn span(&self) -> Option<SpanOf<'a, P>> {
        if P::Log::ON { self.span } else { None }
    }

    /// The entries that are still to be read.
    #[inline(always)]
    pub(super) fn loop_span(&self) -> Option<SpanOf<'a, P>> {
        self.span().filter(|_| !self.skips_loop)
    }

    #[inline(always)]
    fn span_of(&self, stage: impl Takers) -> Option<SpanOf<'a, P>> {
        self.span().filter(|span| stage.only() == Some(span.stage))
    }

    /// A part of the path that has all the events of a stage, and no long span of another.
    #[inline]
    pub(crate) fn around(self, stage: impl Takers) -> Self {
        match self.span_of(stage) {
            Some(span) => Self {
                span: Some(Span { before: None, ..span }),
                stored: None,
                in_hand: None,
                ..self
            },
            None => Self { skips_loop: self.span().is_none_or(|it| !stage.has(it.stage)), ..self },
        }
    }

    #[inline]
    pub(super) fn event(&self, id: EventId) -> &'a P::Input {
        self.events[id.index()].event(self.events)
    }

    /// The slot of the last event, unless that is the one in hand.
    #[inline]
    pub(crate) fn last_slot(&self) -> Option<EventId> {
        let stored =
            self.stored.map(|(_, chain)| chain.latest).or(self.span().map(|span| span.last));
        stored.filter(|_| self.in_hand.is_none())
    }

    /// Takes off the last event.
    #[inline]
    fn pop(&mut self) -> Option<Taken<'a, P>> {
        self.in_hand.take().or_else(|| self.pop_stored().map(|(stage, id)| (stage, self.event(id))))
    }

    #[inline]
    fn pop_stored(&mut self) -> Option<(StageId, EventId)> {
        let steps = self.steps;
        let of_step = |id: super::StepId| (steps[id.index()].stage, steps[id.index()].chain);
        if let (None, Some(span)) = (self.stored, self.span()) {
            if !self.skips_loop {
                match span.entries[span.last.index()].previous {
                    Some(last) if span.first != span.last => {
                        self.span = Some(Span { last, ..span })
                    }
                    _ => self.skips_loop = true,
                }
                return Some((span.stage, span.last));
            }
            (self.stored, self.span) = (span.before.map(of_step), None);
        }
        let (stage, chain) = self.stored?;
        self.stored = chain.earlier.map(of_step);
        Some((stage, chain.latest))
    }
}
