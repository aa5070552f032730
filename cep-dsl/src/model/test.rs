//! A checked test, in which every event has all its values.

use std::collections::BTreeSet;

use super::{EventId, FieldId, LookupId, ParamId, Value, VariantId};
use crate::span::{Span, Spanned};
use crate::vocabulary::{Header, Name, Nanos};

#[derive(Debug)]
pub struct Test {
    pub header: Header,
    /// The name after `for`.
    pub subject: Name,
    pub cast: Cast,
    pub steps: Vec<Spanned<Step>>,
}

/// What takes part in a test. Patterns are known by their indices in the program.
#[derive(Clone, Debug, PartialEq)]
pub struct Cast {
    /// The index of the `ruleset` that is tested, if one is.
    pub set: Option<usize>,
    /// Those that run, each after the one that feeds it.
    pub running: Vec<usize>,
    /// Those whose outputs count.
    pub judged: Vec<usize>,
    /// The events that Rust code makes or takes whole. Any other of the user's types gets a stand-in.
    pub real_events: BTreeSet<EventId>,
}

#[derive(Debug)]
pub enum Step {
    Give(Given),
    /// An event that an expression of Rust makes.
    GiveMade(EventId, Span),
    Expect(Expectation),
    Advance(Nanos),
    /// For each pattern that has the parameter.
    SetParam(Vec<(usize, ParamId, Datum)>),
    SetTable {
        table: LookupId,
        is_whole: bool,
        rows: Vec<(Datum, Option<Datum>)>,
    },
    Finish,
}

#[derive(Debug)]
pub struct Given {
    pub event: EventId,
    pub variant: Option<VariantId>,
    pub values: Vec<(FieldId, Datum)>,
}

#[derive(Debug)]
pub struct Expectation {
    pub is_timeout: bool,
    /// `None` if any that is judged will do.
    pub pattern: Option<usize>,
    /// Each with the index of its entry in that pattern's `emit`.
    pub values: Vec<(usize, Datum)>,
}

#[derive(Clone, Debug)]
pub enum Datum {
    Plain(Value),
    /// A value of one of the user's types, as a text to parse, or as that of an expression of Rust.
    Own {
        text: String,
        rust: Option<Span>,
    },
    List(Vec<Datum>),
}
