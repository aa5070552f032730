//! What is known of the runs that are put off, without their catching up.
//!
//! A run is put off behind a twin, its *leader*. It is *covered* as long as it would have fared as the
//! leader has: it has had no match, and fails if all the entries before it do. A completion ends that, and
//! so does the loss of a run by anything but its conditions.

use super::Preferred;
use super::state::Role;
use crate::pattern::Pattern;
use crate::storage::Storage;
use crate::table::{KeyId, RunId};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cover {
    /// It may have a match, so it holds back the watermark of the outputs.
    Lost,
    /// It also ends when a leader's condition reads what twins may differ in.
    Loose,
    /// The twins do not differ in anything that a condition can read.
    Exact,
}

impl<P: Pattern, S: Storage> Preferred<P, S> {
    #[inline]
    pub(super) fn uncover(&mut self, key: KeyId) {
        self.end_loose_cover(key);
        while let Some(id) = self.attempts(key).exact.first {
            self.set_cover(id, Cover::Lost);
        }
    }

    #[inline]
    pub(super) fn end_loose_cover(&mut self, key: KeyId) {
        self.has_cover_ended = true;
        while let Some(id) = self.attempts(key).loose.first {
            self.set_cover(id, Cover::Lost);
        }
    }

    /// For when a leader becomes a scout, which takes over the events of younger twins.
    pub(super) fn loosen_cover(&mut self, key: KeyId) {
        while let Some(id) = self.attempts(key).exact.first {
            self.set_cover(id, Cover::Loose);
        }
    }

    fn set_cover(&mut self, id: RunId, new: Cover) {
        self.leave_role(id);
        let entry = &mut self.runs.slots[id].own;
        if let Role::PutOff { cover, .. } = &mut entry.role {
            (*cover, entry.since) = (new, self.now);
        }
        self.enter_role(id, None);
    }
}
