//! Finds a V in share prices, with conditions that look back at the run and an `emit` that sums it up.

use cep_examples::{Error, Table, report_loss, report_summary, say};
use cep_runtime::{Matcher, Output, cep};

cep! {
    event Bar {
        ticker: str,
        at: timestamp,
        open: f64,
        high: f64,
        low: f64,
        close: f64,
        volume: u64,
    }

    /// The price falls for three bars or more, then rises for three.
    pattern Rebound on Bar {
        key ticker;
        time at;
        within 30m;
        skip past_last;

        begin top;
        next down{3,} consecutive where close < prev(close);
        next up{3} consecutive where close > prev(close);

        emit { ticker, top: top.close, bottom: min(down.close), volume: sum(up.volume) };
    }
}

const COLUMNS: &[&str] = &["ticker", "at", "open", "high", "low", "close", "volume"];
const SAMPLE: &str = include_str!("../../data/prices.csv");

fn main() -> Result<(), Error> {
    let table = Table::from_args(COLUMNS, SAMPLE)?;
    let mut matcher = Matcher::<Rebound>::new();
    for row in table.rows() {
        let row = row?;
        let bar = Bar {
            ticker: row.symbol("ticker")?,
            at: row.compact_time("at")?.into(),
            open: row.number("open")?,
            high: row.number("high")?,
            low: row.number("low")?,
            close: row.number("close")?,
            volume: row.whole_number("volume")?,
        };
        matcher.push(bar, report);
    }
    matcher.finish(report);
    report_summary(matcher.stats());
    Ok(())
}

fn report(output: Output<'_, Rebound>) {
    match output {
        Output::Match(found) => {
            let ReboundEmit { ticker, top, bottom, volume, .. } = found.emit();
            let (at, bars) = (found.time(), found.events().len());
            say!("{at} {ticker} fell from {top} to {bottom}, rose on {volume} shares: {bars} bars");
        }
        // A V that was not finished within the window, or by the end of the file.
        Output::Timeout(_) => {}
        other => report_loss(other),
    }
}
