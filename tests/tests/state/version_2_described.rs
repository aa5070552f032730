//! Every release has to carry these snapshots, which describe their pattern, over the edit below.
//! Neither they nor the two patterns may ever be changed.

use std::net::IpAddr;

use cep_dynamic::PatternSet;
use cep_runtime::{Matcher, Output, Stats};

macro_rules! version {
    ($name:ident { $($text:tt)* }) => {
        mod $name {
            cep_runtime::cep! { $($text)* }
            pub const TEXT: &str = stringify!($($text)*);
        }
    };
}

version!(saved {
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(tag = "type")]
    pub event Visit {
        Fail { from: ip, at: i64, risk: f64, ports: [u16] },
        Pass { from: ip, at: i64, code: u8? },
    }
    pub pattern Probe on Visit {
        param least: f64 = 0.5;
        key from; time at in seconds; out_of_order 1s; within 1m; mute 1m;
        window recent: Fail 30s where len(ports) > 0;
        unless at < 0;
        begin fails: Fail{2,5} gap 20s where risk >= least && count(recent) < 9 until at == 7;
        not_followed_by reset: Pass where code in [1, 2];
        followed_by pass: Pass within 30s;
        having sum(fails.risk) > 1.0;
    }
});

version!(edited {
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(tag = "type")]
    pub event Visit {
        Fail { at: i64, from: ip, agent: str, risk: f64, ports: [u16] },
        Pass { from: ip, at: i64, code: u8? },
    }
    pub pattern Probe on Visit {
        param least: f64 = 0.25;
        key from; time at in seconds; within 2m; mute 1m;
        window recent: Fail 30s where len(ports) > 0;
        unless at < -5;
        begin fails: Fail{2} gap 20s where risk >= least && count(recent) < 9 until at == 7;
        not_followed_by reset: Pass where code == 1;
        followed_by pass: Pass within 30s;
        having sum(fails.risk) > 1.0;
    }
});

const FROM: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(203, 0, 113, 7));

/// The snapshots were made after four events `Fail` from there, at 1 to 4 s, each with a risk of 0.75 and
/// the port 22. The last was still buffered.
fn check(stats: Stats) {
    assert_eq!(
        (stats.live_runs, stats.abandoned, stats.buffered, stats.remembered_keys),
        (3, 1, 1, 1)
    );
}

#[test]
fn the_snapshot_of_a_matcher_is_carried() {
    let snapshot = include_bytes!("fixtures/probe.2.snapshot");
    Matcher::<saved::Probe>::new().restore(snapshot).unwrap();
    let (mut matcher, mut lengths) = (Matcher::<edited::Probe>::new(), Vec::new());
    matcher.restore(snapshot).unwrap();
    check(matcher.stats());
    matcher.push(edited::Visit::Pass { from: FROM, at: 5, code: Some(2) }, |output| {
        if let Output::Match(found) = output {
            lengths.push(found.fails().len());
        }
    });
    assert_eq!((lengths, matcher.stats().muted), (vec![2], 2));
}

#[test]
fn the_snapshot_of_a_set_is_carried() {
    let snapshot = include_bytes!("fixtures/probe_set.2.snapshot");
    let restored = |text| {
        let mut set = PatternSet::new();
        set.add(text).unwrap();
        set.restore(snapshot).unwrap();
        set.stats("Probe").unwrap()
    };
    assert_eq!(restored(saved::TEXT).abandoned, 0);
    check(restored(edited::TEXT));
}
