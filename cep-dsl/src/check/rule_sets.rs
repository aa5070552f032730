//! A `ruleset`: patterns that can share one order of their events.

use crate::diagnostic::{Diagnostics, Reported, all, suggest};
use crate::model::{Pattern, RuleSet, Schema, Time};
use crate::syntax::ast::{self, Damage};
use crate::vocabulary::Name;

/// The variants of a set's outputs that are of no pattern.
const OF_THE_SET: [&str; 2] = ["LateEvent", "RejectedEvent"];

/// Needs only the names, so it is done even if a pattern has a mistake.
pub fn resolve(
    set: &ast::RuleSet,
    file: &ast::File,
    damage: &Damage,
    diagnostics: &mut Diagnostics,
) -> Result<RuleSet, Reported> {
    let names = || file.patterns.iter().map(|it| &it.header.name.text[..]);
    let member = |(place, name): (usize, &Name)| {
        let Some(index) = names().position(|it| it == name.text) else {
            return Err(damage.explains(&name.text).unwrap_or_else(|| {
                diagnostics.unknown(
                    name.span,
                    format!("unknown pattern `{name}`"),
                    suggest(&name.text, "patterns", names()),
                )
            }));
        };
        let (message, help) = if set.members[..place].iter().any(|it| it.text == name.text) {
            (format!("`{name}` is listed twice"), "remove one")
        } else if OF_THE_SET.contains(&&name.text[..]) {
            (
                format!("`{name}` is already the name of an output of every `ruleset`"),
                "rename the pattern",
            )
        } else if file.patterns[index].header.attributes.iter().any(|it| it.is("cfg"))
            && !set.header.attributes.iter().any(|it| it.is("cfg"))
        {
            (
                format!("`#[cfg]` cannot leave `{name}` out of a `ruleset`"),
                "write one `ruleset` for each case, and put the `#[cfg]` on those",
            )
        } else {
            return Ok(index);
        };
        Err(diagnostics.error(name.span, message, help))
    };
    Ok(RuleSet {
        header: set.header.clone(),
        members: all(set.members.iter().enumerate().map(member))?,
    })
}

pub fn check(
    source: &ast::RuleSet,
    set: &RuleSet,
    schema: &Schema,
    patterns: &[&Pattern],
    diagnostics: &mut Diagnostics,
) {
    let mut roots = Vec::<&Pattern>::new();
    for (name, pattern) in source.members.iter().zip(set.members.iter().map(|&it| patterns[it])) {
        let event = &schema.events[pattern.event];
        if let Some(emitter) = event.emitter {
            if !set.members.contains(&emitter.pattern) {
                let feeder = &patterns[emitter.pattern].header.name;
                let message =
                    format!("`{name}` is on the `emit` of `{feeder}`, which is not in this set");
                diagnostics.error(name.span, message, format!("add `{feeder}`"));
            }
            continue;
        }
        let (ours, on) = (&pattern.settings, &event.header.name);
        let clash = |other: &&Pattern| {
            let (theirs, is_beside, other) =
                (&other.settings, other.event == pattern.event, &other.header.name);
            if (ours.time == Time::Processing) != (theirs.time == Time::Processing) {
                Some(format!("only one of `{other}` and `{name}` has `processing_time`"))
            } else if is_beside && ours.time != theirs.time {
                Some(format!("`{other}` and `{name}` differ in the `time` of a `{on}`"))
            } else if is_beside
                && !ours.ties.is_empty()
                && !theirs.ties.is_empty()
                && ours.ties != theirs.ties
            {
                Some(format!("`{other}` and `{name}` differ in their `ties by`"))
            } else {
                None
            }
        };
        match roots.iter().find_map(clash) {
            Some(message) => {
                let help =
                    "a `ruleset` puts its events in one order; make them agree, or use two sets";
                diagnostics.error(name.span, message, help);
            }
            None => roots.push(pattern),
        }
    }
}
