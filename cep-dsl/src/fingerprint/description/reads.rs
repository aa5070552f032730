//! Which fields a pattern reads, and of which events.

use std::collections::BTreeSet;

use super::Describer;
use crate::model::{Condition, Expr, ExprKind, FieldId, Over, Pattern, Pick, Time};

/// The events of which a field is read.
#[derive(Clone, Copy)]
enum Site {
    /// The one in hand, by a condition whose stage does not keep it.
    Arriving,
    /// Those that this stage or window tries.
    Tried(Over),
    /// Those that this stage or window has.
    Kept(Over),
    /// The last of a match.
    Last,
    /// Any that a run or `lag` has.
    Any,
}

/// A field, or `None` for a whole event.
type Read = (Site, Option<FieldId>);

fn gather(expr: &Expr, in_hand: Site, reads: &mut Vec<Read>) {
    for part in expr.parts() {
        match (&part.kind, part.elsewhere()) {
            (ExprKind::Field(field), _) => reads.push((in_hand, Some(*field))),
            (ExprKind::Previous(field), _) => reads.push((Site::Any, Some(*field))),
            (ExprKind::WholeEvent, _) => reads.push((in_hand, None)),
            (ExprKind::At(Pick::LagOf { .. }, each), _) => gather(each, Site::Any, reads),
            (_, Some((Some(Over::Subset(_)), each))) => gather(each, Site::Any, reads),
            (_, Some((over, each))) => gather(each, over.map_or(Site::Any, Site::Kept), reads),
            _ => {}
        }
    }
}

impl Pattern {
    fn reads(&self) -> Vec<Read> {
        let time = match self.settings.time {
            Time::Processing => None,
            Time::Timestamp(field) | Time::Integer { field, .. } => Some(field),
        };
        let ordering = time.into_iter().chain(self.settings.ties.iter().map(|it| it.field));
        let mut reads = Vec::from_iter(ordering.map(|field| (Site::Any, Some(field))));
        for (condition, expr) in &self.conditions {
            let site = match *condition {
                Condition::Where(id) if !self.outline.nodes[id].link.is_negation() => {
                    Site::Tried(Over::Stage(id))
                }
                _ => Site::Arriving,
            };
            gather(expr, site, &mut reads);
        }
        for (id, window) in self.windows.iter() {
            gather(&window.condition, Site::Tried(Over::Window(id)), &mut reads);
            window.until.iter().for_each(|it| gather(it, Site::Arriving, &mut reads));
        }
        self.emitted().chain(&self.having).for_each(|it| gather(it, Site::Last, &mut reads));
        let on_timeout = self.timeout_emit.iter().flat_map(|it| &it.entries).map(|it| &it.value);
        let durations = self.read_durations.values().map(|it| &it.value);
        let others = on_timeout.chain(durations).chain(self.key.expressions());
        others.for_each(|it| gather(it, Site::Any, &mut reads));
        reads
    }

    /// The fields that it reads of any event.
    pub fn read_fields(&self) -> BTreeSet<FieldId> {
        self.reads().into_iter().filter_map(|(_, field)| field).collect()
    }
}

impl Describer<'_> {
    pub(super) fn reads(&mut self) {
        let pattern = self.pattern;
        let lines = pattern.reads().into_iter().map(|(site, field)| {
            let (kind, owner) = match site {
                Site::Arriving => ("arriving", ""),
                Site::Tried(over @ Over::Stage(_)) => ("where", pattern.name_over(over)),
                Site::Kept(over @ Over::Stage(_)) => ("stage", pattern.name_over(over)),
                Site::Tried(over) | Site::Kept(over) => ("window", pattern.name_over(over)),
                Site::Last => ("last", ""),
                Site::Any => ("any", ""),
            };
            (field.map_or("*", |it| self.field_name(it)).to_owned(), kind, owner)
        });
        for (field, kind, owner) in BTreeSet::from_iter(lines) {
            self.line(["reads", &field, kind, owner]);
        }
    }
}
