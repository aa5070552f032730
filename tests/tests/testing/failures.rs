//! Tests that fail, and what they then say.

use cep_dynamic::testing::Verdict;
use cep_runtime::cep;

cep! {
    event Login { user: u64, ok: bool, at: i64 }

    pattern Burst on Login {
        key user;
        time at in seconds;
        within 10s;
        begin fails{2} consecutive where !ok;
        emit { user };
    }

    #[should_panic(expected = "at #2, run 1 ends: its wait for another `fails` closes: `!ok` is false (ok = true)")]
    test the_condition_that_stopped_the_run for Burst {
        given Login { user: 7, ok: false, at: 1 };
        given Login { ok: true, at: 2 };
        expect match;
    }

    #[should_panic(expected = "{ user: 8 }, but the next was a match of `Burst` with { user: 7 }")]
    test another_value for Burst {
        given Login { user: 7, ok: false, at: 1 };
        given Login { at: 2 };
        expect match { user: 8 };
    }

    #[should_panic(expected = "nothing expects the match of `Burst` with { user: 7 }, nor 1 more")]
    test matches_that_nothing_expects for Burst {
        given Login { user: 7, ok: false, at: 1 };
        given Login { at: 2 };
        given Login { at: 3 };
    }

    #[should_panic(expected = "expected a match of `Burst`, but there was none")]
    test a_match_that_comes_only_later for Burst {
        given Login { user: 7, ok: false, at: 1 };
        expect match;
        given Login { at: 2 };
    }

    #[should_panic(expected = "the input ends while it waits for another `fails`")]
    test a_timeout_that_is_not_due for Burst {
        given Login { user: 7, ok: false, at: 1 };
        advance 9s;
        expect timeout;
    }
}

#[test]
fn the_interpreter_fails_them_at_the_same_steps() {
    let step = |(name, verdict)| match verdict {
        Verdict::Failed { step, .. } => step,
        _ => panic!("{name} does not fail"),
    };
    assert_eq!(Vec::from_iter(crate::verdicts::<Burst>().into_iter().map(step)), [2, 2, 1, 1, 2]);
}

#[test]
fn a_failure_names_the_line_of_its_step() {
    let panic = std::panic::catch_unwind(burst_matches_that_nothing_expects).unwrap_err();
    let message = panic.downcast::<String>().unwrap();
    let line = message.split("failures.rs:").nth(1).and_then(|it| it.split(':').next()).unwrap();
    let step = include_str!("failures.rs").lines().nth(line.parse::<usize>().unwrap() - 1);
    assert_eq!(step.unwrap().trim(), "given Login { at: 2 };");
}
