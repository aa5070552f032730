//! Everyday rules on many events, with default settings. Quadratic state would reach a limit here.

use cep_dynamic::PatternSet;
use cep_runtime::{Matcher, Output, Pattern, Stats, cep};

use crate::{Ev, event};

cep! {
    event Ev = Ev { id: u32, key: u32, kind: char, v: i32, t: i64 }

    pattern Thousand on Ev { key key; time t; within 1h; skip past_last; begin a{1000}; }
    pattern BruteForce on Ev {
        key key;
        time t;
        within 1h;
        skip past_last;
        begin fails{3,} where kind == 'a';
        followed_by ok where kind == 'b';
    }
    pattern Session on Ev {
        key key;
        time t;
        skip past_last;
        begin a+ greedy gap 30m;
        emit { events: count(a), values: distinct(a.id) };
    }
    pattern Patient on Ev { time t; out_of_order 1h; begin a where kind == 'b'; }
}

fn run<P: Pattern<Event = Ev>>(
    mut matcher: Matcher<P>,
    events: impl Iterator<Item = Ev>,
    mut on_match: impl FnMut(P::Match<'_>),
) -> Stats {
    let mut sink = |output: Output<'_, P>| match output {
        Output::Match(found) => on_match(found),
        Output::Timeout(_) => {}
        _ => panic!("an event or a run was lost"),
    };
    events.for_each(|event| matcher.push(event, &mut sink));
    matcher.__check_invariants();
    matcher.finish(&mut sink);
    matcher.stats()
}

#[test]
fn a_count_of_a_thousand_matches_on_every_key() {
    let events = (0..9_000).map(|id| event(id, id % 9, 'a', id.into()));
    let stats = run(Matcher::<Thousand>::new(), events, |found| assert_eq!(found.a().len(), 1_000));
    assert_eq!((stats.matches, stats.timeouts), (9, 0));
}

#[test]
fn one_busy_user_costs_the_quiet_ones_nothing() {
    const BUSY: u32 = 50_000;
    let failures = (0..3_000).map(|id| (id % 1_000, 'a')).chain((0..BUSY).map(|_| (1_000, 'a')));
    let kinds = failures.chain((0..1_000).map(|user| (user, 'b')));
    let events = kinds.zip(0..).map(|((user, kind), id)| event(id, user, kind, id.into()));
    let matcher = Matcher::<BruteForce>::builder().without_timeouts().build();
    let stats = run(matcher, events, |found| assert_eq!(found.fails().len(), 3));

    // Each stretch of three or more times out, and so do the last two that are shorter.
    let stretches = u64::from(BUSY - 2) * u64::from(BUSY - 1) / 2;
    assert_eq!((stats.matches, stats.timeouts), (1_000, stretches + 2));
}

#[test]
fn a_long_session_is_one_whole_match() {
    let mut found = Vec::new();
    let events = (0..50_000).map(|id| event(id, 0, 'a', id.into()));
    run(Matcher::<Session>::new(), events, |it| found.push((it.emit().events, it.emit().values)));
    assert_eq!(found, [(50_000, 50_000)]);
}

#[test]
fn an_hour_of_disorder_loses_no_event() {
    const EVENTS: u32 = 1_300_000;
    let tick = |id| Ev { id, key: 0, name: String::new(), kind: 'a', v: 0, t: i64::from(id) * 3 };
    let stats = run(Matcher::<Patient>::new(), (0..EVENTS).map(tick), |_| {});
    assert_eq!(stats.processed, EVENTS.into());
}

#[test]
fn a_snapshot_grows_with_the_events_and_not_with_the_runs() {
    let size = |count: u32| {
        let mut set =
            load("within 1h; skip past_last; begin a{3,} where v >= 0; followed_by b where v < 0;");
        push_all(&mut set, (0..count).map(|id| (id, 1)));
        let snapshot = set.snapshot().unwrap();
        set.restore(&snapshot).unwrap();
        assert_eq!(set.stats("P").unwrap().live_runs, u64::from((count - 2) * (count - 1) / 2 + 2));
        snapshot.len()
    };
    assert!(size(10_000) < 12 * size(1_000));
}

fn load(body: &str) -> PatternSet {
    let mut set = PatternSet::with_settings(PatternSet::settings().without_timeouts());
    set.add(&format!("event E {{ t: u32, v: i64 }} pattern P on E {{ time t; {body} }}")).unwrap();
    set
}

fn push_all(set: &mut PatternSet, events: impl Iterator<Item = (u32, i64)>) {
    let ty = set.event_type("E").unwrap();
    for (t, v) in events {
        set.push(ty.record([t.into(), v.into()]).unwrap(), |_, _| {}).unwrap();
    }
}

#[test]
fn a_huge_float_that_has_left_the_window_leaves_the_sum_exact() {
    let mut set = load(
        "within 10ms; skip to_next; begin a+; having sum(a.v as f64 / 10.0) >= 1.0 && count(a) > 9;",
    );
    push_all(&mut set, (0..=100).map(|t| (t, if t == 0 { i64::MAX } else { 1 })));
    set.finish(|_, _| {});
    assert_eq!(set.stats("P").unwrap().matches, 92);
}

#[test]
fn each_family_finds_its_matches_on_a_sliding_window_under_each_skip() {
    // The values count up, and the last event has -1. The window then holds 9,999 events before it.
    let rules = [
        ("begin a{5000} where v >= 0; next b where v < 0;", [1, 1, 1, 1]),
        (
            "begin a{9000,} consecutive where v > (prev(v) ?? -1); next b where v < 0;",
            [1_000, 1_000, 1, 1],
        ),
        ("begin a+ greedy where v >= 0; followed_by b where v < 0;", [9_999, 9_999, 1, 2]),
        ("begin a{9990,} where v >= 0; followed_by b where v < 0;", [55, 10, 1, 1]),
        ("begin a+; having count(a) > 9999 && min(a.v) < 0;", [1, 1, 1, 1]),
        ("begin a+; having max(a.v) - min(a.v) > 15000 && sum(a.v) > 20000;", [9_998, 9_998, 1, 1]),
        ("begin a+; having distinct(a.v / 2) == 5001 && v < 0;", [1, 1, 1, 1]),
        ("begin a where v >= 0; followed_by b where 0 - v == a.v - 15000 && v < 0;", [1, 1, 1, 1]),
    ];
    for (rule, expected) in rules {
        let found = ["none", "to_next", "past_last", "to_last(a)"].map(|skip| {
            let mut set = load(&format!("within 10s; skip {skip}; {rule}"));
            push_all(&mut set, (0..20_000).map(|t| (t, t.into())).chain([(20_000, -1)]));
            set.finish(|_, _| {});
            let stats = set.stats("P").unwrap();
            assert_eq!(stats.dropped + stats.rejected, 0);
            stats.matches
        });
        assert_eq!(found, expected, "{rule}");
    }
}
