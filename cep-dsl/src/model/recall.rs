//! What a pattern keeps of a key beside its runs, and the ways to read earlier events.

use super::{Duration, Expr, Fold, NodeId, SubsetId, VariantId, WindowId};
use crate::vocabulary::Name;

#[derive(Debug)]
pub struct Window {
    pub name: Name,
    pub variant: Option<VariantId>,
    pub length: Duration,
    /// Its `where`, with the tests of its variant and its route.
    pub condition: Expr,
    pub until: Option<Expr>,
}

#[derive(Clone, Copy, Debug)]
pub struct Mute {
    pub length: Duration,
    pub is_renewed: bool,
}

/// The events that a function such as `sum` goes over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Over {
    Stage(NodeId),
    Subset(SubsetId),
    Window(WindowId),
}

/// One earlier event, which may not be there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    /// Counted from 0, at the first or at the last.
    Nth { over: Over, from_last: bool, number: u32 },
    /// That which the run took last.
    Previous,
    /// So many events of the key before the one in hand.
    Lag(u32),
    /// So many events of the key before a stored one: the run's last, or under `choose preferred` the one in hand.
    KeptLag(u32),
    /// So many events of the key before an `Nth` of some stages.
    LagOf { over: Over, from_last: bool, number: u32, offset: u32 },
}

impl Pick {
    pub fn over(self) -> Option<Over> {
        if let Self::Nth { over, .. } | Self::LagOf { over, .. } = self { Some(over) } else { None }
    }
}

/// A value over the events in a window. Its fold is never `First` or `Last`.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowAggregate {
    pub window: WindowId,
    pub fold: Fold,
    /// What is read from each event. Absent values are passed over.
    pub value: Box<Expr>,
}

impl WindowAggregate {
    /// Whether it is the number of the window's events.
    pub fn counts_events(&self) -> bool {
        self.fold == Fold::Count && matches!(self.value.kind, super::ExprKind::Literal(_))
    }
}
