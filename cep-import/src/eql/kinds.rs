//! The kinds of values, and what the use of each field says of its own.

use std::collections::HashMap;

use super::syntax::{Lookup, Node, Term};
use crate::output::expr::Operator;

/// The integers up to this are all floats too.
pub const MOST_EXACT: u128 = 1 << 53;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bool,
    Text,
    Integer,
    Float,
    /// An integer or a float. Where only the event can tell which, it is held as a float.
    Number,
}

impl Kind {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Float | Self::Number)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Bool => "`true` or `false`",
            Self::Text => "a text",
            Self::Integer => "a whole number",
            Self::Float | Self::Number => "a number",
        }
    }

    /// That of a node, if it does not depend on a field.
    pub fn of(node: &Node) -> Option<Self> {
        Some(match &node.term {
            Term::Null | Term::Field { .. } => return None,
            Term::Integer(_) => Self::Integer,
            Term::Float(_) => Self::Float,
            Term::Text(_) => Self::Text,
            Term::Negate(inner) => Self::of(inner).unwrap_or(Self::Number),
            Term::Arithmetic(_, sides) => match sides.each_ref().map(Self::of) {
                [Some(Self::Float), _] | [_, Some(Self::Float)] => Self::Float,
                [Some(Self::Integer), Some(Self::Integer)] => Self::Integer,
                _ => Self::Number,
            },
            Term::Call { function, .. } => function.result(),
            _ => Self::Bool,
        })
    }

    /// The kind in which some nodes are compared, if one of them tells it.
    pub fn shared_by<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Option<Self> {
        let kind = nodes.into_iter().find_map(Self::of)?;
        Some(if kind.is_numeric() { Self::Number } else { kind })
    }
}

/// How the rule uses a field.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub as_bool: bool,
    pub as_text: bool,
    pub as_number: bool,
    /// It is divided as an integer, is a position, or meets an integer that no float holds.
    pub as_integer: bool,
    pub as_unsigned: bool,
}

#[derive(Default)]
pub struct Usages {
    /// In the order of the text.
    pub paths: Vec<String>,
    by_path: HashMap<String, Usage>,
}

impl Usages {
    pub fn get(&self, path: &str) -> Usage {
        self.by_path.get(path).copied().unwrap_or_default()
    }

    pub fn entry(&mut self, path: &str) -> &mut Usage {
        self.by_path.entry(path.to_owned()).or_insert_with(|| {
            self.paths.push(path.to_owned());
            Usage::default()
        })
    }

    /// Notes the fields in a node that stands where a value of the `wanted` kind does.
    pub fn note(&mut self, node: &Node, wanted: Option<Kind>) {
        let operands = node.term.operands();
        let inner = match &node.term {
            Term::Field { path, .. } => {
                let usage = self.entry(path);
                usage.as_bool |= wanted == Some(Kind::Bool);
                usage.as_text |= wanted == Some(Kind::Text);
                usage.as_number |= wanted.is_some_and(Kind::is_numeric);
                usage.as_integer |= wanted == Some(Kind::Integer);
                return;
            }
            Term::Call { function, arguments, .. } => {
                for (position, argument) in arguments.iter().enumerate() {
                    self.note(argument, Some(function.parameter(position)));
                }
                return;
            }
            Term::Compare(..) | Term::Lookup { lookup: Lookup::In, .. } => {
                return self.note_compared(&operands);
            }
            Term::Lookup { .. } => Kind::Text,
            Term::Negate(_) | Term::Arithmetic(..) if Kind::of(node) == Some(Kind::Float) => {
                Kind::Number
            }
            Term::Arithmetic(Operator::Divide | Operator::Remainder, _) => Kind::Integer,
            Term::Negate(_) | Term::Arithmetic(..) => wanted.unwrap_or(Kind::Number),
            _ => Kind::Bool,
        };
        operands.into_iter().for_each(|operand| self.note(operand, Some(inner)));
    }

    fn note_compared(&mut self, sides: &[&Node]) {
        let integers = sides.iter().filter_map(|side| match side.term {
            Term::Integer(value) => Some(value),
            _ => None,
        });
        let is_large = integers.clone().any(|it| it.unsigned_abs() > MOST_EXACT);
        let is_unsigned = integers.max().is_some_and(|it| it > i64::MAX.into());
        let kind = Kind::shared_by(sides.iter().copied());
        for side in sides {
            self.note(side, if is_large { Some(Kind::Integer) } else { kind });
            if let Some(path) = side.path() {
                self.entry(path).as_unsigned |= is_unsigned;
            }
        }
    }
}
