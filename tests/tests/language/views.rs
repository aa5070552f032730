//! The typed accessors of matches and partial runs.

use cep_runtime::{Matcher, Output, PartialRun, cep};

use crate::{drive, matches};

cep! {
    event Step { kind: char, who: str, at: i64 }

    pattern Walk on Step {
        key who;
        time at;
        within 10ms;
        allow overlapping_matches, quadratic_cost;
        begin a where kind == 'a';
        next b? where kind == 'b';
        next c where kind == 'c';
        next d* consecutive where kind == 'd';
    }

    pattern Pairs on Step {
        time at;
        begin ( begin a where kind == 'a'; next b{1} where kind == 'b'; ){2} consecutive;
        next c{1} where kind == 'c';
    }
}

fn steps(kinds: &str) -> Vec<Step> {
    kinds.chars().zip(0..).map(|(kind, at)| Step { kind, who: "ada".into(), at }).collect()
}

fn times<'a>(events: impl ExactSizeIterator<Item = &'a Step>) -> (usize, Vec<i64>) {
    (events.len(), events.map(|step| step.at).collect())
}

#[test]
fn a_match_gives_an_event_an_option_or_an_iterator() {
    let read = |found: WalkMatch<'_>| {
        let (a, b, c): (&Step, Option<&Step>, &Step) = (found.a(), found.b(), found.c());
        (a.at, b.map(|b| b.at), c.at, times(found.d()))
    };
    assert_eq!(matches::<Walk, _>(steps("ac"), read), [(0, None, 1, (0, vec![]))]);
    assert_eq!(matches::<Walk, _>(steps("abcdd"), read)[2], (0, Some(1), 2, (2, vec![3, 4])));
}

#[test]
fn a_match_gives_its_events_key_and_time() {
    let found = matches::<Walk, _>(steps("acd"), |found| {
        let events: Vec<_> =
            found.events().map(|(stage, step)| format!("{stage}{}", step.at)).collect();
        format!("{} {} {}", found.key(), events.concat(), found.time().as_millis())
    });
    assert_eq!(found, ["ada a0c1 1", "ada a0c1d2 2"]);
}

#[test]
fn a_stage_in_a_repeated_group_gives_an_iterator() {
    let found = matches::<Pairs, _>(steps("ababc"), |found| {
        (times(found.a()), times(found.b().rev()), found.c().at)
    });
    assert_eq!(found, [((2, vec![0, 2]), (2, vec![3, 1]), 4)]);
}

#[test]
fn a_partial_run_is_sure_only_of_its_first_stage() {
    let timeouts = |kinds| {
        let mut runs = Vec::new();
        drive(&mut Matcher::<Walk>::new(), steps(kinds), &mut |output| {
            if let Output::Timeout(run) = output {
                let (a, c): (&Step, Option<&Step>) = (run.a(), run.c());
                assert_eq!((run.key(), run.time().as_millis()), ("ada", 10));
                runs.push((a.at, c.map(|c| c.at), run.d().len(), run.has_matched()));
            }
        });
        runs
    };
    assert_eq!(timeouts("ab"), [(0, None, 0, false)]);
    assert_eq!(timeouts("acd"), [(0, Some(1), 1, true)]);
}
