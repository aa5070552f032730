use cep_runtime::__private::prelude::Bits;

const WORD: usize = u64::BITS as usize;

/// A set of small numbers. Only those from 64 on need an allocation.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Set {
    low: u64,
    /// The members from 64 on, less 64. Never an empty set.
    rest: Option<Box<Set>>,
}

impl Set {
    #[inline]
    pub(crate) fn add(&mut self, number: usize) {
        match number.checked_sub(WORD) {
            None => self.low |= 1 << number,
            Some(number) => self.rest.get_or_insert_default().add(number),
        }
    }

    #[inline]
    pub(crate) fn contains(&self, number: usize) -> bool {
        match number.checked_sub(WORD) {
            None => self.low >> number & 1 == 1,
            Some(number) => self.rest.as_ref().is_some_and(|rest| rest.contains(number)),
        }
    }

    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.low & other.low != 0
            || self.rest.as_ref().zip(other.rest.as_ref()).is_some_and(|(a, b)| a.meets(b))
    }

    #[inline]
    pub(crate) fn add_all(&mut self, other: &Self) {
        self.low |= other.low;
        if let Some(rest) = &other.rest {
            self.rest.get_or_insert_default().add_all(rest);
        }
    }

    #[inline]
    pub(crate) fn remove_all(&mut self, other: &Self) {
        self.low &= !other.low;
        if let Some((rest, other)) = self.rest.as_mut().zip(other.rest.as_ref()) {
            rest.remove_all(other);
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.rest.take_if(|rest| **rest == Self::NONE);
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
            let lowest = self.rest.as_mut()?.pop()?;
            self.trim();
            Some(lowest + u64::BITS)
        })
    }
}
