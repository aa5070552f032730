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
    /// Those of the state that was resumed.
    before: Stats,
    /// An event was late from the start, so that no flag of this run could have helped.
    is_behind_state: bool,
    /// The furthest that a late event was behind the newest.
    needed: Option<TimeDelta>,
}

pub struct Late {
    /// Its position among the job's patterns.
    pub pattern: usize,
    pub time: Timestamp,
}

impl<'a> Summary<'a> {
    pub fn new(job: &Job<'a>, args: &JobArgs) -> Result<Self> {
        let stated = args.matching.out_of_order.map(TimeDelta::from);
        let entries = job.patterns.iter().map(|pattern| {
            Ok(Entry {
                name: &pattern.header.name.text,
                out_of_order: stated
                    .unwrap_or(TimeDelta::from_nanos(pattern.settings.out_of_order.0)),
                before: job.set.stats(&pattern.header.name.text)?,
                is_behind_state: false,
                needed: None,
            })
        });
        entries.collect::<Result<_>>().map(Self)
    }

    /// To be called before another event moves the watermark.
    pub fn note_late(&mut self, late: Late, set: &PatternSet) -> Result<()> {
        let entry = &mut self.0[late.pattern];
        if late.time < entry.before.watermark {
            entry.is_behind_state = true;
            return Ok(());
        }
        let newest = set.stats(entry.name)?.watermark + entry.out_of_order;
        entry.needed = entry.needed.max(Some(newest - late.time));
        Ok(())
    }

    pub fn text(&self, set: &PatternSet, skipped: u64) -> Result<String> {
        let mut lines = Vec::new();
        let skipped = if skipped > 0 { format!(", skipped: {skipped}") } else { String::new() };
        for Entry { name, before, is_behind_state, needed, .. } in &self.0 {
            let [now, then] = [&set.stats(name)?, before]
                .map(|it| [it.events, it.matches, it.timeouts, it.late, it.dropped, it.rejected]);
            let [events, matches, timeouts, late, dropped, rejected] =
                std::array::from_fn(|index| now[index] - then[index]);
            let title = if self.0.len() > 1 { format!("{name}: ") } else { String::new() };
            lines.push(format!(
                "{title}events: {events}, matches: {matches}, timeouts: {timeouts}, late: {late}, \
                 dropped: {dropped}, rejected: {rejected}{skipped}"
            ));
            if *is_behind_state {
                lines.push(format!(
                    "help: the saved state had already reached {}, so earlier events are late; \
                     give each event once, and use --out-of-order if inputs overlap in time",
                    before.watermark
                ));
            } else if let Some(needed) = needed.map(text::span) {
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

/// What all patterns together still hold.
pub fn kept(set: &PatternSet) -> Result<String> {
    let each = set.patterns().map(|name| set.stats(name)).collect::<Result<Vec<_>, _>>()?;
    let total = |count: fn(&Stats) -> u64| each.iter().map(count).sum::<u64>() as usize;
    let mut parts = vec![
        text::counted(total(|it| it.live_runs), "run", "runs"),
        text::counted(total(|it| it.buffered), "buffered event", "buffered events"),
    ];
    if let held @ 1.. = total(|it| it.held_matches) {
        parts.push(text::counted(held, "held match", "held matches"));
    }
    Ok(parts.join(", "))
}
