//! Writes a typed expression back in the language, without the conversions that the checker added.
//! Its text is part of the [normal form](super::normal_form), and so is fixed.

use super::{Expr, ExprKind, Fold, NodeId, Pattern, Scalar, Schema, TimeLimit, Value};
use crate::syntax::ast::{Logic, Nanos};

impl Pattern {
    pub fn show(&self, schema: &Schema, expr: &Expr) -> String {
        Printer { schema, pattern: self, stage: None }.expr(expr, false)
    }

    pub fn show_limit(&self, limit: TimeLimit) -> String {
        match limit {
            TimeLimit::Literal(nanos) => nanos.to_string(),
            TimeLimit::Param(param) => self.params[param].name.text.clone(),
        }
    }
}

struct Printer<'a> {
    schema: &'a Schema,
    pattern: &'a Pattern,
    /// The stage whose events are read, inside an aggregate.
    stage: Option<&'a str>,
}

impl Printer<'_> {
    fn over(&self, stage: NodeId) -> Self {
        Self { stage: Some(self.pattern.outline.name(stage)), ..*self }
    }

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
            ExprKind::Field(field) => match (self.stage, &event.fields[*field].name) {
                (Some(stage), field) => format!("{stage}.{field}"),
                (None, field) => field.clone(),
            },
            ExprKind::IsVariant(variant) => match (self.stage, &event.variants[*variant].name) {
                (Some(stage), variant) => enclosed(format!("{stage} is {variant}")),
                (None, variant) => format!("is {variant}"),
            },
            ExprKind::Param(param) => self.pattern.params[*param].name.text.clone(),
            ExprKind::Previous(field) => format!("prev({})", event.fields[*field].name),
            ExprKind::Aggregate(aggregate) => {
                let (stage, inside) =
                    (self.pattern.outline.name(aggregate.stage), self.over(aggregate.stage));
                match (aggregate.fold, &aggregate.value.kind) {
                    (Fold::Count, ExprKind::Literal(_)) => format!("count({stage})"),
                    (Fold::Last, ExprKind::Field(_) | ExprKind::IsVariant(_))
                        if !self.pattern.outline.takes_many(aggregate.stage) =>
                    {
                        inside.expr(&aggregate.value, is_operand)
                    }
                    (fold, _) => {
                        format!("{}({})", fold.name(), inside.expr(&aggregate.value, false))
                    }
                }
            }
            ExprKind::Among(value, stage, each) => enclosed(format!(
                "{} in {}",
                self.expr(value, true),
                self.over(*stage).expr(each, true)
            )),
            ExprKind::If(parts) => {
                let [test, then, otherwise] = parts.each_ref().map(|part| self.expr(part, false));
                enclosed(format!("if {test} {{ {then} }} else {{ {otherwise} }}"))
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
