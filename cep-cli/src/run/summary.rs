//! The counts with which a run ends.

use anyhow::Result;
use cep_dynamic::{PatternSet, Stats, TimeDelta, Timestamp};

use crate::input::Counts;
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
    has_wrong_dates: bool,
    /// The furthest that a late event was behind the newest.
    needed: Option<TimeDelta>,
}

impl<'a> Summary<'a> {
    pub fn new(job: &Job<'a>) -> Result<Self> {
        let entries = job.patterns.iter().zip(&job.lags).map(|(pattern, &out_of_order)| {
            Ok(Entry {
                name: &pattern.header.name.text,
                out_of_order,
                before: job.set.stats(&pattern.header.name.text)?,
                is_behind_state: false,
                has_wrong_dates: false,
                needed: None,
            })
        });
        entries.collect::<Result<_>>().map(Self)
    }

    /// To be called before another event moves the watermark.
    pub fn note_late(&mut self, pattern: usize, time: Timestamp, set: &PatternSet) -> Result<()> {
        let entry = &mut self.0[pattern];
        if time < entry.before.watermark {
            entry.is_behind_state = true;
            return Ok(());
        }
        let newest = set.stats(entry.name)?.watermark + entry.out_of_order;
        entry.needed = entry.needed.max(Some(newest - time));
        Ok(())
    }

    pub fn note_wrong_date(&mut self) {
        self.0.iter_mut().for_each(|entry| entry.has_wrong_dates = true);
    }

    /// Whether every event was matched, and the input was not wholly left out.
    pub fn is_complete(&self, set: &PatternSet, counts: &Counts) -> Result<bool> {
        let losses = |it: &Stats| it.late + it.dropped + it.rejected + it.forgotten;
        for entry in &self.0 {
            if losses(&set.stats(entry.name)?) > losses(&entry.before) {
                return Ok(false);
            }
        }
        Ok(!is_all_left_out(counts))
    }

    pub fn text(&self, set: &PatternSet, counts: &Counts) -> Result<String> {
        let resumed = counts
            .resumed
            .iter()
            .map(|(name, line)| format!("note: {name} had been read up to line {line}"));
        let mut lines = Vec::from_iter(resumed);
        let if_any = |what: &str, count: u64| {
            if count > 0 { format!(", {what}: {count}") } else { String::new() }
        };
        let left_out =
            if_any("skipped", counts.skipped) + &if_any("passed over", counts.passed_over);
        for Entry { name, out_of_order, before, is_behind_state, has_wrong_dates, needed } in
            &self.0
        {
            let now = set.stats(name)?;
            let added = |count: fn(&Stats) -> u64| count(&now) - count(before);
            let [events, matches, timeouts] =
                [added(|it| it.events), added(|it| it.matches), added(|it| it.timeouts)];
            let [late, dropped, rejected] =
                [added(|it| it.late), added(|it| it.dropped), added(|it| it.rejected)];
            let forgotten = added(|it| it.forgotten);
            let rarer = [
                ("forgotten", forgotten),
                ("muted", added(|it| it.muted)),
                ("keyless", added(|it| it.keyless)),
                ("undecided", added(|it| it.undecided)),
            ];
            let rarer = String::from_iter(rarer.map(|(what, count)| if_any(what, count)));
            let title = if self.0.len() > 1 { format!("{name}: ") } else { String::new() };
            lines.push(format!(
                "{title}events: {events}, matches: {matches}, timeouts: {timeouts}, late: {late}, \
                 dropped: {dropped}, rejected: {rejected}{rarer}{left_out}"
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
                     pattern, or with --out-of-order {needed}"
                ));
            }
            if counts.sorted_lag > *out_of_order {
                lines.push(format!(
                    "note: the rows were sorted by time; as a stream they would need `out_of_order {};`",
                    text::span(counts.sorted_lag)
                ));
            }
            if *has_wrong_dates {
                lines.push(
                    "help: if a date that is far ahead is right, raise --max-jump".to_owned(),
                );
            }
            if forgotten > 0 {
                lines.push(
                    "help: results may be wrong; shorten windows or `mute`, or raise --max-runs or \
                     --max-events"
                        .to_owned(),
                );
            }
            if dropped > 0 || (rejected > 0 && !has_wrong_dates) {
                lines.push(
                    "help: matches may be missing; end runs sooner with `within`, or raise \
                     --max-runs or --max-events"
                        .to_owned(),
                );
            }
        }
        if is_all_left_out(counts) {
            lines.push("help: no row was read as an event; compare the event's declaration with what `cep init` prints".to_owned());
        }
        Ok(lines.join("\n"))
    }
}

/// A file that has had events before need not have more each time.
fn is_all_left_out(counts: &Counts) -> bool {
    counts.rows == 0
        && (counts.skipped > 0 || (counts.passed_over > 0 && counts.resumed.is_empty()))
}

/// The patterns' counts, without the time that has merely passed.
pub fn work(set: &PatternSet) -> Result<Vec<Stats>> {
    let timeless = |mut stats: Stats| {
        stats.watermark = Timestamp::MIN;
        stats
    };
    set.patterns().map(|name| Ok(timeless(set.stats(name)?))).collect()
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
    if let keys @ 1.. = total(|it| it.remembered_keys) {
        parts.push(text::counted(keys, "remembered key", "remembered keys"));
    }
    Ok(parts.join(", "))
}
