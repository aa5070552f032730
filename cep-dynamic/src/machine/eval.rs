//! Works out typed expressions. The checker has made every conversion explicit.

use cep_dsl::internal::model::{
    self, Builtin, Expr, ExprKind, FloatType, FunctionId, Id, NodeId, Scalar, Schema,
};
use cep_dsl::internal::vocabulary::Logic;
use cep_runtime::__private::prelude::{Offer, Past, mean, millis, seconds, sure};
use cep_runtime::TimeDelta;
use smallvec::SmallVec;

use super::Interpreter;
use super::operators::{Ordered, abs, arithmetic, cast, compare, negate, saturate};
use super::totals::Memory;
use crate::{Record, Value};

/// What an expression can read.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a, 'r> {
    pattern: &'a Interpreter,
    record: &'a Record,
    /// `None` for what reads no run.
    past: Option<&'r Past<'a, Interpreter>>,
    /// `None` also in `emit`.
    memory: Option<&'r Memory>,
}

impl<'a, 'r> Scope<'a, 'r> {
    #[inline]
    pub(crate) fn of_record(pattern: &'a Interpreter, record: &'a Record) -> Self {
        Self { pattern, record, past: None, memory: None }
    }

    #[inline]
    pub(crate) fn of_offer(pattern: &'a Interpreter, offer: &'r Offer<'a, Interpreter>) -> Self {
        Self { pattern, record: offer.event, past: Some(&offer.past), memory: Some(offer.memory) }
    }

    /// That of `having`.
    pub(crate) fn of_ending(
        pattern: &'a Interpreter,
        memory: &'r Memory,
        past: &'r Past<'a, Interpreter>,
    ) -> Self {
        Self { memory: Some(memory), ..Self::of_match(pattern, past) }
    }

    pub(crate) fn of_match(pattern: &'a Interpreter, past: &'r Past<'a, Interpreter>) -> Self {
        Self { pattern, record: sure(past.previous()), past: Some(past), memory: None }
    }

    fn past(&self) -> &'r Past<'a, Interpreter> {
        self.past.expect("a fact reads no run")
    }

    pub(crate) fn values(&self, stage: NodeId, each: &'a Expr) -> impl Iterator<Item = Value<'a>> {
        self.pattern.values(self.past(), stage, each)
    }

    pub(crate) fn holds(&self, expr: &'a Expr) -> bool {
        match &expr.kind {
            ExprKind::Compare(comparison, left, right) => {
                compare(*comparison, Ordered(self.operand(left)), Ordered(self.operand(right)))
            }
            ExprKind::Logic(Logic::And, terms) => terms.iter().all(|term| self.holds(term)),
            ExprKind::Logic(Logic::Or, terms) => terms.iter().any(|term| self.holds(term)),
            ExprKind::Not(inner) => !self.holds(inner),
            _ => matches!(self.operand(expr), Value::Bool(true)),
        }
    }

    /// As `value`, but the commonest kinds cost no call.
    #[inline(always)]
    fn operand(&self, expr: &'a Expr) -> Value<'a> {
        match &expr.kind {
            ExprKind::Field(field) => self.record.read(*field),
            ExprKind::Literal(_) => constant(expr, self.pattern.schema()),
            _ => self.value(expr),
        }
    }

    pub(crate) fn value(&self, expr: &'a Expr) -> Value<'a> {
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Field(_) => self.operand(expr),
            ExprKind::IsVariant(variant) => {
                Value::Bool(self.record.ty.variant_id() == Some(*variant))
            }
            ExprKind::Param(param) => self.pattern.params[param.index()].get(),
            ExprKind::Previous(field) => {
                self.past().previous().map_or(Value::None, |it| it.read(*field))
            }
            ExprKind::Aggregate(aggregate) => {
                self.pattern.total(aggregate, self.memory, self.past())
            }
            ExprKind::Mean(sum, count) => {
                mean(self.value(sum).float(), self.value(count).integer() as i64).into()
            }
            ExprKind::Sure(inner) | ExprKind::Present(inner) => self.value(inner),
            ExprKind::Cast(inner) | ExprKind::Convert(inner) => {
                cast(self.value(inner), expr.ty.scalar)
            }
            ExprKind::Saturate(inner) => saturate(self.value(inner), expr.ty.scalar),
            ExprKind::Not(inner) if expr.ty.scalar != Scalar::Bool => {
                Value::Int(!self.value(inner).integer())
            }
            ExprKind::Not(_) | ExprKind::Compare(..) | ExprKind::Logic(..) => {
                Value::Bool(self.holds(expr))
            }
            ExprKind::Negate(inner) => negate(self.value(inner)),
            ExprKind::Arithmetic(operator, left, right) => {
                arithmetic(*operator, self.value(left), self.value(right))
            }
            ExprKind::In(value, list) => {
                let value = self.value(value);
                Value::Bool(list.iter().any(|member| self.value(member) == value))
            }
            ExprKind::Among(value, stage, each) => {
                let sought = self.value(value);
                Value::Bool(self.values(*stage, each).any(|value| value == sought))
            }
            ExprKind::If(parts) => self.value(self.branch(parts)),
            ExprKind::OrElse(value, default) => match self.value(value) {
                Value::None => self.value(default),
                present => present,
            },
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments),
            ExprKind::Call(function, arguments) => self.call(*function, arguments),
        }
    }

    pub(crate) fn branch(&self, [test, then, otherwise]: &'a [Expr; 3]) -> &'a Expr {
        if self.holds(test) { then } else { otherwise }
    }

    fn builtin(&self, builtin: Builtin, arguments: &'a [Expr]) -> Value<'a> {
        let text = |index: usize| match self.value(&arguments[index]) {
            Value::Text(text) => text,
            _ => unreachable!("the checker has shown that this is text"),
        };
        let duration = || TimeDelta::from_nanos(self.value(&arguments[0]).integer());
        match builtin {
            Builtin::Seconds => Value::F64(seconds(duration())),
            Builtin::Millis => Value::F64(millis(duration())),
            Builtin::Abs => abs(self.value(&arguments[0])),
            Builtin::Len => Value::Int(text(0).len() as i128),
            Builtin::Contains => text(0).contains(text(1)).into(),
            Builtin::StartsWith => text(0).starts_with(text(1)).into(),
            Builtin::EndsWith => text(0).ends_with(text(1)).into(),
        }
    }

    #[inline(never)]
    fn call(&self, id: FunctionId, arguments: &'a [Expr]) -> Value<'a> {
        let function =
            self.pattern.functions[id.index()].as_ref().expect("it was found at loading");
        let arguments: SmallVec<[_; 4]> =
            arguments.iter().map(|argument| self.value(argument)).collect();
        let (result, schema) = (function(&arguments), self.pattern.schema());
        let fitted = result.fitted(schema.functions[id].result, schema);
        fitted.unwrap_or_else(|| {
            panic!("the function registered as `{}` gave {result}", schema.signature(id))
        })
    }
}

/// The value of a literal.
#[inline(always)]
pub(super) fn constant<'a>(expr: &'a Expr, schema: &'a Schema) -> Value<'a> {
    let ExprKind::Literal(literal) = &expr.kind else {
        unreachable!("the checker has shown that this is a literal")
    };
    match (literal, expr.ty.scalar) {
        (model::Value::Bool(value), _) => Value::Bool(*value),
        (model::Value::Char(value), _) => Value::Char(*value),
        (model::Value::Int(value), Scalar::Int(_)) => Value::Int(*value),
        (model::Value::Int(nanos), time) => cast(Value::Int(*nanos), time),
        (model::Value::Float(value), Scalar::Float(FloatType::F32)) => Value::F32(*value as f32),
        (model::Value::Float(value), _) => Value::F64(*value),
        (model::Value::Text(text), _) => Value::Text(text),
        (model::Value::Variant(variant), Scalar::Enum(id)) => {
            Value::Variant(&schema.enums[id].variants[*variant].1.text)
        }
        (model::Value::Absent | model::Value::Variant(_), _) => Value::None,
    }
}
