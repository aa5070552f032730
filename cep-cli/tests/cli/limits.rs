//! What the command does when a pattern reaches a limit.

use serde_json::json;

use crate::{Folder, LOGINS};

/// User 7 matches. Then user 9 needs a second run, and user 8 would match after that.
const ROWS: &str = "7,fail,1\n7,fail,2\n7,ok,3\n8,fail,4\n9,fail,5\n9,fail,6\n8,fail,7\n";

#[test]
fn it_stops_at_the_first_dropped_run() {
    let outcome = Folder::new(LOGINS).run("--no-header --max-runs 1", ROWS);
    outcome
        .fails("error: `Twice` has reached its limit on runs, 1, and would lose a run of user=")
        .tells("help: end runs sooner with `within` or `skip`, raise --max-runs, or give --drop");
    let printed = Vec::from_iter(outcome.out.lines());
    assert!(matches!(printed[..], [only] if only.contains(r#""key":7"#)), "{}", outcome.out);
}

#[test]
fn it_stops_at_the_first_event_without_room() {
    let outcome = Folder::new(LOGINS).run("--no-header --max-events 3 --out-of-order 1h", ROWS);
    outcome.fails(", 3, and would lose an event of user=8").tells("raise --max-events");
    assert_eq!(outcome.out, "");
}

#[test]
fn a_limit_that_the_end_of_the_input_reaches_stops_it_too() {
    for command in ["run", "explain --key 7"] {
        let line = format!("{command} p.cep --no-header --max-runs 1 --out-of-order 1h");
        Folder::new(LOGINS).piped(&line, ROWS).fails("has reached its limit on runs");
    }
}

#[test]
fn no_pattern_prints_after_another_has_reached_a_limit() {
    let folder = Folder::new(
        "event E { at: i64 }
         pattern Full on E { time at; within 1h; begin a; followed_by b where at < 0; }
         pattern Each on E { time at; begin e; }",
    );
    let outcome = folder.run("--no-header --max-runs 2", "1\n2\n3\n4\n");
    outcome.fails("`Full` has reached its limit on runs, 2, and would lose a run\n");
    assert_eq!(outcome.out.lines().count(), 2, "{}", outcome.out);
}

#[test]
fn with_drop_it_reports_each_loss_and_goes_on() {
    let outcome = Folder::new(LOGINS).run("--no-header --max-runs 1 --drop", ROWS).incomplete();
    assert!(outcome.each("/type").as_array().unwrap().contains(&json!("dropped")));
    outcome.tells("events: 7").tells("matches may be missing");
}

#[test]
fn explain_stops_at_a_limit_that_another_key_reaches() {
    let outcome = Folder::new(LOGINS).piped("explain p.cep --no-header --key 7 --max-runs 1", ROWS);
    outcome.fails("`Twice` has reached its limit on runs");
    assert_eq!(outcome.out, "");
}

#[test]
fn the_state_stays_as_it_was_and_the_input_can_be_given_again() {
    let folder = Folder::new(LOGINS);
    let saved = || folder.bytes("s");
    folder.run("--no-header --state s", "8,fail,4\n").text();
    let before = saved();

    let rest = "9,fail,5\n8,fail,7\n";
    let stopped = folder.run("--no-header --state s --max-runs 1", rest);
    stopped.fails("has reached its limit").tells("nothing was saved to s");
    assert_eq!(saved(), before);
    assert_eq!(folder.run("--no-header --state s", rest).each("/key"), json!([8]));
}
