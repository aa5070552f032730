//! Finding an event's key.

use super::contract::Strategy;
use super::core::Core;
use crate::pattern::Pattern;
use crate::run::{EventId, Route};
use crate::storage::{Storage, Switch, Vacant};
use crate::table::{Key, KeyCode, KeyId, Keys};

/// Among the keys that have runs.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn look_up<P: Pattern, S: Storage>(
    strategy: &impl Strategy<P, S>,
    core: &Core<P, S>,
    routed: (&P::Event, Route),
) -> (KeyCode, Option<KeyId>) {
    find_key(&strategy.table().keys, core, routed, |key| {
        strategy.event_of_key(key.cohorts, &key.own)
    })
}

/// `event_of` gives some stored event of a key.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn find_key<P: Pattern, S: Storage, K: Vacant, Skips: Switch>(
    keys: &Keys<K, Skips, S>,
    core: &Core<P, S>,
    (event, route): (&P::Event, Route),
    event_of: impl Fn(&Key<K, Skips>) -> Option<EventId>,
) -> (KeyCode, Option<KeyId>) {
    let pattern = &core.pattern;
    if !pattern.settings().keyed {
        return (KeyCode::NONE, keys.only());
    }
    if let Some(bits) = pattern.packed_key(event, route) {
        let code = keys.scramble(bits, core.seed);
        return (code, keys.find(code, |_| true));
    }
    let identity = pattern.identity(event, route);
    let has_key = |stored| {
        let (stored, route) = core.visit_of(stored);
        pattern.identity(stored, route) == identity
    };
    let code = keys.hash(&identity, core.seed);
    (code, keys.find(code, |key| event_of(key).is_some_and(has_key)))
}
