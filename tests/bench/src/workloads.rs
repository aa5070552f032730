//! The workloads. The first six are those of `flink/workloads.json`, with Flink's results.

use std::time::Duration;

use crate::by_hand;
use crate::drive::{self, Start, Tally};
use crate::patterns::*;
use crate::stream::{Ev, Numbered, as_requests, delayed, events};

/// A pattern on a stream.
pub struct Workload {
    pub name: &'static str,
    pub load: fn() -> Box<dyn Loaded>,
    pub right: Tally,
    pub runs_on_flink: bool,
}

/// A workload whose events are in memory.
pub trait Loaded {
    fn events(&self) -> usize;

    fn generated(&self) -> Tally;

    /// The time that it takes includes that of making each record.
    fn interpreted(&self) -> Tally;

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

    fn generated(&self) -> Tally {
        drive::tally::<P>(&self.events)
    }

    fn interpreted(&self) -> Tally {
        let name = std::any::type_name::<P>().rsplit("::").next();
        drive::interpret(name.expect("a type has a name"), &self.events)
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

pub const LOGIN_RESULTS: Tally = Tally { matches: 26_884, timeouts: 453, checksum: 40_078_733_079 };

pub const WORKLOADS: [Workload; 9] = [
    Workload {
        name: "login_burst",
        load: || stream::<LoginBurst>(logins(), Some(by_hand::login_burst)),
        right: LOGIN_RESULTS,
        runs_on_flink: true,
    },
    Workload {
        name: "order_timeout",
        load: || stream::<OrderTimeout>(orders(1_000_000), Some(by_hand::order_timeout)),
        right: Tally { matches: 82_999, timeouts: 317_443, checksum: 82_843_951_904 },
        runs_on_flink: true,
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
        runs_on_flink: true,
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
        runs_on_flink: true,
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
        runs_on_flink: true,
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
        runs_on_flink: true,
    },
    Workload {
        name: "text_keys",
        load: || stream::<TextKeys>(as_requests(&logins()), None),
        right: LOGIN_RESULTS,
        runs_on_flink: false,
    },
    Workload {
        name: "out_of_order",
        load: || stream::<OutOfOrder>(delayed(logins(), 5_000), None),
        right: LOGIN_RESULTS,
        runs_on_flink: false,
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
        runs_on_flink: false,
    },
];

#[test]
fn every_workload_gives_its_results() {
    for workload in WORKLOADS {
        assert_eq!((workload.load)().generated(), workload.right, "{}", workload.name);
    }
}
