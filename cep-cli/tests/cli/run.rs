//! What `cep run` prints, and the flags that change its matching.

use serde_json::json;

use crate::{Folder, LOGINS};

const ROWS: &str = "user,status,at\n7,fail,1\n8,fail,2\n7,fail,4\n";

#[test]
fn a_match_is_one_line_of_json_and_the_summary_follows() {
    let outcome = Folder::new(LOGINS).run("", ROWS);
    assert_eq!(
        outcome.text(),
        concat!(
            r#"{"type":"match","pattern":"Twice","key":7,"time":"1970-01-01T00:00:04Z","stages":"#,
            r#"{"fails":[{"user":7,"status":"fail","at":1},{"user":7,"status":"fail","at":4}]},"#,
            r#""emit":{"user":7,"took":3}}"#,
            "\n"
        )
    );
    assert_eq!(
        outcome.err,
        "events: 3, matches: 1, timeouts: 0, late: 0, dropped: 0, rejected: 0, undecided: 2\n"
    );
}

#[test]
fn timeouts_are_printed_on_request() {
    assert_eq!(
        Folder::new(LOGINS).run("--timeouts --finish", ROWS).lines()[1],
        json!({"type": "timeout", "pattern": "Twice", "key": 8, "time": "1970-01-01T00:00:12Z",
               "stages": {"fails": [{"user": 8, "status": "fail", "at": 2}]}})
    );
}

#[test]
fn keys_are_null_or_arrays_and_empty_stages_are_listed() {
    let outcome = Folder::new(
        "event E { a: u8, b: str, t: i64 }
         pattern None on E { time t; begin x? where false; next y; }
         pattern Two on E { key a, b; time t; begin y; }",
    )
    .run("", "a,b,t\n1,z,5");
    assert_eq!(outcome.each("/key"), json!([null, [1, "z"]]));
    assert_eq!(outcome.lines()[0]["stages"]["x"], json!([]));
    outcome.tells("None: events: 1, matches: 1").tells("Two: events: 1, matches: 1");
}

#[test]
fn the_advice_on_late_events_is_just_enough() {
    let (folder, rows) = (Folder::new(LOGINS), "1,ok,100\n7,fail,10\n7,fail,12\n");
    let outcome = folder.run("--no-header --out-of-order 5s", rows).incomplete();
    assert_eq!(
        outcome.lines()[0],
        json!({"type": "late", "pattern": "Twice", "key": 7, "time": "1970-01-01T00:00:10Z",
               "stages": {}, "event": {"user": 7, "status": "fail", "at": 10},
               "reason": "it is further behind than `out_of_order` allows"})
    );
    outcome.tells("late: 2").tells("`out_of_order 1m30s;`");
    folder.run("--no-header --out-of-order 89s", rows).tells("late: 1");
    folder
        .run("--no-header --out-of-order 1m30s", rows)
        .tells("matches: 1, timeouts: 1, late: 0")
        .text();
    folder.run("--no-header --sort", rows).tells("matches: 1, timeouts: 1, late: 0");
}

#[test]
fn files_of_both_formats_are_merged_by_time_and_then_by_their_order() {
    let folder = Folder::new("event E { n: str, t: i64 } pattern P on E { time t; begin e; }")
        .with("a.csv", "n,t\na1,1\na3,3\na5,5\n")
        .with("b.jsonl", "{\"n\":\"b2\",\"t\":2}\n{\"n\":\"b3\",\"t\":3}")
        .with("empty.csv", "");
    for flag in ["", "--sort"] {
        let outcome = folder.run(&format!("a.csv empty.csv - b.jsonl {flag}"), "t;n\n4;c4");
        assert_eq!(outcome.each("/stages/e/0/n"), json!(["a1", "b2", "a3", "b3", "c4", "a5"]));
    }
    folder.run("a.csv missing.csv", "").fails("cannot read missing.csv");
    folder.run("- -", "").fails("only once");
    folder.run("a.csv ./a.csv", "").fails("is given twice");
    folder.run(".", "").fails("is a folder");
    folder.cep("run a.csv p.cep").fails("give the pattern file first");
}

#[test]
fn params_are_read_by_their_types() {
    let (folder, rows) = (Folder::new(LOGINS), "user,status,at\n7,a=b,1\n7,a=b,2\n");
    folder.run("", rows).tells("matches: 0");
    folder.run("--param bad=a=b", rows).tells("matches: 1");
    folder.run("--param Twice.bad=a=b", rows).tells("matches: 1");
    folder.run("--param bda=x", rows).fails("`bad`");
    folder.run("--param Twise.bad=x", rows).fails("did you mean `Twice`?");
    let folder = Folder::new(
        "event E { v: u8 } pattern P on E { param n: u8 = 1; processing_time; begin e where v > n; }",
    );
    assert_eq!(folder.run("--param n=5", "v\n5\n6").events(), json!([{"v": 6}]));
    folder.run("--param n=300", "").fails("--param n: cannot read \"300\" as `u8`");
}

#[test]
fn limits_are_reported() {
    let folder = Folder::new(LOGINS);
    let outcome = folder.run("--max-runs 1 --drop", ROWS).incomplete();
    assert_eq!(outcome.each("/type"), json!(["dropped", "dropped"]));
    assert_eq!(outcome.lines()[0]["reason"], "the limit on runs was reached");
    let outcome = folder.run("--drop --max-events 1 --out-of-order 1h", ROWS).incomplete();
    assert_eq!(outcome.each("/type"), json!(["rejected", "rejected"]));
    assert_eq!(outcome.each("/event/at"), json!([2, 4]));
    outcome.tells("rejected: 2").tells("matches may be missing");
}

#[test]
fn patterns_that_cannot_run_are_refused_and_others_can_be_chosen() {
    let folder = Folder::new(
        "event A { t: i64, u: i64 } event B { t: i64 } extern fn odd(i64) -> bool = crate::odd;
         pattern OnA on A { time t; begin e; }
         pattern ByU on A { time u; begin e; }
         pattern Now on A { processing_time; begin e; }
         pattern OnB on B { time t; begin e; }
         pattern Calls on B { time t; begin e where odd(t); }",
    );

    folder.run("--pattern OnA --pattern Now", "").fails("in processing time");
    folder.run("--pattern OnA --pattern ByU --sort", "").fails("differ in their `time`");
    folder.run("--pattern Now --sort", "").fails("--sort needs event time");
    folder.run("--pattern Calls", "").fails("calls the `extern fn` `odd`").tells("p.cep:6:");
    folder.run("--pattern Cals", "").fails("did you mean `Calls`?");
    assert_eq!(folder.run("--pattern OnB", "t\n1").each("/pattern"), json!(["OnB"]));
    Folder::new("event A { t: i64 }").run("", "").fails("p.cep has no pattern");
}

#[test]
fn a_file_may_have_a_byte_order_mark_and_use_the_events_of_another() {
    let folder = Folder::new("\u{FEFF}pattern P on E {\r\n time t; begin e; }")
        .with("events.cep", "/// An event.\n#[derive(Eq)] pub event E { t: i64 }")
        .with("bad.cep", "pattern P on E {\n time x; begin e; }");
    assert_eq!(folder.run("--include events.cep", "t\n1").events(), json!([{"t": 1}]));
    folder.run("", "").fails("unknown event `E`");
    folder.cep("run bad.cep --include events.cep").fails("bad.cep:2:7");
}

#[test]
fn a_table_lines_up_and_escapes_control_characters() {
    let folder =
        Folder::new("event E { k: str, t: i64 } pattern P on E { key k; time t; begin e; }");
    assert_eq!(
        folder.run("--format table", "k,t\n\"\x1b[2J\n\",0\n日本,0").text(),
        r#"TYPE      PATTERN  TIME                  KEY            DETAILS
match     P        1970-01-01T00:00:00Z  "\u{1b}[2J\n"  e: k="\u{1b}[2J\n" t=0
match     P        1970-01-01T00:00:00Z  "日本"         e: k="日本" t=0
"#
    );
}

#[cfg(not(feature = "kafka"))]
#[test]
fn the_flags_for_kafka_say_how_to_get_it() {
    let flags = "--kafka 127.0.0.1:1 --topic t --group g --checkpoints .";
    Folder::new(LOGINS).run(flags, "").fails("--features kafka");
}
