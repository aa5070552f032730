//! A sample in the text format of Prometheus.

use cep_dynamic::{Stats, Timestamp};

use super::{Sample, Totals};

/// A name, its help, and its value. A name that ends in `_total` is of a counter.
type Metric<T> = (&'static str, &'static str, fn(&T) -> u64);

const OF_A_PATTERN: [Metric<Stats>; 15] = [
    ("events_total", "Events that the pattern was given.", |it| it.events),
    ("matches_total", "Matches reported.", |it| it.matches),
    ("timeouts_total", "Runs that timed out.", |it| it.timeouts),
    ("muted_total", "Matches that mute kept back.", |it| it.muted),
    ("keyless_total", "Events with an absent part in their key.", |it| it.keyless),
    ("late_total", "Events that came behind the watermark.", |it| it.late),
    ("rejected_total", "Events refused for their date or at a limit.", |it| it.rejected),
    ("dropped_total", "Runs given up at a limit.", |it| it.dropped),
    ("forgotten_total", "Events lost to a window, lag or mute at a limit.", |it| it.forgotten),
    ("abandoned_total", "Runs given up because the pattern was edited.", |it| it.abandoned),
    ("live_runs", "Runs that have an open wait.", |it| it.live_runs),
    ("live_keys", "Keys that have a live run.", |it| it.live_keys),
    ("remembered_keys", "Keys that have a window, a lag or a mute.", |it| it.remembered_keys),
    ("held_matches", "Matches that a skip strategy holds back.", |it| it.held_matches),
    ("buffered_events", "Events that wait for the watermark.", |it| it.buffered),
];

const OF_THE_PROCESS: [Metric<Totals>; 5] = [
    ("rows_total", "Rows that were read as events.", |it| it.rows),
    ("skipped_rows_total", "Rows that could not be read.", |it| it.skipped),
    ("passed_over_rows_total", "Rows that no pattern is on.", |it| it.passed_over),
    ("reloads_total", "Reloads that took effect.", |it| it.reloads),
    ("failed_reloads_total", "Reloads that left the old rules running.", |it| it.failed_reloads),
];

pub fn text(Sample { rules, stats, totals }: &Sample) -> String {
    let labels = Vec::from_iter(rules.running.iter().map(|rule| label(rule.name())));
    let mut text = String::new();
    for (name, help, value) in OF_A_PATTERN {
        text += &heading(name, help);
        let each = labels.iter().zip(stats);
        text.extend(each.map(|(label, stats)| format!("cep_{name}{label} {}\n", value(stats))));
    }
    text += &heading("watermark_seconds", "The Unix time before which events are late.");
    let timed = labels.iter().zip(stats).filter(|(_, it)| it.watermark > Timestamp::MIN);
    text.extend(timed.map(|(label, it)| {
        format!("cep_watermark_seconds{label} {:.3}\n", it.watermark.as_nanos() as f64 / 1e9)
    }));
    for (name, help, value) in OF_THE_PROCESS {
        text += &format!("{}cep_{name} {}\n", heading(name, help), value(totals));
    }
    text
}

fn heading(name: &str, help: &str) -> String {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    format!("# HELP cep_{name} {help}\n# TYPE cep_{name} {kind}\n")
}

fn label(pattern: &str) -> String {
    let escaped = pattern.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("{{pattern=\"{escaped}\"}}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stays_inside_its_label() {
        assert_eq!(super::label("a\\\"\nb"), r#"{pattern="a\\\"\nb"}"#);
    }
}
