//! Syntax tree to checked program.
//!
//! [`names`], [`schema`], [`items`] and [`constants`] check the items. Each pattern then goes through
//! [`order`], [`params`], [`stages`] (with [`nesting`], [`modifiers`], [`counts`] and [`durations`]),
//! [`settings`], [`shape`], [`keys`], [`windows`], [`expr`], [`emit`] and [`warnings`]. One that is on
//! another's `emit` gets its event from [`chains`] first. [`rule_sets`], [`tests`] and [`visibility`] come last.
//!
//! Every pass goes on after a mistake with its best guess at what was meant, so that all mistakes
//! are reported, and each only once. The [`types`] that they work out on the way are kept either way.

mod chains;
mod choices;
mod constants;
mod counts;
mod durations;
mod emit;
mod expr;
mod items;
mod keys;
mod modifiers;
mod names;
mod nesting;
mod order;
mod params;
mod reading;
mod regexes;
mod rule_sets;
mod schema;
mod settings;
mod shape;
mod stages;
mod subsets;
mod tests;
mod types;
mod visibility;
mod warnings;
mod windows;
mod zones;

use std::collections::BTreeMap;

use crate::automaton::Automaton;
use crate::diagnostic::{Diagnostics, Reported, Warning, all};
use crate::model::{Condition, Event, EventId, Expr, Pattern, RuleSet, Schema, Test};
use crate::syntax::ast::{self, Damage};
use crate::vocabulary::Name;
#[cfg(feature = "build")]
pub use expr::{FORMS, form_of};
use expr::{Reader, Scope, Typer};
use keys::{Routed, Routes};
use stages::Stages;
pub use types::Types;

/// What the passes over one pattern share.
struct Context<'a> {
    schema: &'a Schema,
    event: &'a Event,
    constants: &'a [ast::Constant],
    /// The clauses of the pattern.
    body: &'a [ast::Clause],
    /// What did not parse in the file, in the event and in the pattern.
    damage: [&'a Damage; 3],
    diagnostics: &'a mut Diagnostics,
    types: &'a mut Types,
}

impl Context<'_> {
    /// Reports an unknown name, unless an earlier mistake may have swallowed its declaration.
    fn unknown(&mut self, name: &Name, message: String, help: String) -> Reported {
        self.explained(name).unwrap_or_else(|| self.diagnostics.unknown(name.span, message, help))
    }

    /// Whether an unknown name needs no error. It is worth asking before the search for a near one.
    fn explained(&self, name: &Name) -> Option<Reported> {
        let by_damage = self.damage.iter().find_map(|damage| damage.explains(&name.text));
        by_damage.or_else(|| self.diagnostics.reported_at(name.span))
    }
}

/// A pattern, and the warnings that it allows.
pub type Checked = (Pattern, Vec<Warning>);

pub struct Items {
    pub schema: Schema,
    pub patterns: Vec<Checked>,
    pub rule_sets: Vec<RuleSet>,
    pub tests: Vec<Test>,
}

pub fn check(
    mut file: ast::File,
    types: &mut Types,
    diagnostics: &mut Diagnostics,
) -> Result<Items, Reported> {
    let sources = chains::sources(&file);
    names::check_items(&file, &sources, diagnostics)?;
    let mut damage = std::mem::take(&mut file.damage);
    let (mut schema, mut event_damage) = schema::declare(&file, &mut damage, diagnostics);

    let mut order = Vec::from_iter(
        (0..sources.len()).map(|it| (it, chains::depth(&file, &sources, it, diagnostics))),
    );
    order.sort_by_key(|(_, depth)| depth.unwrap_or(0));
    let mut checked = BTreeMap::<usize, Result<Checked, Reported>>::new();
    for (index, depth) in order {
        let source = &file.patterns[index];
        let event = depth.and_then(|_| match sources[index] {
            Some(emitter) => {
                let (feeder, _) = checked[&emitter.pattern].as_ref().map_err(|it| *it)?;
                event_damage.push(Damage::default());
                Ok(schema.events.push(chains::event(source, feeder, emitter)))
            }
            None => {
                chains::refuse_near_miss(&file, &source.event, diagnostics)?;
                schema::resolve_event(&source.event, &schema, &damage, diagnostics)
            }
        });
        let check = |event| {
            let cx = &mut Context {
                schema: &schema,
                event: &schema.events[event],
                constants: &file.constants,
                body: &source.body,
                damage: [&damage, &event_damage[event], &source.damage],
                diagnostics,
                types,
            };
            check_pattern(source, event, cx)
        };
        checked.insert(index, event.and_then(check));
    }

    let sets =
        all(file.rule_sets.iter().map(|set| rule_sets::resolve(set, &file, &damage, diagnostics)));
    let known = tests::Known {
        file: &file,
        schema: &schema,
        patterns: checked.values().map(|it| Ok(&it.as_ref().map_err(|it| *it)?.0)).collect(),
        damage: (&damage, &event_damage),
    };
    let tests = tests::check(&known, diagnostics);
    let (mut checked, sets): (Vec<_>, Vec<_>) = (all(checked.into_values())?, sets?);
    let patterns = Vec::from_iter(checked.iter().map(|(pattern, _)| pattern));
    for (source, set) in file.rule_sets.iter().zip(&sets) {
        rule_sets::check(source, set, &schema, &patterns, diagnostics);
    }
    diagnostics.status()?;
    for (set, &member) in sets.iter().flat_map(|set| set.members.iter().map(move |it| (set, it))) {
        visibility::widen_to(&mut checked[member].0.header, &set.header);
    }
    visibility::widen(&mut schema, checked.iter().map(|(pattern, _)| pattern));
    Ok(Items { schema, patterns: checked, rule_sets: sets, tests: tests? })
}

fn check_pattern(
    source: &ast::Pattern,
    event: EventId,
    cx: &mut Context<'_>,
) -> Result<Checked, Reported> {
    order::check(&source.body, cx.diagnostics);
    let params = params::declare(source, cx);
    let mut stages = stages::outline(source, &params, cx)?;
    stages.outline.subsets = subsets::declare(source, &stages, cx);
    choices::check(source, &stages, cx);
    let declared = settings::check(source, params, &stages, cx);
    let automaton = Automaton::new(&stages.outline);
    shape::check(&stages, &automaton, declared.has_within, cx);

    let mut typer = Typer::new(&stages, &declared, cx);
    let params = typer.params();
    let (key, routes) = keys::check(&declared, &stages, &mut typer);
    let windows = windows::check(&declared.windows, &routes, &mut typer);
    let conditions = conditions(&stages, &automaton, (declared.unless, &routes), &mut typer);
    let read_durations = durations::check_read(&stages, &automaton, &mut typer);
    let having = declared
        .having
        .map(|it| typer.condition(it, Scope::of_match(&stages.outline, &automaton)))
        .transpose();
    let [emit, timeout_emit] =
        [false, true].map(|on_timeout| emit::check(source, on_timeout, &automaton, &mut typer));
    let (bindings, searches, zones) = typer.finish();
    let mut pattern = Pattern {
        header: source.header.clone(),
        event,
        settings: declared.settings?,
        key: key?,
        params: params?,
        windows: windows?,
        outline: stages.outline,
        conditions: conditions?,
        having: having?,
        emit: emit?,
        timeout_emit: timeout_emit?,
        read_durations: BTreeMap::new(),
        searches,
        zones,
        bindings,
    };
    for (duration, value) in read_durations? {
        let shown = pattern.show(cx.schema, &value);
        pattern.read_durations.insert(duration, crate::model::ReadDuration { value, shown });
    }
    // Beside an error no warning is shown, and the pattern may be a guess.
    if cx.diagnostics.status().is_ok() {
        warnings::check(
            &pattern,
            &automaton,
            declared.skip_target,
            &declared.allowed,
            cx.diagnostics,
        );
    }
    Ok((pattern, declared.allowed))
}

fn conditions(
    stages: &Stages<'_>,
    automaton: &Automaton,
    (unless, routes): (Option<&ast::Expr>, &Routes),
    typer: &mut Typer<'_, '_>,
) -> Result<BTreeMap<Condition, Expr>, Reported> {
    let unless = unless.map(|it| {
        let condition = typer.condition(it, Scope::of_event(None, Reader::Unless))?;
        Ok((Condition::Unless, routes.restrict(Routed::Until, None, Some(condition))))
    });
    let mut typed = Vec::from_iter(unless);
    for (&id, element) in &stages.elements {
        let scope = |condition, variant| Scope {
            variants: vec![variant],
            runs: automaton.runs_trying(condition),
            node: Some(id),
            reader: Reader::Condition,
        };
        if let Some(until) = &element.until {
            let condition = Condition::Until(id);
            typed.push(
                typer
                    .condition(&until.value, scope(condition, None))
                    .map(|expr| (condition, routes.restrict(Routed::Stage(id), None, Some(expr)))),
            );
        }
        if stages.outline.nodes[id].stage().is_some() {
            let (condition, variant) = (Condition::Where(id), stages.outline.variant(id));
            let written = element
                .condition
                .as_ref()
                .map(|it| typer.condition(&it.value, scope(condition, variant)));
            typed.push(
                written
                    .transpose()
                    .map(|it| (condition, routes.restrict(Routed::Stage(id), variant, it))),
            );
        }
    }
    all(typed).map(BTreeMap::from_iter)
}
