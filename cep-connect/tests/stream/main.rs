//! The async adapter, on tokio's paused clock.

mod basics;
#[path = "../common/guard.rs"]
mod guard;
mod quiet;
mod sets;
mod several;

use std::time::Duration;

use cep_connect::OwnedOutput;
use cep_runtime::cep;
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt};
use tokio::time::{Instant, sleep_until, timeout_at};

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Order { id: u64, paid: bool, at: i64 }

    pattern Any on Order {
        param least: u64 = 0;
        time at in seconds;
        begin order where id >= least;
    }

    pattern Paid on Order {
        key id;
        time at in seconds;
        out_of_order 5s;
        within 60s;
        begin created where !paid;
        followed_by payment where paid;
    }

    pattern Unpaid on Order {
        key id;
        time at in seconds;
        within 60s;
        begin created where !paid;
        not_followed_by payment where paid;
    }

    pattern PaidSoon on Order {
        key id;
        processing_time;
        within 60s;
        begin created where !paid;
        followed_by payment where paid;
    }
}

fn created(id: u64, at: i64) -> Order {
    Order { id, paid: false, at }
}

fn paid(id: u64, at: i64) -> Order {
    Order { id, paid: true, at }
}

fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Gives each order that many seconds from now, and ends with the last.
fn timed(orders: impl IntoIterator<Item = (u64, Order)>) -> BoxStream<'static, Order> {
    let start = Instant::now();
    let wait = move |(after, order)| async move {
        sleep_until(start + secs(after)).await;
        order
    };
    stream::iter(Vec::from_iter(orders)).then(wait).boxed()
}

/// The same, but it never ends.
fn live(orders: impl IntoIterator<Item = (u64, Order)>) -> BoxStream<'static, Order> {
    timed(orders).chain(stream::pending()).boxed()
}

fn describe(output: OwnedOutput<Order>) -> String {
    match output {
        OwnedOutput::Match(run) => format!("match {}", run.events[0].1.id),
        OwnedOutput::Timeout(run) => format!("timeout {}", run.events[0].1.id),
        OwnedOutput::Late(order) => format!("late {}", order.id),
        OwnedOutput::Rejected(order, _) => format!("rejected {}", order.id),
        other => format!("{other:?}"),
    }
}

/// The outputs of the next `seconds`, each with the second at which it came.
async fn watch(
    outputs: &mut (impl Stream<Item = OwnedOutput<Order>> + Unpin),
    seconds: u64,
) -> Vec<String> {
    let (start, mut seen) = (Instant::now(), Vec::new());
    while let Ok(Some(output)) = timeout_at(start + secs(seconds), outputs.next()).await {
        seen.push(format!("{}s {}", start.elapsed().as_secs(), describe(output)));
    }
    seen
}
