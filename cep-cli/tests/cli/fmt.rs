//! `cep fmt`

use crate::Folder;

const UNTIDY: &str = "event E{n:i64}// one\npattern P on E{time n;begin a;}";
const TIDY: &str = "event E { n: i64 } // one\n\npattern P on E {\n    time n;\n    begin a;\n}\n";

#[test]
fn it_rewrites_the_files_of_a_folder() {
    let folder = Folder::new(UNTIDY).with("deep/q.cep", UNTIDY).with("notes.txt", UNTIDY);
    let checked = folder.cep("fmt --check .");
    assert_eq!((checked.code, checked.out.lines().count()), (Some(1), 2));
    assert!(checked.out.contains("p.cep:1: not formatted"), "{}", checked.out);
    assert_eq!(folder.bytes("p.cep"), UNTIDY.as_bytes());

    assert_eq!(folder.cep("fmt .").text(), "");
    assert_eq!(
        [folder.bytes("deep/q.cep"), folder.bytes("notes.txt")],
        [TIDY, UNTIDY].map(Vec::from)
    );
    assert_eq!(folder.cep("fmt --check .").text(), "");
}

#[test]
fn a_byte_order_mark_and_crlf_stay() {
    let saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let folder = Folder::new(&saved(UNTIDY));
    folder.cep("fmt p.cep").text();
    assert_eq!(folder.bytes("p.cep"), saved(TIDY).as_bytes());
}

#[test]
fn a_file_with_a_mistake_is_left_and_the_others_are_formatted() {
    let broken = "event E { n: i64\n";
    let folder = Folder::new(UNTIDY).with("a.cep", broken).with("b.cep", b"\xff\xfee\0");
    folder.cep("fmt .").fails("this `{` is never closed").tells("b.cep: line 1 is not UTF-8");
    assert_eq!([folder.bytes("a.cep"), folder.bytes("p.cep")], [broken, TIDY].map(Vec::from));
}

#[test]
fn a_dash_is_standard_input() {
    assert_eq!(Folder::new("").piped("fmt -", UNTIDY).text(), TIDY);
}

#[cfg(unix)]
#[test]
fn a_link_and_the_permissions_stay() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new(UNTIDY);
    fs::set_permissions(folder.path("p.cep"), fs::Permissions::from_mode(0o664)).unwrap();
    symlink("p.cep", folder.path("link.cep")).unwrap();
    folder.cep("fmt link.cep").text();
    assert_eq!(folder.bytes("p.cep"), TIDY.as_bytes());
    assert_eq!(fs::metadata(folder.path("p.cep")).unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn patterns_in_rust_and_markdown() {
    let rust = |body: &str| format!("fn f( ) {{\n    cep! {{\n{body}\n    }}\n}}\n");
    let page = |body: &str| format!("Text  \n\n```cep\n{body}```\n\n```cep\nbegin  a;\n```\n");
    let folder = Folder::new("")
        .with("a.rs", rust("event E{n:i64}"))
        .with("b.md", page(&format!("{UNTIDY}\n")));
    folder.cep("fmt a.rs b.md").text();
    assert_eq!(folder.bytes("a.rs"), rust("        event E { n: i64 }").as_bytes());
    assert_eq!(folder.bytes("b.md"), page(TIDY).as_bytes());
}
