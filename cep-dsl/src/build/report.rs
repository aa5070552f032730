//! Checks files that are compiled together, so that each mistake is reported once, in its own file.

use crate::compile::Compiled;
use crate::diagnostic::Diagnostic;
use crate::program::Program;
use crate::sharing::Imports;

pub struct Report {
    /// The rendered diagnostics, in the order of the files.
    pub diagnostics: Vec<String>,
    pub has_errors: bool,
    /// The program of each file that compiled.
    pub programs: Vec<Program>,
}

/// Finds further mistakes in a program that has compiled.
pub type Audit = fn(&Program) -> Vec<Diagnostic>;

pub fn check(files: &[Imports], audit: Audit) -> Report {
    let (mut own, mut imported, mut programs) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        let Compiled { program, diagnostics } = check_file(file, audit);
        let (in_imports, in_file) =
            diagnostics.into_iter().partition(|it| file.spliced.is_imported(it.span));
        own.push(in_file);
        imported.push(in_imports);
        programs.extend(program);
    }
    // An error in an import is as a rule reported for the file that declares it. If not, it comes
    // from putting the texts together.
    let found = if has_errors(&imported) && !has_errors(&own) { imported } else { own };
    let has_errors = has_errors(&found);
    let rendered = files.iter().zip(found).flat_map(|(file, diagnostics)| {
        diagnostics.into_iter().map(|diagnostic| file.spliced.render(diagnostic))
    });
    Report { diagnostics: rendered.collect(), has_errors, programs }
}

fn has_errors(files: &[Vec<Diagnostic>]) -> bool {
    files.iter().flatten().any(|diagnostic| diagnostic.warning.is_none())
}

/// An error about an import takes the place of what the checker says about the same name.
fn check_file(file: &Imports, audit: Audit) -> Compiled {
    let mut diagnostics = file.errors.clone();
    if file.is_blocked {
        return Compiled { program: None, diagnostics };
    }
    let Compiled { program, diagnostics: found } = file.spliced.compile();
    let is_new = |found: &Diagnostic| file.errors.iter().all(|error| error.span != found.span);
    diagnostics.extend(found.into_iter().filter(is_new));
    diagnostics.extend(program.iter().flat_map(audit));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    Compiled { program, diagnostics }
}
