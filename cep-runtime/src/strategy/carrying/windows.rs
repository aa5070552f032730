//! Fitting windows, `lag`, mutes and what held matches keep to the new pattern.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::paths::routes_to_key;
use crate::edit::Edit;
use crate::image::{Error, Index, Pane, SavedRuns};
use crate::pattern::{Effect, Pattern, Recent};
use crate::run::EventId;
use crate::storage::Storage;
use crate::strategy::core::Core;

/// Each use of an event is saved with a copy of it, so it can stand by itself.
pub(in crate::strategy) fn fit_visits<P: Pattern, S: Storage, E>(
    core: &Core<P, S>,
    saved: &mut SavedRuns<E>,
) {
    if !core.visits() {
        saved.visits.clear();
    } else if core.pattern.kept_lags().is_empty() {
        saved.visits.iter_mut().for_each(|visit| visit.lag = None);
    }
}

/// A held match keeps the parameters that both `emit`s read, and gets the others as they are now.
pub(super) fn fit_kept<P: Pattern, S: Storage>(
    core: &Core<P, S>,
    saved: &mut SavedRuns<()>,
    edit: &Edit,
) {
    let Some(mut trial) = core.pattern.params_for_emit() else {
        saved.kept.clear();
        return saved.runs.iter_mut().for_each(|run| run.kept = None);
    };

    for params in &mut saved.kept {
        params.retain(|name, value| {
            edit.kept.contains(name)
                && core.pattern.load_kept(&mut trial, name, value.borrowed()).is_some()
        });
    }
}

pub(super) fn fit_recent<P: Pattern, S: Storage>(
    core: &Core<P, S>,
    saved: &mut SavedRuns<()>,
    edit: &Edit,
) -> Result<(), Error> {
    let pins = saved.runs.iter().flat_map(|run| run.pins.iter().enumerate());
    let pinned =
        BTreeSet::from_iter(pins.filter_map(|(window, pin)| Some((window, pin.as_ref()?.0))));
    let lag = (core.pattern.window_count() > edit.windows.len()).then_some(edit.windows.len());
    for key in &mut saved.recent {
        let mut old = core::mem::take(&mut key.panes);
        if old.iter().any(|it| it.ranks.len() + it.left as usize != it.events.len()) {
            return Err(Error::Damaged);
        }
        let for_lag =
            lag.map(|window| Ok((window, old.pop().ok_or(Error::Damaged)?))).transpose()?;
        for (window, change) in edit.windows.iter().enumerate() {
            let mut pane = change
                .source
                .and_then(|it| old.get_mut(it))
                .map(core::mem::take)
                .unwrap_or_default();
            let unpinned = pane.events[..pane.left as usize].iter();
            let unpinned = unpinned.take_while(|&&it| !pinned.contains(&(window, it))).count();
            pane.events.drain(..unpinned);
            pane.left -= unpinned as u32;
            if change.is_narrower {
                pane = filtered(pane, |event| enters(core, window, EventId::new(event)));
            }
            key.panes.push(pane);
        }
        if let Some((window, pane)) = for_lag {
            let most = core.pattern.window(window).most.unwrap_or(0) as usize;
            let too_early = pane.events[..pane.events.len().saturating_sub(most)].to_vec();
            key.panes.push(filtered(pane, |event| !too_early.contains(&event)));
        }
        let mute = key.mute.zip(edit.mute_shift);
        key.mute = mute.map(|((end, rank), shift)| (end.saturating_add(shift), rank));
    }
    saved
        .recent
        .retain(|key| key.mute.is_some() || key.panes.iter().any(|it| !it.events.is_empty()));
    Ok(())
}

fn enters<P: Pattern, S: Storage>(core: &Core<P, S>, window: usize, id: EventId) -> bool {
    core.pattern.effect(window, core.event(id), Recent::on(routes_to_key(core, id)))
        == Effect::Enters
}

/// For a pane that nothing pins.
fn filtered(pane: Pane, stays: impl Fn(Index) -> bool) -> Pane {
    let (events, ranks): (Vec<_>, _) =
        pane.events.into_iter().zip(pane.ranks).filter(|it| stays(it.0)).unzip();
    Pane { events, left: 0, ranks }
}
