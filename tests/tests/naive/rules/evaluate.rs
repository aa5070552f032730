//! Works out an expression by going through the events of the run and of the windows.

use super::past::Past;
use super::{Rules, Taken};
use crate::patterns::tree::{
    Aggregate, Binary, Expr, Field, Millis, Over, StageId, Unary, Value, Variant,
};
use crate::script::Event;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub rules: Rules<'a>,
    pub run: &'a [Taken<'a>],
    pub event: &'a Event,
    past: &'a Past<'a>,
    /// How many visits the key had before `event`.
    visit: usize,
    /// The time at which windows are read.
    now: Millis,
    /// Inside a function: the event of the stage or window for which its argument is worked out.
    each: Option<&'a Event>,
}

impl<'a> Scope<'a> {
    /// For what reads the event alone.
    pub fn of_event(rules: Rules<'a>, event: &'a Event) -> Self {
        static NO_PAST: Past = Past::NONE;
        Self::of_condition(rules, &NO_PAST, &[], event)
    }

    /// For `where`, `until` and `unless`. The event is not yet in `past`.
    pub fn of_condition(
        rules: Rules<'a>,
        past: &'a Past<'a>,
        run: &'a [Taken<'a>],
        event: &'a Event,
    ) -> Self {
        Self { rules, run, event, past, visit: past.visits.len(), now: event.at, each: None }
    }

    /// For `having` and the `emit`s.
    pub fn of_result(
        rules: Rules<'a>,
        past: &'a Past<'a>,
        run: &'a [Taken<'a>],
        now: Millis,
    ) -> Self {
        let Taken { event, visit, .. } = *run.last().unwrap();
        Self { rules, run, event, past, visit, now, each: None }
    }

    /// For a stage's limit.
    pub fn of_run(rules: Rules<'a>, run: &'a [Taken<'a>]) -> Self {
        Self { run, ..Self::of_event(rules, run.last().unwrap().event) }
    }

    fn events(self, over: Over) -> Vec<&'a Event> {
        let taken_by = |is_member: &dyn Fn(&StageId) -> bool| {
            self.run.iter().filter(|it| is_member(&it.stage)).map(|it| it.event).collect()
        };
        match (self.each, over) {
            (Some(event), _) => vec![event],
            (None, Over::Stage(stage)) => taken_by(&|it| *it == stage),
            (None, Over::Subset(index)) => {
                taken_by(&|it| self.rules.pattern.subsets[index].contains(it))
            }
            (None, Over::Run) => taken_by(&|_| true),
            (None, Over::Window(index)) => self.past.window(self.rules, index, self.now),
        }
    }

    pub fn holds(self, condition: &Expr) -> bool {
        match self.value(condition) {
            Value::Bool(holds) => holds,
            other => panic!("the checker let through {condition}, which is {other}"),
        }
    }

    /// Whether a `?` finds nothing in `expr`, and nothing in `expr` catches that.
    fn is_cut_short(self, expr: &Expr) -> bool {
        use Binary::*;
        match expr {
            Expr::Try(value) => self.value(value) == Value::Absent,
            Expr::Unary(_, operand) | Expr::Quota(operand) => self.is_cut_short(operand),
            Expr::Binary(Add | Subtract | Multiply | Divide, operands) => {
                operands.iter().any(|operand| self.is_cut_short(operand))
            }
            _ => false,
        }
    }

    pub fn value(self, expr: &Expr) -> Value {
        let of = |over: &Over| self.events(*over).into_iter();
        match expr {
            _ if self.is_cut_short(expr) => Value::Absent,
            _ if tested(expr).iter().any(|it| self.is_cut_short(it)) => Value::Bool(false),
            Expr::Try(value) => self.value(value),
            Expr::Literal(value) => value.clone(),
            Expr::Pause => Value::Duration(self.rules.pause),
            Expr::Bound => Value::Int(self.rules.bound),
            Expr::Field(field) => read(self.event, *field),
            Expr::Prev(field) => self.run.last().map_or(Value::Absent, |it| read(it.event, *field)),
            Expr::Is(variant) => Value::Bool(self.event.variant == *variant),
            Expr::IsRed => Value::Bool(self.event.red),
            Expr::Lag(field, offset) => {
                let earlier = self.past.lag(self.rules, self.visit, self.event.at, *offset);
                let earlier = earlier.filter(|event| has_field(event, *field));
                earlier.map_or(Value::Absent, |event| read(event, *field))
            }
            Expr::FieldOf(over, field) => {
                of(over).next().map_or(Value::Absent, |it| read(it, *field))
            }
            Expr::VariantOf(over, variant) => {
                Value::Bool(of(over).any(|it| it.variant == *variant))
            }
            Expr::Count(over) => Value::Int(of(over).count() as i64),
            Expr::Aggregate(function, over, each) => {
                let values = of(over).map(|event| Scope { each: Some(event), ..self }.value(each));
                aggregate(function, values.collect())
            }
            Expr::Among(value, over, field) => {
                let sought = self.value(value);
                Value::Bool(of(over).any(|event| read(event, *field) == sought))
            }
            Expr::InNames(value) => Value::Bool(
                matches!(self.value(value), Value::Text(it) if self.rules.has_name(&it)),
            ),
            Expr::Quota(key) => match self.value(key) {
                Value::Int(key) => self.rules.quota(key).map_or(Value::Absent, Value::Int),
                _ => Value::Absent,
            },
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

/// The operands of a comparison or other test.
fn tested(expr: &Expr) -> &[Expr] {
    use Binary::*;
    match expr {
        Expr::Binary(Equal | Unequal | Less | AtMost | AtLeast | Greater, operands) => &**operands,
        Expr::Among(value, ..) | Expr::InNames(value) | Expr::InList(value, _) => {
            std::slice::from_ref(value)
        }
        _ => &[],
    }
}

pub fn has_field(event: &Event, field: Field) -> bool {
    match field {
        Field::Cents => event.variant == Variant::Paid,
        Field::To => event.variant == Variant::Sent,
        _ => true,
    }
}

pub fn read(event: &Event, field: Field) -> Value {
    assert!(has_field(event, field), "the checker let {field} be read of {event:?}");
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
        Field::Cents => Value::Int(event.cents.into()),
        Field::To => text(event.to),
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
        Aggregate::AfterFirst(offset) => values.get(*offset).cloned(),
        Aggregate::BeforeLast(offset) => values.iter().rev().nth(*offset).cloned(),
        Aggregate::Collect => Some(Value::List(present().collect())),
        Aggregate::Present => Some(Value::Int(present().count() as i64)),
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
        (Unary::Lower, Value::Text(text)) => Value::Text(text.to_lowercase()),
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
