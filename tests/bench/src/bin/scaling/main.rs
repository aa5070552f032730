//! Whether the time for each event stays level as the work grows.

mod long_lists;
mod one_key;

use std::hint::black_box;
use std::time::Duration;

use cep_bench::by_hand::paid_within;
use cep_bench::drive::{Rate, tally};
use cep_bench::patterns::{
    Crowd, LongOrder, OrderTimeout, ShortOrder, SlidingWindow, ThreeMembers, TwelveMembers,
};
use cep_bench::stream::{Ev, events};
use cep_bench::workloads::orders;
use cep_runtime::{Matcher, Pattern};
use clap::Parser;

const ROUNDS: usize = 7;

#[derive(Parser)]
struct Arguments {
    /// Measures only the rules on one key whose row has this text, or `windows` or `lists`
    only: Option<String>,
    /// The longer stream of the rules on one key
    #[arg(long, default_value_t = 200_000, value_parser = clap::value_parser!(u32).range(100..))]
    events: u32,
}

fn main() {
    let Arguments { only, events } = Arguments::parse();
    println!("| change | before | after | ratio |\n| --- | --: | --: | --: |");
    if only.is_none() {
        compare_sequences();
    }
    if only.as_ref().is_none_or(|text| text == "windows") {
        compare(
            "sliding_window: 100 to 100,000 events in it",
            || looking_back(100),
            || looking_back(100_000),
        );
    }
    if only.as_ref().is_none_or(|text| text == "lists") {
        compare(
            "`ilike`: 10 to 1,000 wildcards",
            || long_lists::wildcards(10),
            || long_lists::wildcards(1_000),
        );
        compare(
            "`in cidr`: 10 to 1,000 networks",
            || long_lists::networks(10),
            || long_lists::networks(1_000),
        );
    }
    let (few, many) = (events / 10, events);
    for one_key::Rule { name, skip, rate } in one_key::rules() {
        let skip = skip.replace(' ', "");
        let change = format!("{name}, `skip {skip}`: {few} to {many} events on one key");
        if only.as_ref().is_none_or(|text| change.contains(text)) {
            compare(&change, || rate(few), || rate(many));
        }
    }
}

fn compare_sequences() {
    compare(
        "an event that concerns no run: 100 to 100,000 live runs on its key",
        || passing_by(100),
        || passing_by(100_000),
    );
    let (short, long) = (orders(1_000_000), orders(10_000_000));
    compare(
        "order_timeout: 1 to 10 million events",
        || rate::<OrderTimeout>(&short),
        || rate::<OrderTimeout>(&long),
    );
    compare(
        "order_timeout: a window of 60 to 600 s",
        || rate::<OrderTimeout>(&long),
        || rate::<LongOrder>(&long),
    );
    compare(
        "order_timeout: a window of 6 to 60 s",
        || rate::<ShortOrder>(&long),
        || rate::<OrderTimeout>(&long),
    );
    compare(
        "`all_of`: 3 to 12 members, in random orders",
        || in_any_order::<ThreeMembers>(3),
        || in_any_order::<TwelveMembers>(12),
    );
    let by_hand = |events: &[Ev], window| Rate::of(events.len(), || paid_within(events, window)).0;
    compare(
        "the loop by hand: 1 to 10 million events",
        || by_hand(&short, 60_000),
        || by_hand(&long, 60_000),
    );
    compare(
        "the loop by hand: a window of 60 to 600 s",
        || by_hand(&long, 60_000),
        || by_hand(&long, 600_000),
    );
}

fn compare(change: &str, before: impl Fn() -> Rate, after: impl Fn() -> Rate) {
    let mut best = [Rate::default(); 2];
    for _ in 0..ROUNDS {
        best[0].keep_best(before());
        best[1].keep_best(after());
    }
    let [before, after] = best.map(|rate| 1e9 / rate.0);
    println!("| {change} | {before:.1} ns | {after:.1} ns | {:.2} |", after / before);
}

fn rate<P: Pattern<Event = Ev>>(events: &[Ev]) -> Rate {
    Rate::of(events.len(), || tally::<P>(events)).0
}

/// A thousand keys take turns. Each opens a run, and then gives it every member.
fn in_any_order<P: Pattern<Event = Ev>>(members: usize) -> Rate {
    const KEYS: usize = 1_000;
    let mut stream = events(1_040_000, 1, &[('a', 100)]);
    let mut rng = fastrand::Rng::with_seed(1);
    for round in stream.chunks_exact_mut(KEYS * (members + 1)) {
        for key in 0..KEYS {
            let mut values = Vec::from_iter(0..=members as i32);
            rng.shuffle(&mut values[1..]);
            for (event, v) in round[key..].iter_mut().step_by(KEYS).zip(values) {
                (event.key, event.v) = (key as u32, v);
            }
        }
    }
    let (rate, tally) = Rate::of(stream.len(), || tally::<P>(&stream));
    assert_eq!(tally.matches as usize, stream.len() / (members + 1));
    rate
}

/// One key has an event each millisecond. Its values are too few to match.
fn looking_back(length: u64) -> Rate {
    let stream = Vec::from_iter(
        events(2_000_000, 1, &[('a', 100)]).into_iter().map(|it| Ev { v: it.v % 40, ..it }),
    );
    let mut matcher = Matcher::<SlidingWindow>::builder()
        .fix(SlidingWindow::LENGTH, Duration::from_millis(length))
        .build();
    let push = |&event| matcher.push(event, |_| panic!("nothing matches"));
    Rate::of(stream.len(), || stream.iter().for_each(push)).0
}

fn passing_by(runs: u64) -> Rate {
    let mut matcher = Matcher::<Crowd>::new();
    let mut push = |event| matcher.push(black_box(Ev { t: 0, ..event }), |_| panic!("no run ends"));
    events(runs, 1, &[('a', 100)]).into_iter().for_each(&mut push);
    let others = events(1_000_000, 1, &[('c', 100)]);
    let rate = Rate::of(others.len(), || others.into_iter().for_each(push)).0;
    assert_eq!(matcher.stats().live_runs, runs);
    rate
}
