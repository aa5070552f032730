//! `having` and `unless`.

use cep_runtime::{Matcher, Output, PartialRun, Pattern, RunView, cep};

cep! {
    event Ev { who: u8, kind: char, text: str, at: i64 }

    pattern Longest on Ev {
        time at;
        within 10ms;
        skip past_last;
        begin a+ greedy where kind == 'a';
        having count(a) >= 3;
    }
    pattern Pairs on Ev {
        having count(a) == 2;
        time at;
        within 10ms;
        begin a{1,3} consecutive where kind == 'a';
    }
    pattern Absent on Ev {
        time at;
        begin a where kind == 'a';
        not_followed_by b within 5ms where kind == 'b';
        having a.at > 0;
    }
    // The last event is not stored yet when these are read.
    pattern Texts on Ev {
        time at;
        begin a;
        next b{2} consecutive;
        having max(b.text) == text
            && last(b.text) > a.text
            && prev(text) in b.text
            && distinct(b.text) == 2;
    }
    pattern Reset on Ev {
        key who;
        time at;
        within 10ms;
        skip past_last;
        unless kind == 'x';
        begin any_of (
            ( begin a where kind != 'b'; followed_by c where kind == 'c'; );
            b where kind == 'b';
        );
    }
    pattern Strict on Ev {
        time at;
        unless kind == 'x';
        begin a where kind == 'a';
        not_next b where kind == 'b';
    }
}

/// Each letter is an event, a millisecond after the last. A capital is of another key.
fn outputs<P: Pattern<Event = Ev>>(letters: &str) -> Vec<String> {
    let event = |(letter, at): (char, i64)| Ev {
        who: letter.is_uppercase().into(),
        kind: letter.to_ascii_lowercase(),
        text: letter.into(),
        at,
    };
    let times = |events: cep_runtime::Events<'_, P>| {
        String::from_iter(events.map(|it| it.1.at.to_string()))
    };
    let mut outputs = Vec::new();
    crate::drive(
        &mut Matcher::<P>::new(),
        letters.chars().zip(0..).map(event).collect(),
        &mut |output| {
            outputs.push(match output {
                Output::Match(found) => times(found.events()),
                Output::Timeout(run) => {
                    format!("timeout {} {}", times(run.events()), run.has_matched())
                }
                _ => panic!("an event or a run was lost"),
            });
        },
    );
    outputs
}

#[test]
fn a_run_that_is_refused_at_its_deadline_is_no_timeout() {
    assert_eq!(outputs::<Longest>("aa"), [""; 0]);
    assert_eq!(outputs::<Longest>("aaaa"), ["0123"]);
    assert_eq!(outputs::<Absent>("aa"), ["1"]);
}

#[test]
fn a_refused_run_goes_on_and_has_not_matched() {
    assert_eq!(outputs::<Pairs>("aa"), ["01", "timeout 01 true", "timeout 1 false"]);
}

#[test]
fn having_reads_texts_of_the_last_event() {
    assert_eq!(outputs::<Texts>("abcbddd"), ["012", "234"]);
}

#[test]
fn unless_ends_the_runs_of_its_key_and_lets_held_matches_go() {
    assert_eq!(outputs::<Reset>("abxc"), ["1", "timeout 3 false"]);
    assert_eq!(outputs::<Reset>("abXc"), ["03"]);
}

#[test]
fn an_event_that_meets_unless_completes_no_run() {
    assert_eq!(outputs::<Strict>("axay"), ["2"]);
}
