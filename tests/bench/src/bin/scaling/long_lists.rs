//! A test against a list of wildcards or networks, in the interpreter. Generated code has the same search.

use cep_bench::drive::Rate;
use cep_dynamic::PatternSet;

pub fn wildcards(count: usize) -> Rate {
    let wildcard = |index| match index % 3 {
        0 => format!("*/tool{index}.exe"),
        1 => format!("/opt/vendor{index}/*"),
        _ => format!("/home/*/drop{index}/*.s?"),
    };
    rate("path ilike", Vec::from_iter((0..count).map(wildcard)))
}

pub fn networks(count: usize) -> Rate {
    rate(
        "peer in cidr",
        Vec::from_iter(
            (0..count).map(|index| format!("10.{}.{}.0/24", index / 128, index % 128 * 2)),
        ),
    )
}

fn rate(test: &str, list: Vec<String>) -> Rate {
    let mut set = PatternSet::new();
    let text = format!(
        "event E {{ path: str, peer: ip, t: i64 }} pattern P on E {{ time t; begin a where {test} {list:?}; }}"
    );
    set.add(&text).expect("the pattern compiles");
    let (ty, mut rng) = (set.event_type("E").expect("it is declared"), fastrand::Rng::with_seed(1));
    let mut record = |t: i64| {
        let folder = ["/home/ann/work", "/usr/local/bin", "/opt/other"][rng.usize(..3)];
        let (path, peer) =
            (format!("{folder}/program{}.sh", rng.u16(..)), [10, rng.u8(..8), rng.u8(..) | 1, 1]);
        ty.record([(&path).into(), std::net::Ipv4Addr::from(peer).into(), t.into()])
            .expect("the event fits")
    };
    let records = Vec::from_iter((0..200_000).map(&mut record));
    let push = |record: &cep_dynamic::Record| {
        set.push(record.clone(), |_, _| panic!("none is listed")).expect("it is of this set")
    };
    Rate::of(records.len(), || records.iter().for_each(push)).0
}
