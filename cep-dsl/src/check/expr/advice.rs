//! What to do about values whose types do not go together.

use crate::model::Scalar::{self, *};
use crate::syntax::ast::{Expr, ExprKind};
use crate::vocabulary::Arithmetic;

/// The help for two values that should have one type.
pub fn for_mismatch(one: Scalar, other: Scalar) -> &'static str {
    let advice = |pair| match pair {
        (Int(_), Float(_)) => Some("convert the integer with `as f64`, or the float with `as i64`"),
        (Float(a), Float(b)) if a != b => Some("convert the `f32` with `as f64`"),
        (Text, Char) => Some("a text takes double quotes, and a `char` single ones"),
        (Text, Enum(_)) => Some("write a variant as in `Status::Open`, without quotes"),
        (Text, Int(_) | Float(_) | Bool) => {
            Some("only texts take quotes, and nothing converts to or from a text")
        }
        (Duration, Int(_) | Float(_)) => {
            Some("a duration has a unit, as in `5s`; a time field that is an integer has none")
        }
        (Timestamp, _) => {
            Some("subtract two timestamps to get a duration, or add a duration such as `5s`")
        }
        (Bool, Int(_)) => Some("write `true` or `false`, or convert with `as i64`"),
        (Char, Int(_)) => Some("convert the `char` with `as u32`"),
        _ => None,
    };
    advice((one, other)).or(advice((other, one))).unwrap_or("use values of the same type")
}

pub fn for_arithmetic(left: Scalar, operator: Arithmetic, right: Scalar) -> &'static str {
    use Arithmetic::*;
    match (left, operator, right) {
        (Bool, BitAnd | BitOr, _) | (_, BitAnd | BitOr, Bool) => {
            "it takes two conditions or two integers; compare the other value with something"
        }
        (_, BitAnd | BitOr, _) => "it takes two integers or two conditions",
        (Text, _, Text) => {
            "texts can only be compared, or tested with `contains`, `starts_with` and `ends_with`"
        }
        (Duration, Multiply | Divide, Float(_)) | (Float(_), Multiply, Duration) => {
            "scale a duration by integers, as in `d * 3 / 2`"
        }
        (Duration, Multiply, Duration) | (Int(_) | Float(_), Divide, Duration) => {
            "turn a duration into a number first, with `seconds(d)` or `d / 1ms`"
        }
        (Bool, _, Bool) => "join conditions with `&&` or `||`, or count one with `as i64`",
        (Char, _, Char) => "convert each with `as u32`",
        (Enum(_), _, _) | (_, _, Enum(_)) => {
            "an enum can only be tested with `==`, `!=`, `in` and `is`"
        }
        _ => for_mismatch(left, right),
    }
}

pub fn for_cast(from: Scalar, to: Scalar) -> &'static str {
    match (from, to) {
        (Duration, Int(_) | Float(_)) => {
            "write `seconds(d)` or `millis(d)`, or for an integer `d / 1ms`"
        }
        (Timestamp, Int(_) | Float(_)) => {
            "subtract another timestamp and divide by a unit, as in `(at - start) / 1ms`"
        }
        (Int(_), Duration) => "multiply by a unit, as in `n * 1ms`",
        (Int(_) | Float(_), Bool) => "compare it, as in `x != 0`",
        (Int(_), Char) => "only a `u8` converts to a `char`",
        (Bool | Char, Float(_)) => "convert it to an integer first, as in `x as i64 as f64`",
        _ => "`as` converts between numbers, and from `bool` or `char` to an integer",
    }
}

/// The parentheses matter: `a ?? 0 - b` is `a ?? (0 - b)`.
pub fn for_absence(value: &str, scalar: Scalar) -> String {
    let default = match scalar {
        Bool => "false",
        Char => "' '",
        Int(_) | Float(_) => "0",
        Text => "\"\"",
        Duration => "0s",
        Timestamp | Enum(_) => "other",
    };
    format!("say what counts then with `?? default`, as in `({value} ?? {default})`")
}

/// What the default of a `param` can be.
pub fn for_default(scalar: Scalar, name: &str) -> String {
    let example = match scalar {
        Bool => "`true` or `false`",
        Char => "a character, as in `'a'`",
        Int(_) => "a whole number, as in `5`",
        Float(_) => "a number, as in `1.5`",
        Text => "a text in double quotes",
        Timestamp => "the milliseconds since 1970, as in `0`",
        Duration => "a number with a unit, as in `5s`",
        Enum(_) => return format!("write a variant, as in `{name}::Variant`"),
    };
    format!("write {example}")
}

/// An expression as it was written, if it is made of names alone.
pub fn spelling(expr: &Expr) -> Option<String> {
    Some(match &expr.kind {
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Member(stage, field) => format!("{stage}.{field}"),
        ExprKind::Call(function, arguments) => {
            let arguments: Vec<_> = arguments.iter().map(spelling).collect::<Option<_>>()?;
            format!("{function}({})", arguments.join(", "))
        }
        ExprKind::Parenthesized(inner) => spelling(inner)?,
        _ => return None,
    })
}
