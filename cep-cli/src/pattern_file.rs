//! A `.cep` file that has compiled.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cep_dsl::internal::Program;
use cep_dsl::internal::model::Pattern;
use cep_dsl::internal::plan::Plan;
use cep_dsl::internal::vocabulary::Header;
use cep_dsl::internal::{Diagnostic, Span, compile, declared_names, render, suggest};

use crate::args::FileArgs;
use crate::console::{self, Diagnostics};
use crate::input;

pub struct PatternFile {
    pub program: Program,
    source: Source,
}

struct Source {
    path: String,
    /// The included declarations, and then the file's own text.
    text: String,
    own_start: usize,
}

impl PatternFile {
    /// Prints the warnings.
    pub fn load(args: &FileArgs) -> Result<Self> {
        let mut included = None;
        for path in &args.include {
            included = Some(Self::compile(path, included.as_ref())?.0);
        }
        let (file, warnings) = Self::compile(&args.file, included.as_ref())?;
        for warning in warnings {
            console::tell(format_args!("{}\n", file.render(warning)));
        }
        Ok(file)
    }

    fn compile(path: &Path, included: Option<&Self>) -> Result<(Self, Vec<Diagnostic>)> {
        let shown = path.display().to_string();
        ensure!(
            input::format_of(path).is_none(),
            "{shown} is a file of events; give the pattern file first"
        );
        let own = fs::read_to_string(path).with_context(|| format!("cannot read {shown}"))?;
        let own = own.strip_prefix('\u{FEFF}').unwrap_or(&own);
        let prelude = included.map_or_else(String::new, |file| {
            let own_names = declared_names(own);
            file.excerpt(file.declarations().filter(|it| !own_names.contains(&it.name.text)))
        });
        let source = Source { path: shown, own_start: prelude.len(), text: prelude + own };
        let compiled = compile(&source.text);
        let Some(program) = compiled.program else {
            let rendered = compiled.diagnostics.into_iter().map(|it| source.render(it));
            bail!(Diagnostics(Vec::from_iter(rendered).join("\n\n")));
        };
        Ok((Self { program, source }, compiled.diagnostics))
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub fn render(&self, diagnostic: Diagnostic) -> String {
        self.source.render(diagnostic)
    }

    /// The patterns of these names, or all if there is no name, in the order of the file.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Pattern>> {
        let (patterns, path) = (&self.program.patterns, &self.source.path);
        ensure!(!patterns.is_empty(), "{path} has no pattern");
        let known = || patterns.iter().map(|pattern| &pattern.header.name.text[..]);
        if let Some(name) = names.iter().find(|name| known().all(|it| it != *name)) {
            bail!("{path} has no pattern `{name}`; {}", suggest(name, "patterns", known()));
        }
        let is_wanted = |it: &&Pattern| names.is_empty() || names.contains(&it.header.name.text);
        Ok(patterns.iter().filter(is_wanted).collect())
    }

    /// `pattern` is one of this file's.
    pub fn plan(&self, pattern: &Pattern) -> &Plan {
        let found = self.program.planned().find(|&(it, _)| std::ptr::eq(it, pattern));
        found.expect("the pattern is of this file").1
    }

    /// The text without the other patterns.
    pub fn text_with(&self, patterns: &[&Pattern]) -> String {
        self.excerpt(self.declarations().chain(patterns.iter().map(|pattern| &pattern.header)))
    }

    fn declarations(&self) -> impl Iterator<Item = &Header> {
        let schema = &self.program.schema;
        (schema.enums.values().iter().map(|it| &it.header))
            .chain(schema.events.values().iter().map(|it| &it.header))
            .chain(schema.functions.values().iter().map(|it| &it.header))
    }

    fn excerpt<'a>(&self, items: impl Iterator<Item = &'a Header>) -> String {
        items.flat_map(|item| [&self.source.text[item.span.range()], "\n"]).collect()
    }
}

impl Source {
    fn render(&self, mut diagnostic: Diagnostic) -> String {
        let Span { start, end } = diagnostic.span;
        let [start, end] = [start, end].map(|at| at.saturating_sub(self.own_start));
        diagnostic.span = Span { start, end };
        render(&diagnostic, &self.path, &self.text[self.own_start..])
    }
}
