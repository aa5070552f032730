//! Rules that would give wrong results on a topic.

use std::collections::HashMap;

use anyhow::{Result, bail};
use cep_dsl::internal::model::{Expr, Pattern};

use crate::rules::{Rule, Rules};

/// Messages are JSON.
pub fn refuse_lines(rules: &Rules) -> Result<()> {
    for event in rules.running.iter().map(Rule::event) {
        if event.matching.is_some()
            || event.variants.values().iter().any(|it| it.matching.is_some())
        {
            bail!(
                "`{}` is read from lines of text, but a topic is read as JSON",
                event.header.name
            );
        }
    }
    Ok(())
}

/// Each partition is matched on its own. No partitioning keeps every pattern's keys whole unless the
/// patterns on an event have some part of them in common.
pub fn refuse_split_keys(rules: &Rules, partitions: usize) -> Result<()> {
    let mut common = HashMap::<&str, (&Rule, Vec<String>)>::new();
    for rule in rules.running.iter().filter(|it| partitions > 1 && relates_events(it.pattern())) {
        let mut own = rule.pattern().key_names(rule.schema());
        own.truncate(rule.pattern().key.shared.len());
        let (first, parts) = common.entry(rule.event_name()).or_insert((rule, own.clone()));
        parts.retain(|part| own.contains(part));
        let fault = match (own.is_empty(), parts.is_empty()) {
            (true, _) => format!("`{}` has no `key`", rule.name()),
            (_, true) => format!(
                "the `key` of `{}` has no part that all patterns from `{}` on have",
                rule.name(),
                first.name()
            ),
            _ => continue,
        };
        bail!(
            "{fault}, so its events may be in any of the topic's {partitions} partitions, and each is \
             matched on its own\n\
             help: run it on a topic that is partitioned by its key, or give --per-partition if all \
             events that belong together are in one"
        );
    }
    Ok(())
}

/// False for a mere filter.
fn relates_events(pattern: &Pattern) -> bool {
    let is_one_event = matches!(pattern.outline.nodes.values(), [only] if only.repeat.is_none());
    !is_one_event || pattern.settings.mute.is_some() || pattern.expressions().any(Expr::reads_key)
}
