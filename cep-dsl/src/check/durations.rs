//! The length of a `within`, `starts_within` or `gap`, which is a literal or a parameter.

use super::Context;
use super::params::DeclaredParam;
use crate::diagnostic::{Reported, suggest};
use crate::model::{Duration, Id, ParamId, Scalar};
use crate::span::Span;
use crate::syntax::ast::{self, ExprKind, Literal};
use crate::vocabulary::{Name, Nanos};

/// `what` is the word for it in a message.
pub(super) fn resolve(
    written: &ast::Duration,
    (what, span): (&str, Span),
    params: &[DeclaredParam<'_>],
    cx: &mut Context<'_>,
) -> Duration {
    let resolved = match written {
        ast::Duration::Literal(Nanos(0)) => Err(cx.diagnostics.error(
            span,
            format!("a {what} of 0 lets no event in"),
            format!("a {what} excludes its end; `1ns` admits only equal times"),
        )),
        ast::Duration::Literal(nanos) => Ok(Duration::Literal(*nanos)),
        ast::Duration::Named(name) => param(name, params, cx).map(Duration::Param),
    };
    resolved.unwrap_or(Duration::Literal(Nanos(1)))
}

fn param(
    name: &Name,
    params: &[DeclaredParam<'_>],
    cx: &mut Context<'_>,
) -> Result<ParamId, Reported> {
    let is_duration = |param: &&DeclaredParam<'_>| param.ty.ok() == Some(Scalar::Duration.plain());
    let durations = || params.iter().filter(is_duration).map(|param| param.name);
    let Some(index) = params.iter().position(|param| param.name.text == name.text) else {
        let help = match durations().next() {
            Some(_) => {
                suggest(&name.text, "duration parameters", durations().map(|it| &it.text[..]))
            }
            None => format!("write one as in `10m`, or declare `param {name}: duration = 10m;`"),
        };
        return Err(cx.unknown(
            name,
            format!("`{name}` is neither a duration nor a `param`"),
            help,
        ));
    };
    let param = &params[index];
    let ty = param.ty?;
    if !is_duration(&param) {
        let message =
            format!("`{name}` has the type `{}`, but a limit is a `duration`", ty.name(cx.schema));
        let help = format!("declare it as in `param {name}: duration = 10m;`");
        return Err(cx.diagnostics.error(name.span, message, help));
    }
    if matches!(
        param.default.kind,
        ExprKind::Negate(_) | ExprKind::Literal(Literal::Duration(Nanos(0)))
    ) {
        let message = format!("`{name}` is used as a limit, so it has to be above 0");
        return Err(cx.diagnostics.error(
            param.default.span,
            message,
            "`1ns` admits only equal times",
        ));
    }
    let constant = name.in_capitals();
    let mut earlier = params[..index].iter().filter(is_duration).map(|param| param.name);
    if let Some(twin) = earlier.find(|other| other.in_capitals() == constant) {
        let message = format!(
            "`{name}` and `{twin}` are both `{constant}` in capitals, which names a limit in Rust"
        );
        return Err(cx.diagnostics.error(param.name.span, message, "rename one of the two"));
    }
    Ok(ParamId::new(index))
}
