//! The patterns of one [`mod@file`] or of a folder, with all that they declare, and the [`choice`] of
//! those that run.

mod choice;
mod file;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use cep_dsl::internal::model::{EventId, LookupId};

use cep_dsl::internal::vocabulary::Name;

use crate::args::PatternArgs;
pub use file::{Item, Rule, RuleFile};

pub struct Rules {
    pub is_folder: bool,
    /// There is at least one. Each comes after the one that feeds it.
    pub running: Vec<Rule>,
    /// For each of those, false if it runs only to feed another.
    pub are_asked: Vec<bool>,
    /// Those that an input can hold.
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
        let (running, are_asked): (Vec<_>, _) =
            choice::choose(&Vec::from_iter(own), args)?.into_iter().unzip();
        let positions = running.iter().map(|it| it.name().to_owned()).zip(0..).collect();
        let (mut events, mut tables) = (BTreeMap::new(), BTreeMap::new());
        for file in &files {
            for (id, event) in
                file.program.schema.events.iter().filter(|(_, it)| it.emitter.is_none())
            {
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
        Ok(Self { is_folder, running, are_asked, events, tables, positions })
    }

    pub fn asked(&self) -> impl Iterator<Item = &Rule> {
        self.running.iter().zip(&self.are_asked).filter(|it| *it.1).map(|it| it.0)
    }

    /// Those that are on an event of the input.
    pub fn roots(&self) -> &[Rule] {
        &self.running[..self.running.partition_point(|it| !it.is_fed())]
    }

    /// Among those that are running.
    #[inline]
    pub fn position(&self, pattern: &str) -> Option<usize> {
        self.positions.get(pattern).copied()
    }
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
