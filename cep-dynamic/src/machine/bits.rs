use cep_runtime::__private::prelude::Bits;

const WORD: usize = u64::BITS as usize;

/// A set of small numbers. Only those from 64 on need an allocation.
#[derive(Default)]
pub(crate) struct Set {
    low: u64,
    /// The members from 64 on, less 64. Never an empty set.
    rest: Option<Box<Set>>,
}

/// A function that calls itself is never inlined, so the recursion goes through this.
#[cold]
#[inline(never)]
pub(super) fn out_of_line<T>(call: impl FnOnce() -> T) -> T {
    call()
}

impl Set {
    #[inline(always)]
    pub(crate) fn add(&mut self, number: usize) {
        match number.checked_sub(WORD) {
            None => self.low |= 1 << number,
            Some(number) => out_of_line(|| self.rest.get_or_insert_default().add(number)),
        }
    }

    #[inline(always)]
    pub(crate) fn add_if(&mut self, is_member: bool, number: usize) {
        if number < WORD {
            self.low |= u64::from(is_member) << number;
        } else if is_member {
            self.add(number);
        }
    }

    #[inline(always)]
    pub(crate) fn contains(&self, number: usize) -> bool {
        match number.checked_sub(WORD) {
            None => self.low >> number & 1 == 1,
            Some(number) => {
                out_of_line(|| self.rest.as_ref().is_some_and(|rest| rest.contains(number)))
            }
        }
    }

    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        match (&self.rest, &other.rest) {
            _ if self.low & other.low != 0 => true,
            (Some(rest), Some(other)) => out_of_line(|| rest.meets(other)),
            _ => false,
        }
    }

    #[inline(always)]
    pub(crate) fn add_all(&mut self, other: &Self) {
        self.low |= other.low;
        if let Some(rest) = &other.rest {
            out_of_line(|| self.rest.get_or_insert_default().add_all(rest));
        }
    }

    #[inline(always)]
    pub(crate) fn remove_all(&mut self, other: &Self) {
        self.low &= !other.low;
        if let (Some(rest), Some(other)) = (&mut self.rest, &other.rest) {
            out_of_line(|| rest.remove_all(other));
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.rest.take_if(|rest| **rest == Self::NONE);
    }
}

impl Clone for Set {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { low: self.low, rest: self.rest.as_ref().map(|rest| out_of_line(|| rest.clone())) }
    }
}

impl PartialEq for Set {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let are_short = self.rest.is_none() && other.rest.is_none();
        self.low == other.low && (are_short || out_of_line(|| self.rest == other.rest))
    }
}

impl FromIterator<usize> for Set {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut set = Self::NONE;
        numbers.into_iter().for_each(|number| set.add(number));
        set
    }
}

impl Bits for Set {
    const NONE: Self = Self { low: 0, rest: None };

    fn has(&self, set: Self) -> bool {
        self.meets(&set)
    }

    fn insert(&mut self, set: Self) {
        self.add_all(&set);
    }

    fn remove(&mut self, set: Self) {
        self.remove_all(&set);
    }

    #[inline]
    fn pop(&mut self) -> Option<u32> {
        self.low.pop().or_else(|| {
            let lowest = self.rest.as_mut().and_then(|rest| out_of_line(|| rest.pop()))?;
            self.trim();
            Some(lowest + u64::BITS)
        })
    }
}
