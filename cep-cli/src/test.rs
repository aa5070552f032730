//! `cep test`

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cep_dsl::internal::Diagnostic;
use cep_dynamic::testing::{self, Verdict};

use crate::args::TestArgs;
use crate::console;
use crate::rules::RuleFile;

pub fn test(args: &TestArgs) -> Result<ExitCode> {
    let files = RuleFile::together(args.paths.iter())?;
    let (mut report, mut failures) = (String::new(), String::new());
    let [mut passed, mut failed, mut skipped] = [0; 3];
    for RuleFile { program, source } in &files {
        for (number, test) in program.tests.iter().enumerate() {
            let title = format!("{} for {}", test.header.name, test.subject);
            if args.filter.as_ref().is_some_and(|it| !title.contains(it)) {
                continue;
            }
            let place = |step: usize| {
                format!("{}:{}", source.path(), source.line_of(test.steps[step].span))
            };
            let mut attributes = ["ignore", "should_panic"].into_iter();
            let for_rust =
                attributes.find(|name| test.header.attributes.iter().any(|it| it.is(name)));
            let verdict = match for_rust {
                Some(name) => Verdict::NeedsRust(format!("it has `#[{name}]`")),
                None => testing::run(program, source.text(), number, &place),
            };
            let (count, outcome) = match verdict {
                Verdict::NeedsRust(why) if for_rust == Some("ignore") => {
                    (&mut skipped, format!("skipped, as {why}"))
                }
                Verdict::NeedsRust(why) => {
                    (&mut skipped, format!("skipped, as {why}; `cargo test` runs it"))
                }
                Verdict::Passed(None) => (&mut passed, "ok".to_owned()),
                Verdict::Passed(Some(oversight)) => (&mut passed, format!("ok, but {oversight}")),
                Verdict::Failed { step, message, story } => {
                    let help = "the story below tells what each event did";
                    let error = Diagnostic::error(
                        test.steps[step].span,
                        format!("{title}: {message}"),
                        help,
                    );
                    write!(failures, "\n{}\n\n{story}", source.render(error))?;
                    (&mut failed, "FAILED".to_owned())
                }
            };
            *count += 1;
            writeln!(report, "{}: {title} ... {outcome}", source.path())?;
        }
    }
    if let Some(filter) = &args.filter {
        ensure!(!report.is_empty(), "no test has `{filter}` in its name or in that of its pattern");
    }
    let printed = console::print(format!(
        "{report}{failures}\ntests: {passed} passed, {failed} failed, {skipped} skipped\n"
    ));
    // A failure counts even if nobody reads of it.
    if failed > 0 { Ok(ExitCode::FAILURE) } else { printed.map(|()| ExitCode::SUCCESS) }
}
