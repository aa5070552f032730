//! Works out an expression by going through the run's events.

use super::{Rules, Taken};
use crate::patterns::tree::{Aggregate, Binary, Expr, Field, StageId, Unary, Value, Variant};
use crate::script::Event;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub rules: Rules<'a>,
    pub run: &'a [Taken<'a>],
    pub event: &'a Event,
}

impl Scope<'_> {
    pub fn holds(self, condition: &Expr) -> bool {
        match self.value(condition) {
            Value::Bool(holds) => holds,
            other => panic!("the checker let through {condition}, which is {other}"),
        }
    }

    pub fn value(self, expr: &Expr) -> Value {
        let of = |stage: StageId| self.run.iter().filter(move |taken| taken.stage == stage);
        match expr {
            Expr::Literal(value) => value.clone(),
            Expr::Pause => Value::Duration(self.rules.pause),
            Expr::Bound => Value::Int(self.rules.bound),
            Expr::Field(field) => read(self.event, *field),
            Expr::Prev(field) => self.run.last().map_or(Value::Absent, |it| read(it.event, *field)),
            Expr::Is(variant) => Value::Bool(self.event.variant == *variant),
            Expr::IsRed => Value::Bool(self.event.red),
            Expr::StageField(stage, field) => {
                of(*stage).next().map_or(Value::Absent, |it| read(it.event, *field))
            }
            Expr::StageIs(stage, variant) => {
                Value::Bool(of(*stage).any(|it| it.event.variant == *variant))
            }
            Expr::Count(stage) => Value::Int(of(*stage).count() as i64),
            Expr::Aggregate(function, stage, each) => {
                let values = of(*stage).map(|&taken| Scope { run: &[taken], ..self }.value(each));
                aggregate(function, values.collect())
            }
            Expr::InStage(value, stage, field) => {
                Value::Bool(of(*stage).any(|it| read(it.event, *field) == self.value(value)))
            }
            Expr::InList(value, items) => {
                Value::Bool(items.iter().any(|item| self.value(item) == self.value(value)))
            }
            Expr::If(parts) => self.value(&parts[if self.holds(&parts[0]) { 1 } else { 2 }]),
            Expr::Unary(operator, operand) => unary(*operator, self.value(operand)),
            Expr::Binary(operator, operands) => match (operator, &**operands) {
                (Binary::And, [a, b]) => Value::Bool(self.holds(a) && self.holds(b)),
                (Binary::Or, [a, b]) => Value::Bool(self.holds(a) || self.holds(b)),
                (_, [a, b]) => binary(*operator, self.value(a), self.value(b)),
            },
        }
    }
}

pub fn read(event: &Event, field: Field) -> Value {
    let text = |text: &str| Value::Text(text.into());
    match field {
        Field::Kind => text(event.kind),
        Field::Colour => Value::Bool(event.red),
        // A timestamp is the duration since 1970.
        Field::At => Value::Duration(event.at),
        Field::Took => Value::Duration(event.took),
        Field::Size => Value::Int(event.size.into()),
        Field::Rank => event.rank.map_or(Value::Absent, |rank| Value::Int(rank.into())),
        Field::Score => Value::Float(event.score),
        Field::Name => text(event.name),
        Field::Note => event.note.map_or(Value::Absent, text),
        Field::Cents if event.variant == Variant::Paid => Value::Int(event.cents.into()),
        Field::To if event.variant == Variant::Sent => text(event.to),
        Field::Cents | Field::To => panic!("the checker let {field} be read of {event:?}"),
    }
}

fn aggregate(function: &Aggregate, values: Vec<Value>) -> Value {
    let is_nan = |value: &Value| matches!(value, Value::Float(float) if float.is_nan());
    let present = || values.iter().filter(|value| **value != Value::Absent).cloned();
    let ordered = Vec::from_iter(present().filter(|value| !is_nan(value)));
    let compare = |a: &Value, b: &Value| a.partial_cmp(b).unwrap();
    let sum = || present().reduce(|a, b| binary(Binary::Add, a, b));
    let result = match function {
        Aggregate::First => values.first().cloned(),
        Aggregate::Last => values.last().cloned(),
        // Of nothing but NaN, they are NaN.
        Aggregate::Min => ordered.into_iter().min_by(compare).or(present().next()),
        Aggregate::Max => ordered.into_iter().max_by(compare).or(present().next()),
        Aggregate::Sum(zero) => sum().or(Some(zero.clone())),
        Aggregate::Avg => sum().map(|sum| match sum {
            Value::Int(sum) => Value::Float(sum as f64 / present().count() as f64),
            Value::Float(sum) => Value::Float(sum / present().count() as f64),
            other => panic!("the checker let through an average of {other}"),
        }),
        Aggregate::Distinct => {
            let new = (0..ordered.len()).filter(|&at| !ordered[..at].contains(&ordered[at]));
            Some(Value::Int(new.count() as i64))
        }
    };
    result.unwrap_or(Value::Absent)
}

fn unary(operator: Unary, operand: Value) -> Value {
    match (operator, operand) {
        (Unary::Not, Value::Bool(holds)) => Value::Bool(!holds),
        (Unary::Len, Value::Text(text)) => Value::Int(text.len() as i64),
        (Unary::Seconds, Value::Duration(millis)) => Value::Float(millis as f64 / 1000.0),
        (Unary::Millis, Value::Duration(millis)) => Value::Float(millis as f64),
        (Unary::Halve, Value::Int(number)) => Value::Int(crate::halve(number)),
        (_, other) => panic!("the checker let through the operand {other}"),
    }
}

fn binary(operator: Binary, left: Value, right: Value) -> Value {
    use {Binary::*, Value::*};
    match (operator, left, right) {
        (OrElse, Absent, value) | (OrElse, value, _) => value,
        (Equal, a, b) => Bool(a == b),
        (Unequal, a, b) => Bool(a != b),
        (_, Absent, _) | (_, _, Absent) => panic!("the checker took an absent value for sure"),
        (Less, a, b) => Bool(a < b),
        (AtMost, a, b) => Bool(a <= b),
        (AtLeast, a, b) => Bool(a >= b),
        (Greater, a, b) => Bool(a > b),
        (Add, Int(a), Int(b)) => Int(a + b),
        (Subtract, Int(a), Int(b)) => Int(a - b),
        (Multiply, Int(a), Int(b)) => Int(a * b),
        (Divide, Int(a), Int(b)) => a.checked_div(b).map_or(Absent, Int),
        (Add, Float(a), Float(b)) => Float(a + b),
        (Subtract, Float(a), Float(b)) => Float(a - b),
        (Multiply, Float(a), Float(b)) => Float(a * b),
        (Add, Duration(a), Duration(b)) => Duration(a + b),
        (Subtract, Duration(a), Duration(b)) => Duration(a - b),
        (_, a, b) => panic!("the checker let through the operands {a} and {b}"),
    }
}
