//! What the loss of a run means for later matches.
//!
//! Under a skip strategy the lost run might have become a longer match, in place of the key's next.
//! So the key keeps a *doubt*, and that match goes out as given up.

use super::contract::Loss;
use super::core::Core;

use crate::pattern::Pattern;
use crate::storage::{Limit, Storage, Switch};
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Core<P, S> {
    /// The doubt that a loss leaves on its key.
    pub(super) fn doubt_after(&self, loss: Loss) -> Option<Limit> {
        let can_shorten = self.skips() && self.pattern.settings().lengths_vary;
        (can_shorten && matches!(loss, Loss::At(_))).then_some(loss.limit())
    }

    /// Keeps the doubt of a key that a limit has removed. There is no room to remember which key that
    /// was, so it falls on every new one while the lost run could still have taken an event.
    ///
    /// Only a first stage that repeats makes a later run the rest of the lost one. Each of its events
    /// starts a run, so the key had one event, and no other key held more.
    pub(super) fn keep_stray_doubt(&mut self, limit: Limit, time: Timestamp) {
        let settings = self.pattern.settings();
        let longest_timer = self.longest_timer();
        if let Some(reach) = settings.within.or(longest_timer).filter(|_| settings.begins_with_loop)
        {
            self.stray_doubt = Some((limit, time + reach));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn doubt_of_new_key(&self, time: Timestamp) -> Option<Limit> {
        let may_stray = P::Skips::ON && self.pattern.settings().begins_with_loop;
        self.stray_doubt.filter(|&(_, until)| may_stray && time < until).map(|(limit, _)| limit)
    }
}
