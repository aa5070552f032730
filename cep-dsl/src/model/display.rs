//! Writes a typed expression back in the language, without the conversions that the checker added.
//! Its text is part of the [normal form](super::normal_form), and so is fixed.

use super::{Expr, ExprKind, Fold, Pattern, Scalar, Schema, Value};
use crate::syntax::ast::{Logic, Nanos};

impl Pattern {
    pub fn show(&self, schema: &Schema, expr: &Expr) -> String {
        Printer { schema, pattern: self }.expr(expr, false)
    }
}

struct Printer<'a> {
    schema: &'a Schema,
    pattern: &'a Pattern,
}

impl Printer<'_> {
    fn expr(&self, expr: &Expr, is_operand: bool) -> String {
        let event = &self.schema.events[self.pattern.event];
        let enclosed = |text: String| if is_operand { format!("({text})") } else { text };
        let infix = |operands: Vec<&Expr>, symbol: &str| {
            let operands: Vec<String> =
                operands.into_iter().map(|operand| self.expr(operand, true)).collect();
            enclosed(operands.join(&format!(" {symbol} ")))
        };
        match &expr.kind {
            ExprKind::Literal(value) => self.value(value, expr.ty.scalar),
            ExprKind::Field(field) => event.fields[*field].name.clone(),
            ExprKind::IsVariant(variant) => format!("is {}", event.variants[*variant].name),
            ExprKind::Param(param) => self.pattern.params[*param].name.text.clone(),
            ExprKind::Previous(field) => format!("prev({})", event.fields[*field].name),
            ExprKind::Aggregate(aggregate) => {
                let stage = self.pattern.outline.name(aggregate.stage);
                match (aggregate.fold, &aggregate.value.kind) {
                    (Fold::Count, ExprKind::Literal(_)) => format!("count({stage})"),
                    (Fold::Last, _) if !self.pattern.outline.takes_many(aggregate.stage) => {
                        format!("{stage}.{}", self.expr(&aggregate.value, true))
                    }
                    (fold, _) => {
                        format!("{}({stage}.{})", fold.name(), self.expr(&aggregate.value, true))
                    }
                }
            }
            ExprKind::Mean(sum, _) => self.expr(sum, false).replacen("sum", "avg", 1),
            ExprKind::Cast(inner) => {
                format!("({} as {})", self.expr(inner, true), expr.ty.scalar.name(self.schema))
            }
            ExprKind::Sure(inner)
            | ExprKind::Present(inner)
            | ExprKind::Convert(inner)
            | ExprKind::Saturate(inner) => self.expr(inner, is_operand),
            ExprKind::Not(inner) => format!("!{}", self.expr(inner, true)),
            ExprKind::Negate(inner) => format!("-{}", self.expr(inner, true)),
            ExprKind::Arithmetic(operator, ..) => infix(expr.operands(), operator.symbol()),
            ExprKind::Compare(comparison, ..) => infix(expr.operands(), comparison.symbol()),
            ExprKind::OrElse(..) => infix(expr.operands(), "??"),
            ExprKind::Logic(logic, _) => infix(terms(*logic, expr), logic.symbol()),
            ExprKind::In(value, list) => {
                enclosed(format!("{} in [{}]", self.expr(value, true), self.list(list)))
            }
            ExprKind::Builtin(builtin, arguments) => {
                format!("{}({})", builtin.name(), self.list(arguments))
            }
            ExprKind::Call(function, arguments) => {
                format!(
                    "{}({})",
                    self.schema.functions[*function].header.name,
                    self.list(arguments)
                )
            }
        }
    }

    fn list(&self, list: &[Expr]) -> String {
        list.iter().map(|expr| self.expr(expr, false)).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: &Value, scalar: Scalar) -> String {
        match (value, scalar) {
            (Value::Int(nanos), Scalar::Duration) => Nanos(*nanos).to_string(),
            (Value::Variant(variant), Scalar::Enum(id)) => {
                format!(
                    "{}::{}",
                    scalar.name(self.schema),
                    self.schema.enums[id].variants[*variant].1
                )
            }
            (Value::Bool(value), _) => value.to_string(),
            (Value::Char(value), _) => quoted([*value], '\''),
            (Value::Int(value), _) => value.to_string(),
            (Value::Float(value), _) if *value != 0.0 && !(1e-5..1e16).contains(&value.abs()) => {
                format!("{value:e}")
            }
            (Value::Float(value), _) if value.fract() == 0.0 => format!("{value}.0"),
            (Value::Float(value), _) => value.to_string(),
            (Value::Text(value), _) => quoted(value.chars(), '"'),
            (Value::Absent | Value::Variant(_), _) => "none".to_owned(),
        }
    }
}

/// The terms of a chain of `&&` or `||`, however it is nested.
fn terms(logic: Logic, expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Logic(own, inner) if *own == logic => {
            inner.iter().flat_map(|term| terms(logic, term)).collect()
        }
        _ => vec![expr],
    }
}

/// Not by `Debug`, whose escapes change with the compiler's version of Unicode.
fn quoted(text: impl IntoIterator<Item = char>, quote: char) -> String {
    let escaped = text.into_iter().map(|letter| match letter {
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        _ if letter.is_control() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    });
    format!("{quote}{}{quote}", String::from_iter(escaped))
}
