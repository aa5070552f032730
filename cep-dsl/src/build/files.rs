//! Finds and reads `.cep` files.

use std::fs;
use std::path::{Path, PathBuf};

use super::Error;
use crate::limits;

pub struct SourceFile {
    pub path: PathBuf,
    /// Its path below the compiled folder, by which `include_cep!` knows it.
    pub name: PathBuf,
    pub text: String,
}

pub fn read(roots: &[PathBuf]) -> Result<Vec<SourceFile>, Error> {
    let mut files = Vec::new();
    for root in roots {
        let mut paths = Vec::new();
        let base = if root.is_dir() {
            find(root, &mut paths)?;
            root
        } else {
            paths.push(root.clone());
            root.parent().unwrap_or(root)
        };
        paths.sort();
        for path in paths {
            let name = path.strip_prefix(base).unwrap_or(&path).with_extension("cep");
            files.push(SourceFile { name, text: read_text(&path)?, path });
        }
    }
    Ok(files)
}

/// Hidden files are passed over: editors keep their locks and backups in them.
fn find(folder: &Path, paths: &mut Vec<PathBuf>) -> Result<(), Error> {
    let unreadable = |cause| Error::io("read", folder, cause);
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let path = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if path.is_dir() {
            find(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cep")) {
            paths.push(path);
        }
    }
    Ok(())
}

fn read_text(path: &Path) -> Result<String, Error> {
    let unreadable = |cause| Error::io("read", path, cause);
    if fs::metadata(path).map_err(unreadable)?.len() >= limits::TEXT_BYTES as u64 {
        return Err(Error::io(
            "compile",
            path,
            format_args!("it is not below the limit of {} bytes", limits::TEXT_BYTES),
        ));
    }
    let text = fs::read_to_string(path).map_err(unreadable)?;
    Ok(text.strip_prefix('\u{FEFF}').unwrap_or(&text).to_owned())
}
