//! Allocations that a thread has finished with and will soon need again.

use std::cell::Cell;
use std::ops::DerefMut;
use std::thread::LocalKey;

/// Enough for the ebb and flow of a steady stream. What a burst leaves beyond it is freed.
const MOST_SPARES: usize = 1024;

/// What can be kept as a spare. The spares of a thread form a stack, linked through themselves.
pub(crate) trait Spare: Sized + 'static {
    type Pointer: DerefMut<Target = Self>;

    /// The spare below this one. It is `None` while this one is in use.
    fn next(&mut self) -> &mut Option<Self::Pointer>;
}

pub(crate) struct Spares<T: Spare> {
    top: Cell<Option<T::Pointer>>,
    count: Cell<usize>,
}

impl<T: Spare> Spares<T> {
    pub(crate) const fn new() -> Self {
        Self { top: Cell::new(None), count: Cell::new(0) }
    }

    /// The one that was given last, which is the likeliest to be in the cache.
    #[inline(always)]
    pub(crate) fn take(local: &'static LocalKey<Self>) -> Option<T::Pointer> {
        local.try_with(Self::pop).ok()?
    }

    /// Drops `spare` instead if there are enough, or if the thread is ending.
    #[inline(always)]
    pub(crate) fn give(local: &'static LocalKey<Self>, spare: T::Pointer) {
        let _ = local.try_with(|spares| spares.push(spare));
    }

    #[inline(always)]
    fn pop(&self) -> Option<T::Pointer> {
        let mut spare = self.top.take()?;
        self.top.set(spare.next().take());
        self.count.set(self.count.get() - 1);
        Some(spare)
    }

    #[inline(always)]
    fn push(&self, mut spare: T::Pointer) {
        if self.count.get() < MOST_SPARES {
            // Both of the old values are `None`, and forgetting them saves a test for that.
            std::mem::forget(std::mem::replace(spare.next(), self.top.take()));
            self.count.set(self.count.get() + 1);
            std::mem::forget(self.top.replace(Some(spare)));
        }
    }
}

/// One by one, since a chain that dropped itself would go deep into the thread's stack.
impl<T: Spare> Drop for Spares<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
