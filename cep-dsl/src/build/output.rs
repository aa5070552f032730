//! Writes what `include_cep!` reads: each file's own text inside a macro call, so that rustc's errors
//! about the user's types have the right line and column. On the first line, the start of the call
//! adds to the column.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use super::Error;
use super::files::SourceFile;
use crate::sharing::{Imports, Parsed};

/// How each output starts. A file that does not is the user's, and is never changed.
const OPENING: &str = "__cep_checked_file!{{";

/// What this run of the build script has written, and from which file. It may compile many times.
static WRITTEN: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());

pub fn write(
    folder: &Path,
    sources: &[SourceFile],
    files: &[Parsed],
    imports: &[Imports],
) -> Result<(), Error> {
    let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    written.retain(|_, source| source.exists());
    for ((source, file), imports) in sources.iter().zip(files).zip(imports) {
        let target = folder.join(&source.name);
        let owner = written.entry(target.clone()).or_insert_with(|| source.canonical.clone());
        if *owner != source.canonical {
            let other = owner.display();
            let cause = format!("{other} has the same name for `include_cep!`; rename one");
            return Err(Error::io("compile", &source.path, cause));
        }
        let (own, imported) = (file.items_text(), imports.spliced.imported_text());
        let listed = String::from_iter(imports.listed.iter().map(|name| format!("{name:?} ")));
        let code = format!("{OPENING}{own}\n}} {{\n{imported}}} [{listed}]}}\n");
        write_if_changed(&target, &code).map_err(|cause| Error::io("write", &target, cause))?;
    }
    remove_stale(folder, &written).map_err(|cause| Error::io("clean", folder, cause))
}

pub fn is_output(contents: &[u8]) -> bool {
    contents.starts_with(OPENING.as_bytes())
}

fn write_if_changed(target: &Path, code: &str) -> io::Result<()> {
    match fs::read(target) {
        Ok(old) if old == code.as_bytes() => Ok(()),
        // An empty file is what a write leaves that was cut short.
        Ok(old) if !old.is_empty() && !is_output(&old) => {
            Err(io::Error::other("another file is in the way; choose another `out_dir`"))
        }
        _ => {
            fs::create_dir_all(target.parent().unwrap_or(target))?;
            fs::write(target, code)
        }
    }
}

/// Removes the outputs of deleted files, so that those cannot be included any more.
fn remove_stale(folder: &Path, written: &BTreeMap<PathBuf, PathBuf>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            remove_stale(&path, written)?;
        } else if path.extension().is_some_and(|extension| extension == "cep")
            && !written.contains_key(&path)
            && is_output(&fs::read(&path)?)
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
