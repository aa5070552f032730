//! The order of rows, wrong dates, and the end of a log.

use serde_json::{Value, json};

use crate::{Folder, IN_TIME, LOGINS};

const YEAR: i64 = 365 * 86_400_000;

fn rows(times: impl IntoIterator<Item = i64>) -> String {
    times.into_iter().map(|t| format!("{t},x\n")).collect()
}

#[test]
fn a_file_gives_the_same_output_in_any_order() {
    let mut random = fastrand::Rng::with_seed(12);
    let status = |random: &mut fastrand::Rng| ["fail", "ok"][random.usize(..2)];
    let row = |at| format!("{},{},{at}\n", random.u8(..4), status(&mut random));
    let mut rows = Vec::from_iter((0..20_000).map(row));
    let run = |rows: &[String]| {
        Folder::new(LOGINS).with("in.csv", rows.concat()).run("in.csv --no-header --timeouts", "")
    };
    let ordered = run(&rows);
    assert!(!ordered.prints("match").prints("timeout").err.contains("sorted"));

    // By the last row, most of the output has been made.
    rows.swap(19_998, 19_999);
    assert!(run(&rows).tells("`out_of_order 1s;`").text() == ordered.text());
    rows.reverse();
    assert!(run(&rows).text() == ordered.text());
    rows.sort();
    assert!(run(&rows).text() == ordered.text());
    random.shuffle(&mut rows);
    assert!(run(&rows).text() == ordered.text());
}

#[test]
fn rows_of_one_time_are_taken_as_they_happened() {
    for text in ["1,a\n2,b\n2,c\n3,d\n", "3,d\n2,c\n2,b\n1,a\n", "2,b\n3,d\n1,a\n2,c\n"] {
        let outcome = Folder::new(IN_TIME).with("in.csv", text).run("in.csv --no-header", "");
        assert_eq!(outcome.field("s"), json!(["a", "b", "c", "d"]), "{text:?}");
    }
}

#[test]
fn as_stream_takes_a_file_as_a_pipe() {
    let text = "5000,a\n2000,b\n6000,c\n";
    let folder = Folder::new(IN_TIME).with("in.csv", text);
    let rehearsed = folder.run("in.csv --no-header --as-stream", "").incomplete();
    assert_eq!(
        rehearsed.tells("`out_of_order 3s;`").each("/type"),
        json!(["match", "late", "match"])
    );
    assert_eq!(rehearsed.text(), folder.run("--no-header", text).incomplete().text());
}

#[test]
fn a_bad_row_is_reported_once_though_the_file_is_sorted() {
    let folder = Folder::new(IN_TIME).with("in.csv", "2,a\nbad,b\n1,c\n");
    let outcome = folder.run("in.csv --no-header --skip-bad", "");
    assert_eq!(outcome.tells("skipped: 1").err.matches("in.csv:2").count(), 1);
    assert_eq!(outcome.field("s"), json!(["c", "a"]));
}

#[test]
fn a_wrong_date_costs_only_its_row_wherever_it_stands() {
    let pattern = "event E { t: i64, s: str }
        pattern Silent on E { time t; begin e; not_followed_by b within 1s; }
        pattern Pair on E { time t; within 1s; begin e{2} consecutive; }";
    let outputs = |outcome: &crate::Outcome, kind: &str| {
        let lines = outcome.lines().into_iter();
        Vec::from_iter(lines.filter(|line| line["type"] == kind))
    };
    let times = [0, 1, 2, 3, 4, 5].map(|t| 50 * YEAR + t);
    let clean = outputs(&Folder::new(pattern).run("--no-header", rows(times)), "match");
    assert_eq!(clean.len(), 5);
    for place in 0..=times.len() {
        let mut times = times.to_vec();
        times.insert(place, 51 * YEAR);
        let text = rows(times);
        let folder = Folder::new(pattern).with("in.csv", &text);
        for (input, name) in [("in.csv", "in.csv"), ("-", "<stdin>")] {
            let outcome = folder.run(&format!("{input} --no-header"), &text).incomplete();
            outcome.tells(&format!("{name}:{}: its time", place + 1));
            assert_eq!(outputs(&outcome, "match"), clean, "{name}, {place}");
            assert_eq!(outputs(&outcome, "late"), [] as [Value; 0], "{name}, {place}");
        }
    }
}

#[test]
fn a_real_pause_loses_nothing() {
    let times = [0, 1, 2, 5 * YEAR, 5 * YEAR + 1, 9 * YEAR, 9 * YEAR + 1].map(|t| 40 * YEAR + t);
    let folder = Folder::new(IN_TIME).with("in.csv", rows(times));
    for flags in ["in.csv", "-", "- --max-jump 1h"] {
        assert_eq!(
            folder.run(&format!("{flags} --no-header"), rows(times)).field("t"),
            json!(times)
        );
    }
}

#[test]
fn an_open_greedy_end_goes_out_when_the_log_ends() {
    let folder = Folder::new(
        "event E { t: i64, s: str }
         pattern Session on E { time t; skip past_last; begin e+ greedy gap 1h; emit { n: count(e) }; }",
    );
    assert_eq!(folder.run("--no-header", rows([1, 2, 3])).each("/emit/n"), json!([3]));
}
