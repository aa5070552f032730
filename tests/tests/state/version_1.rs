//! Every release has to open the snapshots in `fixtures/`, and go on from them in the same way.
//! Neither they nor the pattern below may ever be changed.

use std::time::Duration;

use cep_dynamic::PatternSet;
use cep_runtime::{Matcher, Output, StatefulMatcher, Timestamp};

macro_rules! both {
    ($($text:tt)*) => {
        cep_runtime::cep! { $($text)* }
        const TEXT: &str = stringify!($($text)*);
    };
}

both! {
    #[derive(serde::Serialize, serde::Deserialize)]
    enum Desk { East, West }
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(tag = "type")]
    event Trade {
        Order { trader: str, desk: Desk, at: timestamp, size: u32, price: f64? },
        Cancel { trader: str, desk: Desk, at: timestamp, size: u32 },
    }
    pattern Spoof on Trade {
        param least: u32 = 1_000;
        key trader, desk; time at; ties by size; out_of_order 2s; within 1m; skip to_first(cancel);
        allow quadratic_cost;
        begin ( begin order: Order{1,3} gap 20s where size >= least && price != 0.0 && (price ?? 1.0) > (avg(order.price) ?? -1.5); ) optional;
        followed_by cancel: Cancel+ greedy starts_within 30s where size == (first(order.size) ?? size) until !(desk in [Desk::East]);
        not_next again: Order where starts_with(trader, "x") || at - prev(at) < 1ms;
        followed_by last: Order where abs(size - sum(cancel.size) * 2) % 7 != 3 && size as u8 < 100;
        emit { trader, orders: count(order), size: last.size };
    }
}

fn order(trader: &str, second: i64, size: u32, price: f64) -> Trade {
    Trade::Order {
        trader: trader.into(),
        desk: Desk::East,
        at: Timestamp::from_secs(second),
        size,
        price: Some(price),
    }
}

fn cancel(trader: &str, second: i64, size: u32) -> Trade {
    Trade::Cancel {
        trader: trader.into(),
        desk: Desk::East,
        at: Timestamp::from_secs(second),
        size,
    }
}

/// What the snapshots were made from, with `least` at 200. It leaves runs, held matches and buffered events.
fn history() -> [Trade; 10] {
    [
        cancel("bo", 0, 5),
        order("bo", 1, 8, 1.0),
        order("al", 3, 500, 2.0),
        order("al", 4, 200, 3.0),
        cancel("al", 6, 200),
        order("al", 8, 9, 1.0),
        order("cy", 9, 300, 1.0),
        cancel("cy", 12, 300),
        order("cy", 11, 400, 2.0),
        order("old", 1, 1, 1.0),
    ]
}

fn future() -> [Trade; 3] {
    [cancel("al", 13, 500), order("cy", 14, 7, 1.0), order("al", 15, 7, 1.0)]
}

const OUTPUTS: [&str; 4] = ["cy 2 14", "cy 0 14", "al 2 15", "al 0 15"];

fn record(set: &PatternSet, trade: &Trade) -> cep_dynamic::Record {
    let (Trade::Order { trader, at, size, .. } | Trade::Cancel { trader, at, size, .. }) = trade;
    let shared = [trader.into(), "East".into(), (*at).into(), (*size).into()].into_iter();
    match *trade {
        Trade::Order { price, .. } => {
            set.event_type("Trade::Order").unwrap().record(shared.chain([price.into()]))
        }
        Trade::Cancel { .. } => set.event_type("Trade::Cancel").unwrap().record(shared),
    }
    .unwrap()
}

fn go_on(mut matcher: StatefulMatcher<Spoof, String>) -> (Vec<String>, cep_runtime::Stats) {
    let mut outputs = Vec::new();
    let mut sink = |output: Output<'_, Spoof>, _: cep_runtime::KeyState<'_, String>| {
        if let Output::Match(found) = output {
            outputs.push(format!(
                "{} {} {}",
                found.emit().trader,
                found.emit().orders,
                found.time().as_secs()
            ));
        }
    };
    future().into_iter().for_each(|trade| matcher.push(trade, &mut sink));
    matcher.finish(&mut sink);
    (outputs, matcher.matcher().stats())
}

#[test]
fn the_snapshot_of_a_matcher_opens() {
    let new = || Matcher::<Spoof>::new().with_state::<String>(Duration::from_secs(3_600));
    let (mut unbroken, mut restored) = (new(), new());
    unbroken.params_mut().set_least(200);
    history()
        .into_iter()
        .for_each(|trade| unbroken.push(trade, |_, mut state| state.set("seen".into())));
    restored.restore(include_bytes!("fixtures/matcher.1.snapshot")).unwrap();

    let stats = restored.matcher().stats();
    assert!(stats.held_matches > 0 && stats.buffered > 0 && stats.late > 0, "{stats:?}");
    assert_eq!((stats, restored.keys_with_state()), (unbroken.matcher().stats(), 2));
    let outcome = go_on(restored);
    assert_eq!(outcome, go_on(unbroken));
    assert_eq!(outcome.0, OUTPUTS);
}

#[test]
fn the_snapshot_of_a_set_opens() {
    let (mut set, mut outputs) = (PatternSet::new(), Vec::new());
    set.add(TEXT).unwrap();
    set.restore(include_bytes!("fixtures/set.1.snapshot")).unwrap();
    let mut sink = |_: &str, output: cep_dynamic::Output<'_>| {
        if let cep_dynamic::Output::Match(found) = output {
            let emit = Vec::from_iter(
                found.emit().unwrap().map(|(_, value)| value.to_string().replace('"', "")),
            );
            outputs.push(format!("{} {} {}", emit[0], emit[1], found.time().as_secs()));
        }
    };
    future().iter().for_each(|trade| set.push(record(&set, trade), &mut sink).unwrap());
    set.finish(&mut sink);
    assert_eq!(outputs, OUTPUTS);
}
