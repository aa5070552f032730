//! A pattern's `emit` and `emit on timeout`.

use super::expr::{Scope, Typer};
use super::names::{Namespace, check_count};
use crate::automaton::Automaton;
use crate::diagnostic::{Reported, all};
use crate::model::{Emit, EmitEntry};
use crate::syntax::ast::{self};

pub(super) fn check(
    pattern: &ast::Pattern,
    on_timeout: bool,
    automaton: &Automaton,
    typer: &mut Typer<'_, '_>,
) -> Result<Option<Emit>, Reported> {
    let Some((clause, emit)) = pattern.emit(on_timeout) else { return Ok(None) };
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
    let name = pattern.name_of(emit);
    Ok(Some(Emit { attributes: clause.attributes.clone(), name, entries }))
}
