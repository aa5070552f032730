//! Which files are read and written, and how mistakes are shown.

use std::fs::{self, File};
use std::time::SystemTime;

use crate::{BURST, EVENTS, Scratch, WARNS, assert_has, places};

#[test]
fn a_file_is_compiled_without_its_neighbours() {
    let scratch = Scratch::with(&[("in/events.cep", EVENTS), ("in/broken.cep", "pattern")]);
    scratch.compile(&["in/events.cep"]);
    assert_eq!(scratch.outputs(), ["events"]);
}

#[test]
fn a_folder_is_compiled_with_its_subfolders() {
    let scratch = Scratch::with(&[
        ("in/events.cep", EVENTS),
        ("in/fraud/login burst.v2.CEP", BURST),
        ("in/empty.cep", ""),
        ("in/notes.txt", "not a pattern"),
        ("in/events.cep~", "a backup"),
        ("in/.#events.cep", "a lock"),
        ("in/.old/events.cep", "hidden"),
    ]);
    scratch.compile(&["in"]);
    assert_eq!(scratch.outputs(), ["empty", "events", "fraud/login burst.v2"]);
}

#[test]
fn a_file_that_is_named_twice_counts_once() {
    let scratch = Scratch::with(&[("in/events.cep", EVENTS), ("in/burst.cep", BURST)]);
    scratch.compile(&["in", "in/../in/events.cep"]);
    assert_eq!(scratch.outputs(), ["burst", "events"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_a_circle() {
    let scratch = Scratch::with(&[("common/events.cep", EVENTS), ("in/burst.cep", BURST)]);
    for (target, link) in [("../common", "in/common"), (".", "in/again"), (".", "in/and_again")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    scratch.compile(&["in"]);
    assert_eq!(scratch.outputs(), ["burst", "common/events"]);
}

#[test]
fn two_files_cannot_have_one_name() {
    let scratch = Scratch::with(&[("one/rules.cep", EVENTS), ("two/rules.cep", "")]);
    let expected = "error: cannot compile two/rules.cep: \
        one/rules.cep has the same name for `include_cep!`; rename one";
    assert_eq!(scratch.error(&["one", "two"]), expected);
    assert_eq!(scratch.error(&["two"]), expected, "also in a second call");
}

#[test]
fn a_missing_path_is_named() {
    let error = Scratch::with(&[]).error(&["paterns"]);
    assert!(error.starts_with("error: cannot read paterns: "), "{error}");
}

#[test]
fn a_folder_without_patterns_earns_a_warning() {
    let scratch = Scratch::with(&[("in/burst.cep.txt", BURST)]);
    let warnings = scratch.builder(&["in"]).try_compile().unwrap();
    assert_has(&warnings.concat(), "warning: there is no .cep file in ");
}

#[test]
fn other_encodings_are_refused() {
    let scratch = Scratch::with(&[]);
    scratch.write("in/latin.cep", b"\n\n// caf\xE9\n");
    assert_eq!(
        scratch.error(&["in"]),
        "error: cannot read in/latin.cep: line 3 is not UTF-8; save the file as UTF-8"
    );
}

#[test]
fn a_huge_file_is_refused() {
    let scratch = Scratch::with(&[("in/huge.cep", &" ".repeat(2 << 20))]);
    assert_has(&scratch.error(&["in"]), "in/huge.cep: it is longer than the limit");
}

#[test]
fn every_mistake_is_shown_in_its_own_file() {
    let scratch = Scratch::with(&[
        ("in/a.cep", &format!("{EVENTS}{}", BURST.replace("key user", "key usr"))),
        ("in/sub/b.cep", &WARNS.replace("time at", "time when")),
    ]);
    let error = scratch.error(&["in"]);
    assert_eq!(places(&error), ["in/a.cep:4:9", "in/sub/b.cep:3:10"]);
    assert_has(&error, "4 |     key usr;\n  |         ^^^\n");
    assert_has(&error, "did you mean `user`?");
    assert_eq!(scratch.outputs(), [""; 0]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let scratch = Scratch::with(&[("in/a.cep", &windows(EVENTS)), ("in/b.cep", &windows(BURST))]);
    scratch.compile(&["in"]);

    for mistaken in [BURST.replace("on Login", "on Logon"), BURST.replace("10s", "soon")] {
        scratch.write("in/b.cep", &mistaken);
        let plain = scratch.error(&["in"]);
        scratch.write("in/b.cep", windows(&mistaken));
        assert_eq!(scratch.error(&["in"]), plain);
    }
}

#[test]
fn a_warning_fails_the_build_only_if_denied() {
    let scratch = Scratch::with(&[("in/endless.cep", WARNS)]);
    let error = scratch.builder(&["in"]).deny_warnings().try_compile().unwrap_err().to_string();
    assert_eq!(scratch.outputs(), [""; 0]);

    let warnings = scratch.builder(&["in"]).try_compile().unwrap();
    assert_eq!(scratch.outputs(), ["endless"]);
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    assert_has(warning, "endless.cep:5:");
    assert_eq!(
        error,
        format!("{warning}\n\nerror: `deny_warnings` makes a warning fail the build")
    );

    scratch.write("in/endless.cep", WARNS.replace("time at;", "time at; allow endless_wait;"));
    scratch.builder(&["in"]).deny_warnings().try_compile().unwrap();
}

#[test]
fn only_outputs_that_change_are_written() {
    let files =
        [("in/events.cep", EVENTS), ("in/burst.cep", BURST), ("in/other.cep", "enum E { A }")];
    let scratch = Scratch::with(&files);
    let written = || {
        scratch.compile(&["in"]);
        let mut names = scratch.outputs();
        names.retain(|name| {
            let path = scratch.path(&format!("out/cep/{name}.cep"));
            let output = File::options().write(true).open(path).unwrap();
            let modified = output.metadata().unwrap().modified().unwrap();
            output.set_modified(SystemTime::UNIX_EPOCH).unwrap();
            modified != SystemTime::UNIX_EPOCH
        });
        names
    };
    assert_eq!(written(), ["burst", "events", "other"]);
    assert_eq!(written(), [""; 0]);
    scratch.write("in/burst.cep", BURST.replace("10s", "20s"));
    assert_eq!(written(), ["burst"]);
    scratch.write("in/events.cep", EVENTS.replace("u64", "u32"));
    assert_eq!(written(), ["burst", "events"]);
}

#[test]
fn the_output_of_a_removed_file_goes() {
    let scratch = Scratch::with(&[("one/a.cep", ""), ("one/sub/b.cep", ""), ("two/c.cep", "")]);
    scratch.compile(&["one"]);
    scratch.compile(&["two"]);
    assert_eq!(scratch.outputs(), ["a", "c", "sub/b"]);

    fs::remove_file(scratch.path("one/sub/b.cep")).unwrap();
    scratch.compile(&["one"]);
    assert_eq!(scratch.outputs(), ["a", "c"]);
}

#[test]
fn the_users_files_in_the_output_folder_are_safe() {
    let scratch = Scratch::with(&[("out/cep/events.cep", EVENTS), ("in/other.cep", "")]);
    scratch.compile(&["in"]);
    assert_has(&scratch.error(&["out/cep"]), "another file is in the way");
    assert_eq!(fs::read_to_string(scratch.path("out/cep/events.cep")).unwrap(), EVENTS);
}

#[test]
fn outputs_are_not_taken_for_patterns() {
    let scratch = Scratch::with(&[("events.cep", EVENTS)]);
    scratch.compile(&["."]);
    scratch.compile(&["."]);
    assert_eq!(scratch.outputs(), ["events"]);
}
