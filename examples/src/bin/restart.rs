//! Stops a matcher half-way, and goes on from its snapshot with two workers. The handler's own count
//! for each card moves along.

use std::time::Duration;

use cep_examples::say;
use cep_runtime::{KeyState, Matcher, Output, StatefulMatcher, cep, snapshot};

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Payment { card: u32, cents: u32, at: i64 }

    /// A tiny payment that tests a card, and then a large one.
    pattern CardTest on Payment {
        key card;
        time at in seconds;
        within 10m;

        begin probe where cents < 100;
        followed_by strike where cents > 50_000;
    }
}

type Worker = StatefulMatcher<CardTest, u32>;

fn worker() -> Worker {
    Matcher::new().with_state(Duration::from_secs(24 * 3_600))
}

fn worker_of(card: u32) -> usize {
    card as usize % 2
}

fn main() -> Result<(), snapshot::Error> {
    let payment = |(card, cents, at)| Payment { card, cents, at };

    let mut single = worker();
    for event in [(1, 50, 0), (1, 90_000, 20), (2, 10, 30), (1, 20, 40)].map(payment) {
        single.push(event, report);
    }
    let saved = single.snapshot()?;
    say!("stopped with {} runs waiting", single.matcher().stats().live_runs);

    let mut workers = [worker(), worker()];
    for (worker, part) in workers.iter_mut().zip(snapshot::split::<CardTest>(&saved, 2, worker_of)?)
    {
        worker.restore(&part)?;
    }
    for event in [(2, 70_000, 100), (1, 60_000, 110)].map(payment) {
        workers[worker_of(event.card)].push(event, report);
    }
    workers.iter_mut().for_each(|worker| worker.finish(report));
    Ok(())
}

fn report(output: Output<'_, CardTest>, mut alerts: KeyState<'_, u32>) {
    if let Output::Match(found) = output {
        let count = alerts.get().map_or(1, |count| count + 1);
        alerts.set(count);
        say!("card {}: alert {count}, for {} cents", found.key(), found.strike().cents);
    }
}
