//! How long a timer or `within` lasts.

use super::{Expr, NodeId, ParamId};
use crate::vocabulary::Nanos;

/// The length of a `within`, `starts_within`, `gap`, window or mute. Those that a run reads sort last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Duration {
    Literal(Nanos),
    Param(ParamId),
    /// Each run reads it from its events, for the timer of a node or for its `gap`.
    Read {
        node: NodeId,
        is_gap: bool,
    },
}

#[derive(Debug)]
pub struct ReadDuration {
    pub value: Expr,
    /// As it is shown to people.
    pub shown: String,
}
