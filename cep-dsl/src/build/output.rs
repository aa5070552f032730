//! Writes what `include_cep!` reads: each file's own text inside a macro call, so that rustc's errors
//! about the user's types have the right line and column.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use super::Error;
use super::files::SourceFile;

/// What this run of the build script has written, and from which file. It may compile many times.
static WRITTEN: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());

/// Each file comes with the text of the items that it imports.
pub fn write(folder: &Path, files: &[(&SourceFile, String)]) -> Result<(), Error> {
    let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    for (file, imports) in files {
        let target = folder.join(&file.name);
        if let Some(other) =
            written.insert(target.clone(), file.path.clone()).filter(|other| *other != file.path)
        {
            let cause = format_args!(
                "{} has the same name for `include_cep!`; rename one",
                other.display()
            );
            return Err(Error::io("compile", &file.path, cause));
        }
        let code = format!("__cep_checked_file!{{{{{}\n}} {{\n{imports}}}}}\n", file.text);
        write_if_changed(&target, &code).map_err(|cause| Error::io("write", &target, cause))?;
    }
    remove_stale(folder, &written).map_err(|cause| Error::io("clean", folder, cause))
}

fn write_if_changed(target: &Path, code: &str) -> io::Result<()> {
    if fs::read(target).is_ok_and(|old| old == code.as_bytes()) {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    fs::write(target, code)
}

/// So that a file that has been deleted cannot be included any more.
fn remove_stale(folder: &Path, written: &BTreeMap<PathBuf, PathBuf>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            remove_stale(&path, written)?;
        } else if path.extension().is_some_and(|extension| extension == "cep")
            && !written.contains_key(&path)
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
