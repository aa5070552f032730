//! The workloads of `flink/workloads.json`, with the results that Flink gives.

use crate::by_hand;
use crate::stream::{Ev, Tally, events, generated};

cep_runtime::cep! {
    event Ev = Ev { id: u32, t: i64, key: u32, kind: char, v: i32 }

    pattern LoginBurst on Ev {
        key key; time t; within 10s;
        begin s0{3} consecutive where kind == 'a';
    }

    pattern OrderTimeout on Ev {
        key key; time t; within 60s;
        begin s0 where kind == 'a';
        followed_by s1 where kind == 'b';
    }

    pattern MissingHeartbeat on Ev {
        key key; time t; within 30s;
        begin s0 where kind == 'a';
        not_followed_by n1 where kind == 'b';
    }

    pattern RisingRun on Ev {
        key key; time t; within 20s; skip past_last;
        begin s0 where kind == 'a';
        next s1{2,} consecutive where kind == 'b' && v > (last(s1.v) ?? 0);
        next s2 where kind == 'c';
    }

    pattern AnyFunnel on Ev {
        key key; time t; within 3s; allow multiplying_runs;
        begin s0 where kind == 'a';
        followed_by_any s1 where kind == 'b';
        followed_by_any s2 where kind == 'c';
    }

    pattern HotKey on Ev {
        key key; time t; within 10s;
        begin s0 where kind == 'a';
        followed_by s1 where kind == 'b';
        followed_by s2 where kind == 'c' && sum(s0.v) + v < 12;
    }
}

pub type Runner = fn(&[Ev]) -> Tally;

pub struct Workload {
    pub name: &'static str,
    pub events: fn() -> Vec<Ev>,
    pub generated: Runner,
    pub by_hand: Runner,
    pub right: Tally,
}

pub const WORKLOADS: [Workload; 6] = [
    Workload {
        name: "login_burst",
        events: || events(1_000_000, 1_000, &[('a', 30), ('x', 70)]),
        generated: generated::<LoginBurst>,
        by_hand: by_hand::login_burst,
        right: Tally { matches: 26_884, timeouts: 453, checksum: 40_078_733_079 },
    },
    Workload {
        name: "order_timeout",
        events: || events(1_000_000, 100_000, &[('a', 40), ('b', 40), ('x', 20)]),
        generated: generated::<OrderTimeout>,
        by_hand: by_hand::order_timeout,
        right: Tally { matches: 82_999, timeouts: 317_443, checksum: 82_843_951_904 },
    },
    Workload {
        name: "missing_heartbeat",
        events: || events(1_000_000, 10_000, &[('a', 20), ('b', 40), ('x', 40)]),
        generated: generated::<MissingHeartbeat>,
        by_hand: by_hand::missing_heartbeat,
        right: Tally { matches: 62_251, timeouts: 0, checksum: 31_848_644_656 },
    },
    Workload {
        name: "rising_run",
        events: || events(1_000_000, 1_000, &[('a', 20), ('b', 60), ('c', 20)]),
        generated: generated::<RisingRun>,
        by_hand: by_hand::rising_run,
        right: Tally { matches: 8_784, timeouts: 371, checksum: 18_405_362_165 },
    },
    Workload {
        name: "any_funnel",
        events: || events(500_000, 100, &[('a', 10), ('b', 10), ('c', 5), ('x', 75)]),
        generated: generated::<AnyFunnel>,
        by_hand: by_hand::any_funnel,
        right: Tally { matches: 114_240, timeouts: 201_595, checksum: 84_332_155_337 },
    },
    Workload {
        name: "hot_key",
        events: || events(40_000, 1, &[('a', 2), ('b', 2), ('c', 1), ('x', 95)]),
        generated: generated::<HotKey>,
        by_hand: by_hand::hot_key,
        right: Tally { matches: 58, timeouts: 792, checksum: 3_735_237 },
    },
];

#[test]
fn every_workload_gives_flinks_results() {
    for workload in WORKLOADS {
        assert_eq!((workload.generated)(&(workload.events)()), workload.right, "{}", workload.name);
    }
}
