//! Which patterns a test runs.

use std::collections::BTreeSet;
use std::iter::successors;

use super::Known;
use crate::diagnostic::{Diagnostics, Reported, all, suggest};
use crate::model::{Cast, Event, Pattern, Scalar};
use crate::syntax::ast::{self, Step};
use crate::vocabulary::Name;

type Running<'a> = Vec<(usize, &'a Pattern)>;

pub(super) fn of<'a>(
    test: &ast::Test,
    known: &Known<'a>,
    diagnostics: &mut Diagnostics,
) -> Result<(Cast, Running<'a>), Reported> {
    let Known { file, schema, patterns, .. } = known;
    let names = || file.patterns.iter().map(|it| &it.header.name.text[..]);
    let set = file.rule_sets.iter().position(|it| it.header.name.text == test.subject.text);
    let members = set.map_or(std::slice::from_ref(&test.subject), |it| &file.rule_sets[it].members);
    let judged = all(members.iter().map(|name| {
        names().position(|it| it == name.text).ok_or_else(|| {
            let sets = file.rule_sets.iter().map(|it| &it.header.name.text[..]);
            let help = match names().next() {
                Some(_) => suggest(&name.text, "patterns", names().chain(sets)),
                None => {
                    "put the test beside its pattern, or name the folder that has both".to_owned()
                }
            };
            let explained = known.damage.0.explains(&name.text);
            explained.unwrap_or_else(|| {
                diagnostics.unknown(name.span, format!("unknown pattern `{name}`"), help)
            })
        })
    }))?;
    let chain = |index: usize| {
        let source = |&it: &usize| Some(schema.events[patterns[it].ok()?.event].emitter?.pattern);
        successors(Some(index), source)
    };
    let givens = Vec::from_iter(test.steps.iter().flatten().filter_map(|step| match &step.value {
        Step::Given { name, rust, .. } => Some((name, rust.is_some())),
        _ => None,
    }));
    let mut running = judged.clone();
    if set.is_none() {
        let own = &schema.events[patterns[judged[0]]?.event];
        if givens.first().is_some_and(|(name, _)| !is_named(own, name)) {
            running = chain(judged[0]).collect();
        }
    }
    running.sort_by_cached_key(|&it| chain(it).count());
    let checked: Running<'a> = all(running.iter().map(|&it| Ok((it, patterns[it]?))))?;

    let called = checked.iter().flat_map(|it| it.1.called_functions());
    let taken =
        called.flat_map(|id| &schema.functions[id].parameters).filter_map(|it| match it.scalar {
            Scalar::Event(event) => Some(event),
            _ => None,
        });
    let made = checked.iter().map(|it| it.1.event).filter(|&event| {
        givens.iter().any(|&(name, is_made)| is_made && is_named(&schema.events[event], name))
    });
    let real_events = BTreeSet::from_iter(taken.chain(made));
    Ok((Cast { set, running, judged, real_events }, checked))
}

fn is_named(event: &Event, name: &Name) -> bool {
    let variants = event.variants.values().iter().map(|it| &it.name);
    variants.chain([&event.header.name]).any(|it| it.text == name.text)
}
