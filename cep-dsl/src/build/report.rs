//! Checks files that are compiled together, so that each mistake is reported once, in its own file.

use super::imports::Imports;
use super::parsed::Parsed;
use crate::compile::compile;
use crate::diagnostic::Diagnostic;
use crate::render::render;
use crate::span::Span;

pub struct Report {
    /// Rendered, in the order of the files.
    pub diagnostics: Vec<String>,
    pub has_errors: bool,
}

pub fn check(files: &[Parsed<'_>], imports: &[Imports]) -> Report {
    let (own, imported): (Vec<_>, Vec<_>) = files.iter().zip(imports).map(check_file).unzip();
    // An error in an import is as a rule reported for the file that declares it. If not, it comes
    // from putting the texts together.
    let found = if has_errors(&imported) && !has_errors(&own) { imported } else { own };
    let rendered = files.iter().zip(&found).flat_map(|(file, diagnostics)| {
        let path = file.source.path.display().to_string();
        diagnostics.iter().map(move |diagnostic| render(diagnostic, &path, &file.source.text))
    });
    Report { diagnostics: rendered.collect(), has_errors: has_errors(&found) }
}

fn has_errors(files: &[Vec<Diagnostic>]) -> bool {
    files.iter().flatten().any(|diagnostic| diagnostic.warning.is_none())
}

/// What is found in the file's own text, and what in its imports, which is put at the file's start.
fn check_file((file, imports): (&Parsed<'_>, &Imports)) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
    if imports.is_blocked {
        return (file.syntax_errors.clone(), Vec::new());
    }
    // The imports go first, so that an unfinished item at the end of the file cannot run into them.
    let offset = imports.text.len();
    let found = compile(&format!("{}{}", imports.text, file.source.text)).diagnostics;
    let (mut own, mut imported) = (imports.errors.clone(), Vec::new());
    for diagnostic in found {
        let Span { start, end } = diagnostic.span;
        if start < offset {
            imported.push(Diagnostic { span: Span::default(), ..diagnostic });
            continue;
        }
        let span = Span { start: start - offset, end: end - offset };
        if imports.errors.iter().all(|error| error.span != span) {
            own.push(Diagnostic { span, ..diagnostic });
        }
    }
    own.sort_by_key(|diagnostic| diagnostic.span);
    (own, imported)
}
