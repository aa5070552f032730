use super::bits::Bits;

/// Stages are numbered in the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StageId(pub u16);

impl StageId {
    /// The place of the empty run.
    pub const START: Self = Self(u16::MAX);
}

/// Where a run stands. Runs at equal positions are concerned by the same events.
#[derive(Clone, Copy, PartialEq)]
pub struct Position<B> {
    /// The stage that took its last event.
    pub place: StageId,
    pub open: B,
    pub marks: B,
}

impl<B: Bits> Position<B> {
    /// A position with no open wait.
    #[inline]
    pub const fn at(place: StageId) -> Self {
        Self { place, open: B::NONE, marks: B::NONE }
    }

    #[inline]
    pub fn is_live(&self) -> bool {
        self.open != B::NONE
    }

    #[inline]
    pub(crate) fn close_all(&mut self) {
        self.open = B::NONE;
    }
}
