//! `--state` and `--finish`.

use std::fs;

use serde_json::json;

use crate::{Folder, LOGINS};

/// Between them they have buffered events, deadlines, held matches and late events.
const THREE: &str = r#"
event E { k: u8, v: u8, t: i64 }
pattern Absent on E {
    key k; time t in seconds; out_of_order 3s;
    begin a where v == 0; not_followed_by b within 4s where v == 1;
}
pattern Rising on E {
    key k; time t in seconds; within 6s; skip past_last;
    begin a; followed_by_any b where v > a.v; followed_by c where v > b.v;
}
pattern Pair on E { time t in seconds; within 2s; out_of_order 1s; begin a{2} where v == 2; }"#;

const FIRST: &str = "user,status,at\n7,fail,1\n";
const SECOND: &str = "user,status,at\n7,fail,2\n";

/// With a run in `s` that `SECOND` completes.
fn begun() -> Folder {
    let folder = Folder::new(LOGINS);
    assert_eq!(folder.run("--state s", FIRST).text(), "");
    folder
}

#[test]
fn a_file_cut_at_any_row_gives_the_unbroken_output() {
    let mut random = fastrand::Rng::with_seed(6);
    let rows = (0..40)
        .map(|n| format!("{},{},{}\n", random.u8(..2), random.u8(..3), n / 2 + random.i64(0..3)));
    let rows = Vec::from_iter(rows);
    let folder = Folder::new(THREE);
    let whole = folder.run("--no-header --timeouts --finish", rows.concat()).incomplete();
    let printed = |flags: &str, rows: &str| {
        let outcome = folder.run(flags, rows);
        let has_late = outcome.out.contains(r#""type":"late""#);
        assert_eq!(outcome.code, Some(if has_late { 3 } else { 0 }), "{}", outcome.err);
        outcome.out
    };
    for part in ["match\",\"pattern\":\"Absent", "match\",\"pattern\":\"Rising", "timeout", "late"]
    {
        whole.prints(part);
    }
    for cut in 0..=rows.len() {
        let flags = format!("--no-header --timeouts --state s{cut}");
        let before = printed(&flags, &rows[..cut].concat());
        let after = printed(&format!("{flags} --finish"), &rows[cut..].concat());
        assert_eq!(before + &after, whole.text(), "cut at {cut}");
    }
    let flags = "--no-header --timeouts --state each";
    let each = String::from_iter(rows.iter().map(|row| printed(flags, row)));
    assert_eq!(each + &printed(&format!("{flags} --finish"), ""), whole.text());
}

#[test]
fn the_summary_counts_this_run_and_says_what_is_kept() {
    let folder = begun();
    (folder.run("--state s", SECOND).tells("events: 1, matches: 1, timeouts: 0,"))
        .tells("saved to s: 1 run, 0 buffered events");
    (folder.run("--state s --out-of-order 1m", "user,status,at\n8,ok,5\n8,ok,6\n"))
        .tells("events: 2, matches: 0,")
        .tells("saved to s: 1 run, 2 buffered events");
    let again = folder.run("--state s", FIRST);
    again.tells("late: 1").tells("help: the saved state had already reached 1970-01-01T00:00:02Z");
    assert!(!again.err.contains("--sort"), "{}", again.err);
}

#[test]
fn a_finished_state_is_refused() {
    let folder = begun();
    let last = folder.run("--state s --finish --timeouts", "");
    assert_eq!(last.tells("saved to s: finished").each("/type"), json!(["timeout"]));
    folder.run("--state s", SECOND).fails("cannot resume from s: --finish has ended its input");
}

#[test]
fn a_parameter_is_kept_until_another_is_given() {
    let folder = Folder::new(LOGINS);
    let run = |flags: &str, rows| folder.run(&format!("--no-header --state s {flags}"), rows);
    run("--param bad=x", "1,x,1\n").text();
    assert_eq!(run("", "1,x,2\n").each("/key"), json!([1]));
    assert_eq!(run("--param bad=y", "2,x,3\n2,x,3\n3,y,4\n3,y,4\n").each("/key"), json!([3]));
}

#[test]
fn another_limit_is_an_edit() {
    let folder = Folder::new(&LOGINS.replace("within 10s;", "param w: duration = 1s; within w;"));
    assert_eq!(folder.run("--state s --param w=5s", FIRST).text(), "");

    assert_eq!(folder.run("--state s --param w=6s", SECOND).lines().len(), 1);
}

#[test]
fn a_pattern_can_be_added_but_not_left_out() {
    let folder = Folder::new(THREE);
    folder.run("--no-header --state s --pattern Pair", "0,0,0\n").text();
    folder.run("--no-header --state s", "0,0,1\n").tells("`Rising` starts anew").text();
    let saved = folder.bytes("s");
    folder.run("--state s --pattern Pair", "").fails("holds the pattern `Absent`");
    assert_eq!(folder.bytes("s"), saved);
    folder
        .run("--state s --pattern Pair --anew Absent --anew Rising", "")
        .tells("gives up the runs of `Rising`")
        .text();
    folder.run("--state s --pattern Pair", "").text();
}

#[test]
fn an_edit_is_carried_or_refused_and_one_flag_starts_a_pattern_anew() {
    let edited = |edits: &[(&str, &str)]| {
        edits.iter().fold(THREE.to_owned(), |text, it| text.replace(it.0, it.1))
    };
    let old = Folder::new(THREE);
    old.run("--no-header --state s", "0,0,0\n1,0,0\n2,9,3\n").text();

    let grown = ("k: u8, v: u8, t: i64", "t: i64, note: str, k: u8, v: u8");
    let carried = [grown, ("where v == 0;", "where v == 0 && k == 1;"), ("within 4s", "within 5s")];
    let new = Folder::new(&edited(&carried)).with("s", old.bytes("s"));
    let outcome = new.run("--no-header --state s", "9,x,3,7\n");
    assert_eq!(outcome.tells("abandoned: 1").each("/type"), json!(["abandoned", "match"]));
    assert_eq!(outcome.each("/key"), json!([0, 1]));

    let new = Folder::new(&edited(&[("within 6s;", "within 6s; unless v == 7;")]))
        .with("s", old.bytes("s"));
    new.run("--no-header --state s", "")
        .fails("`unless` is new\nhelp: undo that, or add --anew Rising");
    new.run("--no-header --state s --anew Rsing", "").fails("cannot resume");
    let outcome = new.run("--no-header --state s --anew Rising", "0,1,4\n0,2,5\n3,7,9\n");
    assert_eq!(outcome.each("/pattern"), json!(["Absent", "Absent"]));
}

#[test]
fn a_bad_row_saves_what_came_before_it() {
    let folder = Folder::new(LOGINS);
    folder
        .run("--state s", format!("{FIRST}x,fail,2\n"))
        .fails("<stdin>:3")
        .tells("saved to s: <stdin> was read up to and including the row at line 2");
    assert_eq!(folder.run("--state s", SECOND).each("/type"), json!(["match"]));
}

#[test]
fn a_file_that_is_not_this_state_is_refused_and_left_alone() {
    let sound = begun().bytes("s");
    let mut damaged = sound.clone();
    damaged[40] ^= 1;
    let mut newer = sound[..sound.len() - 4].to_vec();
    newer[8] = 9;
    newer.extend(crc32fast::hash(&newer).to_le_bytes());
    let changed = LOGINS.replace("10s;", "10s; unless user == 0;");
    for (pattern, bytes, why) in [
        (LOGINS, &b""[..], "it is empty"),
        (LOGINS, FIRST.as_bytes(), "this is not a snapshot"),
        (LOGINS, &sound[..50], "the end of the snapshot is missing"),
        (LOGINS, &damaged, "the snapshot is damaged"),
        (LOGINS, &newer, "the snapshot is in version 9"),
        (&changed, &sound, "the runs of `Twice` cannot be carried over its edit: `unless` is new"),
        (THREE, &sound, "the snapshot holds the pattern `Twice`"),
    ] {
        let folder = Folder::new(pattern).with("old/s", bytes);
        folder.run("--state old/s", SECOND).fails(&format!("cannot resume from old/s: {why}"));
        assert_eq!(folder.bytes("old/s"), bytes);
    }
}

#[test]
fn a_place_that_cannot_be_written_is_found_before_the_input_is_read() {
    let folder = Folder::new(LOGINS).with("folder/file", "");
    for path in ["missing/s", "missing/", "folder", "folder/file/s"] {
        let outcome = folder.run(&format!("--no-header --state {path}"), "7,fail,1\n7,fail,2\n");
        assert_eq!(outcome.fails(&format!("cannot write the state to {path}: ")).out, "");
    }
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = begun();
    let [state, link] = ["s", "link"].map(|name| folder.0.path().join(name));
    fs::set_permissions(&state, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("s", &link).unwrap();
    let saved = folder.bytes("s");
    folder.run("--state link", SECOND).prints("match");
    assert!(link.is_symlink() && folder.bytes("s") != saved);
    assert_eq!(state.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
