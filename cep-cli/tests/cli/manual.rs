//! The manual shows what the command prints. A last line `…` stands for the rest.

use crate::Folder;

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");

fn blocks<'a>(page: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |it| it.strip_prefix(opening))
}

/// With the page's first pattern and first table as the files of a name.
fn folder(page: &str, name: &str) -> Folder {
    let first = |opening| blocks(page, opening).next().unwrap_or_default();
    Folder::new("")
        .with(&format!("{name}.cep"), first("cep\n"))
        .with(&format!("{name}.csv"), first("csv\n"))
}

#[track_caller]
fn assert_sessions(folder: &Folder, page: &str) {
    let sessions = Vec::from_iter(blocks(page, "console\n$ cep "));
    assert!(!sessions.is_empty());
    for session in sessions {
        let (line, shown) = session.split_once('\n').unwrap();
        let outcome = folder.cep(line);
        let printed = outcome.text().to_owned() + &outcome.err;
        match shown.strip_suffix("…\n") {
            Some(start) => assert!(printed.starts_with(start), "{printed}"),
            None => assert_eq!(printed, shown),
        }
    }
}

#[test]
fn the_pages_of_the_command() {
    let (cli, input) =
        (include_str!("../../../docs/cli.md"), include_str!("../../../docs/input.md"));
    for page in
        [cli, include_str!("../../../docs/service.md"), include_str!("../../../docs/explaining.md")]
    {
        assert_sessions(&folder(cli, "logins"), page);
    }
    assert_sessions(&folder(input, "orders"), input);
}

#[test]
fn the_page_on_importing() {
    let page = include_str!("../../../docs/importing.md");
    let first = |opening| blocks(page, opening).next().unwrap();
    assert_sessions(
        &Folder::new("").with("shell.eql", first("eql\n")).with("dip.sql", first("sql\n")),
        page,
    );
}

#[test]
fn the_tutorial_and_the_readme() {
    let readme = include_str!("../../../README.md");
    let mut folder =
        folder(readme, "burst").with("gate.log", blocks(TUTORIAL, "log\n").next().unwrap());
    for text in blocks(TUTORIAL, "cep\n") {
        folder = folder.with(text.lines().next().unwrap().trim_start_matches("// "), text);
    }
    assert_sessions(&folder, TUTORIAL);
    assert_sessions(&folder, readme);
}
