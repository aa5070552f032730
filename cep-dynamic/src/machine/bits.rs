//! Sets of waits or of marks.

use std::mem::ManuallyDrop;

use cep_runtime::__private::prelude::{Bits, Position};
use fixedbitset::FixedBitSet;

use crate::cold::infallibly;

const WORD: usize = u64::BITS as usize;

/// A set of small numbers. Only those from 64 on need an allocation.
#[derive(Default)]
pub(crate) struct Set {
    low: u64,
    /// The members from 64 on, less 64. Never an empty set. `drop` frees it.
    high: ManuallyDrop<Option<Box<FixedBitSet>>>,
}

impl Set {
    #[inline(always)]
    pub(super) const fn of_word(low: u64) -> Self {
        Self { low, high: ManuallyDrop::new(None) }
    }

    /// The members below 64.
    #[inline(always)]
    pub(super) fn word(&self) -> u64 {
        self.low
    }

    #[inline(always)]
    pub(super) fn set_word(&mut self, low: u64) {
        self.low = low;
    }

    /// Whether all members are below 64.
    #[inline(always)]
    pub(super) fn is_narrow(&self) -> bool {
        self.high.is_none()
    }

    pub(crate) fn contains(&self, number: usize) -> bool {
        match number.checked_sub(WORD) {
            None => self.low >> number & 1 == 1,
            Some(number) => self.high.as_ref().is_some_and(|high| high.contains(number)),
        }
    }
}

impl Clone for Set {
    #[inline(always)]
    fn clone(&self) -> Self {
        let high = self.high.as_deref().map(|high| infallibly(move || Box::new(high.clone())));
        Self { low: self.low, high: ManuallyDrop::new(high) }
    }
}

/// It is small enough to be inlined, and then often to be removed.
impl Drop for Set {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(high) = self.high.take() {
            infallibly(move || drop(high));
        }
    }
}

impl PartialEq for Set {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.low == other.low
            && match (self.high.as_deref(), other.high.as_deref()) {
                (Some(ours), Some(theirs)) => infallibly(move || ours.ones().eq(theirs.ones())),
                (ours, theirs) => ours.is_none() && theirs.is_none(),
            }
    }
}

impl Bits for Set {
    const NONE: Self = Self::of_word(0);

    #[inline(always)]
    fn has(&self, set: Self) -> bool {
        Wide::meets(self, &set)
    }

    fn insert(&mut self, set: Self) {
        Wide::insert(self, &set);
    }

    fn remove(&mut self, set: Self) {
        Wide::remove(self, &set);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        self.low.pop().or_else(|| {
            let high = self.high.take()?;
            let lowest;
            (lowest, *self.high) = infallibly(move || split_lowest(high));
            Some((lowest + WORD) as u32)
        })
    }
}

fn split_lowest(mut set: Box<FixedBitSet>) -> (usize, Option<Box<FixedBitSet>>) {
    let lowest = set.minimum().expect("it is never empty");
    set.remove(lowest);
    (lowest, (!set.is_clear()).then_some(set))
}

impl FromIterator<usize> for Set {
    fn from_iter<Members: IntoIterator<Item = usize>>(members: Members) -> Self {
        let mut set = Self::NONE;
        for member in members {
            match member.checked_sub(WORD) {
                None => set.low |= 1 << member,
                Some(member) => set.high.get_or_insert_default().grow_and_insert(member),
            }
        }
        set
    }
}

/// The same position, if it has no bit from 64 on. The compiler then knows that it has none, and
/// treats its sets as plain integers.
#[inline(always)]
pub(super) fn narrow(position: &Position<Set>) -> Option<Position<Set>> {
    let Position { place, open, marks } = position;
    let low = |set: &Set| Set::of_word(set.low);
    is_narrow(position).then(|| Position { place: *place, open: low(open), marks: low(marks) })
}

#[inline(always)]
pub(super) fn is_narrow(position: &Position<Set>) -> bool {
    position.open.is_narrow() && position.marks.is_narrow()
}

/// How much of two sets an operation looks at.
pub(super) trait Width {
    fn meets(set: &Set, mask: &Set) -> bool;

    fn insert(set: &mut Set, mask: &Set);

    fn remove(set: &mut Set, mask: &Set);
}

/// Only the members below 64.
pub(super) enum Narrow {}

impl Width for Narrow {
    #[inline(always)]
    fn meets(set: &Set, mask: &Set) -> bool {
        set.low & mask.low != 0
    }

    #[inline(always)]
    fn insert(set: &mut Set, mask: &Set) {
        set.low |= mask.low;
    }

    #[inline(always)]
    fn remove(set: &mut Set, mask: &Set) {
        set.low &= !mask.low;
    }
}

/// All members.
pub(super) enum Wide {}

impl Width for Wide {
    #[inline(always)]
    fn meets(set: &Set, mask: &Set) -> bool {
        let both = set.high.as_ref().zip(mask.high.as_ref());
        Narrow::meets(set, mask) || both.is_some_and(|(set, mask)| !set.is_disjoint(mask))
    }

    fn insert(set: &mut Set, mask: &Set) {
        Narrow::insert(set, mask);
        if let Some(high) = &*mask.high {
            set.high.get_or_insert_default().union_with(high);
        }
    }

    fn remove(set: &mut Set, mask: &Set) {
        Narrow::remove(set, mask);
        if let Some((ours, theirs)) = set.high.as_mut().zip(mask.high.as_ref()) {
            ours.difference_with(theirs);
            set.high.take_if(|high| high.is_clear());
        }
    }
}
