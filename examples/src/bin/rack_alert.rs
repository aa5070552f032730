//! Feeds one pattern's matches into a second: warnings about hot racks, and then alerts about racks
//! that get hotter still. The patterns are in `cookbook`.

use cep_examples::{Error, Table, report_loss, report_summary, say};
use cep_runtime::{Matcher, Output, include_cep};

include_cep!("rack_alert");

const SAMPLE: &str = include_str!("../../cookbook/rack_alert.csv");

fn main() -> Result<(), Error> {
    let table = Table::from_args(&["rack", "degrees", "at"], SAMPLE)?;
    let mut matcher = Matcher::<Racks>::new();
    for row in table.rows() {
        let row = row?;
        let reading = Reading {
            rack: row.whole_number("rack")?,
            degrees: row.number("degrees")?,
            at: row.iso_time("at")?.into(),
        };
        matcher.push(reading, report);
    }
    matcher.finish(report);
    report_summary(matcher.stats());
    Ok(())
}

fn report(output: RacksOutput<'_>) {
    match output {
        RacksOutput::RackWarning(Output::Match(found)) => {
            let Warning { rack, degrees, .. } = found.emit();
            say!("{} warning: rack {rack} is at {degrees} degrees", found.time());
        }
        RacksOutput::RackAlert(Output::Match(found)) => {
            let RackAlertEmit { from, to, .. } = found.emit();
            say!("{} ALERT: rack {} went from {from} to {to} degrees", found.time(), found.key());
        }
        RacksOutput::RackWarning(other) => report_loss(other),
        RacksOutput::RackAlert(other) => report_loss(other),
        other => say!("not matched: {other:?}"),
    }
}
