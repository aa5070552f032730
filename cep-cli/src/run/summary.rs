//! The counts with which a run ends.

use anyhow::Result;
use cep_dynamic::{PatternSet, Stats, TimeDelta, Timestamp};

use crate::args::JobArgs;
use crate::job::Job;
use crate::text;

pub struct Summary<'a>(Vec<Entry<'a>>);

struct Entry<'a> {
    name: &'a str,
    out_of_order: TimeDelta,
    /// The furthest that a late event was behind the newest.
    needed: Option<TimeDelta>,
}

pub struct Late {
    /// Its position among the job's patterns.
    pub pattern: usize,
    pub time: Timestamp,
}

impl<'a> Summary<'a> {
    pub fn new(job: &Job<'a>, args: &JobArgs) -> Self {
        let stated = args.matching.out_of_order.map(TimeDelta::from);
        let entries = job.patterns.iter().map(|pattern| Entry {
            name: &pattern.header.name.text,
            out_of_order: stated.unwrap_or(TimeDelta::from_nanos(pattern.settings.out_of_order.0)),
            needed: None,
        });
        Self(entries.collect())
    }

    /// To be called before another event moves the watermark.
    pub fn note_late(&mut self, late: Late, set: &PatternSet) -> Result<()> {
        let entry = &mut self.0[late.pattern];
        let newest = set.stats(entry.name)?.watermark + entry.out_of_order;
        entry.needed = entry.needed.max(Some(newest - late.time));
        Ok(())
    }

    pub fn text(&self, set: &PatternSet, skipped: u64) -> Result<String> {
        let mut lines = Vec::new();
        let skipped = if skipped > 0 { format!(", skipped: {skipped}") } else { String::new() };
        for Entry { name, needed, .. } in &self.0 {
            let Stats { events, matches, timeouts, late, dropped, rejected, .. } =
                set.stats(name)?;
            let title = if self.0.len() > 1 { format!("{name}: ") } else { String::new() };
            lines.push(format!(
                "{title}events: {events}, matches: {matches}, timeouts: {timeouts}, late: {late}, \
                 dropped: {dropped}, rejected: {rejected}{skipped}"
            ));
            if let Some(needed) = needed.map(text::span) {
                lines.push(format!(
                    "help: no event would have been late with `out_of_order {needed};` in the \
                     pattern, with --out-of-order {needed}, or with --sort"
                ));
            }
            if dropped + rejected > 0 {
                lines.push(
                    "help: matches may be missing; end runs sooner with `within`, or raise \
                     --max-runs or --max-events"
                        .to_owned(),
                );
            }
        }
        Ok(lines.join("\n"))
    }
}
