//! A pattern's `emit` and `emit on timeout`.

use super::expr::{Scope, Typer};
use super::names::{Namespace, check_count};
use crate::automaton::Automaton;
use crate::diagnostic::{Reported, all};
use crate::model::{Emit, EmitEntry};
use crate::syntax::ast::{self, ClauseKind};
use crate::vocabulary::Name;

pub(super) fn find(pattern: &ast::Pattern, on_timeout: bool) -> Option<(&ast::Clause, &ast::Emit)> {
    pattern.body.iter().find_map(|clause| match &clause.kind {
        ClauseKind::Emit(emit) if emit.is_on_timeout == on_timeout => Some((clause, emit)),
        _ => None,
    })
}

pub(super) fn name(pattern: &ast::Pattern, emit: &ast::Emit) -> Name {
    let default = if emit.is_on_timeout { Name::default_timeout_emit } else { Name::default_emit };
    emit.name.clone().unwrap_or_else(|| default(&pattern.header.name))
}

pub(super) fn check(
    pattern: &ast::Pattern,
    on_timeout: bool,
    automaton: &Automaton,
    typer: &mut Typer<'_, '_>,
) -> Result<Option<Emit>, Reported> {
    let Some((clause, emit)) = find(pattern, on_timeout) else { return Ok(None) };
    check_count(emit.entries.iter().map(|entry| &entry.name), "fields", typer.cx.diagnostics)?;
    let attributes = emit.entries.iter().flat_map(|entry| &entry.attributes);
    for cfg in clause.attributes.iter().chain(attributes).filter(|attribute| attribute.is("cfg")) {
        let help = "put it on the whole pattern";
        typer.cx.diagnostics.error(
            cfg.span,
            "`#[cfg]` cannot leave out an `emit` or a part of one",
            help,
        );
    }

    let outline = &typer.stages.outline;
    let scope =
        if on_timeout { Scope::of_timeout(outline) } else { Scope::of_match(outline, automaton) };
    let mut names = Namespace::default();
    let entries = all(emit.entries.iter().map(|entry| {
        names.declare(&entry.name, "a field of this `emit`", typer.cx.diagnostics).ok();
        let value = typer.emitted(&entry.value, scope.clone())?;
        Ok(EmitEntry { attributes: entry.attributes.clone(), name: entry.name.clone(), value })
    }))?;
    let name = name(pattern, emit);
    Ok(Some(Emit { attributes: clause.attributes.clone(), name, entries }))
}
