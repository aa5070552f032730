//! Reads the manual's pages.

use std::fs;
use std::path::{Path, PathBuf};

use super::{CONNECT_PAGES, PAGES};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path))
        .unwrap_or_else(|why| panic!("cannot read {path}: {why}"))
}

/// Every page whose blocks are tested, here or in cep-connect.
pub fn all() -> impl Iterator<Item = &'static str> {
    PAGES.iter().chain(CONNECT_PAGES.iter().filter(|page| in_repository(page).exists())).copied()
}

#[test]
fn every_page_is_tested() {
    for entry in fs::read_dir(in_repository("docs")).unwrap() {
        let page = format!("docs/{}", entry.unwrap().file_name().display());
        assert!(
            !page.ends_with(".md") || all().any(|tested| tested == page),
            "add {page} to `pages!` in tests/src/manual.rs"
        );
    }
}
