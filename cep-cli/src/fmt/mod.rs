//! `cep fmt`. It also takes the patterns that are [`embedded`] in Rust and in Markdown.

mod embedded;

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use cep_dsl::build::{__paths, __text};
use cep_dsl::internal::format::{Setting, format};
use cep_dsl::internal::render;

use crate::args::FmtArgs;
use crate::console::{self, Diagnostics};
use crate::input::records::Format;

const MARK: &str = "\u{FEFF}";

/// A file with a mistake is left as it is, and the others are still formatted.
pub fn fmt(args: &FmtArgs) -> Result<ExitCode> {
    let mut has_failed = false;
    for root in &args.paths {
        for path in __paths(root).map_err(|it| Diagnostics(it.to_string()))? {
            match treat(&path, args.check) {
                Ok(is_fine) => has_failed |= !is_fine,
                Err(error) => {
                    console::tell_error(&error);
                    has_failed = true;
                }
            }
        }
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// False if it is only checked, and would change.
fn treat(path: &Path, only_checks: bool) -> Result<bool> {
    let (shown, is_pipe) = (path.display(), path == Path::new("-"));
    let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
    if Format::of_path(path).is_some() {
        bail!("{shown} is a file of events; only patterns can be formatted");
    } else if !is_pipe && __text(path).map_err(|it| Diagnostics(it.to_string()))?.is_none() {
        return Ok(true);
    }
    let old = if is_pipe { io::read_to_string(io::stdin()) } else { fs::read_to_string(path) };
    let old = old.with_context(|| format!("cannot read {shown}"))?;
    let (mark, text) = old.strip_prefix(MARK).map_or(("", &old[..]), |text| (MARK, text));
    let new = match extension {
        "rs" | "md" => embedded::format_all(text),
        _ => format(text, Setting::File).map_err(|errors| {
            let errors = errors.iter().map(|it| render(it, &shown.to_string(), text));
            Diagnostics(Vec::from_iter(errors).join("\n\n"))
        })?,
    };
    if only_checks && new != text {
        let same =
            text.split('\n').zip(new.split('\n')).take_while(|(old, new)| old == new).count();
        console::print(format!("{shown}:{}: not formatted\n", same + 1)).ok();
    } else if is_pipe && !only_checks {
        console::print(format!("{mark}{new}"))?;
    } else if new != text {
        replace(path, &format!("{mark}{new}")).with_context(|| format!("cannot write {shown}"))?;
    }
    Ok(!only_checks || new == text)
}

/// A full disk or a crash leaves the old text.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let permissions = fs::OpenOptions::new().append(true).open(&path)?.metadata()?.permissions();
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(permissions)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}
