//! The parameters and tables that a completed run keeps as they were.

use std::collections::BTreeSet;

use crate::model::{Expr, LookupId, ParamId, Pattern};

#[derive(Debug, Default)]
pub struct Kept {
    pub params: BTreeSet<ParamId>,
    pub lookups: BTreeSet<LookupId>,
    /// Whether a held match needs them for its `emit`.
    pub is_for_emit: bool,
}

impl Kept {
    /// Only where runs share a loop can a verdict of `having` be put off.
    pub(super) fn new(pattern: &Pattern, shares_loop: bool) -> Self {
        let holds = !matches!(pattern.settings.skip, crate::vocabulary::Skip::None);
        let emitted = pattern.emitted().filter(|_| holds);
        let all = emitted.clone().chain(pattern.having.iter().filter(|_| shares_loop));
        Self {
            params: all.clone().flat_map(Expr::params).collect(),
            lookups: all.flat_map(Expr::lookups).collect(),
            is_for_emit: emitted.into_iter().any(Expr::can_change),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.params.is_empty() && self.lookups.is_empty()
    }
}
