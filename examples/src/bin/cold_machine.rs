//! Finds cold spells in sensor readings that arrive out of order, on a struct of the program's own.

use cep_examples::{Error, Table, report_loss, report_summary, say};
use cep_runtime::{Matcher, Output, cep};

#[derive(Debug)]
struct Reading {
    timestamp: jiff::Timestamp,
    value: f64,
}

cep! {
    event Reading = Reading { timestamp: timestamp, value: f64 }

    /// The machine stays below 50 degrees for six readings or more.
    pattern ColdSpell on Reading {
        time timestamp;
        // A reading up to an hour behind the newest is put in its place. An older one is late.
        out_of_order 1h;

        begin before where value >= 50.0;
        next cold{6,} consecutive where value < 50.0;
        next after where value >= 50.0;

        emit { from: first(cold.timestamp), readings: count(cold), coldest: min(cold.value) };
    }
}

const SAMPLE: &str = include_str!("../../data/temperatures.csv");

fn main() -> Result<(), Error> {
    let table = Table::from_args(&["timestamp", "value"], SAMPLE)?;
    let mut matcher = Matcher::<ColdSpell>::new();
    for row in table.rows() {
        let row = row?;
        let reading =
            Reading { timestamp: row.iso_time("timestamp")?, value: row.number("value")? };
        matcher.push(reading, report);
    }
    // The last hour of readings is still waiting for stragglers.
    matcher.finish(report);
    report_summary(matcher.stats());
    Ok(())
}

fn report(output: Output<'_, ColdSpell>) {
    match output {
        Output::Match(found) => {
            let ColdSpellEmit { from, readings, coldest, .. } = found.emit();
            say!("{} cold for {readings} readings, down to {coldest:.1}", from);
        }
        other => report_loss(other),
    }
}
