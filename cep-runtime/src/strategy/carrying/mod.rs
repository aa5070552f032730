//! Carrying saved runs over an edit of their pattern.
//!
//! It turns the saved runs into some that the new pattern could have saved, which are then loaded as
//! ever. [`paths`] lets each run take its events again, [`logs`] does so for the runs that share a loop,
//! and [`waits`] says what a run that still fits now waits for. [`windows`] fits what keys remember, and
//! [`losses`] reports the other runs.

mod logs;
mod losses;
mod paths;
mod waits;
mod windows;

use alloc::vec::Vec;

use super::core::Core;
use crate::edit::Edit;
use crate::image::{Error, SavedRuns};

use crate::pattern::Pattern;
use crate::storage::Storage;
use crate::time::Timestamp;
pub use losses::Losses;
use paths::Paths;
use waits::Waits;
pub(super) use windows::fit_visits;

/// Each event is stored in the slot of its index.
pub(super) fn carry<P: Pattern, S: Storage>(
    core: &Core<P, S>,
    saved: &mut SavedRuns<()>,
    edit: &Edit,
    now: Timestamp,
) -> Result<Losses, Error> {
    // Under `choose preferred`, only an edit that leaves every run as it is gets this far.
    if core.prefers() {
        windows::fit_kept(core, saved, edit);
        windows::fit_recent(core, saved, edit)?;
        return Ok(Losses::new(now, saved.events.len()));
    } else if saved.taken().any(|(stage, _)| usize::from(stage) >= edit.stages.len()) {
        return Err(Error::Damaged);
    }
    let shared = core.pattern.shared_loop().map(|it| it.stage.0);
    // Runs that have taken different events in a loop cannot begin to share it.
    let can_share = shared.is_none_or(|stage| edit.stages[usize::from(stage)].was_alike);
    if saved.logs.iter().any(|log| Some(log.stage) != shared) {
        saved.spread(core.limits)?;
    }
    let paths = Paths::new(core, edit, saved);
    let logs = Vec::from_iter(saved.logs.iter().map(|log| logs::Tried::new(&paths, log)));
    let (roots, offsets) = (saved.roots(), saved.offsets());
    let counts = logs::counts(saved, &roots, &offsets)?;
    let waits = Waits::new(&paths, saved, &counts, now);

    let (mut kept, mut losses) = (Vec::new(), Losses::new(now, saved.events.len()));
    for (run, &count) in saved.runs.iter().zip(&counts) {
        let (begin, tried) = (kept.len(), paths.try_step(run.last).filter(|_| can_share));
        match (tried, run.starts) {
            (None, _) => {}
            (Some(tried), None) => kept.extend(waits.carry(run, &tried, tried.first, count)),
            (Some(tried), Some(starts)) => {
                let end = offsets[run.last.root(&roots) as usize];
                kept.extend(logs[starts.0 as usize].carry(
                    &waits,
                    run,
                    tried,
                    (starts, end, count),
                ));
            }
        }
        losses.note(run, &kept[begin..], &logs);
    }
    let fit = Vec::from_iter(logs.into_iter().map(|it| it.fit));
    losses.keep_paths(paths.into_steps(), saved, &fit);

    kept.sort_by_key(|run| run.waits.is_empty());
    (saved.runs, saved.has_lost_runs) = (kept, losses.count > 0);
    saved.prune_logs(&fit);
    saved.prune_steps();
    windows::fit_kept(core, saved, edit);
    windows::fit_recent(core, saved, edit)?;
    Ok(losses)
}
