//! A bound of a count: a literal, a constant or a parameter.

use super::Context;
use super::durations::check_constant_name;
use super::params::DeclaredParam;
use crate::diagnostic::Reported;
use crate::model::{Count, Id, ParamId, Scalar};
use crate::syntax::ast::{Bound, Expr, ExprKind, Literal};

pub(super) fn resolve(
    bound: &Bound,
    params: &[DeclaredParam<'_>],
    cx: &mut Context<'_>,
) -> Result<Count, Reported> {
    let name = match bound {
        Bound::Literal(value) => return Ok(Count::of(*value)),
        Bound::Named(name) => name,
    };
    if let Some(value) = cx.constant(name) {
        let message = format!("`{name}` is not a whole number up to 65535");
        return number(value, cx)
            .map(Count::of)
            .ok_or_else(|| cx.diagnostics.error(name.span, message, "a count is one"));
    }
    let Some(index) = params.iter().position(|param| param.name.text == name.text) else {
        let help = format!("write a number, or declare `param {name}: u32 = 3;`");
        return Err(cx.unknown(name, format!("`{name}` is neither a number nor a `param`"), help));
    };
    let (ty, default) = (params[index].ty?, params[index].default);
    if ty.optional || !matches!(ty.scalar, Scalar::Int(_)) {
        let message =
            format!("`{name}` has the type `{}`, but a count is an integer", ty.name(cx.schema));
        return Err(cx.diagnostics.error(
            name.span,
            message,
            format!("declare it as in `param {name}: u32 = 3;`"),
        ));
    } else if number(default, cx).is_none_or(|it| it == 0) {
        let message = format!("`{name}` is used as a count, so it has to be from 1 to 65535");
        return Err(cx.diagnostics.error(
            default.span,
            message,
            "for none or some, add `optional` to the stage",
        ));
    }
    check_constant_name(index, params, cx).map(|()| Count::of_param(ParamId::new(index)))
}

fn number(expr: &Expr, cx: &Context<'_>) -> Option<u16> {
    match &expr.kind {
        ExprKind::Literal(Literal::Int(value, _)) => (*value).try_into().ok(),
        ExprKind::Name(name) => number(cx.constant(name)?, cx),
        _ => None,
    }
}
