//! The parts of `key` that all rules have. Events can be dealt out to several matchers by those.

use super::SetRule;
use crate::model::{Expr, ExprKind, Fold, Pick, Scalar, Type};

/// For each rule, where each of those parts stands in its own key. The first rule without a source has
/// them in their order.
pub fn shared_key(rules: &[SetRule<'_>]) -> Vec<Vec<usize>> {
    let meanings = Vec::from_iter((0..rules.len()).map(|rule| meanings(rules, rule)));
    let first = rules.iter().position(|it| it.source.is_none()).map_or(&[][..], |it| &meanings[it]);
    let shared =
        Vec::from_iter(first.iter().filter(|part| meanings.iter().all(|it| it.contains(part))));
    let places = |own: &Vec<_>| {
        shared.iter().filter_map(|part| own.iter().position(|it| it == *part)).collect()
    };
    meanings.iter().map(places).collect()
}

/// What each part of a rule's key is in terms of the set's event, if it is a part of its source's key.
fn meanings(rules: &[SetRule<'_>], rule: usize) -> Vec<Option<String>> {
    let SetRule { schema, pattern, source, .. } = rules[rule];
    let parts = pattern.key.shared.iter();
    let Some(source) = source else {
        let absence = |part: &Expr| {
            if pattern.key.keeps_absent && part.ty.optional { " or none" } else { "" }
        };
        return parts.map(|part| Some(pattern.normal_expr(schema, part) + absence(part))).collect();
    };
    let (event, feeder, inherited) =
        (&schema.events[pattern.event], rules[source].pattern, meanings(rules, source));
    let meaning = |part: &Expr| {
        let ExprKind::Field(field) = part.kind else { return None };
        let emit = feeder.emit_for(event.emitter?.is_on_timeout)?;
        let emitted =
            &emit.entries.iter().find(|it| it.name.text == event.fields[field].name)?.value;
        let is_it = |own: &Expr| bare(own) == bare(emitted) && as_field(own.ty) == part.ty;
        inherited[feeder.key.shared.iter().position(is_it)?].clone()
    };
    parts.map(meaning).collect()
}

/// Every event of a run has the same key, so it does not matter from which a part is read.
fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Sure(inner)
        | ExprKind::Present(inner)
        | ExprKind::Convert(inner)
        | ExprKind::At(Pick::Nth { .. }, inner) => bare(inner),
        ExprKind::Aggregate(it) if matches!(it.fold, Fold::First | Fold::Last) => bare(&it.value),
        _ => expr,
    }
}

fn as_field(ty: Type) -> Type {
    Type { scalar: if ty.scalar.is_text() { Scalar::Text } else { ty.scalar }, ..ty }
}
