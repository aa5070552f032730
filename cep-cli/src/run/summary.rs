//! The counts with which a run ends.

use std::cmp::Reverse;

use anyhow::Result;
use cep_dynamic::{PatternSet, Stats, TimeDelta, Timestamp};

use crate::input::Counts;
use crate::job::Job;
use crate::text;

/// The exit code for results that may lack some matches.
pub const INCOMPLETE: u8 = 3;
/// Of more patterns, only this many get a line: those that lost most, and then those that matched most.
const MOST_LINES: usize = 20;

pub struct Summary {
    /// One for each pattern.
    entries: Vec<Entry>,
    has_wrong_dates: bool,
}

struct Entry {
    name: String,
    out_of_order: TimeDelta,
    /// Those of the state that was resumed.
    before: Stats,
    /// An event was late from the start, so that no flag of this run could have helped.
    is_behind_state: bool,
    /// The furthest that a late event was behind the newest.
    needed: Option<TimeDelta>,
}

/// What this run has added to the counts of one or several patterns.
#[derive(Clone, Copy)]
struct Added<'a>(&'a [(&'a Entry, &'a Stats)]);

impl Summary {
    pub fn new(job: &Job) -> Result<Self> {
        let each = job.rules.running.iter().zip(&job.lags).zip(job.stats()?);
        let entries = each.map(|((rule, &out_of_order), before)| Entry {
            name: rule.name().to_owned(),
            out_of_order,
            before,
            is_behind_state: false,
            needed: None,
        });
        Ok(Self { entries: entries.collect(), has_wrong_dates: false })
    }

    /// Goes on with the patterns of another job.
    pub fn adopt(&mut self, job: &Job) -> Result<()> {
        for old in std::mem::replace(&mut self.entries, Self::new(job)?.entries) {
            let Some(new) = job.rules.position(&old.name).map(|at| &mut self.entries[at]) else {
                continue;
            };
            // One that has started anew counts from there.
            if new.before.events >= old.before.events {
                *new = Entry { out_of_order: new.out_of_order, ..old };
            }
        }
        Ok(())
    }

    /// To be called before another event moves the watermark.
    pub fn note_late(&mut self, pattern: usize, time: Timestamp, set: &PatternSet) -> Result<()> {
        let entry = &mut self.entries[pattern];
        if time < entry.before.watermark {
            entry.is_behind_state = true;
            return Ok(());
        }
        let newest = set.stats(&entry.name)?.watermark + entry.out_of_order;
        entry.needed = entry.needed.max(Some(newest - time));
        Ok(())
    }

    pub fn note_wrong_date(&mut self) {
        self.has_wrong_dates = true;
    }

    /// Whether every event was matched, and the input was not wholly left out.
    pub fn is_complete(&self, stats: &[Stats], counts: &Counts) -> bool {
        Added(&Vec::from_iter(self.entries.iter().zip(stats))).losses() == 0
            && !is_all_left_out(counts)
    }

    pub fn text(&self, stats: &[Stats], counts: &Counts) -> String {
        let resumed = counts
            .resumed
            .iter()
            .map(|(name, line)| format!("note: {name} had been read up to line {line}"));
        let mut lines = Vec::from_iter(resumed);
        let left_out =
            if_any("skipped", counts.skipped) + &if_any("passed over", counts.passed_over);
        let all = Vec::from_iter(self.entries.iter().zip(stats));
        let line = |added: Added<'_>| {
            let title =
                if all.len() > 1 { format!("{}: ", added.0[0].0.name) } else { String::new() };
            format!("{title}events: {}, {}", added.sum(|it| it.events), added.outcomes())
        };
        let mut each = Vec::from_iter(all.chunks(1).map(Added));
        if all.len() <= MOST_LINES {
            lines.extend(each.into_iter().map(|it| line(it) + &left_out));
        } else {
            let rank = |it: &Added<'_>| (it.losses(), it.sum(|it| it.matches));
            each.retain(|it| rank(it) > (0, 0));
            each.sort_by_key(|it| Reverse(rank(it)));
            lines.extend(each.iter().copied().take(MOST_LINES).map(line));
            if let more @ 1.. = each.len().saturating_sub(MOST_LINES) {
                lines.push(format!("and {more} more with matches or losses"));
            }
            let (count, events, outcomes) = (all.len(), counts.rows, Added(&all).outcomes());
            lines.push(format!("all {count} patterns: events: {events}, {outcomes}{left_out}"));
        }
        lines.extend(self.advice(Added(&all), counts));
        lines.join("\n")
    }

    fn advice(&self, added: Added<'_>, counts: &Counts) -> Vec<String> {
        let (entries, mut lines) = (self.entries.iter(), Vec::new());
        let behind = entries.clone().filter(|it| it.is_behind_state);
        if let Some(reached) = behind.map(|it| it.before.watermark).max() {
            lines.push(format!(
                "help: the saved state had already reached {reached}, so earlier events are late; \
                 give each event once, and use --out-of-order if inputs overlap in time"
            ));
        } else if let Some(needed) =
            entries.clone().filter_map(|it| it.needed).max().map(text::span)
        {
            lines.push(format!(
                "help: no event would have been late with `out_of_order {needed};` in the \
                 pattern, or with --out-of-order {needed}"
            ));
        }
        if entries.clone().any(|it| counts.sorted_lag > it.out_of_order) {
            lines.push(format!(
                "note: the rows were sorted by time; as a stream they would need `out_of_order {};`",
                text::span(counts.sorted_lag)
            ));
        }
        let has_refused = added.sum(|it| it.rejected) > 0 && !self.has_wrong_dates;
        let helps = [
            (self.has_wrong_dates, "if a date that is far ahead is right, raise --max-jump"),
            (
                added.sum(|it| it.forgotten) > 0,
                "results may be wrong; shorten windows or `mute`, or raise --max-runs or --max-events",
            ),
            (
                added.sum(|it| it.dropped) > 0 || has_refused,
                "matches may be missing; end runs sooner with `within`, or raise --max-runs or \
                 --max-events",
            ),
            (
                is_all_left_out(counts),
                "no row was read as an event; compare the event's declaration with what `cep init` \
                 prints",
            ),
        ];
        lines.extend(helps.iter().filter(|it| it.0).map(|(_, help)| format!("help: {help}")));
        lines
    }
}

impl Added<'_> {
    fn sum(self, count: fn(&Stats) -> u64) -> u64 {
        self.0.iter().map(|(entry, now)| count(now).saturating_sub(count(&entry.before))).sum()
    }

    fn losses(self) -> u64 {
        self.sum(|it| it.late + it.dropped + it.rejected + it.forgotten)
    }

    fn outcomes(self) -> String {
        let rarer = [
            ("forgotten", self.sum(|it| it.forgotten)),
            ("abandoned", self.sum(|it| it.abandoned)),
            ("muted", self.sum(|it| it.muted)),
            ("keyless", self.sum(|it| it.keyless)),
            ("undecided", self.sum(|it| it.undecided)),
        ];
        format!(
            "matches: {}, timeouts: {}, late: {}, dropped: {}, rejected: {}{}",
            self.sum(|it| it.matches),
            self.sum(|it| it.timeouts),
            self.sum(|it| it.late),
            self.sum(|it| it.dropped),
            self.sum(|it| it.rejected),
            String::from_iter(rarer.map(|(what, count)| if_any(what, count)))
        )
    }
}

fn if_any(what: &str, count: u64) -> String {
    if count > 0 { format!(", {what}: {count}") } else { String::new() }
}

/// A file that has had events before need not have more each time.
fn is_all_left_out(counts: &Counts) -> bool {
    counts.rows == 0
        && (counts.skipped > 0 || (counts.passed_over > 0 && counts.resumed.is_empty()))
}

/// The patterns' counts, without the time that has merely passed.
pub fn work(mut each: Vec<Stats>) -> Vec<Stats> {
    each.iter_mut().for_each(|stats| stats.watermark = Timestamp::MIN);
    each
}

/// What all patterns together still hold.
pub fn kept(each: &[Stats]) -> String {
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
    parts.join(", ")
}
