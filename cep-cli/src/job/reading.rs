//! Which events each input may hold, as far as the command line and its name tell.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use cep_dsl::internal::model::Event;
use cep_dsl::internal::suggest;
use cep_dsl::internal::vocabulary::ColumnName;

use super::Job;
use crate::args::InputArgs;
use crate::input::bytes::Input;
use crate::input::records::{Options, names};
use crate::input::rows::{Declared, Layout, Presumption, Reading, Tags};
use crate::rules::{Rule, Rules};

/// Events are given by their positions among the declared ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Contents {
    Only(usize),
    Any(Option<Presumption>),
}

/// For each event, the first pattern on it. Its `time` orders the rows.
pub fn leaders(rules: &Rules) -> HashMap<&str, &Rule> {
    rules.roots().iter().rev().map(|rule| (rule.event_name(), rule)).collect()
}

impl Job {
    pub fn reading(&self, args: &InputArgs, inputs: &[Input]) -> Result<Reading> {
        let (leaders, notation) = (leaders(&self.rules), args.format.notation());
        let events = Vec::from_iter(self.rules.events.iter().map(|(name, item)| Declared {
            schema: item.schema(),
            event: item.event(),
            settings: leaders.get(&name[..]).map(|rule| &rule.pattern().settings),
        }));
        let tags = Tags { variant: &args.variant_field, event: args.event_field.as_deref() };
        let signatures =
            Vec::from_iter(self.rules.events.values().zip(&events).map(|(item, it)| {
                let time = it.settings.map(|it| (it.time, it.states_unit));
                format!("{} {} {time:?}\n", it.name(), item.signature())
            }));
        let (mut made, mut layouts, mut signature) = (HashMap::new(), Vec::new(), String::new());
        for input in inputs {
            let contents = contents(input, &events, self.rules.is_folder, args)?;
            if let Entry::Vacant(place) = made.entry(contents) {
                let layout = match contents {
                    Contents::Only(at) => Layout::of_one(events[at], &self.set, tags, &notation),
                    Contents::Any(it) => Layout::of_any(&events, it, &self.set, tags, &notation),
                };
                place.insert(Arc::new(layout?));
            }
            layouts.push(made[&contents].clone());
            signature += &match contents {
                Contents::Only(at) => signatures[at].clone(),
                Contents::Any(presumed) => format!("{presumed:?} {}", signatures.concat()),
            };
        }
        let options = Options { threads: threads_for_each(inputs.len()), ..args.format.options() };
        Ok(Reading { layouts, options, notation, signature })
    }
}

fn contents(
    input: &Input,
    events: &[Declared<'_>],
    is_folder: bool,
    args: &InputArgs,
) -> Result<Contents> {
    let known = || events.iter().map(Declared::name);
    if let Some(name) = &input.event {
        let Some(position) = known().position(|it| it == name) else {
            let help = suggest(name, "events", known());
            bail!("{name}={}: no input can hold an event `{name}`; {help}", input.name);
        };
        return Ok(Contents::Only(position));
    } else if events.len() == 1 && args.event_field.is_none() {
        return Ok(Contents::Only(0));
    }
    let mut running = (0..events.len()).filter(|&at| events[at].settings.is_some());
    let lone = running.next().filter(|_| running.next().is_none());
    let named = input.path.as_deref().and_then(|path| named_by(path, known()));
    // Who runs a file's patterns on one event means the input to be of that, whatever it is called.
    let presumed = match lone.filter(|_| !is_folder) {
        Some(event) => Some(Presumption { event, is_named: named == lone }),
        None => named.map(|event| Presumption { event, is_named: true }),
    };
    let has_no_header = args.format.options().has_no_header;
    let likeliest = presumed.map(|it| it.event).or(lone);
    if let Some(at) = likeliest.filter(|&at| has_no_header || is_numbered(events[at].event)) {
        return Ok(Contents::Only(at));
    }
    ensure!(
        !has_no_header,
        "without a header, nothing tells which event {0} holds\nhelp: say so, as in {1}={2}",
        input.name,
        events[0].name(),
        input.path.as_deref().unwrap_or(Path::new("-")).display()
    );
    Ok(Contents::Any(presumed))
}

/// Whether a field is read from a column's number, which any table has.
fn is_numbered(event: &Event) -> bool {
    let sources = event.fields.values().iter().flat_map(|field| &field.sources);
    sources.flat_map(|it| &it.columns).any(|it| matches!(it, ColumnName::Number(_)))
}

/// The one event that a file's name has, as `failed_logins-2026.csv` has `Login`. It has
/// `FailedLogin` rather, if there is such an event.
fn named_by<'a>(path: &Path, events: impl Iterator<Item = &'a str>) -> Option<usize> {
    let file = names::words(&path.file_stem()?.to_string_lossy());
    let is_form_of = |(found, word): (&String, &String)| {
        let plural = word.strip_suffix('y').map(|stem| format!("{stem}ies"));
        matches!(found.strip_prefix(word), Some("" | "s" | "es")) || plural.as_ref() == Some(found)
    };
    let found = Vec::from_iter(events.enumerate().filter_map(|(position, name)| {
        let words = names::words(name);
        let mut runs = file.windows(words.len().max(1));
        let start =
            runs.position(|run| !words.is_empty() && run.iter().zip(&words).all(is_form_of));
        start.map(|start| (position, start, start + words.len()))
    }));
    let mut widest =
        found.iter().filter(|it| found.iter().all(|other| it.1 <= other.1 && other.2 <= it.2));
    widest.next().filter(|_| widest.next().is_none()).map(|it| it.0)
}

/// More than four would only wait for the patterns. Each holds rows, so many inputs get one.
fn threads_for_each(inputs: usize) -> usize {
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    processors.min(4).min(16 / inputs.max(1)).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_one_event_or_none() {
        let events = ["Login", "FailedLogin", "Order", "DnsQuery"];
        let named = |path| named_by(Path::new(path), events.into_iter()).map(|at| events[at]);
        assert_eq!(named("orders/Logins.csv.gz"), Some("Login"));
        assert_eq!(named("2026-03_failed_logins.jsonl"), Some("FailedLogin"));
        assert_eq!(named("dns-queries.log"), Some("DnsQuery"));
        assert_eq!([named("logins_and_orders.csv"), named("borders.csv")], [None, None]);
    }
}
