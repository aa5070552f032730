//! `cep test`

use crate::{Folder, LOGINS};

const TESTS: &str = r#"test two_failures for Twice {
    given Login { user: 7, status: "fail", at: 1 };
    given Login { at: 4 };
    expect match { took: 3 };
}
"#;

#[test]
fn tests_may_stand_in_another_file() {
    let folder = Folder::new(LOGINS).with("tests/t.cep", TESTS);
    folder
        .cep("test .")
        .prints("t.cep: two_failures for Twice ... ok")
        .prints("1 passed, 0 failed");
    folder.cep("test tests").fails("unknown pattern `Twice`");
}

#[test]
fn a_failure_shows_the_step_and_the_condition() {
    let tests = TESTS.replace("{ at: 4 }", r#"{ status: "ok", at: 4 }"#);
    let outcome = Folder::new(LOGINS).with("t.cep", tests).cep("test p.cep t.cep");
    assert_eq!(outcome.code, Some(1));
    for part in [
        "expected a match of `Twice` with { took: 3 }, but there was none\n --> t.cep:4:5",
        "Twice: no match in 2 events. Run 1 came nearest.",
        r#"at #2 (t.cep:3), run 1 ends: its wait for another `fails` closes: `status == bad` is false (status = "ok""#,
        "0 passed, 1 failed",
    ] {
        assert!(outcome.out.contains(part), "no {part:?} in:\n{}", outcome.out);
    }
}

#[test]
fn a_set_of_another_file_can_be_tested() {
    let folder = Folder::new(LOGINS).with("s.cep", "ruleset All { Twice }");
    folder.with("t.cep", TESTS.replace("for Twice", "for All")).cep("test .").prints("1 passed");
}

#[test]
fn what_needs_rust_is_skipped_and_named() {
    let rules = format!(
        "extern fn is_bad(str) -> bool = is_bad; {}",
        LOGINS.replace("status == bad", "is_bad(status)")
    );
    let outcome = Folder::new(&(rules + TESTS)).cep("test p.cep");
    outcome
        .prints("skipped, as it calls `is_bad`; `cargo test` runs it")
        .prints("0 passed, 0 failed, 1 skipped");
}

#[test]
fn a_filter_that_picks_nothing_fails() {
    let folder = Folder::new(&format!("{LOGINS}{TESTS} test other for Twice {{ expect match; }}"));
    folder.cep("test p.cep --filter two_").prints("1 passed, 0 failed");
    folder.cep("test p.cep --filter three").fails("no test has `three`");
}

#[test]
fn a_run_passes_over_tests() {
    let folder = Folder::new(&format!("{LOGINS}{TESTS}"));
    assert_eq!(folder.run("", "user,status,at\n1,fail,1\n1,fail,2\n").lines().len(), 1);
}

#[test]
fn a_test_that_passes_for_a_doubtful_reason_says_so() {
    let rules = "event E { n: u8, at: i64 }
        pattern Alone on E { time at; begin a; not_followed_by b within 1s; }
        test waits for Alone { given E { at: 1 }; }
        test late for Alone { given E { at: 9 }; given E { at: 1 }; advance 1ms; }
        test early for Alone { given E { at: 1 }; advance 999ms; }";
    Folder::new(rules)
        .cep("test p.cep")
        .prints("waits for Alone ... ok, but a match only waits for time to pass")
        .prints("late for Alone ... ok, but 1 of its events came late")
        .prints("early for Alone ... ok\n");
}
