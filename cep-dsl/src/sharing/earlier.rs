//! A text that is loaded after others has their items other than patterns, but for those that it
//! declares itself. Of their patterns it has those that it is on the `emit` of, lists or tests.

use std::collections::BTreeSet;

use super::spliced::Spliced;
use crate::diagnostic::Diagnostics;
use crate::model::Schema;
use crate::syntax::ast::File;
use crate::vocabulary::Header;

/// An item other than a pattern, of a text that has compiled.
#[derive(Clone)]
pub struct Export {
    /// Its spans are of the text that it was taken from.
    pub header: Header,
    /// Text that is the same for declarations that mean the same. A constant has none: nothing that is
    /// stored depends on it, so it may be declared anew.
    pub meaning: Option<String>,
    text: String,
}

impl Spliced {
    /// `path` names `text` in diagnostics. `patterns_of` gives the texts of the earlier patterns that have a
    /// name, or an `emit` of that name.
    pub fn after<'a>(
        earlier: &'a [Export],
        patterns_of: impl Fn(&str) -> Vec<&'a str>,
        path: &str,
        text: &str,
    ) -> Self {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let tree = parse(text);
        let own = BTreeSet::from_iter(tree.declarations().map(|header| &header.name.text));
        let imports = earlier.iter().filter(|it| !own.contains(&it.header.name.text));
        let is_event = |name: &String| {
            own.contains(name) || earlier.iter().any(|it| it.header.name.text == *name)
        };
        let patterns =
            borrowed_patterns(
                &tree,
                |name| if is_event(name) { Vec::new() } else { patterns_of(name) },
            );
        Self::new(path, imports.map(|it| &it.text[..]).chain(patterns), text)
    }

    /// All that it declares or imports. `schema` is that of the program that it compiled to.
    pub fn exports(&self, schema: &Schema) -> Vec<Export> {
        let enums = schema.enums.iter().map(|(id, it)| (&it.header, schema.normal_enum(id)));
        let events = schema
            .events
            .iter()
            .filter(|(_, it)| it.emitter.is_none())
            .map(|(id, it)| (&it.header, schema.normal_event(id)));
        let functions = schema.functions.iter().map(|(id, it)| (&it.header, schema.signature(id)));
        let export = |(header, meaning): (&Header, Option<String>)| Export {
            header: header.clone(),
            meaning,
            text: self.text()[header.span.range()].to_owned(),
        };
        let types =
            schema.own_types.iter().map(|(id, it)| (&it.header, schema.normal_own_type(id)));
        let tables = schema.lookups.iter().map(|(id, it)| (&it.header, schema.normal_lookup(id)));
        let lasting = enums.chain(events).chain(functions).chain(types).chain(tables);
        let constants = schema.constants.iter().map(|header| (header, None));
        lasting
            .map(|(header, meaning)| (header, Some(meaning)))
            .chain(constants)
            .map(export)
            .collect()
    }
}

fn parse(text: &str) -> File {
    crate::syntax::parse(text, &mut Diagnostics::default()).unwrap_or_default()
}

fn borrowed_patterns<'a>(
    tree: &File,
    patterns_of: impl Fn(&String) -> Vec<&'a str>,
) -> Vec<&'a str> {
    let names_of = |tree: &File| {
        let emits = tree.patterns.iter().flat_map(|it| it.emit_names()).map(|it| it.0.text);
        Vec::from_iter(tree.patterns.iter().map(|it| it.header.name.text.clone()).chain(emits))
    };
    let members = tree.rule_sets.iter().flat_map(|set| &set.members);
    let members = members.chain(tree.tests.iter().map(|it| &it.subject));
    let mut wanted = Vec::from_iter(
        tree.patterns.iter().map(|it| &it.event).chain(members).map(|it| it.text.clone()),
    );
    let (mut known, mut texts) = (BTreeSet::from_iter(names_of(tree)), Vec::new());
    while let Some(name) = wanted.pop() {
        for text in if known.contains(&name) { Vec::new() } else { patterns_of(&name) } {
            let borrowed = parse(text);
            // A pattern that the text replaces may no longer have that `emit`.
            if borrowed.patterns.iter().all(|it| !known.contains(&it.header.name.text)) {
                known.extend(names_of(&borrowed));
                wanted.extend(borrowed.patterns.into_iter().map(|it| it.event.text));
                texts.push(text);
            }
        }
    }
    texts
}
