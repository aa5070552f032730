use std::collections::BTreeSet;

use cep_dynamic::PatternSet;
use cep_runtime::{Builder, Fixed, Matcher, Output, Pattern, RunView, cep};

use crate::{Ev, NOTHING, Probe, event};

cep! {
    event Ev = Ev { id: u32, key: u32, kind: char, t: i64 }

    pattern Pair on Ev {
        key key;
        time t;
        within 1h;
        begin a where kind == 'a';
        followed_by b where kind == 'b';
    }
    pattern Three on Ev { time t; begin a{3} consecutive; }
    pattern Streak on Ev {
        time t;
        allow overlapping_matches;
        begin a where kind == 'a';
        next b+ consecutive where kind == 'b';
    }
    pattern Subsets on Ev {
        time t;
        within 1h;
        allow multiplying_runs;
        begin a+ combinations where kind == 'a';
        followed_by b where kind == 'b';
    }
    pattern Session on Ev { key key; time t; skip past_last; begin a+ greedy gap 10ms; }
    pattern Rising on Ev {
        key key;
        time t;
        skip past_last;
        allow quadratic_cost;
        begin a+ greedy gap 10ms where t > (last(a.t) ?? -1);
    }
    pattern Retries on Ev {
        key key;
        time t;
        within 1h;
        skip past_last;
        begin a{2,} where kind == 'a';
        followed_by b where kind == 'b';
    }
    pattern Held on Ev {
        key key;
        time t;
        within 1h;
        skip to_next;
        begin a where kind == 'a';
        followed_by b where kind == 'b' && id == a.id + 1;
    }
}

#[test]
fn of_keys_that_hold_as_much_the_senior_one_pays() {
    let stream = "a1@0 a2@1 a3@2 b1@3 b2@4";
    let expected = ["dropped 0 @2 Runs", "match 1 4 @4"];
    assert_eq!(Probe(Matcher::<Pair>::builder().max_runs(2).build()).push(stream), expected);
    assert_eq!(Probe::<Pair, Fixed<2, 8>>::new().push(stream), expected);
}

#[test]
fn the_key_that_holds_the_most_pays_and_never_a_quiet_one() {
    fn check<P: Pattern<Event = Ev>>(builder: Builder<P>) {
        let mut matcher = builder.build();
        let quiet = |kind| (1..=5).map(move |key| (key, kind));
        let kinds = quiet('a').chain(quiet('a')).chain([(0, 'a'); 200]).chain(quiet('b'));
        let (mut matched, mut payers) = (BTreeSet::new(), BTreeSet::new());
        for ((key, kind), id) in kinds.zip(0..) {
            matcher.push(event(id, key, kind, id.into()), |output| match output {
                Output::Match(run) => matched.extend(run.events().map(|it| it.1.key)),
                Output::Dropped(run, _) => payers.extend(run.events().map(|it| it.1.key)),
                _ => panic!("an event was lost"),
            });
            matcher.__check_invariants();
        }
        assert_eq!(
            (Vec::from_iter(matched), Vec::from_iter(payers)),
            (vec![1, 2, 3, 4, 5], vec![0])
        );
    }
    check(Matcher::<Pair>::builder().max_runs(40));
    check(Matcher::<Pair>::builder().max_events(40));
    check(Matcher::<Retries>::builder().max_runs(40));
    check(Matcher::<Retries>::builder().max_events(40));
}

#[test]
fn a_match_that_a_drop_may_have_shortened_is_given_up_too() {
    fn check<P: Pattern<Event = Ev>>() {
        let mut probe = Probe(Matcher::<P>::builder().max_events(3).build());
        let outputs = [probe.push("a@0 a@1 a@2 a@3 a@50 a@51"), probe.finish()].concat();
        assert_eq!(
            outputs,
            ["dropped 0 1 2 @3 Events", "dropped 1 2 3 @13 Events", "match 4 5 @61"]
        );
    }
    check::<Session>();
    check::<Rising>();
}

#[test]
fn a_key_that_lost_all_it_had_comes_back_in_doubt() {
    fn check<P: Pattern<Event = Ev>>() {
        let mut probe = Probe(Matcher::<P>::builder().max_events(2).build());
        assert_eq!(
            [probe.push("a1@0 a2@1 a3@2 a1@9 a1@50"), probe.finish()].concat().join(", "),
            "dropped 0 @2 Events, dropped 1 @9 Events, dropped 2 @12 Events, dropped 3 @19 Events, match 4 @60"
        );
    }
    check::<Session>();
    check::<Rising>();
}

#[test]
fn that_doubt_survives_a_restart() {
    let session = |events: &[(u32, u32)], snapshot: Option<&[u8]>| {
        let mut set = PatternSet::with_settings(PatternSet::settings().max_events(2));
        set.add("event E { k: u32, t: u32 } pattern P on E { key k; time t; skip past_last; begin a+ greedy gap 10ms; }").unwrap();
        snapshot.inspect(|snapshot| set.restore(snapshot).unwrap());
        let ty = set.event_type("E").unwrap();
        for &(key, time) in events {
            set.push(ty.record([key.into(), time.into()]).unwrap(), |_, _| {}).unwrap();
        }
        set
    };
    let before = session(&[(1, 0), (2, 0), (2, 5)], None).snapshot().unwrap();
    let mut after = session(&[(1, 9)], Some(&before));
    after.finish(|_, _| {});
    assert_eq!(after.stats("P").unwrap().matches, 0);
}

#[test]
fn a_run_that_ends_makes_room_for_the_one_that_the_same_event_starts() {
    let outputs = Probe(Matcher::<Three>::builder().max_runs(2).build()).push("a@0 a@1 a@2 a@3");
    assert_eq!(outputs, ["match 0 1 2 @2", "match 1 2 3 @3"]);
}

#[test]
fn a_match_that_does_not_go_on_needs_no_room() {
    assert_eq!(Probe::<Pair, Fixed<1, 1, 0>>::new().push("a@0 b@1"), ["match 0 1 @1"]);
}

#[test]
fn each_limit_is_named() {
    let builder = Matcher::<Streak>::builder;
    let stream = "a@0 b@1 b@2";
    assert_eq!(
        Probe(builder().max_events(2).build()).push(stream),
        ["match 0 1 @1", "dropped 0 1 @2 Events"]
    );
    assert_eq!(Probe(builder().max_steps(0).build()).push(stream), ["dropped 0 1 @1 Steps"]);
    assert_eq!(Probe(builder().max_runs(0).build()).push(stream), ["rejected 0 NoRoom(Runs)"]);
}

#[test]
fn giving_up_a_run_lets_held_matches_go() {
    let mut probe = Probe(Matcher::<Held>::builder().max_runs(3).build());
    assert_eq!(probe.push("a@0 a@1 b@2 a9@3"), NOTHING);
    assert_eq!(probe.push("a9@4"), ["dropped 0 @4 Runs", "match 1 2 @2"]);
}

#[test]
fn a_stalled_watermark_ends_in_rejections() {
    let mut probe = Probe(Matcher::<Pair>::builder().manual_watermarks().max_buffered(2).build());
    assert_eq!(probe.push("a@1 b@2 a@3"), ["rejected 2 NoRoom(Buffered)"]);
    let stats = probe.0.stats();
    assert_eq!((stats.events, stats.processed, stats.buffered, stats.rejected), (3, 0, 2, 1));
    assert_eq!(probe.flush(), ["match 0 1 @2"]);
}

#[test]
fn combinations_on_a_long_run_stay_within_the_limit() {
    let mut matcher = Matcher::<Subsets>::builder().max_runs(1_000).build();
    for id in 0..100 {
        matcher.push(event(id, 0, 'a', 0), |_| {});
        assert!(matcher.stats().live_runs <= 1_000);
    }
    let stats = matcher.stats();
    assert!(stats.dropped > 0 && stats.live_runs > 250 && stats.rejected == 0, "{stats:?}");
}

#[test]
fn a_run_of_a_million_events_is_read_and_freed_without_recursion() {
    const LENGTH: u32 = 1_000_000;
    let (mut matcher, mut longest) = (Matcher::<Streak>::new(), 0);
    matcher.push(event(0, 0, 'a', 0), |_| {});
    for id in 1..=LENGTH {
        matcher.push(event(id, 0, 'b', 0), |output| match output {
            Output::Match(found) if id == LENGTH => {
                longest = found.b().zip(1..).filter(|(b, id)| b.id == *id).count()
            }
            _ => {}
        });
    }
    matcher.push(event(0, 0, 'x', 0), |_| {});
    assert_eq!((longest, matcher.stats().live_runs), (LENGTH as usize, 0));
}
