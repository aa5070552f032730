//! Finds and reads `.cep` files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Error;
use crate::limits;

pub struct SourceFile {
    /// The path as the user gave it, for messages.
    pub path: PathBuf,
    /// A path that is the same however the file was reached.
    pub canonical: PathBuf,
    /// Its path below the compiled folder, by which `include_cep!` knows it.
    pub name: PathBuf,
    pub text: String,
}

/// The paths of the files at `root`, sorted.
pub fn paths(root: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = BTreeSet::new();
    if root.is_dir() {
        find(root, &mut Vec::new(), &mut paths)?;
    } else {
        paths.insert(root.to_owned());
    }
    Ok(paths.into_iter().collect())
}

pub fn read(root: &Path) -> Result<Vec<SourceFile>, Error> {
    let base = root.parent().filter(|_| !root.is_dir()).unwrap_or(root);
    let read = |path: PathBuf| {
        let name = path.strip_prefix(base).unwrap_or(&path).with_extension("cep");
        Ok(SourceFile { name, canonical: canonical(&path)?, text: read_text(&path)?, path })
    };
    paths(root)?.into_iter().map(read).collect()
}

/// Passes over hidden files, in which editors keep locks and backups, over the folders of tools such as
/// Cargo's `target`, and over a link back to one of the `enclosing` folders.
fn find(
    folder: &Path,
    enclosing: &mut Vec<PathBuf>,
    paths: &mut BTreeSet<PathBuf>,
) -> Result<(), Error> {
    let identity = canonical(folder)?;
    if enclosing.contains(&identity) {
        return Ok(());
    }
    enclosing.push(identity);
    let unreadable = |cause| Error::io("read", folder, cause);
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let path = entry.path();
        let is_of_a_tool =
            path.join("CACHEDIR.TAG").exists() || entry.file_name() == "node_modules";
        if entry.file_name().as_encoded_bytes().starts_with(b".") || is_of_a_tool {
            continue;
        } else if path.is_dir() {
            find(&path, enclosing, paths)?;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cep")) {
            paths.insert(path);
        }
    }
    enclosing.pop();
    Ok(())
}

fn canonical(path: &Path) -> Result<PathBuf, Error> {
    // In full, because a relative path starts at the package and not at the workspace.
    let full = || std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    fs::canonicalize(path).map_err(|cause| Error::io("read", &full(), cause))
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    let unreadable = |cause| Error::io("read", path, cause);
    if fs::metadata(path).map_err(unreadable)?.len() > limits::TEXT_BYTES as u64 {
        let limit = limits::TEXT_BYTES;
        let cause = format!("it is longer than the limit of {limit} bytes; split it");
        return Err(Error::io("compile", path, cause));
    }
    let text = String::from_utf8(fs::read(path).map_err(unreadable)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        Error::io("read", path, format_args!("line {line} is not UTF-8; save the file as UTF-8"))
    })?;
    Ok(text.strip_prefix('\u{FEFF}').unwrap_or(&text).to_owned())
}
