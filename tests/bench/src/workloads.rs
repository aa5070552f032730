//! The workloads. The first six are those of `flink/workloads.json`, with Flink's results.

use std::time::Duration;

use cep_dynamic::PatternSet;

use crate::by_hand;
use crate::drive::{self, Start, Tally};
use crate::patterns::*;
use crate::stream::{Ev, Numbered, as_answers, as_prices, as_requests, delayed, events};

/// A pattern on a stream.
pub struct Workload {
    pub name: &'static str,
    pub load: fn() -> Box<dyn Loaded>,
    pub right: Tally,
    pub group: Group,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    /// Short sequences, which also run on Flink.
    Sequences,
    /// Rules in which every event of a window starts a run.
    Everyday,
    /// A window that looks back.
    Windows,
    /// A sequence with other keys, or in another order.
    Variations,
}

/// A workload whose events are in memory.
pub trait Loaded {
    fn events(&self) -> usize;

    fn truncate(&mut self, events: usize);

    fn generated(&self) -> Tally;

    fn pattern_set(&self) -> PatternSet;

    /// The time that it takes includes that of making each record.
    fn interpreted(&self, set: PatternSet) -> Tally;

    /// It reports no timeouts.
    fn by_hand(&self) -> Option<Tally>;

    /// The time of each `push`.
    fn pauses(&self, start: Start) -> Vec<Duration>;
}

type Loop<E> = fn(&[E]) -> Tally;

struct Stream<P: cep_runtime::Pattern> {
    events: Vec<P::Event>,
    by_hand: Option<Loop<P::Event>>,
}

impl<P: cep_runtime::Pattern<Event: Numbered>> Loaded for Stream<P> {
    fn events(&self) -> usize {
        self.events.len()
    }

    fn truncate(&mut self, events: usize) {
        self.events.truncate(events);
    }

    fn generated(&self) -> Tally {
        drive::tally::<P>(&self.events)
    }

    fn pattern_set(&self) -> PatternSet {
        let name = std::any::type_name::<P>().rsplit("::").next();
        drive::load_pattern(name.expect("a type has a name"))
    }

    fn interpreted(&self, set: PatternSet) -> Tally {
        drive::interpret(&mut { set }, &self.events)
    }

    fn by_hand(&self) -> Option<Tally> {
        self.by_hand.map(|run| run(&self.events))
    }

    fn pauses(&self, start: Start) -> Vec<Duration> {
        drive::pauses::<P>(&self.events, start)
    }
}

fn stream<P: cep_runtime::Pattern<Event: Numbered>>(
    events: Vec<P::Event>,
    by_hand: Option<Loop<P::Event>>,
) -> Box<dyn Loaded> {
    Box::new(Stream::<P> { events, by_hand })
}

/// The stream of `login_burst`.
pub fn logins() -> Vec<Ev> {
    events(1_000_000, 1_000, &[('a', 30), ('x', 70)])
}

/// The stream of `order_timeout`, at any length.
pub fn orders(count: u64) -> Vec<Ev> {
    events(count, 100_000, &[('a', 40), ('b', 40), ('x', 20)])
}

/// Each key has some fifty events of kind `a` in 10 s.
fn half_relevant() -> Vec<Ev> {
    events(1_000_000, 100, &[('a', 50), ('x', 50)])
}

pub const LOGIN_RESULTS: Tally = Tally { matches: 26_884, timeouts: 453, checksum: 40_078_733_079 };

pub const WORKLOADS: [Workload; 16] = [
    Workload {
        name: "login_burst",
        load: || stream::<LoginBurst>(logins(), Some(by_hand::login_burst)),
        right: LOGIN_RESULTS,
        group: Group::Sequences,
    },
    Workload {
        name: "order_timeout",
        load: || stream::<OrderTimeout>(orders(1_000_000), Some(by_hand::order_timeout)),
        right: Tally { matches: 82_999, timeouts: 317_443, checksum: 82_843_951_904 },
        group: Group::Sequences,
    },
    Workload {
        name: "missing_heartbeat",
        load: || {
            stream::<MissingHeartbeat>(
                events(1_000_000, 10_000, &[('a', 20), ('b', 40), ('x', 40)]),
                Some(by_hand::missing_heartbeat),
            )
        },
        right: Tally { matches: 62_251, timeouts: 0, checksum: 31_848_644_656 },
        group: Group::Sequences,
    },
    Workload {
        name: "rising_run",
        load: || {
            stream::<RisingRun>(
                events(1_000_000, 1_000, &[('a', 20), ('b', 60), ('c', 20)]),
                Some(by_hand::rising_run),
            )
        },
        right: Tally { matches: 8_784, timeouts: 371, checksum: 18_405_362_165 },
        group: Group::Sequences,
    },
    Workload {
        name: "any_funnel",
        load: || {
            stream::<AnyFunnel>(
                events(500_000, 100, &[('a', 10), ('b', 10), ('c', 5), ('x', 75)]),
                Some(by_hand::any_funnel),
            )
        },
        right: Tally { matches: 114_240, timeouts: 201_595, checksum: 84_332_155_337 },
        group: Group::Sequences,
    },
    Workload {
        name: "hot_key",
        load: || {
            stream::<HotKey>(
                events(40_000, 1, &[('a', 2), ('b', 2), ('c', 1), ('x', 95)]),
                Some(by_hand::hot_key),
            )
        },
        right: Tally { matches: 58, timeouts: 792, checksum: 3_735_237 },
        group: Group::Sequences,
    },
    Workload {
        name: "threshold",
        load: || stream::<Threshold>(half_relevant(), Some(by_hand::threshold)),
        right: Tally { matches: 2_746, timeouts: 335_999, checksum: 82_214_480_038 },
        group: Group::Everyday,
    },
    Workload {
        name: "falling_streak",
        load: || {
            stream::<FallingStreak>(
                as_prices(events(1_000_000, 100, &[('a', 98), ('x', 2)])),
                Some(by_hand::falling_streak),
            )
        },
        right: Tally { matches: 19_570, timeouts: 124_887, checksum: 293_435_287_437 },
        group: Group::Everyday,
    },
    Workload {
        name: "sessions",
        load: || stream::<Sessions>(events(1_000_000, 20, &[('a', 100)]), Some(by_hand::sessions)),
        right: Tally { matches: 3_717, timeouts: 0, checksum: 499_999_500_000 },
        group: Group::Everyday,
    },
    Workload {
        name: "sliding_sum",
        load: || stream::<SlidingSum>(half_relevant(), Some(by_hand::sliding_sum)),
        right: Tally { matches: 3_306, timeouts: 311_024, checksum: 94_747_459_610 },
        group: Group::Everyday,
    },
    Workload {
        name: "distinct_values",
        load: || stream::<DistinctValues>(half_relevant(), Some(by_hand::distinct_values)),
        right: Tally { matches: 3_983, timeouts: 276_099, checksum: 111_753_423_258 },
        group: Group::Everyday,
    },
    Workload {
        name: "equality_join",
        load: || {
            stream::<EqualityJoin>(
                as_answers(events(1_000_000, 10_000, &[('a', 50), ('b', 50)])),
                Some(by_hand::equality_join),
            )
        },
        right: Tally { matches: 196_164, timeouts: 304_595, checksum: 196_562_556_489 },
        group: Group::Everyday,
    },
    Workload {
        name: "sliding_window",
        load: || stream::<SlidingWindow>(half_relevant(), Some(by_hand::sliding_window)),
        right: Tally { matches: 28_447, timeouts: 0, checksum: 14_310_141_310 },
        group: Group::Windows,
    },
    Workload {
        name: "text_keys",
        load: || stream::<TextKeys>(as_requests(&logins()), None),
        right: LOGIN_RESULTS,
        group: Group::Variations,
    },
    Workload {
        name: "out_of_order",
        load: || stream::<OutOfOrder>(delayed(logins(), 5_000), None),
        right: LOGIN_RESULTS,
        group: Group::Variations,
    },
    Workload {
        name: "million_keys",
        load: || {
            stream::<MillionKeys>(
                events(4_000_000, 10_000_000, &[('a', 65), ('b', 35)]),
                Some(by_hand::million_keys),
            )
        },
        right: Tally { matches: 122_891, timeouts: 2_477_827, checksum: 492_422_052_119 },
        group: Group::Variations,
    },
];

#[test]
fn sequences_give_their_results() {
    for workload in WORKLOADS.iter().filter(|it| it.group != Group::Everyday) {
        assert_eq!((workload.load)().generated(), workload.right, "{}", workload.name);
    }
}

#[test]
fn everyday_rules_agree_with_their_loops_once_the_windows_slide() {
    for workload in WORKLOADS.iter().filter(|it| it.group == Group::Everyday) {
        let mut loaded = (workload.load)();
        loaded.truncate(13_000);
        let found = loaded.generated().without_timeouts();
        assert_eq!(Some(found), loaded.by_hand(), "{}", workload.name);
        assert!(found.matches > 20, "{}: {found:?}", workload.name);
    }
}
