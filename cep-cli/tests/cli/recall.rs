//! Windows, `lag`, `mute` and limits from data, in each subcommand.

use serde_json::json;

use crate::Folder;

const BAN: &str = r#"event Login { t: i64, source: ip, user: str, ok: bool }
    pattern Ban on Login {
        key source; time t in seconds;
        window fails 10m where !ok && user != "<b>" until ok;
        mute 1h;
        begin failure where !ok;
        having count(fails) >= 3;
        emit { users: collect(fails.user) };
    }"#;
const LOGINS: &str = "t,source,user,ok\n1,::1,a,no\n2,::1,b,no\n3,::1,c,no\n4,::1,d,no\n\
    5,::2,a,no\n6,::2,a,no\n7,::2,a,yes\n8,::2,<b>,no\n";

#[test]
fn a_ban_is_reported_once() {
    let folder = Folder::new(BAN);
    let outcome = folder.run("", LOGINS);
    assert_eq!(
        outcome.tells("matches: 1").tells("muted: 1").each("/emit/users"),
        json!([["a", "b", "c"]])
    );
    folder.run("--state s", LOGINS).tells("remembered key");
    folder.run("--state s", "t,source,user,ok\n9,::1,a,no\n").tells("matches: 0").tells("muted: 1");
    folder.cep("check --plan p.cep").prints("mute 1h");
    folder.cep("expand p.cep").prints("struct Ban");
}

#[test]
fn a_story_tells_of_windows_and_mutes() {
    let folder = Folder::new(BAN);
    folder
        .piped("explain p.cep --key ::1", LOGINS)
        .prints("1 match in 4 events, and 1 more muted.")
        .prints("it enters the window `fails`, which then holds 3 events")
        .prints(
            "run 4 completes, but is not reported: the key is muted until 1970-01-01T01:00:03Z",
        );
    folder
        .piped("explain p.cep --key ::2", LOGINS)
        .prints("Run 2 came nearest.")
        .prints("`count(fails) >= 3` is false (count(fails) = 2)")
        .prints("it empties the window `fails`: `ok` is true")
        .prints("it does not enter the window `fails`: `user != \"<b>\"` is false");
    let page = folder.piped("explain p.cep --key ::2 --html", LOGINS);
    assert!(!page.prints("<li class=\"window\">it enters").out.contains("<b>"));
    folder.piped("explain p.cep --key ::1 --html", LOGINS).prints("<li class=\"muted\">run 4");
}

#[test]
fn a_drawing_has_windows_and_the_mute() {
    let folder = Folder::new(BAN);
    folder
        .cep("graph p.cep --format dot")
        .prints(r#"[shape=cylinder, label="window fails 10m\n!ok && user != \"<b>\"\nuntil ok"]"#)
        .prints("p0_window0 -> p0_having")
        .prints("p0_mute -> p0_muted");
    assert!(
        !folder.cep("graph p.cep").prints("p0_window0[(\"window fails 10m").out.contains("<b>")
    );
}

#[test]
fn what_a_window_loses_at_a_limit_is_never_silent() {
    let folder = Folder::new(BAN);
    folder
        .run("--max-runs 1", LOGINS)
        .fails("its limit on remembered keys, 1, and would lose an event of source=");
    folder.run("--max-events 2", LOGINS).fails("its limit on stored events, 2");
    let outcome = folder.run("--max-events 2 --drop", LOGINS).incomplete();
    outcome.prints(r#"{"type":"forgotten","pattern":"Ban","key":"::1""#).tells("forgotten: ");
    folder.piped("explain p.cep --key ::1 --max-events 2", LOGINS).fails("its limit");
    folder
        .piped("explain p.cep --key ::1 --max-events 2 --drop", LOGINS)
        .prints("is lost to the key's windows");
}

#[test]
fn reasons_have_the_values_that_decide() {
    let input = r#"{"t": 1, "v": 5, "s": "a", "tags": ["x"]} {"t": 2, "v": 3, "s": "a", "tags": ["x", "yy"]}"#;
    for (condition, reason) in [
        ("v > (lag(v) ?? 9)", "(v = 3, lag(v) = 5)"),
        ("count(seen) > 0 && !(s in seen.s)", r#"(s = "a", seen.s = ["a"])"#),
        ("sum(seen.v) > 99", "(sum(seen.v) = 5)"),
        ("(avg(seen.v) ?? 0.0) > 99.0", "(avg(seen.v) = 5.0)"),
        (r#"tags like "z*""#, r#"is false (tags = ["x", "yy"])"#),
        ("any(tags, g => g == bad)", r#"(tags = ["x", "yy"], bad = "z")"#),
        ("any(tags, g => len(g) > twice && is_big)", r#"(tags = ["x", "yy"], twice = 6)"#),
        ("len(tags) > 2", "(tags = [\"x\", \"yy\"], len(tags) = 2)"),
    ] {
        let folder = Folder::new(&format!(
            r#"event E {{ t: i64, v: i32, s: str, tags: [str] }}
               pattern P on E {{ param bad: str = "z"; time t; window seen 1m;
                   let twice = v * 2; let is_big = v > 99; begin e where {condition}; }}"#
        ));
        folder.piped("explain p.cep", input).prints(reason);
    }
}

const ORDERS: &str = r#"event E { t: i64, id: u8, kind: str, sla: duration }
    pattern Shipped on E {
        key id; time t in seconds;
        begin placed where kind == "placed";
        followed_by shipped within placed.sla where kind == "shipped";
        emit on timeout { sla: placed.sla };
    }
    pattern Plain on E { key id; time t in seconds; within 1s; begin e{2}; }"#;

#[test]
fn timeouts_with_a_result_of_their_own_are_printed_unasked() {
    let (folder, input) = (Folder::new(ORDERS), "t,id,kind,sla\n1,1,placed,5s\n9,2,other,1s\n");
    let outcome = folder.run("", input);
    assert_eq!(
        (outcome.each("/type"), outcome.each("/emit")),
        (json!(["timeout"]), json!([{"sla": "5s"}]))
    );
    assert_eq!(folder.run("--timeouts", input).each("/pattern"), json!(["Shipped", "Plain"]));
    folder.run("--format table", input).prints("sla=5s");
    folder
        .piped("explain p.cep --pattern Shipped --key 1", input)
        .prints("`within placed.sla` has passed");
    folder.cep("graph p.cep --format dot").prints("for less than placed.sla");
}
