//! The patterns of one [`mod@file`] or of a folder, with all that they declare.

mod file;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use cep_dsl::internal::model::{EventId, LookupId};
use cep_dsl::internal::suggest;
use cep_dsl::internal::vocabulary::Name;

use crate::args::PatternArgs;
pub use file::{Item, Rule, RuleFile};

pub struct Rules {
    pub is_folder: bool,
    /// The chosen patterns, in the order of the files. There is at least one.
    pub running: Vec<Rule>,
    pub events: BTreeMap<String, Item<EventId>>,
    pub tables: BTreeMap<String, Item<LookupId>>,
    positions: HashMap<String, usize>,
}

impl Rules {
    /// Prints the warnings.
    pub fn load(args: &PatternArgs) -> Result<Self> {
        let (path, is_folder) = (&args.rules, args.rules.is_dir());
        let files = match is_folder {
            true => RuleFile::together([path].into_iter().chain(&args.include))?,
            false => vec![RuleFile::after(&args.include, path)?],
        };
        let files = Vec::from_iter(files.into_iter().map(Arc::new));
        let own =
            files.iter().filter(|it| !is_folder || Path::new(it.source.path()).starts_with(path));
        let all = own.flat_map(|file| {
            (0..file.program.patterns.len()).map(|id| Rule { file: file.clone(), id })
        });
        let running = choose(all.collect(), args)?;
        let positions = positions(&running)?;
        let (mut events, mut tables) = (BTreeMap::new(), BTreeMap::new());
        for file in &files {
            for (id, event) in file.program.schema.events.iter() {
                let item = Item { file: file.clone(), id };
                declare(&mut events, &event.header.name, item, Item::signature)?;
            }
            for (id, table) in file.program.schema.lookups.iter() {
                let item = Item { file: file.clone(), id };
                declare(&mut tables, &table.header.name, item, |it| {
                    it.schema().normal_lookup(it.id)
                })?;
            }
        }
        Ok(Self { is_folder, running, events, tables, positions })
    }

    /// Among those that are running.
    #[inline]
    pub fn position(&self, pattern: &str) -> Option<usize> {
        self.positions.get(pattern).copied()
    }
}

/// Those that `--pattern` names, or all.
fn choose(mut all: Vec<Rule>, args: &PatternArgs) -> Result<Vec<Rule>> {
    let path = args.rules.display();
    ensure!(!all.is_empty(), "{path} has no pattern");
    let known = HashSet::<&str>::from_iter(all.iter().map(Rule::name));
    if let Some(name) = args.names.iter().find(|name| !known.contains(&name[..])) {
        let help = suggest(name, "patterns", all.iter().map(Rule::name));
        bail!("{path} has no pattern `{name}`; {help}");
    }
    let wanted = HashSet::<&str>::from_iter(args.names.iter().map(String::as_str));
    all.retain(|rule| wanted.is_empty() || wanted.contains(rule.name()));
    Ok(all)
}

fn positions(rules: &[Rule]) -> Result<HashMap<String, usize>> {
    let mut positions = HashMap::new();
    for (position, rule) in rules.iter().enumerate() {
        if let Some(earlier) = positions.insert(rule.name().to_owned(), position) {
            let (name, other) = (&rule.pattern().header.name, rules[earlier].file.source.path());
            let message = format!("{other} has a pattern `{name}` too");
            return Err(rule.file.error(name, message, "results go by the name, so rename one"));
        }
    }
    Ok(positions)
}

/// Files may repeat a declaration, but the input and the flags know it by its name alone.
fn declare<Id>(
    known: &mut BTreeMap<String, Item<Id>>,
    name: &Name,
    item: Item<Id>,
    meaning: impl Fn(&Item<Id>) -> String,
) -> Result<()> {
    // The file that declares it has its own turn. An `--include` of a lone file has none.
    let is_imported = item.file.source.is_imported(name.span);
    match known.entry(name.text.clone()) {
        Entry::Vacant(place) => drop(place.insert(item)),
        Entry::Occupied(_) if is_imported => {}
        Entry::Occupied(first) if meaning(first.get()) == meaning(&item) => {}
        Entry::Occupied(first) => {
            let other = first.get().file.source.path();
            let message = format!("{other} has `{name}` in another way");
            return Err(item.file.error(name, message, "declare it in one file, or rename one"));
        }
    }
    Ok(())
}
