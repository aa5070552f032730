//! Finds orders that are not paid in time: the timeouts of a pattern that `build.rs` compiles from
//! `patterns/orders.cep`.

use cep_examples::{Error, Table, report_loss, report_summary, say};
use cep_runtime::{Matcher, Output, include_cep};

include_cep!("orders");

const SAMPLE: &str = include_str!("../../data/orders.csv");

fn main() -> Result<(), Error> {
    let table = Table::from_args(&["id", "action", "transaction", "at"], SAMPLE)?;
    let mut matcher = Matcher::<Paid>::new();
    for row in table.rows() {
        let row = row?;
        let order = Order {
            id: row.whole_number("id")?,
            action: row.one_of("action", &["create", "modify", "pay"])?,
            transaction: row.optional_text("transaction")?,
            at: row.unix_seconds("at")?,
        };
        matcher.push(order, report);
    }
    // No payment can come any more, so each order that still waits times out. On a live stream,
    // call `advance_to` now and then, so that deadlines pass while no event comes.
    matcher.finish(report);
    report_summary(matcher.stats());
    Ok(())
}

fn report(output: Output<'_, Paid>) {
    match output {
        Output::Match(found) => {
            let PaidEmit { id, waited, .. } = found.emit();
            say!("{} order {id} was paid after {waited} s", found.time());
        }
        Output::Timeout(run) => {
            say!("{} order {} was NOT paid in time", run.time(), run.key())
        }
        other => report_loss(other),
    }
}
