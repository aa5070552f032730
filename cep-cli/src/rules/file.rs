//! A `.cep` file that has compiled, and handles to its items.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail, ensure};
use cep_dsl::build::Builder;
use cep_dsl::internal::model::{Event, EventId, Lookup, LookupId, Pattern, Schema};
use cep_dsl::internal::plan::Plan;
use cep_dsl::internal::vocabulary::Name;
use cep_dsl::internal::{Diagnostic, Program, Spliced};

use crate::console::{self, Diagnostics};
use crate::input::records::Format;
use crate::input::rows::spellings;

pub struct RuleFile {
    pub program: Arc<Program>,
    pub source: Spliced,
}

/// An item of a file. It keeps the file, so it outlasts a reload.
#[derive(Clone)]
pub struct Item<Id> {
    pub file: Arc<RuleFile>,
    pub id: Id,
}

/// A pattern, by its position in the file.
pub type Rule = Item<usize>;

impl RuleFile {
    /// A file that has the declarations of the `included` ones, and those of their patterns that it names.
    /// Prints its warnings.
    pub fn after(included: &[PathBuf], path: &Path) -> Result<Self> {
        let mut earlier = Vec::new();
        for path in included {
            earlier.push(Self::compile(path, &earlier)?.0);
        }
        let (file, mut warnings) = Self::compile(path, &earlier)?;
        warnings.retain(|it| !file.source.is_imported(it.span));
        for warning in warnings {
            console::tell(format_args!("{}\n", file.source.render(warning)));
        }
        Ok(file)
    }

    /// The files at these paths, which share their declarations as under a build script. Prints
    /// their warnings.
    pub fn together<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<Vec<Self>> {
        let sources = paths.fold(Builder::new(), Builder::path).__sources(spellings::audit);
        let sources = sources.map_err(|error| Diagnostics(error.to_string()))?;
        for warning in sources.warnings {
            console::tell(format_args!("{warning}\n"));
        }
        Ok(sources
            .files
            .into_iter()
            .map(|(source, program)| Self { program: program.into(), source })
            .collect())
    }

    fn compile(path: &Path, included: &[Self]) -> Result<(Self, Vec<Diagnostic>)> {
        let shown = path.display().to_string();
        ensure!(
            Format::of_path(path).is_none(),
            "{shown} is a file of events; give the pattern file first"
        );
        let own = fs::read_to_string(path).with_context(|| format!("cannot read {shown}"))?;
        let exports = included.last().map(|it| it.source.exports(&it.program.schema));
        let patterns_of = |name: &str| included.iter().flat_map(|it| it.texts_of(name)).collect();
        let exports = exports.unwrap_or_default();
        let source = Spliced::after(&exports, patterns_of, &shown, &own);
        let compiled = source.compile();
        let flaws = Vec::from_iter(compiled.program.iter().flat_map(spellings::audit));
        let Some(program) = compiled.program.filter(|_| flaws.is_empty()) else {
            let rendered =
                flaws.into_iter().chain(compiled.diagnostics).map(|it| source.render(it));
            bail!(Diagnostics(Vec::from_iter(rendered).join("\n\n")));
        };
        Ok((Self { program: program.into(), source }, compiled.diagnostics))
    }

    /// A mistake at one of its names.
    pub fn error(&self, name: &Name, message: String, help: &str) -> Error {
        Diagnostics(self.source.render(Diagnostic::error(name.span, message, help))).into()
    }

    /// Those of its own patterns that have this name, or an `emit` of it.
    fn texts_of(&self, name: &str) -> Vec<&str> {
        let own =
            self.program.patterns.iter().filter(|it| !self.source.is_imported(it.header.span));
        let named = own
            .filter(|it| it.header.name.text == name || it.emits().any(|it| it.name.text == name));
        named.map(|it| &self.source.text()[it.header.span.range()]).collect()
    }
}

impl<Id> Item<Id> {
    pub fn schema(&self) -> &Schema {
        &self.file.program.schema
    }
}

impl Rule {
    pub fn pattern(&self) -> &Pattern {
        &self.file.program.patterns[self.id]
    }

    pub fn plan(&self) -> &Plan {
        &self.file.program.plans[self.id]
    }

    pub fn name(&self) -> &str {
        &self.pattern().header.name.text
    }

    pub fn event(&self) -> &Event {
        &self.schema().events[self.pattern().event]
    }

    pub fn text(&self) -> &str {
        &self.file.source.text()[self.pattern().header.span.range()]
    }

    /// Whether it is a copy of another file's, which this one is on or lists.
    pub fn is_borrowed(&self) -> bool {
        self.file.source.is_imported(self.pattern().header.span)
    }

    /// The pattern on whose `emit` it is, as its own file has that.
    pub fn feeder(&self) -> Option<Self> {
        Some(Self { file: self.file.clone(), id: self.event().emitter?.pattern })
    }

    pub fn is_fed(&self) -> bool {
        self.event().emitter.is_some()
    }

    pub fn event_name(&self) -> &str {
        &self.event().header.name.text
    }
}

impl Item<EventId> {
    pub fn event(&self) -> &Event {
        &self.schema().events[self.id]
    }

    /// Text that is the same for declarations that read the same rows into the same records.
    pub fn signature(&self) -> String {
        let event = self.event();
        let variants = event.variants.values().iter().map(|it| (&it.label, &it.matching));
        let sources = event.fields.values().iter().flat_map(|field| &field.sources);
        let sources =
            sources.map(|it| (it.format.as_ref().map(|it| &it.value), &it.columns, &it.matching));
        let notes = (&event.matching, Vec::from_iter(variants), Vec::from_iter(sources));
        format!("{} {notes:?}", self.schema().normal_event(self.id))
    }
}

impl Item<LookupId> {
    pub fn table(&self) -> &Lookup {
        &self.schema().lookups[self.id]
    }
}
