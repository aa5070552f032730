//! Which runs go on: "`choose newest`".

use std::cmp::Reverse;

use super::in_order;
use super::run::Run;

pub fn keep_newest(runs: &mut Vec<Run>) {
    runs.sort_by_cached_key(|run| {
        let (first, last) = (run.events[0].moment, run.events.last().unwrap().moment);
        (Reverse(last), Reverse(first), in_order(&run.events))
    });
    let mut seen = Vec::new();
    runs.retain(|run| {
        if run.waits.iter().all(|wait| wait.stage().is_none()) {
            return true;
        }
        let is_newest = !seen.contains(&run.counts);
        seen.push(run.counts.clone());
        is_newest
    });
}
