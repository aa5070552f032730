//! What an event's declaration says about reading it from a file: `from` and `matching`.

use regex_syntax::hir::{Hir, HirKind};

use crate::diagnostic::Diagnostics;
use crate::span::Spanned;
use crate::syntax::ast::{Event, Field, Variant};
use crate::vocabulary::ColumnName;

/// The names of a regular expression's groups, in the order of their numbers.
type Groups = Vec<Option<String>>;

pub fn check(event: &Event, diagnostics: &mut Diagnostics) {
    for expression in event.all_fields().filter_map(|field| field.matching.as_ref()) {
        if groups(expression, diagnostics).is_some_and(|groups| groups.is_empty()) {
            let help = r#"put the part that is wanted in parentheses, as in r"job=(\w+)""#;
            diagnostics.error(expression.span, "this regular expression has no group", help);
        }
    }
    if let Some(groups) = event.matching.as_ref().and_then(|it| groups(it, diagnostics)) {
        event.all_fields().for_each(|field| check_groups(field, &groups, diagnostics));
    }
    for (index, variant) in event.variants.iter().enumerate() {
        check_variant(variant, event, diagnostics);
        let Some(label) = &variant.label else { continue };
        let has_it =
            |other: &&Variant| other.label.as_ref().is_some_and(|it| it.value == label.value);
        if let Some(other) = event.variants[..index].iter().find(has_it) {
            let message = format!("this is already the value of the variant `{}`", other.name);
            diagnostics.error(label.span, message, "give each variant a value of its own");
        }
    }
}

fn check_variant(variant: &Variant, event: &Event, diagnostics: &mut Diagnostics) {
    let name = &variant.name;
    let Some(expression) = &variant.matching else {
        if event.matching.is_none() && event.variants.iter().any(|it| it.matching.is_some()) {
            let message = format!("`{name}` has no `matching`, so no line can be read as it");
            diagnostics.error(name.span, message, "give every variant one, or none");
        }
        return;
    };
    if event.matching.is_some() {
        let message = "both the event and this variant have `matching`";
        diagnostics.error(
            expression.span,
            message,
            "give one to the event, or one to each variant",
        );
    } else if let Some(label) = &variant.label {
        diagnostics.error(
            label.span,
            format!("`matching` tells which lines are `{name}`"),
            "remove `from`",
        );
    } else if let Some(groups) = groups(expression, diagnostics) {
        // Variants share a field only if all have it, so one that is always absent has its use.
        let fields = event.fields.iter().chain(&variant.fields).filter(|it| !it.ty.optional);
        fields.for_each(|field| check_groups(field, &groups, diagnostics));
    }
}

fn check_groups(field: &Field, groups: &Groups, diagnostics: &mut Diagnostics) {
    let own = [Spanned { value: ColumnName::Text(field.name.text.clone()), span: field.name.span }];
    for column in if field.columns.is_empty() { &own } else { &field.columns[..] } {
        let (message, help) = match &column.value {
            ColumnName::Text(name) if groups.iter().flatten().all(|it| it != name) => (
                format!("the regular expression has no group `{name}`"),
                format!(r"add one, as in `(?<{name}>\S+)`"),
            ),
            ColumnName::Number(number) if usize::from(*number) > groups.len() => (
                format!("the regular expression has no group {number}"),
                format!("its last is {}", groups.len()),
            ),
            _ => continue,
        };
        diagnostics.error(column.span, message, help);
    }
}

/// `None` after an error.
fn groups(expression: &Spanned<String>, diagnostics: &mut Diagnostics) -> Option<Groups> {
    let (tree, mut groups) = (
        super::regexes::parse(&expression.value, expression.span, diagnostics).ok()?,
        Groups::new(),
    );
    collect(&tree, &mut groups);
    Some(groups)
}

/// The parser limits the depth.
fn collect(tree: &Hir, groups: &mut Groups) {
    if let HirKind::Capture(capture) = tree.kind() {
        groups.resize(groups.len().max(capture.index as usize), None);
        groups[capture.index as usize - 1] = capture.name.as_deref().map(str::to_owned);
    }
    tree.kind().subs().iter().for_each(|inner| collect(inner, groups));
}
