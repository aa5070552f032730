//! `login_burst` on varpulis-sase. Its events are made before the clock starts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use cep_bench::drive::{Rate, Tally};
use cep_bench::stream::Ev;
use cep_bench::workloads::{LOGIN_RESULTS, logins};
use chrono::DateTime;
use varpulis_core::Event;
use varpulis_sase::{MatchResult, PatternBuilder, SaseEngine, SelectionStrategy};

const ROUNDS: usize = 3;

type Stream = [(u32, Arc<Event>)];
type Way = fn(&Stream) -> Tally;

pub fn report(generated: Rate) {
    let events: Vec<_> =
        logins().iter().map(|event| (event.key, Arc::new(convert(event)))).collect();
    println!(
        "\n| varpulis-sase on login_burst | events/s | generated code is faster by | matches |"
    );
    println!("| --- | --: | --: | --: |");
    let ways: [(&str, Way); 2] =
        [("partitioned", partitioned), ("an engine for each key", engine_for_each_key)];
    for (name, run) in ways {
        let (mut best, mut tally) = (Rate::default(), Tally::default());
        for _ in 0..ROUNDS {
            let rate;
            (rate, tally) = Rate::of(events.len(), || run(&events));
            best.keep_best(rate);
        }
        let verdict =
            if tally == LOGIN_RESULTS.without_timeouts() { "right" } else { "not Flink's" };
        println!(
            "| {name} | {best} | {:.0} | {}, {verdict} |",
            generated.0 / best.0,
            tally.matches
        );
    }
}

fn convert(event: &Ev) -> Event {
    let time = DateTime::from_timestamp_millis(event.t).expect("the stream starts in 1970");
    Event::new_at(event.kind.to_string(), time)
        .with_field("id", i64::from(event.id))
        .with_field("key", i64::from(event.key))
}

fn engine() -> SaseEngine {
    let failures = PatternBuilder::seq((0..3).map(|_| PatternBuilder::event("a")).collect());
    SaseEngine::new(PatternBuilder::within(failures, Duration::from_secs(10)))
        .with_strategy(SelectionStrategy::StrictContiguous)
        .with_event_time()
}

fn partitioned(events: &Stream) -> Tally {
    let mut engine = engine().with_partition_by("key".to_owned());
    sum(events.iter().flat_map(|(_, event)| engine.process_shared(Arc::clone(event))))
}

fn engine_for_each_key(events: &Stream) -> Tally {
    let mut engines = HashMap::new();
    let process = |(key, event): &(u32, _)| {
        engines.entry(*key).or_insert_with(engine).process_shared(Arc::clone(event))
    };
    sum(events.iter().flat_map(process))
}

fn sum(matches: impl Iterator<Item = MatchResult>) -> Tally {
    let mut tally = Tally::default();
    for found in matches {
        tally
            .add(found.stack.iter().filter_map(|entry| entry.event.get_int("id")).sum::<i64>()
                as u64);
    }
    tally
}
