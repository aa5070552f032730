//! Reports in columns. Rows go out as they come, so a column widens when a later value needs it.

use std::io::{self, Write};

use cep_dynamic::{Record, Run};
use unicode_width::UnicodeWidthStr;

use super::report::{Report, Subject};
use crate::rules::Rule;
use crate::text::{self, joined};

const TITLES: [&str; 4] = ["TYPE", "PATTERN", "TIME", "KEY"];
/// One long value does not push all later rows aside.
const WIDEST: usize = 40;
/// Of a longer stage, only the first and the last events are shown.
const EVENTS_AT_EACH_END: usize = 2;

pub struct Table {
    widths: [usize; TITLES.len()],
    has_titles: bool,
}

impl Table {
    pub fn new(rules: &[Rule]) -> Self {
        let names = rules.iter().map(|rule| rule.name().width());
        let name = names.fold("PATTERN".len(), usize::max);
        Self {
            widths: ["rejected".len(), name, "2000-01-01T00:00:00Z".len(), 6],
            has_titles: false,
        }
    }

    pub fn write(&mut self, out: &mut Vec<u8>, report: &Report<'_>) -> io::Result<()> {
        let time = report.time.map_or_else(|| "-".to_owned(), |time| time.to_string());
        let key = if report.key.is_empty() { "-".to_owned() } else { joined(&report.key, ", ") };
        let cells = [report.kind, report.pattern, &time, &key];
        for (width, cell) in self.widths.iter_mut().zip(cells) {
            *width = cell.width().min(WIDEST).max(*width);
        }
        if !std::mem::replace(&mut self.has_titles, true) {
            self.write_row(out, TITLES, "DETAILS")?;
        }
        let mut details = match report.subject {
            Subject::Run(run) => {
                run.emit().map_or_else(|| stages(run), |entries| vec![text::pairs(entries)])
            }
            Subject::Event(record) => vec![text::event(record)],
        };
        details.extend(report.reason.iter().map(|reason| format!("({reason})")));
        let rows = std::iter::once(cells).chain(std::iter::repeat([""; TITLES.len()]));
        rows.zip(details).try_for_each(|(cells, detail)| self.write_row(out, cells, &detail))
    }

    fn write_row(
        &self,
        out: &mut Vec<u8>,
        cells: [&str; TITLES.len()],
        last: &str,
    ) -> io::Result<()> {
        for (width, cell) in self.widths.iter().zip(cells) {
            write!(out, "{cell}{:1$}  ", "", width.saturating_sub(cell.width()))?;
        }
        writeln!(out, "{last}")
    }
}

/// A line for each event.
fn stages(run: Run<'_>) -> Vec<String> {
    let (events, mut lines) = (Vec::from_iter(run.events()), Vec::new());
    let line = |(stage, record): &(&str, &Record)| format!("{stage}: {}", text::event(record));
    for taken in events.chunk_by(|one, other| one.0 == other.0) {
        match taken.len().saturating_sub(2 * EVENTS_AT_EACH_END) {
            0 | 1 => lines.extend(taken.iter().map(line)),
            hidden => {
                lines.extend(taken[..EVENTS_AT_EACH_END].iter().map(line));
                lines.push(format!("{}: … {hidden} more", taken[0].0));
                lines.extend(taken[EVENTS_AT_EACH_END + hidden..].iter().map(line));
            }
        }
    }
    lines
}
