//! Patterns that are on another's `emit`.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostics, Reported, nearest};
use crate::model::{Emitter, Event, Field, Pattern, Scalar, Source, Table, Type};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::{Accessor, Header, Name};

/// For each pattern, the `emit` that it is on. A declared event of the same name comes first.
pub fn sources(file: &ast::File) -> Vec<Option<Emitter>> {
    let mut emits = HashMap::new();
    for (pattern, source) in file.patterns.iter().enumerate() {
        for (name, is_on_timeout) in source.emit_names() {
            emits.entry(name.text).or_insert(Emitter { pattern, is_on_timeout });
        }
    }
    for event in &file.events {
        emits.remove(&event.header.name.text);
    }
    file.patterns.iter().map(|pattern| emits.get(&pattern.event.text).copied()).collect()
}

/// How many patterns lie between this one and a declared event.
pub fn depth(
    file: &ast::File,
    sources: &[Option<Emitter>],
    pattern: usize,
    diagnostics: &mut Diagnostics,
) -> Result<usize, Reported> {
    let chain = std::iter::successors(Some(pattern), |&it| Some(sources[it]?.pattern));
    let depth = chain.clone().take(sources.len() + 1).count() - 1;
    if depth < sources.len() {
        return match depth > crate::limits::CHAIN {
            true => {
                let message = format!(
                    "more patterns feed each other here than the limit of {}",
                    crate::limits::CHAIN
                );
                Err(diagnostics.error(
                    file.patterns[pattern].event.span,
                    message,
                    "join some of them",
                ))
            }
            false => Ok(depth),
        };
    }
    // Each pattern that the circle feeds reports it at the same place, which makes one error.
    let inside = chain.clone().nth(sources.len()).expect("a circle has no end");
    let around = |from: usize| {
        let next = move |&it: &usize| Some(sources[it]?.pattern).filter(|&it| it != from);
        std::iter::successors(Some(from), next)
    };
    let first = around(inside).min().unwrap_or(inside);
    let name = |it: usize| &file.patterns[it].header.name;
    let through = Vec::from_iter(around(first).skip(1).map(|it| format!("`{}`", name(it))));
    let message = match &through[..] {
        [] => format!("`{}` is on its own `emit`", name(first)),
        _ => format!("`{}` is on its own `emit`, by way of {}", name(first), through.join(" and ")),
    };
    let help = "patterns cannot feed each other in a circle; put one of them on an event";
    Err(diagnostics.error(file.patterns[first].event.span, message, help))
}

/// Explains a name after `on` that is no event, if another pattern seems to be meant.
pub fn refuse_near_miss(
    file: &ast::File,
    name: &Name,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    let mut types =
        file.events.iter().map(|it| &it.header).chain(file.enums.iter().map(|it| &it.header));
    if types.any(|it| it.name.text == name.text) {
        return Ok(());
    }
    if let Some(reported) = file.patterns.iter().find_map(|it| it.damage.explains(&name.text)) {
        return Err(reported);
    }
    if let Some(meant) = file.patterns.iter().find(|it| it.header.name.text == name.text) {
        let help = match meant.emit_names().next() {
            Some((emit, _)) => format!("name its `emit`, as in `on {emit}`"),
            None => format!("give `{name}` an `emit Alarm {{ .. }};`, and write `on Alarm`"),
        };
        return Err(diagnostics.error(
            name.span,
            format!("`{name}` is a pattern, not an event"),
            help,
        ));
    }
    let emits =
        Vec::from_iter(file.patterns.iter().flat_map(|it| it.emit_names()).map(|it| it.0.text));
    let events = file.events.iter().map(|it| &it.header.name.text);
    match nearest(&name.text, events.clone().chain(&emits).map(String::as_str)) {
        Some(meant) if events.clone().all(|it| it != meant) => Err(diagnostics.unknown(
            name.span,
            format!("unknown event `{name}`"),
            format!("did you mean `{meant}`?"),
        )),
        _ => Ok(()),
    }
}

/// The event of the pattern `fed`, which is on an `emit` of `source`.
pub fn event(fed: &ast::Pattern, source: &Pattern, emitter: Emitter) -> Event {
    let emit = source.emit_for(emitter.is_on_timeout).expect("its syntax tree has this `emit`");
    let field = |name: Name, ty: Type| Field {
        name: name.text.clone(),
        ty: Type { scalar: if ty.scalar.is_text() { Scalar::Text } else { ty.scalar }, ..ty },
        sources: vec![Source {
            variant: None,
            attributes: Vec::new(),
            type_span: name.span,
            access: vec![Accessor::Field(name.clone())],
            name,
            format: None,
            columns: Vec::new(),
            matching: None,
        }],
    };
    // Fields are in the order of their spans, so this one stands at the source's end.
    let end = source.header.span.end;
    let mut time = Name { text: "time".into(), span: Span { start: end - 1, end } };
    while emit.entries.iter().any(|entry| entry.name.text == time.text) {
        time.text.push('_');
    }
    let emitted = emit.entries.iter().map(|entry| field(entry.name.clone(), entry.value.ty));
    let attributes = fed.header.attributes.iter().filter(|it| it.is("cfg")).cloned().collect();
    Event {
        header: Header { attributes, name: fed.event.clone(), ..fed.header.clone() },
        rust_name: fed.header.name.fed_event(),
        path: None,
        matching: None,
        variants: Table::default(),
        fields: emitted.chain([field(time, Scalar::Timestamp.plain())]).collect(),
        emitter: Some(emitter),
    }
}
