//! Snapshots of runs that share a loop. Version 1 has each with its own steps, and version 2 has logs.
//! Neither the fixtures nor the pattern below may ever be changed.

use cep_runtime::{Matcher, Output, PartialRun, cep};

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Try { user: u8, kind: char, t: i64 }

    pattern Retried on Try {
        key user;
        time t;
        within 30ms;
        skip to_next;
        allow quadratic_cost;
        begin hello where kind == 'h';
        followed_by fails{2,} gap 12ms where kind == 'f';
        followed_by ok{2} optional where kind == 'o';
        having count(fails) != 3 && first(fails.t) % 5 != 1;
    }
}

const KINDS: &str = "xhhfhhffhffofhhffhffoffofhfofhffooffhhfoffoo";
/// The snapshots were made after this many events.
const HISTORY: usize = 23;

fn events() -> impl Iterator<Item = Try> {
    KINDS.chars().zip(0..).map(|(kind, t)| Try { user: (t % 2) as u8, kind, t })
}

fn go_on(mut matcher: Matcher<Retried>) -> Vec<String> {
    let mut outputs = Vec::new();
    let mut sink = |output: Output<'_, Retried>| {
        outputs.push(match output {
            Output::Timeout(run) => format!("{run:?} {}", run.has_matched()),
            other => format!("{other:?}"),
        })
    };
    events().skip(HISTORY).for_each(|event| matcher.push(event, &mut sink));
    matcher.finish(&mut sink);
    outputs.sort();
    outputs
}

#[test]
fn both_versions_go_on_as_a_matcher_that_never_stopped() {
    let mut unbroken = Matcher::<Retried>::new();
    events().take(HISTORY).for_each(|event| unbroken.push(event, |_| {}));
    let (live_runs, expected) = (unbroken.stats().live_runs, go_on(unbroken));
    assert!(expected.len() > 20, "{expected:#?}");
    for fixture in [
        &include_bytes!("fixtures/loop.1.snapshot")[..],
        include_bytes!("fixtures/loop.2.snapshot"),
    ] {
        let mut restored = Matcher::<Retried>::new();
        restored.restore(fixture).unwrap();
        restored.__check_invariants();
        assert!(restored.stats().live_runs == live_runs && restored.stats().held_matches > 0);
        assert_eq!(go_on(restored), expected);
    }
}
