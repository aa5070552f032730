//! Compares the product with the naive matcher, and shrinks a script on which they differ.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::outputs::{Answer, Outcome, Outputs, Report};
use crate::patterns::tree::{Pattern, Skip, Value};
use crate::rules::{self, Crowded};
use crate::script::{Call, Script};

pub type Product<'a> = &'a mut dyn FnMut(&Script) -> Outputs;

/// A script on which both agree.
pub struct Checked {
    pub calls: usize,
    /// The product's.
    pub outputs: Outputs,
}

/// Panics if they differ. A script that makes too many runs is ended before that.
pub fn check(pattern: &Pattern, mut script: Script, product: Product) -> Checked {
    let mut difference = loop {
        match compare(pattern, &script, product) {
            Ok(Ok(outputs)) => return Checked { calls: script.calls.len(), outputs },
            Ok(Err(Crowded { call })) => script.finish_before(call),
            Err(difference) => break difference,
        }
    };
    for index in (0..script.calls.len() - 1).rev() {
        let mut shorter = script.clone();
        shorter.calls.remove(index);
        if let Err(still) = compare(pattern, &shorter, product) {
            (script, difference) = (shorter, still);
        }
    }
    let calls = String::from_iter(script.calls.iter().map(|call| format!("{call:?}\n")));
    panic!("{pattern}{:?}\n{calls}{difference}", script.setup);
}

fn compare(
    pattern: &Pattern,
    script: &Script,
    product: Product,
) -> Result<Result<Outputs, Crowded>, String> {
    let expected = catch_unwind(|| rules::outputs(pattern, script));
    let mut expected = match expected.map_err(|_| "the naive matcher panics")? {
        Ok(outputs) => outputs,
        Err(crowded) => return Ok(Err(crowded)),
    };
    let found = catch_unwind(AssertUnwindSafe(|| product(script)));
    let mut found = found.map_err(|_| "the product panics")?;
    let has_zero_limit = script.setup.allow_zero_limit(pattern);
    // After a loss the rules no longer hold, but the product has still checked its invariants.
    if let Some(call) = found.iter().position(Answer::has_loss)
        && script.setup.room.is_some()
    {
        expected.truncate(if has_zero_limit { 0 } else { call });
    } else if has_zero_limit {
        (expected, found) = (as_one_call(expected), as_one_call(found));
    }
    for (call, (expected, found)) in expected.iter().zip(&found).enumerate() {
        let (most, remembered) = (expected.remembered_keys, found.remembered_keys);
        let (expected, found) =
            (lines(pattern, expected, &[]), lines(pattern, found, &expected.stand_ins));
        if expected != found {
            return Err(format!("call {call}\nthe rules: {expected:#?}\nthe product: {found:#?}"));
        } else if remembered > most {
            return Err(format!("call {call}\n{remembered} keys are remembered, not {most}"));
        }
    }
    let is_exact = !has_zero_limit && expected.iter().all(|answer| answer.stand_ins.is_empty());
    if is_exact && visits(script, &expected) != visits(script, &found[..expected.len()]) {
        return Err("an event visits its keys in another order".into());
    }
    Ok(Ok(found))
}

/// For each push, the keys of the matches that end with its event, as they come.
fn visits<'a>(script: &Script, outputs: &'a [Answer]) -> Vec<&'a [Value]> {
    let mut keys = Vec::new();
    for (call, answer) in script.calls.iter().zip(outputs) {
        let Call::Push(event) = call else { continue };
        let matches = answer.reports.iter().filter(|it| matches!(it.outcome, Outcome::Match));
        let own = matches.filter(|it| it.events.last().is_some_and(|last| last.1 == event.id));
        keys.extend(own.map(|report| &report.key[..]));
    }
    keys
}

fn as_one_call(mut outputs: Outputs) -> Outputs {
    let reports = outputs.iter_mut().flat_map(|answer| answer.reports.drain(..)).collect();
    let stand_ins = outputs.iter_mut().flat_map(|answer| answer.stand_ins.drain(..)).collect();
    vec![Answer { reports, stand_ins, ..outputs.pop().unwrap() }]
}

/// The only order that is promised is that of one key's matches under a skip strategy. All else is sorted.
fn lines(pattern: &Pattern, answer: &Answer, stand_ins: &[(String, String)]) -> Vec<String> {
    let line = |report: &Report| {
        let line = report.to_string();
        stand_ins.iter().find(|(muted, _)| *muted == line).map_or(line, |(_, it)| it.clone())
    };
    let mut reports = Vec::from_iter(&answer.reports);
    reports.sort_by_cached_key(|report| match report.outcome {
        Outcome::Match if pattern.skip != Skip::None => format!("{:?}", report.key),
        _ => line(report),
    });
    reports.into_iter().map(line).chain([format!("{:?}", answer.counts)]).collect()
}
