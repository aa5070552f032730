//! Finding an event's key.

use super::contract::Strategy;
use super::core::Core;
use crate::pattern::Pattern;
use crate::storage::Storage;
use crate::table::{KeyCode, KeyId};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn look_up<P: Pattern, S: Storage>(
    strategy: &impl Strategy<P, S>,
    core: &Core<P, S>,
    event: &P::Event,
) -> (KeyCode, Option<KeyId>) {
    let (keys, pattern) = (&strategy.table().keys, &core.pattern);
    if !pattern.settings().keyed {
        return (KeyCode::NONE, keys.only());
    }
    if let Some(bits) = pattern.packed_key(event) {
        let code = keys.scramble(bits, core.seed);
        return (code, keys.find(code, |_| true));
    }
    let code = keys.hash(pattern.identity(event), core.seed);
    let has_key = |stored| pattern.identity(core.event(stored)) == pattern.identity(event);
    (code, keys.find(code, |key| strategy.event_of_key(key.cohorts, &key.own).is_some_and(has_key)))
}
