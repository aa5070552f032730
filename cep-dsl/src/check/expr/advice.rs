//! What to do about values whose types do not go together.

use crate::model::Scalar::{self, *};
use crate::syntax::ast::{Expr, ExprKind};
use crate::vocabulary::Arithmetic;

/// The help for two values that should have one type.
pub fn for_mismatch(one: Scalar, other: Scalar) -> &'static str {
    let advice = |pair| match pair {
        (Int(_), Float(_)) => Some("convert the integer with `as f64`, or the float with `as i64`"),
        (Float(a), Float(b)) if a != b => Some("convert the `f32` with `as f64`"),
        (Cased, other) => Some(for_mismatch(Text, other)).filter(|_| other != Cased),
        (Text, Address) => Some("declare both as `ip`; a text in quotes is read as an address"),
        (Own(own), Int(_) | Float(_)) if own.is_addable => {
            Some("only an integer converts to a type of your own, by its `From<i64>`")
        }
        (Own(_), _) => Some(
            "a type of your own has no literal; compare it with another field, or ask an `extern fn`",
        ),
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
        (Text | Cased, _, Text | Cased) => {
            "texts can only be compared, or tested as with `like` and `contains`"
        }
        (Own(_), _, Own(_)) => {
            "a type of your own that is declared with `: Add` has `+`, and no other arithmetic"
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

/// The parentheses matter: `a ?? 0 - b` is `a ?? (0 - b)`. For what looks back at a field, the event's
/// own is the default that raises no alarm.
pub fn for_absence(value: &str, scalar: Scalar, own_field: Option<&str>) -> String {
    let default = own_field.unwrap_or(match scalar {
        Bool => "false",
        Char => "' '",
        Int(_) | Float(_) => "0",
        Text | Cased => "\"\"",
        Address => "\"0.0.0.0\"",
        Duration => "0s",
        Timestamp | Enum(_) | Own(_) | Event(_) => "other",
    });
    format!("say what counts then with `?? default`, as in `({value} ?? {default})`")
}

/// What the default of a `param` can be.
pub fn for_default(scalar: Scalar, name: &str) -> String {
    let example = match scalar {
        Bool => "`true` or `false`",
        Char => "a character, as in `'a'`",
        Int(_) => "a whole number, as in `5`",
        Float(_) => "a number, as in `1.5`",
        Text | Cased | Own(_) | Event(_) => "a text in double quotes",
        Address => "an address in double quotes",
        Timestamp => "the milliseconds since 1970, as in `0`",
        Duration => "a number with a unit, as in `5s`",
        Enum(_) => return format!("write a variant, as in `{name}::Variant`"),
    };
    format!("write {example}")
}

/// The form that stands for a function of another language.
pub fn for_function(name: &str) -> Option<&'static str> {
    Some(match &crate::diagnostic::folded(name)[..] {
        "like" | "ilike" | "wildcard" | "glob" | "fnmatch" | "globmatch" => {
            r#"write it as in `text like "*.exe"`, or `ilike` for any letter case"#
        }
        "matches" | "match" | "regex" | "regexp" | "regexmatch" | "regexplike" | "ismatch"
        | "rlike" => r#"write it as in `text matches r"^a+$"`"#,
        "cidr" | "cidrmatch" | "incidr" | "insubnet" | "innetwork" | "ipinrange" => {
            r#"write it as in `address in cidr["10.0.0.0/8"]`"#
        }
        "isprivate" | "private" | "isinternal" | "islocal" => {
            r#"write it as in `address in cidr["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"]`"#
        }
        "tolowercase" | "tolower" | "lowercase" | "lcase" | "toasciilowercase" => {
            "write `lower(text)`"
        }
        "touppercase" | "toupper" | "uppercase" | "ucase" => "write `upper(text)`",
        "eqignorecase" | "equalsignorecase" | "eqignoreasciicase" => {
            "write `lower(a) == lower(b)`, or `ilike`"
        }
        "lookup" | "isblocked" | "blocked" | "inlist" | "inset" => {
            "declare a table, as in `table blocked: set<ip>;`, and write `x in blocked`"
        }
        "hours" | "minutes" | "days" => "divide its seconds, as in `seconds(d) / 3600`",
        "radians" | "toradians" | "degrees" => {
            "multiply or divide by `asin(1) / 90`, which is a degree in radians"
        }
        "hourofday" | "gethour" => "write `hour(time)`",
        "dayofweek" | "dow" | "isweekend" => "write `weekday(time)`, in which Monday is 1",
        "log" => "write `ln(x)`",
        "powf" | "powi" | "power" => "write `pow(base, exponent)`",
        "arrayagg" | "list" | "values" => "write `collect(stage.field)`, in `emit`",
        "arraycontains" => "write `x in list`",
        _ => return None,
    })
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
