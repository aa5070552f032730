//! The small files of `tests/inputs`, each with one trait of real logs.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::{Folder, Outcome};

fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs").join(name))
        .unwrap()
}

fn run(name: &str, flags: &str) -> Outcome {
    Folder::new(&sample("login.cep")).with(name, sample(name)).run(&format!("{name} {flags}"), "")
}

/// A field of the two failures in the only match, which is bob's.
#[track_caller]
fn of_bob(outcome: &Outcome, field: &str) -> Value {
    let mut lines = outcome.lines();
    lines.retain(|line| line["type"] == "match");
    let [found] = &lines[..] else { panic!("{}", outcome.out) };
    assert_eq!(found["key"], "bob");
    found["stages"]["fails"].as_array().unwrap().iter().map(|event| event[field].clone()).collect()
}

#[test]
fn each_gives_the_match_with_no_flags() {
    for (name, bytes) in [
        ("array.json", json!([null, null])),
        ("indented.json", json!([null, null])),
        ("near-name.jsonl", json!([2, null])),
        ("newest-first.csv", json!([2, 3])),
        ("quote.tsv", json!([2, 3])),
        ("text-as-bytes.jsonl", json!([null, null])),
        ("thousands-and-gaps.csv", json!([1_204_000, null])),
        ("title-rows.csv", json!([2, 3])),
        ("unix-time.csv", json!([2, 3])),
        ("wrapped.json", json!([null, null])),
        ("zeek.log", json!([null, 3])),
    ] {
        assert_eq!(of_bob(&run(name, ""), "bytes"), bytes, "{name}");
        let piped = Folder::new(&sample("login.cep")).run("--sort", sample(name));
        assert_eq!(of_bob(&piped, "bytes"), bytes, "{name}");
    }
}

#[test]
fn a_stray_quote_costs_its_own_row() {
    run("stray-quote.csv", "").fails("stray-quote.csv:2: a quote");
    let skipping = run("stray-quote.csv", "--skip-bad");
    assert_eq!(of_bob(skipping.tells("events: 3,").tells("skipped: 1"), "bytes"), json!([2, 3]));
}

#[test]
fn a_wrong_date_costs_its_own_row() {
    let from_file = run("future.csv", "").incomplete();
    assert_eq!(of_bob(from_file.tells("future.csv:3: its time"), "bytes"), json!([2, 3]));
    let (folder, text) = (Folder::new(&sample("login.cep")), sample("future.csv"));
    let piped = folder.run("", &text).incomplete();
    assert_eq!(of_bob(piped.tells("<stdin>:3: its time"), "bytes"), json!([2, 3]));

    let (before, after) = text.split_at(text.find("bob").unwrap());
    folder.run("--state s", before).tells("<stdin>:3: its time").tells("saved to s");
    let resumed = folder.run("--state s --no-header", after).incomplete();
    assert_eq!(of_bob(resumed.tells("late: 0"), "bytes"), json!([2, 3]));
}

#[test]
fn the_repeated_hour_follows_the_rows() {
    assert_eq!(
        of_bob(&run("repeated-hour.csv", "--timezone Europe/Berlin"), "at"),
        json!(["2026-10-25T00:59:50Z", "2026-10-25T01:00:10Z"])
    );
}

#[test]
fn nobody_is_silent_only_because_the_log_ends() {
    let folder = Folder::new(&sample("silent.cep")).with("in.csv", sample("newest-first.csv"));
    for flags in ["", "--sort", "--timeouts"] {
        assert_eq!(folder.run(&format!("in.csv {flags}"), "").tells("undecided: 2").text(), "");
    }
    assert_eq!(folder.run("in.csv --finish", "").each("/key"), json!(["ada", "bob"]));
}
