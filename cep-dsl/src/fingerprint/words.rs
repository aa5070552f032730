//! How the normal form spells keywords, operators, types and literals.

use crate::model::{FloatType, Fold, IntType, Scalar, Schema};
use crate::vocabulary::{Arithmetic, Comparison, GroupKind, Link, Logic, Nanos, SearchKind};

pub fn list(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts).join(", ")
}

pub fn link(link: Link) -> &'static str {
    match link {
        Link::Begin => "begin",
        Link::Next => "next",
        Link::FollowedBy => "followed_by",
        Link::FollowedByAny => "followed_by_any",
        Link::NotNext => "not_next",
        Link::NotFollowedBy => "not_followed_by",
    }
}

pub fn group(kind: GroupKind) -> &'static str {
    match kind {
        GroupKind::Sequence => "",
        GroupKind::AnyOf => "any_of",
        GroupKind::AllOf => "all_of",
    }
}

pub fn arithmetic(operator: Arithmetic) -> &'static str {
    match operator {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide => "/",
        Arithmetic::Remainder => "%",
        Arithmetic::BitAnd => "&",
        Arithmetic::BitOr => "|",
    }
}

pub fn comparison(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::AtMost => "<=",
        Comparison::Greater => ">",
        Comparison::AtLeast => ">=",
    }
}

pub fn logic(logic: Logic) -> &'static str {
    match logic {
        Logic::And => "&&",
        Logic::Or => "||",
    }
}

pub fn fold(fold: Fold) -> &'static str {
    match fold {
        Fold::First => "first",
        Fold::Last => "last",
        Fold::Min => "min",
        Fold::Max => "max",
        Fold::Sum => "sum",
        Fold::Count => "count",
        Fold::Distinct => "distinct",
    }
}

pub fn search(kind: SearchKind) -> &'static str {
    match kind {
        SearchKind::Like => "like",
        SearchKind::Ilike => "ilike",
        SearchKind::Matches => "matches",
    }
}

pub fn scalar(schema: &Schema, scalar: Scalar) -> String {
    let name = match scalar {
        Scalar::Int(IntType { signed: true, bits }) => return format!("i{bits}"),
        Scalar::Int(IntType { signed: false, bits }) => return format!("u{bits}"),
        Scalar::Bool => "bool",
        Scalar::Char => "char",
        Scalar::Float(FloatType::F32) => "f32",
        Scalar::Float(FloatType::F64) => "f64",
        Scalar::Text | Scalar::Cased => "str",
        Scalar::Address => "ip",
        Scalar::Own(own) => &schema.own_types[own.id].header.name.text,
        Scalar::Event(_) => "event",
        Scalar::Timestamp => "timestamp",
        Scalar::Duration => "duration",
        Scalar::Enum(id) => &schema.enums[id].header.name.text,
    };
    name.to_owned()
}

/// A duration in the longest unit that divides it.
pub fn nanos(Nanos(nanos): Nanos) -> String {
    const UNITS: [(&str, i128); 6] = [
        ("d", 86_400_000_000_000),
        ("h", 3_600_000_000_000),
        ("m", 60_000_000_000),
        ("s", 1_000_000_000),
        ("ms", 1_000_000),
        ("us", 1_000),
    ];
    match UNITS.into_iter().find(|(_, length)| nanos % length == 0) {
        _ if nanos == 0 => "0s".to_owned(),
        Some((unit, length)) => format!("{}{unit}", nanos / length),
        None => format!("{nanos}ns"),
    }
}

pub fn float(value: f64) -> String {
    if value != 0.0 && !(1e-5..1e16).contains(&value.abs()) {
        format!("{value:e}")
    } else if value.fract() == 0.0 {
        format!("{value}.0")
    } else {
        value.to_string()
    }
}

/// `Debug` would not do, since its escapes change with the compiler's version of Unicode.
pub fn quoted(text: impl IntoIterator<Item = char>, quote: char) -> String {
    let escaped = text.into_iter().map(|letter| match letter {
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        _ if letter.is_control() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    });
    format!("{quote}{}{quote}", String::from_iter(escaped))
}
