//! A pattern's `window` settings.

use super::expr::{Reader, Scope, Typer};
use super::keys::{Routed, Routes};
use super::names::Namespace;
use super::params::DeclaredParam;
use super::stages::Stages;
use super::{Context, durations};
use crate::diagnostic::{Reported, all};
use crate::limits;
use crate::model::{Duration, Id, Table, VariantId, Window, WindowId};
use crate::syntax::ast::{self, ClauseKind, Setting};

pub struct DeclaredWindow<'a> {
    pub written: &'a ast::Window,
    pub variant: Result<Option<VariantId>, Reported>,
    length: Duration,
}

pub(super) fn declare<'a>(
    pattern: &'a ast::Pattern,
    params: &[DeclaredParam<'_>],
    stages: &Stages<'_>,
    cx: &mut Context<'_>,
) -> Vec<DeclaredWindow<'a>> {
    let (mut names, mut declared) = (Namespace::default(), Vec::new());
    let nodes = stages.outline.nodes.values().iter();
    nodes
        .filter_map(|node| node.stage())
        .for_each(|stage| names.assume(&stage.name.text, "a stage"));
    for clause in &pattern.body {
        let ClauseKind::Setting(Setting::Window(written)) = &clause.kind else { continue };
        if declared.len() == limits::WINDOWS {
            let message =
                format!("the pattern has more windows than the limit of {}", limits::WINDOWS);
            cx.diagnostics.error(
                written.name.span,
                message,
                "use one window, with `if` inside `sum`",
            );
        }
        names.declare(&written.name, "a window", cx.diagnostics).ok();
        declared.push(DeclaredWindow {
            written,
            variant: written.variant.as_ref().map(|it| cx.variant(it)).transpose(),
            length: durations::resolve(
                &written.length.value,
                ("window", written.length.span),
                params,
                cx,
            ),
        });
    }
    declared
}

pub(super) fn check(
    declared: &[DeclaredWindow<'_>],
    routes: &Routes,
    typer: &mut Typer<'_, '_>,
) -> Result<Table<WindowId, Window>, Reported> {
    let check = |(index, &DeclaredWindow { written, variant, length })| {
        let (owner, variant) = (Routed::Window(WindowId::new(index)), variant?);
        let mut typed = |it: &Option<ast::Expr>, variant| {
            it.as_ref()
                .map(|it| typer.condition(it, Scope::of_event(variant, Reader::Window)))
                .transpose()
        };
        let (condition, until) = (typed(&written.condition, variant), typed(&written.until, None));
        Ok(Window {
            name: written.name.clone(),
            variant,
            length,
            condition: routes.restrict(owner, variant, condition?),
            until: until?.map(|until| routes.restrict(owner, None, Some(until))),
        })
    };
    all(declared.iter().enumerate().map(check)).map(Table::from_iter)
}
