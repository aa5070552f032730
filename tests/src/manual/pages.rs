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

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let letters = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        letters.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).collect()
    };
    for page in all().chain(["CHANGELOG.md"]) {
        let prose = String::from_iter(read(page).split("```").step_by(2));
        let links = prose.split("](").skip(1).filter_map(|it| it.split(')').next());
        for link in links.filter(|it| !it.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let path = in_repository(page);
            let path = if file.is_empty() { path } else { path.with_file_name(file) };
            assert!(path.exists(), "{page} links to {link}");
            if !heading.is_empty() {
                let target = fs::read_to_string(path).unwrap();
                let mut headings = target.lines().filter(|it| it.starts_with('#'));
                assert!(headings.any(|it| anchor(it) == heading), "{page} links to {link}");
            }
        }
    }
}
