//! Sets of waits or marks, in the narrowest integer that holds them.

use core::ops::BitOr;

pub trait Bits: Clone + PartialEq {
    const NONE: Self;

    /// Whether any member of `set` is in this one.
    fn has(&self, set: Self) -> bool;

    fn insert(&mut self, set: Self);

    fn remove(&mut self, set: Self);

    /// Removes the lowest member, and gives its number.
    fn pop(&mut self) -> Option<u32>;

    /// The set of those members that are wanted.
    fn filtered(&self, is_wanted: impl Fn(u32) -> bool) -> Self {
        let (mut left, mut kept) = (self.clone(), Self::NONE);
        loop {
            let mut lowest = left.clone();
            let Some(member) = left.pop() else { return kept };
            if is_wanted(member) {
                lowest.remove(left.clone());
                kept.insert(lowest);
            }
        }
    }

    /// The numbers of the members, the lowest first.
    fn members(&self) -> impl Iterator<Item = u32> {
        let mut left = self.clone();
        core::iter::from_fn(move || left.pop())
    }
}

macro_rules! integer_bits {
    ($($type:ty)*) => {$(
        impl Bits for $type {
            const NONE: Self = 0;

            #[inline]
            fn has(&self, set: Self) -> bool {
                self & set != 0
            }

            #[inline]
            fn insert(&mut self, set: Self) {
                *self |= set;
            }

            #[inline]
            fn remove(&mut self, set: Self) {
                *self &= !set;
            }

            #[inline]
            fn pop(&mut self) -> Option<u32> {
                let lowest = (*self != 0).then_some(self.trailing_zeros())?;
                *self &= *self - 1;
                Some(lowest)
            }
        }
    )*};
}

integer_bits!(u8 u16 u32 u64);

/// A set with more than 64 possible members, the lowest word first.
#[derive(Clone, Copy, PartialEq)]
pub struct Wide<const WORDS: usize>(pub [u64; WORDS]);

impl<const WORDS: usize> Wide<WORDS> {
    pub const fn bit(number: usize) -> Self {
        let mut words = [0; WORDS];
        words[number / 64] = 1 << (number % 64);
        Self(words)
    }
}

impl<const WORDS: usize> BitOr for Wide<WORDS> {
    type Output = Self;

    fn bitor(mut self, other: Self) -> Self {
        self.insert(other);
        self
    }
}

impl<const WORDS: usize> Bits for Wide<WORDS> {
    const NONE: Self = Self([0; WORDS]);

    fn has(&self, set: Self) -> bool {
        self.0.iter().zip(set.0).any(|(word, other)| word.has(other))
    }

    fn insert(&mut self, set: Self) {
        self.0.iter_mut().zip(set.0).for_each(|(word, other)| word.insert(other));
    }

    fn remove(&mut self, set: Self) {
        self.0.iter_mut().zip(set.0).for_each(|(word, other)| word.remove(other));
    }

    fn pop(&mut self) -> Option<u32> {
        self.0.iter_mut().zip(0..).find_map(|(word, index)| Some(index * 64 + word.pop()?))
    }
}
