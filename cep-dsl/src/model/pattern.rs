//! A checked pattern.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Duration, EventId, Expr, ExprKind, FieldId, FunctionId, NodeId, Outline, ParamId, Table, Type,
};
use crate::vocabulary::{Attribute, Header, Name, Nanos, Skip};

#[derive(Debug)]
pub struct Pattern {
    pub header: Header,
    pub event: EventId,
    pub settings: Settings,
    pub params: Table<ParamId, Param>,
    pub outline: Outline,
    /// Each stage's `where`, with the test of its variant, each `until`, and the `unless`.
    pub conditions: BTreeMap<Condition, Expr>,
    pub having: Option<Expr>,
    pub emit: Option<Emit>,
    pub bindings: Vec<Binding>,
}

/// What a `let` came to at one of its uses. It is only for explaining.
#[derive(Debug, PartialEq)]
pub struct Binding {
    pub name: String,
    pub value: Expr,
    /// The stage of the aggregate around the use.
    pub stage: Option<NodeId>,
}

impl Pattern {
    /// The `extern fn`s that it calls.
    pub fn called_functions(&self) -> BTreeSet<FunctionId> {
        let emitted = self.emit.iter().flat_map(|emit| &emit.entries).map(|entry| &entry.value);
        let all = self.conditions.values().chain(&self.having).chain(emitted);
        let parts = all.flat_map(Expr::all_parts);
        let called = |part: &Expr| match part.kind {
            ExprKind::Call(id, _) => Some(id),
            _ => None,
        };
        parts.filter_map(called).collect()
    }

    /// Whether a timer or the window names the parameter, which then cannot change once the matcher is made.
    pub fn is_fixed(&self, param: ParamId) -> bool {
        let nodes = self.outline.nodes.values().iter();
        let timers = nodes.flat_map(|node| [node.timer, node.repeat.and_then(|it| it.gap)]);
        timers.chain([self.settings.window]).any(|it| it == Some(Duration::Param(param)))
    }
}

#[derive(Debug)]
pub struct Settings {
    pub key: Vec<FieldId>,
    pub time: Time,
    /// Whether `time` says what an integer counts.
    pub states_unit: bool,
    pub ties: Option<FieldId>,
    pub out_of_order: Nanos,
    pub window: Option<Duration>,
    pub skip: Skip<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    Processing,
    Timestamp(FieldId),
    Integer { field: FieldId, unit: Nanos },
}

#[derive(Debug)]
pub struct Param {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub ty: Type,
    /// A literal of the parameter's scalar type.
    pub default: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Unless,
    Where(NodeId),
    Until(NodeId),
}

#[derive(Debug)]
pub struct Emit {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub entries: Vec<EmitEntry>,
}

#[derive(Debug)]
pub struct EmitEntry {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub value: Expr,
}

/// The names that come with a pattern or an `emit`.
impl Name {
    fn with_suffix(&self, suffix: &str) -> Self {
        Self { text: format!("{self}{suffix}"), span: self.span }
    }

    pub fn match_view(&self) -> Self {
        self.with_suffix("Match")
    }

    pub fn partial_view(&self) -> Self {
        self.with_suffix("Partial")
    }

    pub fn default_emit(&self) -> Self {
        self.with_suffix("Emit")
    }

    /// The constant that stands for a fixed parameter.
    pub fn in_capitals(&self) -> String {
        self.text.to_uppercase()
    }

    pub fn owned_twin(&self) -> Self {
        self.with_suffix("Owned")
    }
}
