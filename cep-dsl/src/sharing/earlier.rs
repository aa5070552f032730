//! A text that is loaded after others has their items other than patterns, but for those that it
//! declares itself.

use std::collections::BTreeSet;

use super::spliced::Spliced;
use crate::diagnostic::Diagnostics;
use crate::model::Schema;
use crate::vocabulary::Header;

/// An item other than a pattern, of a text that has compiled.
pub struct Export {
    /// Its spans are of the text that it was taken from.
    pub header: Header,
    /// Text that is the same for declarations that mean the same. A constant has none: nothing that is
    /// stored depends on it, so it may be declared anew.
    pub meaning: Option<String>,
    text: String,
}

impl Spliced {
    /// `path` names `text` in diagnostics.
    pub fn after(earlier: &[Export], path: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let tree = crate::syntax::parse(text, &mut Diagnostics::default()).unwrap_or_default();
        let own = BTreeSet::from_iter(tree.declarations().map(|header| &header.name.text));
        let imports = earlier.iter().filter(|it| !own.contains(&it.header.name.text));
        Self::new(path, imports.map(|it| &it.text[..]), text)
    }

    /// All that it declares or imports. `schema` is that of the program that it compiled to.
    pub fn exports(&self, schema: &Schema) -> Vec<Export> {
        let enums = schema.enums.iter().map(|(id, it)| (&it.header, schema.normal_enum(id)));
        let events = schema.events.iter().map(|(id, it)| (&it.header, schema.normal_event(id)));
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
