//! Patterns that share a buffer come and go without harm to each other.

use cep_dynamic::{Builder, PatternSet, RuleOutput, Timestamp};
use cep_runtime::{Matcher, Rejection};

use crate::{load, show};

const TEXT: &str = "
    event Tick { n: i32, at: i64 }
    event Tock { at: i64 }
    pattern One on Tick { time at; out_of_order 10ms; begin tick where n == 1; }
    pattern Two on Tick { time at; out_of_order 10ms; begin tick where n == 2; }
    pattern Lone on Tock { time at; begin tock; not_followed_by again within 5ms; }";

fn tick(set: &PatternSet, n: i32, at: i64) -> cep_dynamic::Record {
    set.event_type("Tick").unwrap().record([n.into(), at.into()]).unwrap()
}

#[test]
fn a_pattern_that_goes_matches_the_shared_buffer_for_itself_alone() {
    let (mut set, mut log) = (load(TEXT), Vec::new());
    let mut sink = |rule: &str, output: cep_dynamic::Output<'_>| log.push(show(rule, &output));
    for (n, at) in [(1, 5), (2, 6)] {
        set.push(tick(&set, n, at), &mut sink).unwrap();
    }
    set.remove("One", &mut sink).unwrap();
    set.push(tick(&set, 2, 3), &mut sink).unwrap();
    set.finish(&mut sink);
    assert_eq!(log, ["One match 5", "Two match 3", "Two match 6"]);
    assert_eq!(Vec::from_iter(set.patterns()), ["Two", "Lone"]);
}

#[test]
fn as_the_rules_of_a_matcher_a_set_has_one_watermark_and_state_for_each_key() {
    let set = load(TEXT);
    let tock = set.event_type("Tock").unwrap().record([0.into()]).unwrap();
    let records = [tock, tick(&set, 2, 9), tick(&set, 1, 4), tick(&set, 1, 30), tick(&set, 2, 1)];
    let stranger =
        load("event Tick { at: i64 }").event_type("Tick").unwrap().record([0.into()]).unwrap();
    let builder = Builder::from(set);
    for cut in 0..records.len() {
        let new = || builder.clone().build().with_state::<u8>(std::time::Duration::MAX);
        let (mut matcher, mut log) = (new(), Vec::new());
        let mut sink = |RuleOutput { rule, output }: RuleOutput<'_>,
                        mut state: cep_runtime::KeyState<'_, u8>| {
            state.set(state.get().map_or(1, |it| it + 1));
            log.push(format!("{} #{}", show(rule, &output), state.get().unwrap()));
        };
        for (place, record) in records.iter().enumerate() {
            if place == cut {
                let snapshot = matcher.snapshot().unwrap();
                matcher = new();
                matcher.restore(&snapshot).unwrap();
            }
            matcher.push(record.clone(), &mut sink);
        }
        assert_eq!(matcher.matcher().stats().watermark, Timestamp::from_millis(20));
        matcher.finish(&mut sink);
        let late = "Late(Tick { n: 2, at: 1 })";
        let expected = [
            "One match 4 #1",
            "Lone match 5 #1",
            "Two match 9 #1",
            &format!("One {late} #2"),
            &format!("Two {late} #2"),
            "One match 30 #3",
        ];
        assert_eq!(log, expected);
        let each = matcher
            .matcher()
            .stats_by_rule()
            .into_iter()
            .map(|(name, it)| (name, it.late, it.matches));
        assert_eq!(
            Vec::from_iter(each),
            [("One".into(), 1, 2), ("Two".into(), 1, 1), ("Lone".into(), 1, 1)]
        );
    }

    let (mut matcher, mut causes): (Matcher<PatternSet>, _) = (builder.build(), Vec::new());
    matcher.push(stranger, |it| {
        causes.push(matches!(it.output, cep_dynamic::Output::Rejected(_, Rejection::Undeclared)))
    });
    assert_eq!(causes, [true]);
}
