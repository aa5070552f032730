//! What must hold on any stream, checked on seeded random ones.

use std::time::Duration;

use cep_runtime::__private::prelude::Switch;
use cep_runtime::{Fixed, Matcher, Pattern, cep};
use fastrand::Rng;

use crate::{Ev, Probe, event};

cep! {
    event Ev = Ev { key: u32, name: str, kind: char, v: i32, t: i64 }

    pattern Funnel on Ev {
        key name;
        time t;
        within 30ms;
        allow multiplying_runs;
        begin a where kind == 'a';
        followed_by_any b{1,3} gap 9ms where kind == 'b';
        followed_by c? within 4ms where kind == 'c' && v > a.v;
    }

    pattern Quiet on Ev {
        key key;
        time t;
        within 40ms;
        skip to_first(b);
        allow quadratic_cost;
        begin a where kind == 'a';
        followed_by b+ greedy starts_within 20ms gap 12ms
            where kind != 'c' && v >= (last(b.v) ?? 0);
        not_followed_by c within 7ms where kind == 'c';
    }

    pattern Rivals on Ev {
        key name;
        time t;
        within 25ms;
        skip past_last;
        allow multiplying_runs;
        begin ( begin a where kind == 'a'; followed_by b? where kind == 'b'; ){1,2};
        followed_by_any c{1,2} where kind == 'c' && v != first(a.v);
    }

    pattern Shared on Ev {
        key name;
        time t;
        within 60ms;
        skip to_last(b);
        allow empty_skip_target;
        begin a where kind == 'a';
        followed_by b{0,6} gap 20ms where kind != 'd';
        followed_by c{2} starts_within 15ms where kind > 'b';
        having sum(b.v) != 7;
    }
}

const KEYS: u32 = 3;

/// Ordered by time, with ties.
fn stream(rng: &mut Rng) -> Vec<Ev> {
    let mut time = -40;
    let mut next = |id| {
        time += rng.i64(0..3);
        event(id, rng.u32(..KEYS), rng.char('a'..='d'), time)
    };
    (0..150).map(&mut next).collect()
}

fn sorted(mut outputs: Vec<String>) -> Vec<String> {
    outputs.sort();
    outputs
}

macro_rules! properties {
    ($($name:ident)*) => {
        mod holds {
            $(#[test]
            fn $name() {
                for seed in 0..40 {
                    let rng = &mut fastrand::Rng::with_seed(seed);
                    super::$name::<super::Funnel>(rng);
                    super::$name::<super::Quiet>(rng);
                    super::$name::<super::Rivals>(rng);
                    super::$name::<super::Shared>(rng);
                }
            })*
        }
    };
}

properties! {
    the_same_input_gives_the_same_output
    keys_are_matched_on_their_own
    heartbeats_change_nothing
    disorder_within_the_lag_changes_nothing
    limits_are_kept_and_reported
}

fn the_same_input_gives_the_same_output<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    let events = stream(rng);
    let expected = Probe::<P>::new().run(events.clone());
    assert!(!expected.is_empty());
    assert_eq!(Probe::<P>::new().run(events.clone()), expected);
    assert_eq!(Probe::<P>(Matcher::with_seed(rng.u64(..))).run(events.clone()), expected);
    assert_eq!(Probe::<P, Fixed<512, 128, 512>>::new().run(events), expected);
}

fn keys_are_matched_on_their_own<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    let events = stream(rng);
    let of_key = |key| {
        Probe::<P>::new().run(events.iter().filter(|event| event.key == key).cloned().collect())
    };
    assert_eq!(
        sorted((0..KEYS).flat_map(of_key).collect()),
        sorted(Probe::<P>::new().run(events.clone()))
    );
}

fn heartbeats_change_nothing<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    let events = stream(rng);
    let (mut probe, mut outputs) = (Probe::<P>::new(), Vec::new());
    for event in events.clone() {
        outputs.extend(probe.advance_to(event.t - rng.i64(0..3)));
        outputs.extend(probe.push_all(vec![event]));
    }
    outputs.extend(probe.advance_to(rng.i64(0..300)));
    outputs.extend(probe.finish());
    assert_eq!(outputs, Probe::<P>::new().run(events));
}

fn disorder_within_the_lag_changes_nothing<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    let mut arrivals = stream(rng);
    arrivals.sort_by_cached_key(|event| event.t + rng.i64(0..=20));
    let mut ordered = arrivals.clone();
    ordered.sort_by_key(|event| event.t);
    let patient = Matcher::<P>::builder().out_of_order(Duration::from_millis(20)).build();
    assert_eq!(Probe(patient).run(arrivals), Probe::<P>::new().run(ordered));
}

fn limits_are_kept_and_reported<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    let (events, runs, lag) =
        (stream(rng), rng.usize(0..12), Duration::from_millis(rng.u64(0..2) * 5));
    let (stored, steps) = (rng.usize(0..=12), rng.usize(0..=12));
    let pooled =
        Matcher::<P>::builder().max_runs(runs).max_events(stored).max_steps(steps).max_buffered(12);
    let fixed =
        Matcher::<P, Fixed<12, 12>>::builder().max_runs(runs).max_events(stored).max_steps(steps);
    let (mut probe, mut outputs) = (Probe(pooled.out_of_order(lag).build()), Vec::new());
    for event in events.clone() {
        outputs.extend(probe.push_all(vec![event]));
        // Runs that share a loop count once for their start and once for their end.
        let most = if P::Log::ON { runs * (runs + 1) } else { runs };
        assert!(probe.0.stats().live_runs <= most as u64);
    }
    outputs.extend(probe.finish());
    assert_eq!(Probe(fixed.out_of_order(lag).build()).run(events.clone()), outputs);

    // Arrays of just the size of the limits would be overrun if a limit ever were.
    let tight = Probe::<P, Fixed<3, 5, 4>>::new().run(events.clone());
    assert_eq!(
        Probe(Matcher::<P>::builder().max_runs(3).max_events(5).max_steps(4).build()).run(events),
        tight
    );

    let stats = probe.0.stats();
    let count = |kind| outputs.iter().filter(|output| output.starts_with(kind)).count() as u64;
    let counted = ["match", "timeout", "dropped", "rejected"].map(count);
    assert_eq!(counted, [stats.matches, stats.timeouts, stats.dropped, stats.rejected]);
    assert_eq!(
        (stats.live_runs, stats.live_keys, stats.held_matches, stats.buffered),
        (0, 0, 0, 0)
    );
}
