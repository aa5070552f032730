//! A checked pattern.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Duration, EventId, Expr, ExprKind, FieldId, FunctionId, Key, LookupId, Mute, NodeId, Outline,
    Over, ParamId, ReadDuration, Search, SearchId, Table, Type, Window, WindowId, Zone, ZoneId,
};
use crate::vocabulary::{Attribute, Header, Name, Nanos, Skip, Tie};

#[derive(Debug)]
pub struct Pattern {
    pub header: Header,
    pub event: EventId,
    pub settings: Settings,
    pub key: Key,
    pub params: Table<ParamId, Param>,
    pub windows: Table<WindowId, Window>,
    pub outline: Outline,
    /// Each stage's `where`, with the test of its variant, each `until`, and the `unless`.
    pub conditions: BTreeMap<Condition, Expr>,
    pub having: Option<Expr>,
    pub emit: Option<Emit>,
    pub timeout_emit: Option<Emit>,
    /// One for each `Duration::Read`.
    pub read_durations: BTreeMap<Duration, ReadDuration>,
    pub searches: Table<SearchId, Search>,
    pub zones: Table<ZoneId, Zone>,
    pub bindings: Vec<Binding>,
}

#[derive(Debug)]
pub struct RuleSet {
    pub header: Header,
    /// The indices of its patterns in their program, in the order of their turns.
    pub members: Vec<usize>,
}

/// What a `let` came to at one of its uses. It is only for explaining.
#[derive(Debug, PartialEq)]
pub struct Binding {
    pub name: String,
    pub value: Expr,
    /// What the aggregate around the use goes over.
    pub over: Option<Over>,
}

impl Pattern {
    /// Its `emit` and its `emit on timeout`.
    pub fn emits(&self) -> impl Iterator<Item = &Emit> {
        self.emit.iter().chain(&self.timeout_emit)
    }

    pub fn emit_for(&self, on_timeout: bool) -> Option<&Emit> {
        if on_timeout { &self.timeout_emit } else { &self.emit }.as_ref()
    }

    /// The values of a match's `emit`.
    pub fn emitted(&self) -> impl Iterator<Item = &Expr> + Clone {
        self.emit.iter().flat_map(|emit| &emit.entries).map(|entry| &entry.value)
    }

    /// All that it works out.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let of_windows =
            self.windows.values().iter().flat_map(|it| it.until.iter().chain([&it.condition]));
        (self.conditions.values().chain(&self.having))
            .chain(self.emits().flat_map(|emit| &emit.entries).map(|entry| &entry.value))
            .chain(self.read_durations.values().map(|it| &it.value))
            .chain(self.key.expressions())
            .chain(of_windows)
    }

    /// The tables that it reads.
    pub fn lookups(&self) -> BTreeSet<LookupId> {
        self.expressions().flat_map(Expr::lookups).collect()
    }

    /// The `extern fn`s that it calls.
    pub fn called_functions(&self) -> BTreeSet<FunctionId> {
        let parts = self.expressions().flat_map(Expr::all_parts);
        let called = |part: &Expr| match part.kind {
            ExprKind::Call(id, _) => Some(id),
            _ => None,
        };
        parts.filter_map(called).collect()
    }

    /// Whether the parameter is a count or a length of time, and so cannot change once the matcher is made.
    pub fn is_fixed(&self, param: ParamId) -> bool {
        let nodes = self.outline.nodes.values().iter();
        let timers =
            nodes.flat_map(|node| [node.timer, node.repeat.and_then(|it| it.gap)]).flatten();
        let lengths = self
            .windows
            .values()
            .iter()
            .map(|it| it.length)
            .chain(self.settings.mute.map(|it| it.length));
        timers.chain(lengths).chain(self.settings.within).any(|it| it == Duration::Param(param))
            || self.read_durations.values().any(|it| it.value.params().any(|it| it == param))
            || self.is_count(param)
    }

    pub fn is_count(&self, param: ParamId) -> bool {
        let repeats = self.outline.nodes.values().iter().filter_map(|node| node.repeat);
        repeats.flat_map(|it| it.most.unwrap_or(it.least).params()).any(|it| it == param)
    }
}

#[derive(Debug)]
pub struct Settings {
    pub time: Time,
    /// Whether `time` says what an integer counts.
    pub states_unit: bool,
    pub ties: Vec<Tie<FieldId>>,
    pub out_of_order: Nanos,
    pub within: Option<Duration>,
    pub skip: Skip<Over>,
    pub mute: Option<Mute>,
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
