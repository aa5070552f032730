//! `--table`.

use serde_json::{Value, json};

use crate::{Folder, Outcome};

const RULES: &str = "table blocked: set<ip>; table names: set<str>; table limits: map<str, i64>;
    event E { t: i64, user: str, source: ip }
    pattern Blocked on E { time t; begin e where source in blocked; }
    pattern Named on E { time t; begin e where user in names; }
    pattern Limit on E { time t; begin e; emit { limit: limits[user] }; }";
const EVENTS: &str = "t,user,source\n1,ann,10.0.0.1\n2,\"Lee, Bo\",10.0.0.2\n3,#ops,::1\n";

fn with_table(table: &str, content: impl AsRef<[u8]>) -> Outcome {
    let pattern = match table {
        "blocked" => "Blocked",
        "names" => "Named",
        _ => "Limit",
    };
    Folder::new(RULES)
        .with("f", content)
        .run(&format!("--pattern {pattern} --table {table}=f"), EVENTS)
}

fn times(outcome: &Outcome) -> Value {
    outcome.field("t")
}

#[test]
fn a_set_is_read_as_people_save_it() {
    let utf16 = Vec::from_iter("\u{FEFF}10.0.0.1\r\n::1".encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(times(&with_table("blocked", utf16)), json!([1, 3]));
    for text in [
        "10.0.0.1\n::1",
        "\u{FEFF}10.0.0.1\r\n\r\n  ::1\t\r\n",
        "10.0.0.1\r::1\r",
        "#bad, worse\n\"10.0.0.1\" # since May, at least\n'::1'\n::1#again",
        "Source,\n10.0.0.1,\n,\n::1,\n",
    ] {
        let outcome = with_table("blocked", text);
        assert_eq!(times(&outcome), json!([1, 3]), "{text:?}");
        assert!(!outcome.err.contains("warning"), "{}", outcome.err);
    }
    assert_eq!(times(&with_table("names", "# staff\nann\nLee, Bo\n\"#ops\"")), json!([1, 2, 3]));
}

#[test]
fn a_map_has_two_columns() {
    for text in [
        "ann,5\n\"Lee, Bo\",1200",
        "user\tlimit\nann\t5\nLee, Bo\t1,200\n",
        "sep=;\nann;5;\nLee, Bo;1200;\nann;5;",
        " ann , 5 # low\n \"Lee, Bo\" , \"1200\"\n",
    ] {
        assert_eq!(
            with_table("limits", text).each("/emit/limit"),
            json!([5, 1200, null]),
            "{text:?}"
        );
    }
}

#[test]
fn a_doubtful_header_is_told_of() {
    let outcome = with_table("blocked", "Attackers\n::1");
    assert_eq!(times(outcome.tells("f:1: \"Attackers\" is taken as a header")), json!([3]));
    with_table("names", "user\nann").tells("f:1: \"user\" is taken as an entry").text();
    with_table("names", "# none yet").tells("f has no entries").text();
}

#[test]
fn what_is_wrong_or_ambiguous_is_refused_with_its_line() {
    for (table, text, message) in [
        ("blocked", "10.0.0.x\n::1", "f:1: cannot read \"10.0.0.x\""),
        ("blocked", "::1\n\nsource", "f:3: cannot read \"source\""),
        ("blocked", "10.0.0.0/8", "it is a network"),
        ("names", "ann,5\nbob,6", "f:1: \"ann,5\": it has 2 columns, but a set"),
        ("names", "ann\n#ops", "f:2: in \"#ops\", `#` could begin a comment"),
        ("names", "ann # boss", "f:1: in"),
        ("names", "ann\n\"bob", "f:2: \"\\\"bob\": a quote is not closed"),
        ("limits", "ann,5\nbob", "f:2: \"bob\": it has 1 column"),
        ("limits", ",5", "its first column is empty"),
        ("limits", "ann,1,200", "it has 3 columns"),
        ("limits", "ann,N/A", "f:1: cannot read \"N/A\""),
        ("limits", "ann,5\nann,6", "f:2: \"ann\" has the value 6 here, but 5 at line 1"),
    ] {
        with_table(table, text).fails(message);
    }
    with_table("names", b"ann\nb\xF6b").fails("f:2: it is not UTF-8");
}

#[test]
fn the_flag_has_to_fit_the_patterns() {
    let folder = Folder::new(RULES).with("f", "::1");
    folder.run("--table blocked=f", EVENTS).fails("--table names=FILE");
    folder.piped("explain p.cep --pattern Blocked", EVENTS).fails("--table blocked=FILE");
    folder.run("--table blockd=f", EVENTS).fails("`blocked`");
    folder.run("--table blocked=g", EVENTS).fails("cannot read g");
    folder.run("--table blocked=f --table blocked=f", EVENTS).fails("given twice");
    assert_eq!(folder.run("--table f", EVENTS).code, Some(2));
    folder
        .piped("explain p.cep --pattern Blocked --table blocked=f", EVENTS)
        .prints("`source in blocked` is false (source = 10.0.0.1)");
}

#[test]
fn a_state_keeps_tables_and_a_file_replaces_them() {
    let folder = Folder::new(RULES).with("one", "::1").with("two", "::2");
    let run = |flags: &str, t: u8| {
        let input = format!("t,user,source\n{t},a,::1\n{t},a,::2\n");
        folder.run(&format!("--pattern Blocked --state s {flags}"), input).field("source")
    };
    assert_eq!(run("--table blocked=one", 1), json!(["::1"]));
    assert_eq!(run("", 2), json!(["::1"]));
    assert_eq!(run("--table blocked=two", 3), json!(["::2"]));
    folder.run("--pattern Blocked --pattern Named --state s", "").fails("--table names=FILE");
}

#[cfg(unix)]
#[test]
fn a_table_from_a_pipe_outlasts_sorting() {
    use std::io::Write;
    use std::process::Stdio;

    let folder = Folder::new(RULES).with("e.csv", "t,user,source\n2,a,::1\n1,a,::1\n3,a,::2\n");
    let mut command =
        folder.command("run p.cep e.csv --pattern Blocked --table blocked=/dev/stdin");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"::1").unwrap();
    let output = child.wait_with_output().unwrap().stdout;
    assert_eq!(String::from_utf8(output).unwrap().lines().count(), 2);
}
