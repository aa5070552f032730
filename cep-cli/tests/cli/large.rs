//! A large file is read on several processors, and a pipe on one. Both have to give the same.

use crate::{Folder, gzip};

const ROWS: usize = 100_000;
const PATTERN: &str =
    "pattern Rare on E { time at; begin e where n % 499 == 0; emit { s, x, at }; }";
const EVENT: &str = "event E { at: timestamp, n: u32, s: str?, x: f64 }";

/// Gives the summary.
#[track_caller]
fn assert_as_piped(event: &str, flags: &str, content: &str) -> String {
    let folder = Folder::new(&format!("{event} {PATTERN}")).with("f", content);
    let piped = folder.run(&format!("--skip-bad {flags}"), content);
    assert!(piped.lines().len() > 100, "{}", piped.err);
    let folder = folder.with("f.gz", gzip(content));
    for (name, more) in [("f", ""), ("f.gz", "--state s")] {
        let read = folder.cep(&format!("run p.cep {name} --skip-bad {flags} {more}"));
        assert!(read.text() == piped.text(), "{name}");
        read.tells(&piped.err.replace("<stdin>", name));
    }
    piped.err
}

fn time(row: usize) -> String {
    format!(
        "2026-03-{:02}T{:02}:{:02}:{:02}Z",
        1 + row / 86_400,
        row / 3600 % 24,
        row / 60 % 60,
        row % 60
    )
}

#[test]
fn csv_with_bad_rows_cells_of_many_lines_and_a_mark_that_is_learned() {
    let row = |n| {
        let (s, x) = match n {
            // Longer than a part, and each of its lines could be a row.
            24_950 => (format!("\"\n-\n{}\"", format!("{},0,a,0\n", time(n)).repeat(6_000)), "1"),
            60_001 => ("a".into(), "\"1,500.5\""),
            69_860 => ("ü".into(), "\"1,500\""),
            90_000 => ("a".into(), "bad"),
            _ if n % 9_000 == 0 => ("a".into(), "2\r\n,,,\n"),
            _ => ("plain".into(), "0.5"),
        };
        format!("{},{n},{s},{x}\n", time(n))
    };
    let rows = String::from_iter((0..ROWS).map(row));
    assert!(assert_as_piped(EVENT, "", &format!("at,n,s,x\n{rows}")).contains("skipped: 1\n"));
}

#[test]
fn json_in_which_a_member_comes_late() {
    let row = |n| {
        let more = match n {
            30_000 => r#","s":"\u00fc""#,
            49_900 => r#","S":"another member""#,
            55_000 => ",",
            _ => "",
        };
        format!("{{\"at\":\"{}\",\"n\":{n},\"x\":1{more}}}\n", time(n))
    };
    let summary = assert_as_piped(EVENT, "", &String::from_iter((0..ROWS * 6 / 10).map(row)));
    assert!(summary.contains("<stdin>:55001") && !summary.contains("always absent"));
}

#[test]
fn lines_that_go_on_into_a_new_year() {
    let event = r#"event E matching r"^(?<at>\w+ \d+ \S+) (?<n>\d+) (?<x>\d)(?<s>!)?" {
        at: timestamp, n: u32, s: str?, x: f64
    }"#;
    let row = |n: usize| {
        let month = ["Jun", "Nov", "Jan", "Jun"][n / 15_000];
        let noise = if n.is_multiple_of(7) { "-- MARK --\n" } else { "" };
        format!("{noise}{month} 10 {} {n} 1 and the rest of it\n", &time(n)[11..19])
    };
    let lines = String::from_iter((0..60_000).map(row));
    assert!(assert_as_piped(event, "--year 2025", &lines).contains("passed over: 8572"));
}

#[test]
fn a_cut_archive_gives_the_rows_before_the_cut() {
    let rows = String::from_iter((0..ROWS).map(|n| format!("{},{n},a,1\n", time(n))));
    let packed = gzip(format!("at,n,s,x\n{rows}"));
    let cut = &packed[..packed.len() * 2 / 3];
    let folder = Folder::new(&format!("{EVENT} {PATTERN}")).with("f", cut);
    let (read, piped) = (folder.cep("run p.cep f"), folder.run("", cut));
    assert!(read.fails("cut short").out == piped.out && !piped.out.is_empty());
}
