//! The names of EQL's functions, and what each takes.

use std::ops::RangeInclusive;

use cep_dsl::internal::{Diagnostic, Span, suggest};

use super::kinds::Kind;
use super::syntax::Lookup;
use crate::output::expr::Operator;

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Between,
    Concat,
    EndsWith,
    IndexOf,
    Length,
    Number,
    StartsWith,
    String,
    StringContains,
    Substring,
}

/// What a call stands for. Some functions are another way to write an operator.
#[derive(Clone, Copy)]
pub enum Callee {
    Function(Function),
    Arithmetic(Operator),
    Lookup(Lookup),
}

const MANY: usize = usize::MAX;

const CALLEES: [(&str, Callee, RangeInclusive<usize>); 17] = [
    ("add", Callee::Arithmetic(Operator::Add), 2..=2),
    ("between", Callee::Function(Function::Between), 3..=4),
    ("cidrMatch", Callee::Lookup(Lookup::Network), 2..=MANY),
    ("concat", Callee::Function(Function::Concat), 1..=MANY),
    ("divide", Callee::Arithmetic(Operator::Divide), 2..=2),
    ("endsWith", Callee::Function(Function::EndsWith), 2..=2),
    ("indexOf", Callee::Function(Function::IndexOf), 2..=3),
    ("length", Callee::Function(Function::Length), 1..=1),
    ("modulo", Callee::Arithmetic(Operator::Remainder), 2..=2),
    ("multiply", Callee::Arithmetic(Operator::Multiply), 2..=2),
    ("number", Callee::Function(Function::Number), 1..=2),
    ("startsWith", Callee::Function(Function::StartsWith), 2..=2),
    ("string", Callee::Function(Function::String), 1..=1),
    ("stringContains", Callee::Function(Function::StringContains), 2..=2),
    ("substring", Callee::Function(Function::Substring), 2..=3),
    ("subtract", Callee::Arithmetic(Operator::Subtract), 2..=2),
    ("wildcard", Callee::Lookup(Lookup::Wildcard), 2..=MANY),
];

/// The functions of Endgame's EQL that Elasticsearch lacks, each with what to write in its place.
const ENDGAME: [(&str, &str); 6] = [
    ("arrayContains", "write `field in (..)`, which holds if any value of the field is there"),
    ("arrayCount", "after importing the rest, test the list with `any`, `all` or `len`"),
    ("arraySearch", "test the field itself; that holds if it does for any of its values"),
    ("match", "write `field regex \"..\"`, which has to fit the whole text"),
    ("matchLite", "write `field regex \"..\"`, which has to fit the whole text"),
    ("safe", "write its argument alone"),
];

impl Callee {
    /// Letter case does not count in the name.
    pub fn find(name: &str, arguments: usize, span: Span) -> Result<Self, Diagnostic> {
        let is_named = |known: &str| known.eq_ignore_ascii_case(name);
        let Some((name, callee, counts)) = CALLEES.into_iter().find(|it| is_named(it.0)) else {
            return Err(match ENDGAME.into_iter().find(|it| is_named(it.0)) {
                Some((name, help)) => {
                    let message = format!("`{name}` is not in the EQL of Elasticsearch");
                    Diagnostic::error(span, message, help)
                }
                None => Diagnostic::error(
                    span,
                    format!("unknown function `{name}`"),
                    suggest(name, "functions", CALLEES.map(|it| it.0)),
                ),
            });
        };
        let help = match (*counts.start(), *counts.end()) {
            _ if counts.contains(&arguments) => return Ok(callee),
            (least, MANY) => format!("give it {least} or more"),
            (least, most) if least == most => format!("give it {least}"),
            (least, most) => format!("give it {least} or {most}"),
        };
        Err(Diagnostic::error(span, format!("`{name}` has the wrong number of arguments"), help))
    }
}

impl Function {
    pub fn parameter(self, position: usize) -> Kind {
        match (self, position) {
            (Self::Substring | Self::Number, 1..) | (Self::IndexOf, 2) => Kind::Integer,
            (Self::Between, 3) => Kind::Bool,
            _ => Kind::Text,
        }
    }

    pub fn result(self) -> Kind {
        match self {
            Self::StartsWith | Self::EndsWith | Self::StringContains => Kind::Bool,
            Self::IndexOf | Self::Length => Kind::Integer,
            Self::Number => Kind::Number,
            Self::Between | Self::Concat | Self::String | Self::Substring => Kind::Text,
        }
    }

    pub fn is_test(self) -> bool {
        self.result() == Kind::Bool
    }
}
