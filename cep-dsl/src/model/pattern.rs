//! A checked pattern.

use std::collections::BTreeMap;

use super::{EventId, Expr, FieldId, NodeId, Outline, Table, Type, ids};
use crate::automaton::Automaton;
use crate::syntax::ast::{Attribute, Header, Name, Nanos, Skip};

ids!(ParamId);

#[derive(Debug)]
pub struct Pattern {
    pub header: Header,
    pub event: EventId,
    pub settings: Settings,
    pub params: Table<ParamId, Param>,
    pub outline: Outline,
    pub automaton: Automaton,
    /// Each stage's `where`, with the test of its variant, and each `until`.
    pub conditions: BTreeMap<Condition, Expr>,
    pub emit: Option<Emit>,
}

impl Pattern {
    /// Its conditions, and the values of its `emit`.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let entries = self.emit.iter().flat_map(|emit| &emit.entries);
        self.conditions.values().chain(entries.map(|entry| &entry.value))
    }
}

#[derive(Debug)]
pub struct Settings {
    pub key: Vec<FieldId>,
    pub time: Time,
    pub ties: Option<FieldId>,
    pub out_of_order: Nanos,
    pub window: Option<Nanos>,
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
pub struct Condition {
    pub node: NodeId,
    pub clause: Clause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clause {
    Where,
    Until,
}

impl Condition {
    pub fn of(node: NodeId) -> Self {
        Self { node, clause: Clause::Where }
    }

    pub fn until(node: NodeId) -> Self {
        Self { node, clause: Clause::Until }
    }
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

/// The names of the types that come with a pattern or an `emit`.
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

    pub fn owned_twin(&self) -> Self {
        self.with_suffix("Owned")
    }
}
