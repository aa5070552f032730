//! A length of time: a literal, a constant, a parameter, or on a stage what the run has read.

use super::Context;
use super::expr::{Reader, Scope, Typer};
use super::params::DeclaredParam;
use super::stages::Stages;
use crate::automaton::Automaton;
use crate::diagnostic::{Reported, all, suggest};
use crate::model::{Condition, Duration, Expr, Id, ParamId, Progress, Scalar};
use crate::span::Span;
use crate::syntax::ast::{self, ExprKind, Literal};
use crate::vocabulary::{Modifier, Name, Nanos};

/// Whether a stage's duration is an expression on the run. A `let` or a field is taken for one.
pub(super) fn is_read(
    written: &ast::Duration,
    params: &[DeclaredParam<'_>],
    cx: &Context<'_>,
) -> bool {
    match written {
        ast::Duration::Literal(_) => false,
        ast::Duration::Named(name) => {
            cx.names_value(name) && params.iter().all(|it| it.name.text != name.text)
        }
        ast::Duration::Computed(_) => true,
    }
}

/// Types the durations that runs read.
pub(super) fn check_read(
    stages: &Stages<'_>,
    automaton: &Automaton,
    typer: &mut Typer<'_, '_>,
) -> Result<Vec<(Duration, Expr)>, Reported> {
    let nodes = stages.outline.nodes.values().iter();
    let durations =
        nodes.flat_map(|node| [node.timer, node.repeat.and_then(|it| it.gap)]).flatten();
    all(durations.filter_map(|duration| {
        let Duration::Read { node, is_gap } = duration else { return None };
        let mut modifiers = stages.elements[&node]
            .modifiers
            .iter()
            .filter(|it| (it.modifier == Modifier::Gap) == is_gap);
        let mut runs = if is_gap {
            vec![Some(Progress::at(node))]
        } else {
            automaton.runs_trying(Condition::Where(node))
        };
        runs.retain(Option::is_some);
        let scope = Scope { variants: vec![None], runs, node: Some(node), reader: Reader::Limit };
        let value = match modifiers.find_map(|it| it.duration.as_ref())? {
            ast::Duration::Computed(expr) => typer.duration(expr, scope),
            ast::Duration::Named(name) => typer.duration(
                &ast::Expr { kind: ExprKind::Name(name.clone()), span: name.span },
                scope,
            ),
            ast::Duration::Literal(_) => return None,
        };
        Some(value.map(|value| (duration, value)))
    }))
}

/// For one that is not [read](is_read). `what` is the word for it in a message.
pub(super) fn resolve(
    written: &ast::Duration,
    (what, span): (&str, Span),
    params: &[DeclaredParam<'_>],
    cx: &mut Context<'_>,
) -> Duration {
    if let ast::Duration::Named(name) = written
        && let Some(ExprKind::Literal(Literal::Duration(nanos))) =
            cx.constant(name).map(|it| &it.kind)
    {
        return resolve(&ast::Duration::Literal(*nanos), (what, span), params, cx);
    }
    let resolved = match written {
        ast::Duration::Computed(_) => unreachable!("only a stage has one, and reads it"),
        ast::Duration::Literal(Nanos(0)) => Err(cx.diagnostics.error(
            span,
            format!("a {what} of 0 covers no event"),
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
    check_constant_name(index, params, cx).map(|()| ParamId::new(index))
}

/// A fixed parameter is named in Rust by its name in capitals.
pub(super) fn check_constant_name(
    index: usize,
    params: &[DeclaredParam<'_>],
    cx: &mut Context<'_>,
) -> Result<(), Reported> {
    let (name, constant) = (params[index].name, params[index].name.in_capitals());
    let can_be_fixed = |it: &&DeclaredParam<'_>| {
        it.ty.is_ok_and(|ty| !ty.optional && matches!(ty.scalar, Scalar::Duration | Scalar::Int(_)))
    };
    let Some(twin) = params[..index]
        .iter()
        .filter(can_be_fixed)
        .map(|it| it.name)
        .find(|it| it.in_capitals() == constant)
    else {
        return Ok(());
    };
    let message = format!(
        "`{name}` and `{twin}` are both `{constant}` in capitals, which names a limit in Rust"
    );
    Err(cx.diagnostics.error(name.span, message, "rename one of the two"))
}
