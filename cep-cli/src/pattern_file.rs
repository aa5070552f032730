//! A `.cep` file that has compiled.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cep_dsl::internal::model::Pattern;
use cep_dsl::internal::plan::Plan;
use cep_dsl::internal::{Diagnostic, Export, Program, Spliced, suggest};

use crate::args::FileArgs;
use crate::console::{self, Diagnostics};
use crate::input::records::Format;
use crate::input::rows::spellings;

pub struct PatternFile {
    pub program: Program,
    source: Spliced,
}

impl PatternFile {
    /// Prints the warnings.
    pub fn load(args: &FileArgs) -> Result<Self> {
        let mut included = Vec::new();
        for path in &args.include {
            included = Self::compile(path, &included)?.0.exports();
        }
        let (file, warnings) = Self::compile(&args.file, &included)?;
        for warning in warnings {
            console::tell(format_args!("{}\n", file.render(warning)));
        }
        Ok(file)
    }

    fn compile(path: &Path, included: &[Export]) -> Result<(Self, Vec<Diagnostic>)> {
        let shown = path.display().to_string();
        ensure!(
            Format::of_path(path).is_none(),
            "{shown} is a file of events; give the pattern file first"
        );
        let own = fs::read_to_string(path).with_context(|| format!("cannot read {shown}"))?;
        let source = Spliced::after(included, &shown, &own);
        let compiled = source.compile();
        let flaws = Vec::from_iter(compiled.program.iter().flat_map(spellings::audit));
        let Some(program) = compiled.program.filter(|_| flaws.is_empty()) else {
            let rendered =
                flaws.into_iter().chain(compiled.diagnostics).map(|it| source.render(it));
            bail!(Diagnostics(Vec::from_iter(rendered).join("\n\n")));
        };
        Ok((Self { program, source }, compiled.diagnostics))
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn render(&self, diagnostic: Diagnostic) -> String {
        self.source.render(diagnostic)
    }

    /// The patterns of these names, or all if there is no name, in the order of the file.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Pattern>> {
        let (patterns, path) = (&self.program.patterns, self.source.path());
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
        let declarations = self.exports().into_iter().map(|it| it.header.span);
        self.source.excerpt(declarations.chain(patterns.iter().map(|it| it.header.span)))
    }

    fn exports(&self) -> Vec<Export> {
        self.source.exports(&self.program.schema)
    }
}
