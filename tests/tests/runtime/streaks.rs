//! What `choose` costs on long streaks, and what it does at the limits.

use std::cell::Cell;

use cep_runtime::{Fixed, Matcher, Output, Pattern, RunView, Storage, Timestamp, cep};
use fastrand::Rng;

use crate::{Ev, Probe, event};

thread_local! {
    static TRIES: Cell<u32> = const { Cell::new(0) };
}

fn counted(holds: bool) -> bool {
    TRIES.set(TRIES.get() + 1);
    holds
}

cep! {
    event Ev = Ev { id: u32, key: u32, kind: char, v: i32, t: i64 }
    extern fn counted(bool) -> bool = counted;

    // A condition with `prev` is tried for each run that is offered the event.
    pattern Rise on Ev {
        key key;
        time t;
        choose preferred;
        skip past_last;
        allow quadratic_cost;
        begin start;
        next rise+ consecutive where kind == 'a' && counted(t >= prev(t));
        next end where kind == 'b' && sum(rise.v) >= start.v;
    }
    pattern Level on Ev {
        time t;
        choose preferred;
        skip past_last;
        allow quadratic_cost;
        begin start;
        next level+ consecutive where kind == 'a' && counted(v + 7 > start.v);
        next end where kind == 'b';
    }
    pattern Bounded on Ev {
        key key;
        time t;
        within 30ms;
        choose preferred;
        allow quadratic_cost;
        begin one+ consecutive where kind == 'a';
        next other+ consecutive where kind == 'a' && counted(t >= prev(t));
        next end where kind == 'b' && count(run) % 3 == 0;
        next rest* consecutive where kind == 'c';
    }
    pattern Resuming on Ev {
        time t;
        choose preferred;
        skip to_last(b);
        allow empty_skip_target;
        begin any_of (
            (
                begin s where kind == 's';
                next a+ consecutive where kind == 'a';
                next b where kind == 'b';
            );
            ( begin body+ consecutive where kind in ['a', 'b']; next end where kind == 'e'; );
        );
    }
    pattern Marked on Ev {
        time t;
        within 5ms;
        choose preferred;
        begin any_of (
            mark where kind == 'm';
            ( begin body+ consecutive where kind != 'e'; next end where kind == 'e'; );
        );
    }
    pattern Many on Ev {
        time t;
        choose newest;
        begin a{1,20} combinations where kind == 'a';
        followed_by b where kind == 'b';
    }
    pattern Latest on Ev {
        key key;
        time t;
        choose newest;
        begin a{3} where kind == 'a';
        followed_by_any b where kind == 'b';
    }
}

/// How often conditions are tried in a streak of that length, and how many matches it has.
fn work<P: Pattern<Event = Ev>>(length: u32, last: char) -> (u32, u64) {
    let mut matcher = Matcher::<P>::new();
    TRIES.set(0);
    for id in 0..=length {
        matcher.push(event(id, 0, if id < length { 'a' } else { last }, id.into()), |_| {});
    }
    assert_eq!(matcher.stats().dropped, 0);
    (TRIES.get(), matcher.stats().matches)
}

#[test]
fn a_streak_that_fails_is_matched_once_for_each_value_that_its_condition_reads() {
    let (tries, found) = work::<Level>(2_000, 'x');
    assert!(tries < 2_000 * 7 * 3 && found == 0, "{tries} {found}");
}

#[test]
fn the_work_for_a_streak_is_linear_whether_it_matches_or_not() {
    for (last, matches) in [('b', 1), ('x', 0)] {
        let (tries, found) = work::<Rise>(2_000, last);
        assert!((2_000..10_000).contains(&tries) && found == matches, "{tries} {found}");
    }
}

#[test]
fn a_streak_that_outlasts_within_is_not_tried_again() {
    let (tries, _) = work::<Bounded>(2_000, 'x');
    assert!(tries < 2_000 * 80, "{tries}");
}

#[test]
fn a_quiet_key_in_a_streak_does_not_hold_back_the_outputs_of_others() {
    let mut probe = Probe::<Rise>::new();
    probe.push("a1@1 a1@2 a1@3 a1@4 a1@5 x2@50 x2@100");
    assert_eq!(probe.0.output_watermark(), Timestamp::from_millis(100));
    assert_eq!(probe.push("b1@101"), ["match 0 1 2 3 4 0 @101"]);
}

#[test]
fn a_run_goes_on_when_a_skip_drops_the_one_that_it_followed() {
    let found = Probe::<Resuming>::new().push("s@0 a@1 a@2 b@3 a@4 e@5");
    assert_eq!(found, ["match 0 1 2 3 @3", "match 3 4 5 @5", "match 4 5 @5"]);
}

#[test]
fn runs_go_on_when_their_scout_makes_way_for_a_match() {
    let found = Probe::<Marked>::new().push("a@0 a@3 a@4 a@5 m@6 e@7");
    let expected = ["match 1 2 3 4 5 @7", "match 2 3 4 5 @7", "match 3 4 5 @7", "match 4 @6"];
    assert_eq!(found, expected);
}

#[test]
fn the_newest_runs_need_no_within_to_stay_few() {
    let mut probe = Probe::<Latest, Fixed<8, 16, 16>>::new();
    assert_eq!(probe.push_all((0..500).map(|id| event(id, 0, 'a', 0)).collect()), crate::NOTHING);
    assert_eq!(probe.push_all(vec![event(500, 0, 'b', 0)]), ["match 497 498 499 500 @0"]);
}

/// Each event makes twins of far more kinds than are searched without hashing.
#[test]
fn the_newest_of_many_kinds_of_runs_are_kept() {
    let mut probe = Probe::<Many>::new();
    probe.push_all((0..40).map(|id| event(id, 0, 'a', 0)).collect());
    let mut found = probe.push_all(vec![event(40, 0, 'b', 0)]);
    found.sort_by_key(String::len);
    let newest = |count: u32| String::from_iter((40 - count..=40).map(|id| format!("{id} ")));
    assert_eq!(found, Vec::from_iter((1..=20).map(|count| format!("match {}@0", newest(count)))));
}

/// For each of three keys, its matches and whether anything of it was reported as lost.
fn outcomes<P: Pattern<Event = Ev>, S: Storage>(seed: u64) -> [(Vec<Vec<u32>>, bool); 3] {
    let (mut matcher, mut rng) = (Matcher::<P, S>::new(), Rng::with_seed(seed));
    let (mut keys, mut dropped) = ([const { (Vec::new(), false) }; 3], 0);
    let key_of = |event: &Ev| event.key as usize;
    let mut sink = |output: Output<'_, P>| match output {
        Output::Match(run) => {
            let key = key_of(run.events().next().unwrap().1);
            keys[key].0.push(run.events().map(|it| it.1.id).collect());
        }
        Output::Dropped(run, _) => {
            dropped += 1;
            keys[key_of(run.events().next().unwrap().1)].1 = true;
        }
        Output::Rejected(event, _) => keys[key_of(&event)].1 = true,
        Output::Forgotten(event, _) => keys[key_of(event)].1 = true,
        _ => panic!("{}", crate::show(output)),
    };
    for id in 0..40 {
        let kind = rng.choice(['a', 'a', 'a', 'a', 'a', 'b', 'c']).unwrap();
        matcher.push(event(id, rng.u32(..3).min(rng.u32(..3)), kind, id.into()), &mut sink);
        matcher.__check_invariants();
    }
    matcher.finish(&mut sink);
    assert_eq!((matcher.stats().dropped, matcher.stats().live_runs), (dropped, 0));
    keys
}

#[test]
fn at_the_limits_of_fixed_storage_a_key_is_right_or_its_loss_is_reported() {
    fn check<P: Pattern<Event = Ev>, S: Storage>() {
        let mut losses = 0;
        for seed in 0..60 {
            let expected = outcomes::<P, cep_runtime::Pooled>(seed);
            for (found, expected) in outcomes::<P, S>(seed).into_iter().zip(expected) {
                assert!(found.1 || found == expected, "seed {seed}: {found:?} {expected:?}");
                losses += u32::from(found.1);
            }
        }
        assert!(losses > 10, "{losses}");
    }
    check::<Bounded, Fixed<1, 1, 1>>();
    check::<Bounded, Fixed<12, 40, 200>>();
    check::<Bounded, Fixed<60, 10, 200>>();
    check::<Bounded, Fixed<60, 40, 24>>();
    check::<Latest, Fixed<7, 12, 12>>();
}
