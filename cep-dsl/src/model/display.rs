//! Writes a typed expression back in the language, without the conversions that the checker added.

use super::{Expr, ExprKind, Fold, Pattern, Scalar, Schema, Value};
use crate::syntax::ast::Nanos;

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
        let infix = |operands: Vec<&Expr>, symbol: &str| {
            let operands: Vec<String> =
                operands.into_iter().map(|operand| self.expr(operand, true)).collect();
            let text = operands.join(&format!(" {symbol} "));
            if is_operand { format!("({text})") } else { text }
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
            ExprKind::Logic(logic, _) => infix(expr.operands(), logic.symbol()),
            ExprKind::In(value, list) => {
                format!("{} in [{}]", self.expr(value, true), self.list(list))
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
            (Value::Char(value), _) => format!("{value:?}"),
            (Value::Int(value), _) => value.to_string(),
            (Value::Float(value), _) => format!("{value:?}"),
            (Value::Text(value), _) => format!("{value:?}"),
            (Value::Absent | Value::Variant(_), _) => "none".to_owned(),
        }
    }
}
