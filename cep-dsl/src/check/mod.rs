//! Syntax tree to checked program.
//!
//! [`names`] and [`schema`] check the items. Each pattern then goes through [`order`], [`params`],
//! [`stages`] (with [`nesting`], [`modifiers`] and [`durations`]), [`settings`], [`shape`], [`expr`],
//! [`emit`] and [`warnings`]. [`visibility`] comes last.
//!
//! Every pass goes on after a mistake with its best guess at what was meant, so that all mistakes
//! are reported, and each only once.

mod durations;
mod emit;
mod expr;
mod modifiers;
mod names;
mod nesting;
mod order;
mod params;
mod reading;
mod schema;
mod settings;
mod shape;
mod stages;
mod visibility;
mod warnings;

use std::collections::BTreeMap;

use crate::automaton::Automaton;
use crate::diagnostic::{Diagnostics, Reported, Warning, all};
use crate::model::{Condition, Event, EventId, Expr, ExprKind, Pattern, Scalar, Schema, Table};
use crate::syntax::ast::{self, Damage};
use crate::vocabulary::{Logic, Name};
use expr::{Scope, Typer};
use stages::Stages;

/// What the passes over one pattern share.
struct Context<'a> {
    schema: &'a Schema,
    event: &'a Event,
    /// What did not parse in the file, in the event and in the pattern.
    damage: [&'a Damage; 3],
    diagnostics: &'a mut Diagnostics,
}

impl Context<'_> {
    /// Reports an unknown name, unless an earlier mistake may have swallowed its declaration.
    fn unknown(&mut self, name: &Name, message: String, help: String) -> Reported {
        self.explained(name).unwrap_or_else(|| self.diagnostics.error(name.span, message, help))
    }

    /// Whether an unknown name needs no error. It is worth asking before the search for a near one.
    fn explained(&self, name: &Name) -> Option<Reported> {
        let by_damage = self.damage.iter().find_map(|damage| damage.explains(&name.text));
        by_damage.or_else(|| self.diagnostics.reported_at(name.span))
    }
}

/// A pattern, and the warnings that it allows.
pub type Checked = (Pattern, Vec<Warning>);

pub fn check(
    mut file: ast::File,
    diagnostics: &mut Diagnostics,
) -> Result<(Schema, Vec<Checked>), Reported> {
    names::check_items(&file, diagnostics)?;
    let mut damage = std::mem::take(&mut file.damage);
    let (mut schema, event_damage) = schema::declare(&file, &mut damage, diagnostics);
    let patterns: Vec<_> = all(file
        .patterns
        .iter()
        .map(|pattern| check_pattern(pattern, &schema, &damage, &event_damage, diagnostics)))?;
    diagnostics.status()?;
    visibility::widen(&mut schema, patterns.iter().map(|(pattern, _)| pattern));
    Ok((schema, patterns))
}

fn check_pattern(
    source: &ast::Pattern,
    schema: &Schema,
    damage: &Damage,
    event_damage: &Table<EventId, Damage>,
    diagnostics: &mut Diagnostics,
) -> Result<Checked, Reported> {
    let event = schema::resolve_event(&source.event, schema, damage, diagnostics)?;

    let cx = &mut Context {
        schema,
        event: &schema.events[event],
        damage: [damage, &event_damage[event], &source.damage],
        diagnostics,
    };

    order::check(&source.body, cx.diagnostics);
    let params = params::declare(source, cx);
    let stages = stages::outline(source, &params, cx)?;
    let declared = settings::check(source, params, &stages, cx);
    let automaton = Automaton::new(&stages.outline);
    shape::check(&stages, &automaton, declared.has_window, cx);

    let mut typer = Typer::new(&stages, &declared, cx);
    let params = typer.params();
    let conditions = conditions(&stages, &automaton, declared.unless, &mut typer);
    let of_match = || Scope::of_match(&stages.outline, &automaton);
    let having = declared.having.map(|it| typer.condition(it, of_match())).transpose();
    let emit = emit::check(source, &automaton, &mut typer);
    let bindings = typer.finish();

    let (header, settings, params, conditions, having, emit) =
        (source.header.clone(), declared.settings?, params?, conditions?, having?, emit?);
    let pattern = Pattern {
        header,
        event,
        settings,
        params,
        outline: stages.outline,
        conditions,
        having,
        emit,
        bindings,
    };
    // Beside an error no warning is shown, and the pattern may be a guess.
    if diagnostics.status().is_ok() {
        warnings::check(&pattern, &automaton, declared.skip_target, &declared.allowed, diagnostics);
    }
    Ok((pattern, declared.allowed))
}

fn conditions(
    stages: &Stages<'_>,
    automaton: &Automaton,
    unless: Option<&ast::Expr>,
    typer: &mut Typer<'_, '_>,
) -> Result<BTreeMap<Condition, Expr>, Reported> {
    let unless = unless.map(|it| Ok((Condition::Unless, typer.condition(it, Scope::of_event())?)));
    let mut typed = Vec::from_iter(unless);
    for (&id, element) in &stages.elements {
        let scope = |condition, variant| Scope {
            variants: vec![variant],
            runs: automaton.runs_trying(condition),
            node: Some(id),
            sees_no_run: false,
        };
        if let Some(until) = &element.until {
            let condition = Condition::Until(id);
            typed.push(
                typer.condition(&until.value, scope(condition, None)).map(|expr| (condition, expr)),
            );
        }
        if stages.outline.nodes[id].stage().is_some() {
            let (condition, variant) = (Condition::Where(id), stages.outline.variant(id));
            let written = element
                .condition
                .as_ref()
                .map(|it| typer.condition(&it.value, scope(condition, variant)));
            let is_variant =
                variant.map(|it| Expr { kind: ExprKind::IsVariant(it), ty: Scalar::Bool.plain() });
            typed.push(written.transpose().map(|written| {
                let terms = is_variant.into_iter().chain(written).collect();
                (condition, Expr::join(Logic::And, terms).unwrap_or(Expr::truth(true)))
            }));
        }
    }
    all(typed).map(BTreeMap::from_iter)
}
