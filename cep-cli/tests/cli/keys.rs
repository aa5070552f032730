//! Keys that are expressions, have a `by`, or lack a part.

use serde_json::json;

use crate::Folder;

const NAMES: &str = "event E { t: i64, user: str? }
    pattern Twice on E { key lower(user); time t; begin e{2}; }";
const LOGINS: &str = "t,user\n1,Ann\n2,\n3,ANN\n4,\n";

const SPAWN: &str = r#"event E { t: i64, host: str, pid: u32, ppid: u32?, name: str }
    pattern Spawn on E {
        key host; time t; within 1m;
        begin shell by pid where name like "*sh";
        followed_by child by ppid where name == "curl";
    }"#;
const PROCESSES: &str =
    "t,host,pid,ppid,name\n1,a,7,,bash\n2,a,8,7,ls\n3,a,9,7,curl\n4,a,10,8,curl\n";

#[test]
fn an_expression_is_the_key_of_matches_and_of_late_events() {
    let outcome = Folder::new(NAMES).run("", format!("{LOGINS}1,BOB\n1,\n")).incomplete();
    assert_eq!(outcome.tells("keyless: 2").each("/key"), json!(["ann", "bob", null]));
}

#[test]
fn explain_takes_the_value_of_an_expression_and_tells_of_keyless_events() {
    let folder = Folder::new(NAMES);
    folder
        .piped("explain p.cep --key Ann", LOGINS)
        .prints("Twice for lower(user)=\"ann\": 1 match in 2 events.")
        .prints("2 events of the input lack a part of the key");
    let outcome = folder.piped("explain p.cep --key=", LOGINS);
    assert!(
        !outcome
            .prints("no run or window sees it, as a part of its key is absent")
            .out
            .contains("late")
    );
    folder.piped("explain p.cep --key bob", "t,user\n1,\n").fails("a part is always absent");
}

#[test]
fn by_adds_to_the_key() {
    let folder = Folder::new(SPAWN);
    let outcome = folder.run("", format!("{PROCESSES}1,b,5,,sh\n")).incomplete();
    assert_eq!(outcome.each("/key"), json!([["a", 7], ["b", 5]]));
    folder
        .run("--max-runs 1", format!("{PROCESSES}5,a,1,0,sh\n6,a,2,0,sh\n"))
        .fails("of host=\"a\" pid/ppid=");
    folder.piped("explain p.cep", PROCESSES).fails("--key HOST --key PID/PPID");
    folder
        .piped("explain p.cep --key a,7", PROCESSES)
        .prints("Spawn for host=\"a\" pid/ppid=7: 1 match in 3 events.");
    folder
        .piped("explain p.cep --key a --key 8", PROCESSES)
        .prints("`name like \"*sh\"` is false (name = \"ls\")")
        .prints("the event does not have this key `by pid`");
    folder.cep("graph p.cep --format dot").prints(r#"take\nby ppid\nname == \"curl\""#);
}
