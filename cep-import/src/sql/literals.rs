//! Numbers, texts and intervals that are written out.

use cep_dsl::internal::vocabulary::Nanos;
use sqlparser::ast::{self, DateTimeField};

use super::value::{Type, Value};
use crate::output::expr::Expr;

/// An `i128` holds the product of two numbers of this scale.
pub const MOST_SCALE: u32 = 18;

pub fn text(expr: &ast::Expr) -> Option<&str> {
    let ast::Expr::Value(literal) = expr else { return None };
    match &literal.value {
        ast::Value::SingleQuotedString(text) | ast::Value::NationalStringLiteral(text) => {
            Some(text)
        }
        _ => None,
    }
}

pub fn digits(expr: &ast::Expr) -> Option<&str> {
    let ast::Expr::Value(literal) = expr else { return None };
    if let ast::Value::Number(digits, _) = &literal.value { Some(digits) } else { None }
}

/// A number with an exponent is a DOUBLE, and any other is exact.
pub fn number(written: &str) -> Option<Value> {
    if written.contains(['e', 'E']) {
        let float = written.parse().ok().filter(|it: &f64| it.is_finite())?;
        return Some(Value::new(Type::Double, Expr::float(float)));
    }
    let (whole, fraction) = written.split_once('.').unwrap_or((written, ""));
    let scale = u32::try_from(fraction.len()).ok().filter(|&it| it <= MOST_SCALE)?;
    Some(Value::exact(format!("{whole}{fraction}").parse::<u64>().ok()?.into(), scale))
}

/// `None` for months and years, which have no fixed length.
pub fn unit(name: &str) -> Option<Nanos> {
    let suffix = match name.to_lowercase().trim_end_matches('s') {
        "week" => return unit("day").map(|day| Nanos(7 * day.0)),
        "day" => "d",
        "hour" => "h",
        "minute" => "m",
        "second" => "s",
        "millisecond" => "ms",
        "microsecond" => "us",
        _ => return None,
    };
    Nanos::UNITS.iter().find(|it| it.0 == suffix).map(|it| Nanos(it.1))
}

/// As in `INTERVAL '90' SECOND`, `INTERVAL '1 02:30' DAY TO MINUTE` and `INTERVAL '5 minutes'`.
pub fn interval(expr: &ast::Expr) -> Option<Nanos> {
    const FIELDS: [&str; 4] = ["DAY", "HOUR", "MINUTE", "SECOND"];
    let ast::Expr::Interval(interval) = expr else { return None };
    let written = text(&interval.value).or(digits(&interval.value))?.trim();
    let (sign, written) = written.strip_prefix('-').map_or((1, written), |rest| (-1, rest));
    let name = |field: &DateTimeField| field.to_string();
    let parts = match (&interval.leading_field, &interval.last_field) {
        (None, _) => {
            vec![written.split_once(' ').map(|(count, unit)| (count, unit.trim().to_owned()))?]
        }
        (Some(only), None) => vec![(written, name(only))],
        (Some(first), Some(last)) => {
            let [first, last] =
                [first, last].map(|field| FIELDS.iter().position(|it| *it == name(field)));
            let (counts, units) =
                (Vec::from_iter(written.split([' ', ':'])), FIELDS.get(first?..=last?)?);
            (counts.len() == units.len())
                .then(|| counts.into_iter().zip(units.iter().map(|it| it.to_string())).collect())?
        }
    };
    let nanos = parts.into_iter().try_fold(0, |sum, (count, name)| {
        let count = number(count)?;
        let (nanos, divisor) =
            (count.digits?.checked_mul(unit(&name)?.0)?, 10i128.pow(count.ty.scale()?));
        (nanos % divisor == 0).then(|| sum + nanos / divisor)
    });
    Some(Nanos(sign * nanos?))
}
