//! SQL's predicates and their logic of three values.

use sqlparser::ast::{self, BinaryOperator, InTarget, UnaryOperator};

use super::Refused;
use super::literals;
use super::scope::Scope;
use super::value::{Truth, Type, Value};
use crate::output::expr::{Expr, Operator};
use crate::output::searches::{self, Piece};

fn comparison(operator: &BinaryOperator) -> Option<Operator> {
    Some(match operator {
        BinaryOperator::Eq => Operator::Equal,
        BinaryOperator::NotEq => Operator::NotEqual,
        BinaryOperator::Lt => Operator::Less,
        BinaryOperator::LtEq => Operator::LessOrEqual,
        BinaryOperator::Gt => Operator::Greater,
        BinaryOperator::GtEq => Operator::GreaterOrEqual,
        _ => return None,
    })
}

/// The terms of a chain of one operator, found without recursion.
fn terms<'e>(mut expr: &'e ast::Expr, operator: &BinaryOperator) -> Vec<&'e ast::Expr> {
    let mut terms = Vec::new();
    while let ast::Expr::BinaryOp { left, op, right } = expr
        && op == operator
    {
        terms.push(&**right);
        expr = left;
    }
    terms.push(expr);
    terms.reverse();
    terms
}

impl Scope<'_> {
    pub fn condition(&mut self, expr: &ast::Expr) -> Refused<Truth> {
        if let Some(truth) = self.predicate(expr)? {
            return Ok(truth);
        }
        match self.value(expr)? {
            value if matches!(value.ty, Type::Boolean | Type::Null) => Ok(Truth::of_value(&value)),
            value => self.error(
                expr,
                format!("expected a condition, found {}", value.ty.name()),
                "compare it with something",
            ),
        }
    }

    /// `None` if the expression is not written as a condition.
    pub fn predicate(&mut self, expr: &ast::Expr) -> Refused<Option<Truth>> {
        use ast::Expr::*;
        Ok(Some(match expr {
            Nested(inner) => return self.predicate(inner),
            UnaryOp { op: UnaryOperator::Not, expr } => self.condition(expr)?.negated_if(true),
            BinaryOp { op: op @ (BinaryOperator::And | BinaryOperator::Or), .. } => {
                let terms = terms(expr, op)
                    .into_iter()
                    .map(|it| self.condition(it))
                    .collect::<Refused<Vec<_>>>()?;
                if *op == BinaryOperator::And { Truth::all(terms) } else { Truth::any(terms) }
            }
            BinaryOp { left, op, right } => match comparison(op) {
                Some(operator) => self.compare(left, operator, right)?,
                None => return Ok(None),
            },
            Between { expr, negated, low, high } => {
                let ends = [
                    self.compare(expr, Operator::GreaterOrEqual, low)?,
                    self.compare(expr, Operator::LessOrEqual, high)?,
                ];
                Truth::all(ends).negated_if(*negated)
            }
            In { expr, target: InTarget::List(members), negated, .. } => {
                self.membership(expr, members)?.negated_if(*negated)
            }
            IsNull(inner) | IsNotNull(inner) | IsUnknown(inner) | IsNotUnknown(inner) => {
                let value = self.value(inner)?;
                Truth::known(value.is_absent(), value.is_present())
                    .negated_if(matches!(expr, IsNotNull(_) | IsNotUnknown(_)))
            }
            IsTrue(inner) | IsNotTrue(inner) | IsFalse(inner) | IsNotFalse(inner) => {
                let holds = self
                    .condition(inner)?
                    .negated_if(matches!(expr, IsFalse(_) | IsNotFalse(_)))
                    .holds;
                Truth::known(holds.clone(), holds.not())
                    .negated_if(matches!(expr, IsNotTrue(_) | IsNotFalse(_)))
            }
            IsDistinctFrom(left, right) | IsNotDistinctFrom(left, right) => {
                self.sameness(left, right)?.negated_if(matches!(expr, IsDistinctFrom(..)))
            }
            Like { negated, any: false, expr: text, pattern, escape_char }
            | ILike { negated, any: false, expr: text, pattern, escape_char } => self
                .like(text, pattern, escape_char.as_deref(), matches!(expr, ILike { .. }))?
                .negated_if(*negated),
            _ => return Ok(None),
        }))
    }

    /// The values of some expressions in their common type.
    pub fn alike(&mut self, exprs: &[&ast::Expr]) -> Refused<Vec<Value>> {
        let values = exprs.iter().map(|it| self.value(it)).collect::<Refused<Vec<_>>>()?;
        let first =
            values.iter().map(|it| it.ty).find(|&it| it != Type::Null).unwrap_or(Type::Null);
        let odd = values.iter().position(|it| it.ty.common(first).is_none()).unwrap_or(0);
        let message =
            format!("this is {}, which does not go with {}", values[odd].ty.name(), first.name());
        Value::alike(values).map_or_else(
            || {
                self.error(
                    exprs[odd],
                    message,
                    "engines convert these in different ways, so write both in one type",
                )
            },
            Ok,
        )
    }

    pub fn compare(
        &mut self,
        left: &ast::Expr,
        operator: Operator,
        right: &ast::Expr,
    ) -> Refused<Truth> {
        let sides = self.alike(&[left, right])?;
        Ok(Truth::of_comparison(&sides[0], operator, &sides[1]))
    }

    fn membership(&mut self, sought: &ast::Expr, members: &[ast::Expr]) -> Refused<Truth> {
        let mut members = self.alike(&Vec::from_iter([sought].into_iter().chain(members)))?;
        let sought = members.remove(0);
        if members.iter().any(Value::is_nullable) {
            return Ok(Truth::any(
                members.iter().map(|it| Truth::of_comparison(&sought, Operator::Equal, it)),
            ));
        }
        let holds = sought
            .whole()
            .binary(Operator::In, Expr::list(members.into_iter().map(|it| it.present)));
        Ok(Truth::of_test(&sought, holds))
    }

    fn sameness(&mut self, left: &ast::Expr, right: &ast::Expr) -> Refused<Truth> {
        let sides = self.alike(&[left, right])?;
        let [one, other] = [&sides[0], &sides[1]];
        let is_nan = |it: &Value| Truth::of_comparison(it, Operator::NotEqual, it).holds;
        let holds = Expr::any([
            Truth::of_comparison(one, Operator::Equal, other).holds,
            Expr::all([one.is_absent(), other.is_absent()]),
            Expr::all([Expr::truth(one.ty.is_float()), is_nan(one), is_nan(other)]),
        ]);
        Ok(Truth::known(holds.clone(), holds.not()))
    }

    fn like(
        &mut self,
        text: &ast::Expr,
        pattern: &ast::Expr,
        escape: Option<&ast::Expr>,
        ignores_case: bool,
    ) -> Refused<Truth> {
        let text = self.typed(text, Type::Text)?;
        let written = |it| {
            literals::text(it).map_or_else(
                || self.no_form(it, "LIKE with what is not written out", "give a text in quotes"),
                Ok,
            )
        };
        let escape = match escape.map(|it| Ok((it, written(it)?))).transpose()? {
            Some((_, mark)) if mark.chars().count() == 1 => mark.chars().next(),
            Some((expr, _)) => return self.error(expr, "ESCAPE takes one character", "give one"),
            None => None,
        };
        let (mut letters, mut pieces) = (written(pattern)?.chars(), Vec::new());
        while let Some(letter) = letters.next() {
            pieces.push(match letter {
                _ if Some(letter) == escape => match letters.next() {
                    Some(next) => Piece::Letter(next),
                    None => {
                        return self.error(
                            pattern,
                            "this ends with its escape character",
                            "double that",
                        );
                    }
                },
                '%' => Piece::AnyText,
                '_' => Piece::AnyLetter,
                _ => Piece::Letter(letter),
            });
        }
        let (operator, search) = match searches::wildcard(&pieces) {
            Some(wildcard) => {
                (if ignores_case { Operator::Ilike } else { Operator::Like }, wildcard)
            }
            None => (Operator::Matches, searches::regex(&pieces, ignores_case)),
        };
        Ok(Truth::of_test(&text, text.whole().binary(operator, Expr::text(&search))))
    }
}
