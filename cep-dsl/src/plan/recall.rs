//! What the runtime keeps of a key for the pattern's windows and `lag`s.

use std::collections::BTreeSet;

use crate::model::{
    Duration, Expr, ExprKind, Fold, Id, Over, Pattern, Pick, Table, WindowAggregate, WindowId, ids,
};

ids!(TallyId ValueSetId);

#[derive(Debug, Default)]
pub struct Recall {
    /// The pattern's windows, and then one for `lag` if it has that.
    pub windows: Table<WindowId, KeptWindow>,
    /// The aggregates that make up the summary of a window's events.
    pub tallies: Table<TallyId, WindowAggregate>,
    /// The values that are indexed, for `distinct` and `in`.
    pub value_sets: Table<ValueSetId, (WindowId, Expr)>,
    /// The offsets of `lag` in `having` and the `emit`s, the least first.
    pub kept_lags: Vec<u32>,
    /// Whether a match's `emit` reads a window.
    pub emits_windows: bool,
}

#[derive(Debug)]
pub struct KeptWindow {
    pub length: Option<Duration>,
    /// How many events `lag` looks back. Every event enters that window.
    pub most: Option<u32>,
}

impl Recall {
    pub(super) fn new(pattern: &Pattern) -> Self {
        let windows = pattern
            .windows
            .values()
            .iter()
            .map(|it| KeptWindow { length: Some(it.length), most: None });
        let mut recall = Self { windows: windows.collect(), ..Self::default() };
        let (mut deepest_lag, mut kept_lags) = (None, BTreeSet::new());
        for part in pattern.expressions().flat_map(Expr::parts) {
            match &part.kind {
                ExprKind::At(Pick::Lag(offset), _) => deepest_lag = deepest_lag.max(Some(*offset)),
                ExprKind::At(Pick::KeptLag(offset) | Pick::LagOf { offset, .. }, _) => {
                    kept_lags.extend([*offset])
                }
                // What a parameter or a table can change is worked out anew at each read.
                _ if part.elsewhere().is_some_and(|(_, each)| each.can_change()) => {}
                ExprKind::Among(_, Over::Window(window), each) => recall.index(*window, each),
                ExprKind::Windowed(it) if it.fold == Fold::Distinct => {
                    recall.index(it.window, &it.value)
                }
                ExprKind::Windowed(it) if !it.counts_events() && recall.tally_of(it).is_none() => {
                    recall.tallies.push(it.clone());
                }
                _ => {}
            }
        }
        if let most @ Some(_) = deepest_lag.max(kept_lags.last().copied()) {
            recall.windows.push(KeptWindow { length: pattern.settings.within, most });
        }
        Self {
            kept_lags: Vec::from_iter(kept_lags),
            emits_windows: pattern.emitted().any(Expr::reads_window),
            ..recall
        }
    }

    fn index(&mut self, window: WindowId, each: &Expr) {
        if self.value_set_of(window, each).is_none() {
            self.value_sets.push((window, each.clone()));
        }
    }

    /// `None` if the aggregate has to be folded over the window's events.
    pub fn tally_of(&self, aggregate: &WindowAggregate) -> Option<TallyId> {
        self.tallies.find(|it| it == aggregate)
    }

    /// `None` if the window's events have to be gone through.
    pub fn value_set_of(&self, window: WindowId, each: &Expr) -> Option<ValueSetId> {
        self.value_sets.find(|it| it.0 == window && it.1 == *each)
    }

    pub fn tallies_of(
        &self,
        window: WindowId,
    ) -> impl Iterator<Item = (TallyId, &WindowAggregate)> {
        self.tallies.iter().filter(move |(_, it)| it.window == window)
    }

    /// Only for a pattern that has `lag`.
    pub fn lag_window(&self) -> WindowId {
        WindowId::new(self.windows.values().len() - 1)
    }

    /// The index of an offset among the kept ones.
    pub fn kept_lag(&self, offset: u32) -> usize {
        self.kept_lags.binary_search(&offset).expect("the plan keeps every such offset")
    }
}
