//! Patterns on several events.

use serde_json::{Value, json};

use crate::{Folder, Outcome};

const SHOP: &str = "
    event Login { user: u32, ok: bool, at: i64 }
    event Order { user: u32, cents: u32, note: str?, at: i64 }
    event Click { user: u32, page: str, at: i64 }
    pattern L on Login { time at; begin e; }
    pattern O on Order { time at; begin e; }";

/// Only a name tells its events apart.
const TWINS: &str = "
    event Login { user: u32, at: i64 } event Logout { user: u32, at: i64 }
    pattern In on Login { time at; begin e; } pattern Out on Logout { time at; begin e; }";

const LOGINS: &str = "user,ok,at\n1,true,1\n2,false,3\n";
const ORDER: &str = r#"{"user":1,"cents":5,"note":"","at":2}"#;

#[track_caller]
fn patterns(outcome: &Outcome) -> String {
    let names = outcome.lines().into_iter().map(|it| it["pattern"].as_str().unwrap().to_owned());
    Vec::from_iter(names).join(" ")
}

fn json_lines(rows: Value) -> String {
    rows.as_array().unwrap().iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn files_are_known_by_their_columns_and_merged_by_time() {
    let outcome = Folder::new(SHOP).with("a.csv", LOGINS).with("b", ORDER).run("a.csv b", "");
    assert_eq!(patterns(&outcome), "L O L");
    outcome.tells("L: events: 2").tells("O: events: 1");
    assert!(!outcome.err.contains("warning"), "{}", outcome.err);
}

#[test]
fn files_are_known_by_their_names_or_by_the_command_line() {
    let folder = Folder::new(TWINS)
        .with("logins.csv", "user,type,at\n1,web,3\n1,app,1")
        .with("2026_logouts.csv", "user,at\n1,2")
        .with("day=1/x", "user,at\n1,2");
    assert_eq!(patterns(&folder.run("logins.csv 2026_logouts.csv", "")), "In Out In");
    assert_eq!(patterns(&folder.run("Logout=logins.csv Login=day=1/x", "")), "Out In Out");
    assert_eq!(patterns(&folder.run("Logout=- --no-header", "1,2")), "Out");
    folder.run("day=1/x", "").fails("day=1/x:2: the row has the fields of `Login` and of `Logout`");
    folder.run("Logn=logins.csv", "").fails("did you mean `Login`?");
    folder.run("--no-header", "1,2").fails("nothing tells which event <stdin> holds");
}

#[test]
fn a_row_may_name_its_event() {
    let folder = Folder::new(TWINS);
    let rows = json_lines(json!([
        {"type": "Login", "user": 1, "at": 1},
        {"event": "logout", "type": "web", "user": 1, "at": 2},
        {"type": "Heartbeat"},
        {"Login": {"user": 1, "at": 3}},
    ]));
    assert_eq!(patterns(folder.run("", &rows).tells("passed over: 1")), "In Out In");
    let table = "what,user,at\nLogout,1,1\nOther,1,2\nLogin,1,3";
    assert_eq!(patterns(&folder.run("--event-field what", table)), "Out In");
    let folder = folder.with("logins.csv", table.replace("what", "type").replace("Other", "Login"));
    assert_eq!(patterns(&folder.run("logins.csv", "")), "Out In In");
}

#[test]
fn a_row_that_names_no_event_is_not_taken_for_one_that_has_its_fields() {
    let rows = "type,user,ok,at\nSignup,1,true,1\nLogn,1,true,2\nLogin,1,true,3\nSignup,1,true,4";
    let outcome = Folder::new(SHOP).run("", rows);
    assert_eq!(outcome.field("at"), json!([3]));
    outcome.tells("<stdin>:2: `type` is \"Signup\", which is no event").tells("write Login=FILE");
    assert_eq!(outcome.tells("did you mean `Login`?").err.matches("warning").count(), 2);
}

#[test]
fn a_field_called_type_is_no_name_of_an_event() {
    let folder = Folder::new(&SHOP.replace("note: str?", "type: str"));
    let rows = "type,user,cents,at\ncard,1,5,1\nlogin,1,5,2";
    assert_eq!(folder.run("", rows).field("type"), json!(["card", "login"]));
}

#[test]
fn a_row_may_show_its_event_by_its_fields() {
    let folder = Folder::new(SHOP);
    let rows = json_lines(json!([
        {"user": 1, "ok": true, "at": 1},
        {"user": 1, "page": "/", "at": 2},
        {"user": 1, "cents": 5, "at": 3},
    ]));
    let outcome = folder.run("", &rows);
    assert_eq!(patterns(outcome.tells("passed over: 1")), "L O");
    outcome.tells("no row of `Order` has `note`");
    assert_eq!(patterns(&folder.run("--pattern O", &rows)), "O");
    assert_eq!(patterns(&folder.run("", "Logs\nuser;ok;cents;at\n1;;5;1\n1;no;;2")), "O L");
    folder.run("", "user,ok,cents,at\n1,no,5,1").fails("the fields of `Login` and of `Order`");
    folder.run("", r#"{"user":1,"at":1}"#).fails("<stdin>:1:").tells("`Login` needs `ok`");
    folder.run("", "user,when\n1,1").fails("these columns are of no event: \"user\", \"when\"");
}

#[test]
fn the_event_with_more_of_the_fields_wins_and_a_gap_does_not_change_that() {
    let rules = TWINS.replace("Logout { user: u32,", "Logout { user: u32, took: u32,");
    let folder = Folder::new(&rules).with("rules/p.cep", &rules);
    let rows = json_lines(json!([{"user": 1, "took": 5, "at": 1}, {"user": 1, "at": 2}]));
    assert_eq!(patterns(&folder.run("", &rows)), "Out In");
    folder.run("", "user,took,at\n1,,1").fails("column 2 (`took`)");
    assert_eq!(patterns(&folder.piped("run rules --pattern In", &rows)), "In");
    // The patterns of one file on one event are meant for the input that they are given.
    assert_eq!(patterns(folder.run("--pattern In", &rows).tells("are read as `Login`")), "In In");
}

#[test]
fn the_input_ends_at_the_last_time_of_any_event() {
    let folder =
        Folder::new(&TWINS.replacen("begin e;", "begin e; not_followed_by again within 1s;", 1));
    let run = |last: i64| folder.run("", format!("type,user,at\nLogin,1,0\nLogout,1,{last}"));
    assert_eq!(patterns(run(999).tells("undecided: 1")), "Out");
    assert_eq!(patterns(&run(1000)), "Out In");
    run(400 * 86_400_000).tells("undecided: 1");
}

#[test]
fn a_variant_names_its_event() {
    let folder = Folder::new(&format!(
        "{TWINS} event Order {{ Placed {{ at: i64 }}, Paid from \"42\" {{ at: i64 }} }}
         pattern O on Order {{ time at; begin e; }}"
    ));
    let outcome = folder.run("", "type,user,at\nplaced,,1\nLogin,7,2\n42,,3\nLost,,4");
    assert_eq!(patterns(outcome.tells("passed over: 1")), "O In O");
    assert_eq!(outcome.lines()[2]["stages"]["e"][0]["type"], "Paid");
}

#[test]
fn lines_of_text_go_by_their_expressions_beside_tables() {
    let folder = Folder::new(&format!(
        r#"{SHOP}
        event Up matching r"^(?<at>\d+) .*up" {{ at: i64 }}
        event Down matching r"^(?<at>\d+) .*down" {{ at: i64 }}
        pattern U on Up {{ time at; begin e; }} pattern D on Down {{ time at; begin e; }}"#
    ));
    let folder = folder.with("a", LOGINS).with("b", "noise\n2 up\n4 down\n").with("c", ORDER);
    assert_eq!(patterns(&folder.run("a b c", "")), "L U O L D");
    folder.run("", "1 up and down").fails("<stdin>:1: the line fits both `Down` and `Up`");
    assert_eq!(patterns(&folder.run("--pattern D", "1 up and down\n2 up")), "D");
}

#[test]
fn a_large_mixed_file_is_read_in_parts_and_sorted() {
    const ROWS: usize = 60_000;
    let row = |at| match at % 3 {
        0 => format!("{{\"user\":1,\"ok\":true,\"at\":{at}}}\n"),
        1 => format!("{{\"type\":\"Order\",\"user\":1,\"cents\":5,\"note\":null,\"at\":{at}}}\n"),
        _ => format!("{{\"user\":1,\"page\":\"/\",\"at\":{at}}}\n"),
    };
    let rules = SHOP.replace("begin e;", "begin e where at % 6000 < 2;");
    let rows = String::from_iter((3..ROWS).chain(0..3).map(row));
    let outcome = Folder::new(&rules).with("log", rows).run("log", "");
    assert_eq!(patterns(&outcome), ["L O"; 10].join(" "));
    outcome.tells("L: events: 20000").tells("O: events: 20000").tells("passed over: 20000");
}
