//! The results of costly tests on the event in hand, for the rules whose turn comes later.

use alloc::boxed::Box;
use core::fmt;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A rule has an empty one, but while its set lends it the real one. A clone is empty too.
#[derive(Default)]
pub struct Memo(Option<Box<Results>>);

struct Results {
    /// Open addressing. At most half are ever taken.
    slots: Box<[Slot]>,
    /// Even, and never 0. A slot with this or the next number is about the event in hand.
    event: u32,
}

/// Atomic only to keep a matcher `Sync`.
#[derive(Default)]
struct Slot {
    /// The halves of a test's hash.
    test: [AtomicU32; 2],
    /// The number of an event, plus 1 if the test held. It is 0 in a slot that is not taken.
    result: AtomicU32,
}

impl Memo {
    pub const EMPTY: Self = Self(None);

    pub(super) fn new(tests: usize) -> Self {
        let slots = core::iter::repeat_with(Slot::default).take((2 * tests).next_power_of_two());
        Self((tests > 0).then(|| Box::new(Results { slots: slots.collect(), event: 2 })))
    }

    #[inline]
    pub(super) fn next_event(&mut self) {
        let Some(results) = &mut self.0 else { return };
        results.event = results.event.checked_add(2).unwrap_or_else(|| {
            results.slots.fill_with(Slot::default);
            2
        });
    }

    /// `test` is a hash of what `holds` works out.
    #[inline(always)]
    pub fn recall(&self, test: u64, holds: impl FnOnce() -> bool) -> bool {
        let known = self.0.as_ref().map(|results| (results.slot(test), results.event));
        if let Some((slot, event)) = known
            && slot.result.load(Relaxed) & !1 == event
        {
            return slot.result.load(Relaxed) & 1 == 1;
        }
        let holds = holds();
        if let Some((slot, event)) = known {
            slot.result.store(event | u32::from(holds), Relaxed);
        }
        holds
    }
}

impl Results {
    fn slot(&self, test: u64) -> &Slot {
        let halves = [test as u32, (test >> 32) as u32];
        let mut at = (halves[0] ^ halves[1]) as usize;
        loop {
            let slot = &self.slots[at & (self.slots.len() - 1)];
            if slot.result.load(Relaxed) == 0 {
                slot.test.iter().zip(halves).for_each(|(it, half)| it.store(half, Relaxed));
                return slot;
            } else if slot.test.each_ref().map(|it| it.load(Relaxed)) == halves {
                return slot;
            }
            at = at.wrapping_add(1);
        }
    }
}

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self::EMPTY
    }
}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
