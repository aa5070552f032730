//! Compares the product with the naive matcher, and shrinks a script on which they differ.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::patterns::tree::{Pattern, Skip};
use crate::rules::{self, Crowded};
use crate::script::{Call, Outcome, Outputs, Report, Script};

pub type Product<'a> = &'a mut dyn FnMut(&Script) -> Outputs;

/// A script on which both agree.
pub struct Checked {
    pub calls: usize,
    pub reports: Vec<Report>,
}

/// Panics if they differ. A script that makes too many runs is ended before that.
pub fn check(pattern: &Pattern, mut script: Script, product: Product) -> Checked {
    let mut difference = loop {
        match compare(pattern, &script, product) {
            Ok(Ok(reports)) => return Checked { calls: script.calls.len(), reports },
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
    panic!("{pattern}pause: {:?}\n{calls}{difference}", script.pause);
}

fn compare(
    pattern: &Pattern,
    script: &Script,
    product: Product,
) -> Result<Result<Vec<Report>, Crowded>, String> {
    let expected = catch_unwind(|| rules::outputs(pattern, script));
    let mut expected = match expected.map_err(|_| "the naive matcher panics")? {
        Ok(outputs) => outputs,
        Err(crowded) => return Ok(Err(crowded)),
    };
    let found = catch_unwind(AssertUnwindSafe(|| product(script)));
    let mut found = found.map_err(|_| "the product panics")?;
    if script.pause == Some(0) {
        // A limit of 0 is met "before the next event", in whichever call.
        for outputs in [&mut expected, &mut found] {
            *outputs = vec![outputs.drain(..).flatten().collect()];
        }
    }
    for (call, (expected, found)) in expected.iter().zip(&found).enumerate() {
        let (expected, found) = (lines(pattern, script, expected), lines(pattern, script, found));
        if expected != found {
            return Err(format!("call {call}\nthe rules: {expected:#?}\nthe product: {found:#?}"));
        }
    }
    Ok(Ok(expected.into_iter().flatten().collect()))
}

/// The only order that is promised is that of one key's matches under a skip strategy. All else is sorted.
fn lines(pattern: &Pattern, script: &Script, reports: &[Report]) -> Vec<String> {
    let key = |report: &Report| {
        script.calls.iter().find_map(|call| match call {
            Call::Push(event) if event.id == report.events[0].1 => Some(event.key),
            _ => None,
        })
    };
    let mut reports = Vec::from_iter(reports);
    reports.sort_by_cached_key(|report| match report.outcome {
        Outcome::Match { .. } if pattern.skip != Skip::None => (key(report), String::new()),
        _ => (None, report.to_string()),
    });
    reports.into_iter().map(Report::to_string).collect()
}
