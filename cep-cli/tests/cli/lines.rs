//! Lines of text, read by regular expressions.

use std::fs::File;

use jiff::Timestamp;
use serde_json::json;

use crate::Folder;

const AUTH: &str = r#"
event Auth {
    Failed matching r"^(?<at>\w+ +\d+ \S+) \S+ sshd\[\d+\]: Failed password for (?:invalid user )?(?<user>\S+)" {
        at: timestamp("%b %e %H:%M:%S"), user: str,
    },
    Other matching r"^(?<at>\w+ +\d+ \S+) \S+ sshd" { at: timestamp("%b %e %H:%M:%S") },
}
pattern All on Auth { time at; begin e; }"#;

const NEW_YEAR: &str = include_str!("../inputs/sshd.log");

fn changed_at(text: &str, time: &str) -> Folder {
    let folder = Folder::new(AUTH).with("log", text);
    let file = File::options().write(true).open(folder.path("log")).unwrap();
    file.set_modified(time.parse::<Timestamp>().unwrap().try_into().unwrap()).unwrap();
    folder
}

#[test]
fn the_first_variant_that_fits_wins_and_other_lines_are_counted() {
    let text = format!("{NEW_YEAR}\nJan  1 00:00:04 gate sshd[813]: Connection closed\r\n");
    let outcome = Folder::new(AUTH).run("--year 2025", text);
    assert_eq!(
        outcome.tells("passed over: 1").events(),
        json!([
            {"type": "Failed", "at": "2025-12-31T23:59:58Z", "user": "bob"},
            {"type": "Failed", "at": "2026-01-01T00:00:03Z", "user": "bob"},
            {"type": "Other", "at": "2026-01-01T00:00:04Z"},
        ])
    );
}

#[test]
fn with_no_year_the_file_ends_before_it_was_changed() {
    let newest_first = String::from_iter(NEW_YEAR.lines().rev().map(|line| format!("{line}\n")));
    for text in [NEW_YEAR, &newest_first] {
        for changed in ["2021-01-01T00:00:03Z", "2021-12-25T00:00:00Z"] {
            assert_eq!(
                changed_at(text, changed).run("log", "").field("at"),
                json!(["2020-12-31T23:59:58Z", "2021-01-01T00:00:03Z"])
            );
        }
    }
}

#[test]
fn a_leap_day_is_read_though_it_has_no_year() {
    let outcome = changed_at("Feb 29 10:00:00 gate sshd\n", "2024-03-02T00:00:00Z").run("log", "");
    assert_eq!(outcome.field("at"), json!(["2024-02-29T10:00:00Z"]));
}

#[test]
fn bytes_that_are_not_text_do_not_stop_the_run() {
    let text = b"\xFF\0\0\nMar  2 09:00:00 gate sshd[1]: Failed password for b\xE9b from x\n";
    let outcome = Folder::new(AUTH).run("--year 2026", text);
    assert_eq!(outcome.field("user"), json!(["b\u{FFFD}b"]));
}

#[test]
fn a_group_that_takes_no_part_is_absent_and_a_bad_one_is_placed() {
    let folder = Folder::new(
        r#"event E matching r"^go(?: (?<n>\S+))?$" { n: u8? } pattern P on E { processing_time; begin e; }"#,
    );
    assert_eq!(folder.run("", "go\r\ngo 7\r\n").field("n"), json!([null, 7]));
    folder.run("", "stop\ngo x\n").fails("<stdin>:2: ").tells("cannot read \"x\" as `u8?`");
    folder.run("", "stop\n").incomplete().tells("no row was read as an event");
}
