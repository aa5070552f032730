//! The values that a test writes, fitted to the types that take them.

use super::Checker;
use crate::check::expr::address_bits;
use crate::diagnostic::{Reported, all, suggest};
use crate::model::{Datum, FloatType, IntType, Scalar, Type, Value};
use crate::span::Spanned;
use crate::syntax::ast::{self, DatumKind, ExprKind, Literal};

impl Checker<'_> {
    pub(super) fn fit(&mut self, datum: &ast::Datum, ty: Type) -> Result<Datum, Reported> {
        if ty.is_list {
            return self.fit_each(datum, ty.scalar).map(Datum::List);
        }
        let Spanned { value, span } = self.without_constant(datum)?;
        let fitted = match (&value, ty.scalar) {
            (DatumKind::Literal { literal: Literal::None, .. }, _) => {
                ty.optional.then_some(Datum::Plain(Value::Absent))
            }
            (DatumKind::Literal { literal, is_negative }, scalar) => {
                of_literal(literal, *is_negative, scalar)
            }
            (DatumKind::Named(owner, name), Scalar::Enum(id))
                if owner.as_ref().is_none_or(|it| it.text == ty.scalar.name(self.schema)) =>
            {
                let declared = &self.schema.enums[id];
                let Some(variant) = declared.variants.find(|it| it.1.text == name.text) else {
                    let known = declared.variants.values().iter().map(|it| &it.1.text[..]);
                    let message = format!("`{}` has no variant `{name}`", declared.header.name);
                    return Err(self.diagnostics.unknown(
                        name.span,
                        message,
                        suggest(&name.text, "variants", known),
                    ));
                };
                Some(Datum::Plain(Value::Variant(variant)))
            }
            (DatumKind::Named(owner, name), Scalar::Own(_)) => {
                let text = owner.as_ref().map_or(name.to_string(), |it| format!("{it}::{name}"));
                Some(Datum::Own { text, rust: Some(span) })
            }
            (DatumKind::Rust(text), Scalar::Own(_)) => {
                Some(Datum::Own { text: text.clone(), rust: Some(span) })
            }
            _ => None,
        };
        fitted.ok_or_else(|| {
            let message = format!("this is not a value of the type `{}`", ty.name(self.schema));
            let or_absent = if ty.optional { ", or `none`" } else { "" };
            self.diagnostics.error(datum.span, message, spelling(ty.scalar) + or_absent)
        })
    }

    /// A lone value is a list of one.
    pub(super) fn fit_each(
        &mut self,
        datum: &ast::Datum,
        scalar: Scalar,
    ) -> Result<Vec<Datum>, Reported> {
        let datum = self.without_constant(datum)?;
        let members = match &datum.value {
            DatumKind::List(members) => &members[..],
            _ => std::slice::from_ref(&datum),
        };
        all(members.iter().map(|it| self.fit(it, scalar.plain())))
    }

    fn without_constant(&mut self, datum: &ast::Datum) -> Result<ast::Datum, Reported> {
        let DatumKind::Named(None, name) = &datum.value else { return Ok(datum.clone()) };
        self.known.damage.0.explains(&name.text).map_or(Ok(()), Err)?;
        let constant = self.known.file.constants.iter().find(|it| it.header.name.text == name.text);
        Ok(constant.and_then(|it| spelled_out(&it.value, datum)).unwrap_or_else(|| datum.clone()))
    }
}

/// The value of a constant, as if it stood in the `place` of its name.
fn spelled_out(value: &ast::Expr, place: &ast::Datum) -> Option<ast::Datum> {
    let (value, is_negative) = match &value.kind {
        ExprKind::Negate(inner) => (&**inner, true),
        _ => (value, false),
    };
    let value = match &value.kind {
        ExprKind::Literal(literal) => DatumKind::Literal { literal: literal.clone(), is_negative },
        ExprKind::Variant(owner, name) => DatumKind::Named(Some(owner.clone()), name.clone()),
        ExprKind::List(members) => {
            DatumKind::List(members.iter().map(|it| spelled_out(it, place)).collect::<Option<_>>()?)
        }
        _ => return None,
    };
    Some(Spanned { value, span: place.span })
}

fn of_literal(literal: &Literal, is_negative: bool, scalar: Scalar) -> Option<Datum> {
    let sign = if is_negative { -1 } else { 1 };
    let own = |text| Some(Datum::Own { text, rust: None });
    let within = |value: i128, int: IntType| {
        (int.range().least..=int.range().greatest).contains(&value).then_some(value)
    };
    let float = |size: f64| {
        let is_too_large = scalar == Scalar::Float(FloatType::F32) && (size as f32).is_infinite();
        (!is_too_large).then_some(Value::Float(size * sign as f64))
    };
    Some(Datum::Plain(match (literal, scalar) {
        (&Literal::Bool(value), Scalar::Bool) => Value::Bool(value),
        (&Literal::Char(value), Scalar::Char) => Value::Char(value),
        (Literal::Text(text), Scalar::Text | Scalar::Cased) => Value::Text(text.clone()),
        (Literal::Text(text), Scalar::Address) => {
            Value::Int(address_bits(text.parse().ok()?) as i128)
        }
        (Literal::Text(text), Scalar::Timestamp) => {
            Value::Int(text.parse::<jiff::Timestamp>().ok()?.as_nanosecond())
        }
        (&Literal::Int(value, _), Scalar::Int(int)) => Value::Int(within(sign * value, int)?),
        (&Literal::Int(millis, _), Scalar::Timestamp) => {
            Value::Int(within(sign * millis, IntType::I64)? * 1_000_000)
        }
        (Literal::Duration(length), Scalar::Duration | Scalar::Timestamp) => {
            Value::Int(sign * length.0)
        }
        (&Literal::Int(value, None), Scalar::Float(_)) => float(value as f64)?,
        (&Literal::Float(value, _), Scalar::Float(_)) => float(value)?,
        (Literal::Text(text), Scalar::Own(_)) => return own(text.clone()),
        (&Literal::Int(value, _), Scalar::Own(_)) => return own((sign * value).to_string()),
        (&Literal::Float(value, _), Scalar::Own(_)) => {
            return own((value * sign as f64).to_string());
        }
        _ => return None,
    }))
}

fn spelling(scalar: Scalar) -> String {
    let example = match scalar {
        Scalar::Int(int) => {
            return format!(
                "use a whole number from {} to {}",
                int.range().least,
                int.range().greatest
            );
        }
        Scalar::Bool => "`true` or `false`",
        Scalar::Char => "`'c'`",
        Scalar::Float(_) => "`1.5`",
        Scalar::Text | Scalar::Cased => r#"`"text"`"#,
        Scalar::Timestamp => {
            r#"`"2024-03-01T10:00:00Z"`, or as the time since 1970, such as `90s`"#
        }
        Scalar::Duration => "`90s`",
        Scalar::Address => r#"`"10.0.0.1"`"#,
        Scalar::Enum(_) => "`Status::Good`",
        Scalar::Own(_) | Scalar::Event(_) => r#"`"19.90"`, which Rust parses, or `Id::new(7)`"#,
    };
    format!("write one as in {example}")
}
