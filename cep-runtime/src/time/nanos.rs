use core::cmp::Ordering;

/// An `i128` in two halves, so that it pads no event to 16 bytes and still travels in registers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Nanos {
    low: u64,
    high: i64,
}

impl Nanos {
    #[inline]
    pub(super) const fn new(nanos: i128) -> Self {
        Self { low: nanos as u64, high: (nanos >> 64) as i64 }
    }

    #[inline]
    pub(super) const fn get(self) -> i128 {
        (self.high as i128) << 64 | self.low as i128
    }
}

impl Ord for Nanos {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.get().cmp(&other.get())
    }
}

impl PartialOrd for Nanos {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
