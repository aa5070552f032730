//! Expressions that give a value: arithmetic, CASE and CAST.

use cep_dsl::internal::vocabulary::Nanos;
use cep_dsl::internal::{Diagnostic, Span};
use sqlparser::ast::{self, BinaryOperator, CeilFloorKind, DateTimeField, UnaryOperator};

use super::Refused;
use super::literals::{self, MOST_SCALE};
use super::scope::Scope;
use super::table::{Content, content_of};
use super::value::{Type, Value};
use crate::output::expr::{Expr, Operator};
use crate::output::literals::duration;

const MOST_DEPTH: usize = 60;
const MOST_BYTES: usize = 1 << 14;
pub const ROUNDING: &str = "engines round it in different ways; CAST a side to DOUBLE";

fn too_large(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        "this expression is too large or too deep to import",
        "compute a part of it in the input, as a column",
    )
}

pub fn interval(Nanos(nanos): Nanos) -> Value {
    let length = Expr::atom(duration(Nanos(nanos.abs())));
    Value::new(Type::Interval, if nanos < 0 { length.negated() } else { length })
}

/// The name of a kind of expression that has no form.
fn kind_of(expr: &ast::Expr) -> String {
    use ast::Expr::*;
    match expr {
        Subquery(_) | Exists { .. } | In { .. } => "a subquery".to_owned(),
        BinaryOp { op, .. } => format!("the operator `{op}`"),
        UnaryOp { op, .. } => format!("the operator `{op}`"),
        TypedString(literal) => format!("a {} literal", literal.data_type),
        Extract { field, .. } => format!("EXTRACT of {field}"),
        SimilarTo { .. } => "SIMILAR TO".to_owned(),
        AtTimeZone { .. } => "AT TIME ZONE".to_owned(),
        Interval(_) => "an interval of months, or one that is not written out,".to_owned(),
        CompoundIdentifier(_) | CompoundFieldAccess { .. } => "a part of a column".to_owned(),
        _ => format!("`{}`", String::from_iter(expr.to_string().chars().take(40)).escape_debug()),
    }
}

impl Scope<'_> {
    pub fn value(&mut self, expr: &ast::Expr) -> Refused<Value> {
        self.depth += 1;
        let value = match self.depth > MOST_DEPTH {
            true => Err(too_large(self.origin)),
            false => self.predicate(expr).and_then(|truth| {
                truth.map_or_else(|| self.operand(expr), |it| Ok(it.into_value()))
            }),
        };
        self.depth -= 1;
        // NULL makes some operands stand twice, which would double the text at each level.
        value.and_then(|it| {
            if it.present.len() > MOST_BYTES { Err(too_large(self.origin)) } else { Ok(it) }
        })
    }

    fn operand(&mut self, expr: &ast::Expr) -> Refused<Value> {
        use ast::Expr::*;
        match expr {
            Nested(inner) | UnaryOp { op: UnaryOperator::Plus, expr: inner } => self.value(inner),
            Identifier(column) => self.column(None, column, expr),
            CompoundIdentifier(parts) if parts.len() == 2 => {
                self.column(Some(&parts[0]), &parts[1], expr)
            }
            Value(literal) => self.literal(&literal.value, expr),
            Interval(_) => {
                literals::interval(expr).map_or_else(|| self.refuse(expr), |it| Ok(interval(it)))
            }
            UnaryOp { op: UnaryOperator::Minus, expr } => self.negation(expr),
            BinaryOp { left, op, right } => self.operation(expr, op, [left, right]),
            Case { operand, conditions, else_result, .. } => {
                let branches =
                    Vec::from_iter(conditions.iter().map(|it| (&it.condition, &it.result)));
                self.case(operand.as_deref(), &branches, else_result.as_deref())
            }
            Cast { expr: inner, data_type, format: None, .. } => self.cast(inner, data_type),
            Prefixed { prefix, .. }
                if self.stage.is_some() && prefix.value.eq_ignore_ascii_case("FINAL") =>
            {
                self.error(expr, "a condition cannot read FINAL values", "remove FINAL")
            }
            Prefixed { value, .. } => self.value(value),
            Function(function) => self.call(function),
            Floor {
                expr: inner,
                field: CeilFloorKind::DateTimeField(DateTimeField::NoDateTime),
            } => self.function("FLOOR", &[inner], expr),
            Ceil {
                expr: inner,
                field: CeilFloorKind::DateTimeField(DateTimeField::NoDateTime),
            } => self.function("CEIL", &[inner], expr),
            Extract { field: DateTimeField::Hour, expr: inner, .. } => {
                self.function("HOUR", &[inner], expr)
            }
            Trim { expr: inner, trim_where: None, trim_what: None, trim_characters: None } => {
                self.function("TRIM", &[inner], expr)
            }
            Substring { expr: text, substring_from: Some(from), substring_for, .. } => {
                self.substring(text, from, substring_for.as_deref())
            }
            _ => self.refuse(expr),
        }
    }

    fn refuse<T>(&self, expr: &ast::Expr) -> Refused<T> {
        self.no_form(expr, &kind_of(expr), "compute it in the input, as a column")
    }

    /// A value that has to be of a type, or NULL.
    pub fn typed(&mut self, expr: &ast::Expr, ty: Type) -> Refused<Value> {
        match self.value(expr)? {
            value if value.is_null() || value.ty == ty => Ok(value),
            value if ty == Type::Double && value.ty.is_number() => Ok(value.converted(ty)),
            value => self.error(
                expr,
                format!("expected {}, found {}", ty.name(), value.ty.name()),
                "engines convert these in different ways",
            ),
        }
    }

    fn literal(&self, literal: &ast::Value, expr: &ast::Expr) -> Refused<Value> {
        match (literal, literals::text(expr)) {
            (_, Some(text)) => Ok(Value::new(Type::Text, Expr::text(text))),
            (ast::Value::Null, _) => Ok(Value::null()),
            (ast::Value::Boolean(truth), _) => Ok(Value::new(Type::Boolean, Expr::truth(*truth))),
            (ast::Value::Number(digits, _), _) => literals::number(digits).map_or_else(
                || {
                    self.error(
                        expr,
                        "this number has too many digits",
                        "write it with an exponent, as a DOUBLE",
                    )
                },
                Ok,
            ),
            _ => self.refuse(expr),
        }
    }

    fn negation(&mut self, expr: &ast::Expr) -> Refused<Value> {
        let value = self.value(expr)?;
        match (value.digits, value.ty.scale()) {
            (Some(digits), Some(scale)) => Ok(Value::exact(-digits, scale)),
            _ if value.ty.is_number() || matches!(value.ty, Type::Interval | Type::Null) => {
                Ok(value.mapped(Expr::negated))
            }
            _ => self.error(expr, format!("{} has no sign", value.ty.name()), "remove the `-`"),
        }
    }

    fn operation(
        &mut self,
        whole: &ast::Expr,
        operator: &BinaryOperator,
        [left, right]: [&ast::Expr; 2],
    ) -> Refused<Value> {
        let operator = match operator {
            BinaryOperator::Plus => Operator::Add,
            BinaryOperator::Minus => Operator::Subtract,
            BinaryOperator::Multiply => Operator::Multiply,
            BinaryOperator::Divide => Operator::Divide,
            BinaryOperator::Modulo => Operator::Remainder,
            _ => return self.refuse(whole),
        };
        let sides = [self.value(left)?, self.value(right)?];
        self.arithmetic(whole, operator, sides)
    }

    /// Where SQL stops at a division of integers by 0, this gives NULL.
    pub fn arithmetic(
        &self,
        whole: &ast::Expr,
        operator: Operator,
        [left, right]: [Value; 2],
    ) -> Refused<Value> {
        use Operator::{Add, Divide, Multiply, Remainder, Subtract};
        use Type::{Decimal, Integer, Interval, Null, Timestamp};
        let may_divide_by_zero =
            matches!(operator, Divide | Remainder) && right.digits.is_none_or(|it| it <= 0);
        let (ty, sides) = match (left.ty, operator, right.ty, left.ty.common(right.ty)) {
            (Null, ..) | (_, _, Null, _) => return Ok(Value::null()),
            (Timestamp, Subtract, Timestamp, _)
            | (Interval, Add | Subtract, Interval, _)
            | (Interval, Multiply, Integer, _)
            | (Integer, Multiply, Interval, _) => (Interval, [left, right]),
            (Timestamp, Add | Subtract, Interval, _) | (Interval, Add, Timestamp, _) => {
                (Timestamp, [left, right])
            }
            (_, Divide, _, Some(Decimal { .. })) => {
                return self.no_form(whole, "the division of decimals", ROUNDING);
            }
            (one, Multiply, other, Some(Decimal { .. })) => {
                let scale = one.scale().into_iter().chain(other.scale()).sum();
                if scale > MOST_SCALE {
                    return self.no_form(whole, "a product with so many decimal places", ROUNDING);
                }
                (Decimal { scale }, [left.converted(one), right.converted(other)])
            }
            (.., Some(ty)) if ty.is_number() => (ty, [left.converted(ty), right.converted(ty)]),
            (one, _, other, _) => {
                let message = format!(
                    "this arithmetic on {} and {} has no form here",
                    one.name(),
                    other.name()
                );
                return self.error(whole, message, "use numbers, or a timestamp and an INTERVAL");
            }
        };
        let value = Value::computed(ty, sides, |[left, right]| left.binary(operator, right));
        Ok(if may_divide_by_zero && !ty.is_float() { value.tried() } else { value })
    }

    pub fn case(
        &mut self,
        operand: Option<&ast::Expr>,
        branches: &[(&ast::Expr, &ast::Expr)],
        otherwise: Option<&ast::Expr>,
    ) -> Refused<Value> {
        let mut results =
            self.alike(&Vec::from_iter(branches.iter().map(|it| it.1).chain(otherwise)))?;
        results.resize(branches.len() + 1, Value::null());
        let tests = branches.iter().map(|&(test, _)| match operand {
            Some(operand) => self.compare(operand, Operator::Equal, test),
            None => self.condition(test),
        });
        let tests = tests.map(|it| Ok(it?.holds)).collect::<Refused<Vec<_>>>()?;
        Ok(Value::chosen(tests, results))
    }

    fn cast(&mut self, expr: &ast::Expr, target: &ast::DataType) -> Refused<Value> {
        let value = self.value(expr)?;
        let Content::Values(ty, _) = content_of(target, self.span(expr))? else {
            return self.refuse(expr);
        };
        let cuts_text = ty == Type::Text && target.to_string().contains('(');
        let is_date = matches!(target, ast::DataType::Date);
        match (value.ty.scale(), ty.scale()) {
            _ if value.is_null() || (value.ty == ty && !cuts_text && !is_date) => Ok(value),
            (Some(own), Some(scale)) if own <= scale => Ok(value.converted(ty).retyped(ty)),
            _ if value.ty.is_number() && ty.is_float() => Ok(value.converted(ty)),
            _ if value.ty == Type::Boolean && ty == Type::Integer => {
                Ok(Value::computed(ty, [value], |[it]| it.cast("i64")))
            }
            _ => {
                let what = format!("CAST of {} to {target}", value.ty.name());
                self.no_form(
                    expr,
                    &what,
                    "engines differ on it; compute it in the input, as a column",
                )
            }
        }
    }
}
