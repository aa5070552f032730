//! What matching asks of the allocator.

use allocation_counter::measure;
use cep_dynamic::PatternSet;
use cep_runtime::{Matcher, Output, Pattern, RunView, cep};

#[derive(Clone, Copy)]
struct Ev {
    user: &'static str,
    number: u64,
    kind: char,
    t: i64,
}

cep! {
    event Ev = Ev { user: str, number: u64, kind: char, t: i64 }

    pattern Busy on Ev {
        key user;
        time t;
        out_of_order 20ms;
        within 60ms;
        skip to_last(b);
        allow quadratic_cost;
        begin a where kind == 'a';
        followed_by b{1,3} gap 25ms where kind == 'b' && user >= (min(b.user) ?? "");
        not_followed_by c where kind == 'c';
        emit { user, first: first(b.user), taken: count(b) };
    }

    pattern Varied on Ev {
        time t;
        out_of_order 20ms;
        within 30ms;
        skip past_last;
        unless kind == 'c' && user == "ed";
        allow quadratic_cost;
        begin a{2,4} where kind == 'b' && !(user in a.user);
        followed_by all_of (
            b where kind == 'a';
            any_of ( c where kind == 'c'; x where user in a.user; );
        );
        having distinct(a.user) > 2 && sum(len(a.user) * 2) > 12;
        emit { users: distinct(a.user), longest: max(if a.t > 0 { a.user } else { "" }) };
    }

    pattern Shared on Ev {
        key user;
        time t;
        out_of_order 20ms;
        within 200ms;
        skip past_last;
        allow skip_across_joins;
        begin a{3,} where kind != 'c';
        followed_by b where kind == 'c' && t % 5 == last(a.t) % 5;
        having distinct(a.t % 7) > 3 && sum(a.t % 3) > 4;
    }

    table watched: set<str>;

    pattern Looking on Ev {
        param least: i64 = 2;
        key upper(user);
        time t;
        out_of_order 20ms;
        within 50ms;
        skip to_next;
        mute 5ms renewed;
        window recent 80ms by t % 2
            where user ilike "*N" || lower(user) matches "^b.b$" || user in watched;
        begin a by t % 2 where kind == 'a' && lower(user) in lower(recent.user);
        followed_by b by t % 3 where kind == 'b' && t != (lag(t, 2) ?? 0);
        having distinct(recent.t % 5) >= least;
        emit {
            least,
            kinds: collect(recent.kind),
            total: sum(recent.t),
            last: max(lower(recent.user)),
        };
    }
    pattern Remembering on Ev {
        key number;
        time t;
        window recent 1s;
        mute 500ms;
        begin a where distinct(recent.t) == 0;
    }

    pattern Preferring on Ev {
        key user;
        time t;
        out_of_order 20ms;
        within 60ms;
        choose preferred;
        subset body = a, b;
        allow quadratic_cost;
        begin a{1,9} consecutive;
        next b+ consecutive reluctant where kind != 'c';
        next c where kind == 'c' && sum(body.t) % 3 == 0 && first(b.kind, 1) != 'a';
    }
    pattern Replacing on Ev {
        key user;
        time t;
        out_of_order 20ms;
        choose newest;
        until kind == 'c' && t % 7 == 0;
        begin a{1,9} where kind != 'c';
        followed_by_any b where kind == 'c';
    }

    ruleset Several { Busy, Shared, Looking, Waiting }

    pattern Waiting on Ev {
        key number;
        time t;
        within 1s;
        begin a where kind == 'a';
        followed_by b where kind == 'b';
    }

    pattern Elaborate on Ev {
        key number;
        time t;
        within 1s;
        skip past_last;
        allow quadratic_cost;
        begin a where kind == 'a';
        followed_by b{2} starts_within 900ms where kind == 'b' && t > a.t;
    }
}

/// The same thousand events each round, a little out of order.
fn events(number: i64) -> impl Iterator<Item = Ev> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..1_000).map(move |step| {
        let (user, kind) = (
            ["ann", "bob", "cy", "di", "ed"][rng.usize(..5)],
            ['a', 'b', 'b', 'c', 'x', 'x'][rng.usize(..6)],
        );
        Ev { user, number: 0, kind, t: number * 2_000 + step - rng.i64(0..20) }
    })
}

fn round(matcher: &mut Matcher<Busy>, number: i64) {
    for event in events(number) {
        matcher.push(event, |output| match output {
            Output::Match(found) => assert_eq!(found.emit().taken as usize, found.b().len()),
            Output::Timeout(run) => {
                assert!(RunView::events(&run).all(|(_, event)| event.user == run.key()))
            }
            _ => panic!("an event or a run was lost"),
        });
    }
}

#[test]
fn a_warm_push_allocates_nothing() {
    let mut matcher = Matcher::new();
    round(&mut matcher, 0);
    assert_eq!(measure(|| (1..20).for_each(|number| round(&mut matcher, number))).count_total, 0);
    assert!(matcher.stats().matches > 100 && matcher.stats().timeouts > 100);
}

#[test]
fn a_warm_set_allocates_nothing() {
    let mut matcher = Matcher::<Several>::new();
    let mut rounds = |numbers: std::ops::Range<i64>| {
        numbers.flat_map(|it| events(it * 105)).for_each(|event| matcher.push(event, |_| {}));
    };
    rounds(0..4);
    assert_eq!(measure(|| rounds(4..12)).count_total, 0);
    assert!(matcher.stats_by_rule().iter().all(|(_, stats)| stats.matches > 100));
}

#[test]
fn choices_and_sets_of_values_allocate_nothing() {
    let mut matcher =
        Matcher::<Varied>::builder().max_runs(5_000).max_events(500).max_steps(5_000).build();
    matcher.reserve();
    let push = |event| {
        matcher.push(event, |output| {
            if let Output::Match(found) = output {
                assert!(found.emit().users > 2 && found.emit().longest.len() < 4);
            }
        })
    };
    assert_eq!(measure(|| events(0).for_each(push)).count_total, 0);
    assert!(matcher.stats().matches > 10);
}

#[test]
fn logs_and_joins_allocate_nothing_once_warm_or_reserved() {
    let limited = || Matcher::<Shared>::builder().max_runs(500).max_events(500).max_steps(500);
    let (mut warm, mut reserved) = (Matcher::<Shared>::new(), limited().max_buffered(50).build());
    events(0).chain(events(105)).for_each(|event| warm.push(event, |_| {}));
    reserved.reserve();
    for matcher in [&mut warm, &mut reserved] {
        let rounds = (2..6).flat_map(|round| events(round * 105));
        assert_eq!(measure(|| rounds.for_each(|it| matcher.push(it, |_| {}))).count_total, 0);
        assert!(matcher.stats().matches > 100);
    }
}

#[test]
fn choosing_allocates_nothing_once_warm_or_reserved() {
    fn check<P: Pattern<Event = Ev>>() {
        let limited = Matcher::<P>::builder().max_runs(900).max_events(900).max_steps(2_000);
        let (mut warm, mut reserved) = (Matcher::<P>::new(), limited.max_buffered(50).build());
        (0..2).flat_map(|round| events(round * 105)).for_each(|event| warm.push(event, |_| {}));
        reserved.reserve();
        for matcher in [&mut warm, &mut reserved] {
            let rounds = (2..6).flat_map(|round| events(round * 105));
            assert_eq!(measure(|| rounds.for_each(|it| matcher.push(it, |_| {}))).count_total, 0);
            assert!(matcher.stats().matches > 100 && matcher.stats().dropped == 0);
        }
    }
    check::<Preferring>();
    check::<Replacing>();
}

#[test]
fn a_reserved_matcher_needs_no_warming() {
    let mut matcher = Matcher::builder().max_runs(500).max_events(500).max_steps(500).build();
    matcher.reserve();
    assert_eq!(measure(|| round(&mut matcher, 0)).count_total, 0);
}

#[test]
fn windows_routes_searches_and_tables_allocate_nothing_once_warm() {
    let mut matcher = Matcher::<Looking>::new();
    matcher.params_mut().watched_mut().insert("cy");
    let mut push = |event| {
        matcher.push(event, |output| {
            if let Output::Match(found) = output {
                assert!(found.emit().kinds.len() >= 2 && found.emit().last.is_some());
            }
        })
    };
    events(0).chain(events(105)).for_each(&mut push);
    assert_eq!(
        measure(|| (2..6).flat_map(|round| events(round * 105)).for_each(&mut push)).count_total,
        0
    );
    assert!(matcher.stats().matches > 50 && matcher.stats().muted > 10);
}

#[test]
fn the_interpreter_allocates_nothing_for_them_either() {
    let mut set = PatternSet::new();
    let text = r#"event Ev { user: str, t: i64, tags: [str] }
        pattern P on Ev {
            key upper(user); time t; out_of_order 20ms; mute 5ms;
            window recent 80ms where user ilike "*N" || any(tags, tag => tag == user);
            begin a where distinct(recent.t % 5) > 2 && sum(recent.t) > 0;
            emit { users: collect(upper(recent.user)) };
        }"#;
    set.add(text).unwrap();
    let (ty, mut lengths) = (set.event_type("Ev").unwrap(), 0);
    let mut push = |Ev { user, t, .. }| {
        let record = ty.record([user.into(), t.into(), "cy".into()]).unwrap();
        let sink = |_: &str, output: cep_dynamic::Output<'_>| {
            if let cep_dynamic::Output::Match(run) = output {
                lengths += run.key().chain(run.emit().unwrap().map(|(_, value)| value)).count();
            }
        };
        set.push(record, sink).unwrap();
    };
    (0..8).flat_map(|round| events(round * 105)).for_each(&mut push);
    assert_eq!(
        measure(|| (8..12).flat_map(|round| events(round * 105)).for_each(&mut push)).count_total,
        0
    );
    assert!(lengths > 100);
}

fn bytes_for_each_key<P: Pattern<Event = Ev>>(keys: u64) -> u64 {
    let mut matcher = Matcher::<P>::new();
    let push = |number| matcher.push(Ev { user: "", number, kind: 'a', t: 0 }, |_| {});
    let held = measure(|| (0..keys).for_each(push)).bytes_current;
    assert_eq!(matcher.stats().live_keys, keys);
    held as u64 / keys - size_of::<Ev>() as u64
}

#[test]
fn a_key_with_one_waiting_run_is_small() {
    for keys in [10_000, 33_000, 100_000] {
        let sizes = [bytes_for_each_key::<Waiting>(keys), bytes_for_each_key::<Elaborate>(keys)];
        assert!(sizes.iter().all(|&size| size <= 168), "{sizes:?} with {keys} keys");
    }
}

#[test]
fn ever_new_keys_leave_nothing_behind() {
    leaves_nothing_behind::<Waiting>();
    leaves_nothing_behind::<Remembering>();
}

fn leaves_nothing_behind<P: Pattern<Event = Ev>>() {
    let mut matcher = Matcher::<P>::new();
    let mut push =
        |number: u64| matcher.push(Ev { user: "", number, kind: 'a', t: number as i64 }, |_| {});
    (0..2_000).for_each(&mut push);
    assert_eq!(measure(|| (2_000..200_000).for_each(&mut push)).count_total, 0);
}
