//! Makes a program fit to be generated a second time, inside a function.

use std::mem::take;

use crate::model::{Event, Field, Source, Variant};
use crate::program::Program;
use crate::vocabulary::{Accessor, Attribute, Header};

/// Each event before `imported_from` becomes a generated one. No item keeps its visibility or its derives.
pub(super) fn substitute(program: &mut Program, imported_from: usize) {
    for event in program.schema.events.values_mut() {
        if event.header.span.start < imported_from {
            generate_anew(event);
        }
    }
    for pattern in &mut program.patterns {
        make_plain(&mut pattern.header);
        for emit in pattern.emit.iter_mut().chain(&mut pattern.timeout_emit) {
            emit.attributes.clear();
            emit.entries.iter_mut().for_each(|entry| entry.attributes.clear());
        }
    }
    program.rule_sets.iter_mut().for_each(|set| make_plain(&mut set.header));
}

fn generate_anew(event: &mut Event) {
    make_plain(&mut event.header);
    // The user's paths may go through the type of the old name.
    (event.path, event.rust_name.text) = (None, format!("__Given{}", event.rust_name));
    for Variant { attributes, wraps, has_braces, .. } in event.variants.values_mut() {
        keep_cfgs(attributes);
        (*wraps, *has_braces) = (false, true);
    }
    let variants = Vec::from_iter(event.variants.iter().map(|(id, _)| Some(id)));
    for Field { sources, .. } in event.fields.values_mut() {
        for mut source in take(sources) {
            keep_cfgs(&mut source.attributes);
            source.access = vec![Accessor::Field(source.name.clone())];
            match source.variant.is_some() || variants.is_empty() {
                true => sources.push(source),
                false => sources
                    .extend(variants.iter().map(|&variant| Source { variant, ..source.clone() })),
            }
        }
    }
}

fn make_plain(header: &mut Header) {
    header.visibility = None;
    keep_cfgs(&mut header.attributes);
}

fn keep_cfgs(attributes: &mut Vec<Attribute>) {
    attributes.retain(|it| it.is("cfg"));
}
