//! Names that are declared twice, or that Rust cannot have.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostics, Reported};
use crate::limits;
use crate::model::Emitter;
use crate::syntax::ast::File;
use crate::vocabulary::Name;

/// The names declared side by side, each with what it names.
#[derive(Default)]
pub struct Namespace(HashMap<String, String>);

impl Namespace {
    /// `what` completes "already the name of".
    pub fn declare(
        &mut self,
        name: &Name,
        what: &str,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Reported> {
        check_spelling(name, diagnostics)?;
        if let Some(earlier) = self.0.get(&name.text) {
            let message = format!("`{name}` is already the name of {earlier}");
            return Err(diagnostics.error(name.span, message, "rename one of the two"));
        }
        self.assume(&name.text, what);
        Ok(())
    }

    /// Declares the types that are generated beside an item.
    fn bring(
        &mut self,
        (kind, name): (&str, &Name),
        brought: &[Name],
        diagnostics: &mut Diagnostics,
    ) {
        for own in brought {
            if let Some(earlier) = self.0.get(&own.text).filter(|_| own.span == name.span) {
                let message = format!(
                    "the {kind} `{name}` comes with a type `{own}`, which is already the name of {earlier}"
                );
                diagnostics.error(name.span, message, "rename one of the two");
            }
            self.declare(own, &format!("a type that comes with the {kind} `{name}`"), diagnostics)
                .ok();
        }
    }

    /// Takes in a name that was checked elsewhere.
    pub fn assume(&mut self, name: &str, what: &str) {
        self.0.insert(name.to_owned(), what.to_owned());
    }
}

/// Refuses the words that not even `r#` makes a name.
pub fn check_spelling(name: &Name, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
    if name.is_possible_in_rust() {
        return Ok(());
    }
    Err(diagnostics.error(
        name.span,
        format!("`{name}` cannot be a name in Rust"),
        "choose another",
    ))
}

/// Refuses a list of declarations past the limit. `what` is a plural.
pub fn check_count<'a>(
    mut names: impl Iterator<Item = &'a Name>,
    what: &str,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    let Some(name) = names.nth(limits::MEMBERS) else { return Ok(()) };
    let message = format!("there are more {what} here than the limit of {}", limits::MEMBERS);
    Err(diagnostics.error(name.span, message, "leave out those that no pattern needs"))
}

/// Events, enums, types and patterns are Rust types, and share a namespace with those that a pattern brings.
pub fn check_items(
    file: &File,
    sources: &[Option<Emitter>],
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    check_item_counts(file, diagnostics)?;
    let events = file.events.iter().map(|event| (&event.header.name, "an event"));
    let enums = file.enums.iter().map(|it| (&it.header.name, "an enum"));
    let patterns = file.patterns.iter().map(|pattern| (&pattern.header.name, "a pattern"));
    let own = file.own_types.iter().map(|it| (&it.header.name, "a type"));
    let sets = file.rule_sets.iter().map(|it| (&it.header.name, "a `ruleset`"));
    let mut written: Vec<_> = events.chain(enums).chain(patterns).chain(own).chain(sets).collect();
    written.sort_by_key(|(name, _)| name.span);

    let mut types = Namespace::default();
    for (name, what) in written {
        types.declare(name, what, diagnostics).ok();
    }
    for (pattern, source) in file.patterns.iter().zip(sources) {
        let name = &pattern.header.name;
        let mut brought = vec![name.match_view(), name.partial_view()];
        for (emit, _) in pattern.emit_names() {
            brought.extend([emit.clone(), emit.owned_twin()]);
        }
        brought.extend(source.map(|_| name.fed_event()));
        types.bring(("pattern", name), &brought, diagnostics);
    }
    for set in &file.rule_sets {
        let name = &set.header.name;
        let on = |member: &Name| {
            file.patterns.iter().zip(sources).find(|it| it.0.header.name.text == member.text)
        };
        let mut events = set
            .members
            .iter()
            .filter_map(on)
            .filter(|it| it.1.is_none())
            .map(|it| &it.0.event.text);
        let first = events.next();
        let brought = [name.set_output(), name.set_event(), name.set_key()];
        let count = if events.any(|it| Some(it) != first) { 3 } else { 1 };
        types.bring(("ruleset", name), &brought[..count], diagnostics);
    }
    let constants = file.constants.iter().map(|it| (&it.header.name, "a `const`"));
    let mut values = Namespace::default();
    for (name, what) in constants.chain(file.tables.iter().map(|it| (&it.header.name, "a table"))) {
        values.declare(name, what, diagnostics).ok();
    }
    let mut functions = Namespace::default();
    for function in &file.functions {
        functions.declare(&function.header.name, "a function", diagnostics).ok();
    }
    Ok(())
}

fn check_item_counts(file: &File, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
    let extras = [
        ("events", file.events.get(limits::ITEMS).map(|it| &it.header)),
        ("enums", file.enums.get(limits::ITEMS).map(|it| &it.header)),
        ("functions", file.functions.get(limits::ITEMS).map(|it| &it.header)),
        ("patterns", file.patterns.get(limits::ITEMS).map(|it| &it.header)),
        ("types", file.own_types.get(limits::ITEMS).map(|it| &it.header)),
        ("constants", file.constants.get(limits::ITEMS).map(|it| &it.header)),
        ("rule sets", file.rule_sets.get(limits::ITEMS).map(|it| &it.header)),
        ("tests", file.tests.get(limits::ITEMS).map(|it| &it.header)),
        ("tables", file.tables.get(limits::ITEMS).map(|it| &it.header)),
    ];
    let Some((what, extra)) = extras.into_iter().find_map(|(what, extra)| Some((what, extra?)))
    else {
        return Ok(());
    };
    let message = format!("there are more {what} here than the limit of {}", limits::ITEMS);
    Err(diagnostics.error(extra.name.span, message, "split the text into several files or macros"))
}
