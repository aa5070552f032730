//! Feeds one pattern's matches into a second: warnings about hot racks, and then alerts about racks
//! that get hotter still. The patterns are in `cookbook`.

use cep_examples::{Error, Table, report_loss, report_summary, say};
use cep_runtime::{Matcher, Output, include_cep};

include_cep!("rack_warning");
include_cep!("rack_alert");

const SAMPLE: &str = include_str!("../../cookbook/rack_warning.csv");

fn main() -> Result<(), Error> {
    let table = Table::from_args(&["rack", "degrees", "at"], SAMPLE)?;
    let mut warnings = Matcher::<RackWarning>::new();
    // A skip strategy can let matches out of time order, so warnings must not move this watermark.
    let mut alerts = Matcher::<RackAlert>::builder().manual_watermarks().build();
    for row in table.rows() {
        let row = row?;
        let reading = Reading {
            rack: row.whole_number("rack")?,
            degrees: row.number("degrees")?,
            at: row.iso_time("at")?.into(),
        };
        warnings.push(reading, |output| pass_on(output, &mut alerts));
        alerts.advance_to(warnings.output_watermark(), report);
    }
    warnings.finish(|output| pass_on(output, &mut alerts));
    alerts.finish(report);
    report_summary(warnings.stats());
    report_summary(alerts.stats());
    Ok(())
}

fn pass_on(output: Output<'_, RackWarning>, alerts: &mut Matcher<RackAlert>) {
    match output {
        Output::Match(found) => {
            let (rack, degrees, at) = (found.key(), found.emit().degrees, found.time());
            say!("{at} warning: rack {rack} is at {degrees} degrees");
            alerts.push(Warning { rack, degrees, at }, report);
        }
        // One hot reading alone.
        Output::Timeout(_) => {}
        other => report_loss(other),
    }
}

fn report(output: Output<'_, RackAlert>) {
    match output {
        Output::Match(found) => {
            let RackAlertEmit { from, to, .. } = found.emit();
            say!("{} ALERT: rack {} went from {from} to {to} degrees", found.time(), found.key());
        }
        other => report_loss(other),
    }
}
