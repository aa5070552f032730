//! Events and enums that one file declares and others use.

use crate::{BURST, EVENTS, Scratch, assert_has, places};

#[test]
fn an_event_brings_its_enums_from_any_file() {
    let (outcome, login) = EVENTS.split_once('\n').unwrap();
    let scratch =
        Scratch::with(&[("a/burst.cep", BURST), ("a/sub/login.cep", login), ("b/z.cep", outcome)]);
    scratch.compile(&["a", "b"]);
    assert_eq!(places(&scratch.error(&["a"])), ["a/burst.cep:5:37", "a/sub/login.cep:1:39"]);
}

#[test]
fn each_file_may_have_its_own_event_of_one_name() {
    let whole = format!("{EVENTS}{BURST}");
    let other = whole.replace("user", "account");
    Scratch::with(&[("in/a.cep", &whole), ("in/b.cep", &other)]).compile(&["in"]);
}

#[test]
fn a_name_that_two_other_files_declare_is_refused() {
    let scratch = Scratch::with(&[("in/a.cep", EVENTS), ("in/b.cep", EVENTS), ("in/c.cep", BURST)]);
    let error = scratch.error(&["in"]);
    assert_eq!(places(&error), ["in/c.cep:1:18", "in/c.cep:5:37"]);
    assert_has(&error, "`Login` is declared both in in/a.cep and in in/b.cep");
}

#[test]
fn an_enum_cannot_stand_in_for_that_of_another_file() {
    let burst = format!("{BURST}enum Outcome {{ Refused }}");
    let error = Scratch::with(&[("in/a.cep", EVENTS), ("in/b.cep", &burst)]).error(&["in"]);
    assert_eq!(places(&error), ["in/b.cep:1:18"]);
    assert_has(&error, "this needs the `Outcome` of in/a.cep, but in/b.cep declares another");
}

#[test]
fn a_pattern_cannot_have_the_name_of_what_its_file_uses() {
    let burst = BURST.replace("Burst", "Outcome");
    let error = Scratch::with(&[("in/a.cep", EVENTS), ("in/b.cep", &burst)]).error(&["in"]);
    assert_eq!(places(&error), ["in/b.cep:1:9"]);
}

#[test]
fn another_file_cannot_shadow_a_built_in_type() {
    let waits = "event E { d: duration } pattern P on E { processing_time; begin a where d > 1s; }";
    Scratch::with(&[("in/a.cep", "enum duration { Long }"), ("in/b.cep", waits)]).compile(&["in"]);
}

#[test]
fn a_public_pattern_needs_a_public_event() {
    let (events, burst) = (EVENTS.replace("pub ", ""), format!("pub {BURST}"));
    let error = Scratch::with(&[("in/a.cep", &events), ("in/b.cep", &burst)]).error(&["in"]);
    assert_eq!(places(&error), ["in/b.cep:1:22"]);
    assert_has(&error, "make it `pub` in in/a.cep");
}

#[test]
fn a_slip_is_answered_with_the_name_in_another_file() {
    let burst = BURST.replace("Login", "Logn");
    let error = Scratch::with(&[("in/a.cep", EVENTS), ("in/b.cep", &burst)]).error(&["in"]);
    assert_eq!(places(&error), ["in/b.cep:1:18"]);
    assert_has(&error, "did you mean `Login`?");
}

#[test]
fn a_mistake_in_a_shared_event_is_reported_once() {
    let scratch = Scratch::with(&[("in/b.cep", BURST), ("in/c.cep", BURST)]);
    let mistakes = [("u64", "u65"), ("user:", "user"), ("i64 }", "i64"), ("event", "evnt")];
    for (right, wrong) in mistakes {
        scratch.write("in/a.cep", EVENTS.replace(right, wrong));
        let error = scratch.error(&["in"]);
        assert!(matches!(places(&error)[..], [only] if only.starts_with("in/a.cep:2:")), "{error}");
    }
}

#[test]
fn a_file_that_breaks_off_is_reported() {
    let scratch = Scratch::with(&[("in/a.cep", EVENTS)]);
    for end in ["pub", "pattern", "event Other", "/* unfinished"] {
        scratch.write("in/b.cep", format!("{BURST}{end}"));
        let error = scratch.error(&["in"]);
        assert!(matches!(places(&error)[..], [only] if only.starts_with("in/b.cep:7:")), "{error}");
    }
}

#[test]
fn a_file_may_end_in_a_comment() {
    let (events, burst) = (format!("{EVENTS}// end"), format!("{BURST}// end"));
    Scratch::with(&[("in/a.cep", &events), ("in/b.cep", &burst)]).compile(&["in"]);
}

#[test]
fn imports_count_towards_the_limit_on_text() {
    let padding = format!("/// {}\n", "x".repeat(600_000));
    let (events, burst) = (format!("{padding}{EVENTS}"), format!("\n{padding}{BURST}"));
    let error = Scratch::with(&[("in/a.cep", &events), ("in/b.cep", &burst)]).error(&["in"]);
    assert_eq!(places(&error), ["in/b.cep:1:1"]);
    assert_has(&error, "longer than the limit");
}

#[test]
fn a_borrowed_pattern_keeps_the_constants_of_its_own_file() {
    let rule = |name: &str, limit: u8| {
        format!(
            "const LIMIT = {limit}; pattern {name} on Login {{ time at; begin login where user > LIMIT; }}"
        )
    };
    let scratch = Scratch::with(&[
        ("in/a.cep", EVENTS),
        ("in/b.cep", &rule("B", 1)),
        ("in/c.cep", &rule("C", 1)),
        ("in/d.cep", "ruleset D { B, C }"),
    ]);
    scratch.compile(&["in"]);
    scratch.write("in/c.cep", rule("C", 2));
    let error = scratch.error(&["in"]);
    assert_eq!(places(&error), ["in/d.cep:1:16"]);
    assert_has(&error, "this needs the `LIMIT` of in/c.cep, but in/b.cep declares another");
}

#[test]
fn an_emit_that_two_other_files_have_is_refused() {
    let rule = |name: &str| {
        format!("pattern {name} on Login {{ time at; begin login; emit Alarm {{ user }}; }}")
    };
    let siege = "pattern D on Alarm { begin alarm; }";
    let error = Scratch::with(&[
        ("in/a.cep", EVENTS),
        ("in/b.cep", &rule("B")),
        ("in/c.cep", &rule("C")),
        ("in/d.cep", siege),
    ])
    .error(&["in"]);
    assert_eq!(places(&error), ["in/d.cep:1:14"]);
    assert_has(&error, "`Alarm` is declared both in in/b.cep and in in/c.cep");
}
