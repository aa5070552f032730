//! What the runtime has to know of a pattern with `choose`.

use core::hash::Hash;

use super::transitions::Offer;
use crate::run::{Bits, Layout, Position, StageId, Subset};

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    /// A run may be put off if its conditions would give the same answers later.
    Preferred {
        may_put_off: bool,
    },
    Newest,
}

/// The waits for stages that a place can open, the preferred one first.
#[derive(Clone, Copy)]
pub struct Preference<'a> {
    pub waits: &'a [u16],
    /// How many of them are preferred to the end.
    pub before_end: usize,
}

/// Some events of a run that a condition goes back to, as no total stands for them.
#[derive(Clone, Copy)]
pub struct Revisited {
    pub stages: Subset,
    pub from_last: bool,
    pub most: usize,
}

pub trait Choosing: Layout {
    /// The counters of a run, as far as they bear on its waits.
    fn counts<'a>(&'a self, _place: StageId, _memory: &'a Self::Memory) -> impl Hash + Eq {}

    /// The totals of a run that a condition can still read.
    fn live_totals<'a>(&'a self, _place: StageId, _memory: &'a Self::Memory) -> impl Hash + Eq {}

    /// What else a condition can still read of a run.
    fn revisited(&self, _place: StageId) -> &[Revisited] {
        &[]
    }

    fn preference(&self, _place: StageId) -> Preference<'_> {
        unreachable!("the pattern has no order of preference")
    }

    /// False only if the event does the same to all runs that have this position and last event.
    fn tells_runs_apart(&self, _place: StageId, _offer: &Offer<'_, Self>) -> bool {
        false
    }

    /// Closes the waits of a match that it is itself preferred to.
    #[inline]
    fn keep_preferred_waits(&self, run: &mut Position<Self::Bits>) {
        let Preference { waits, before_end } = self.preference(run.place);
        run.open = run.open.filtered(|wait| waits[..before_end].contains(&(wait as u16)));
    }
}
