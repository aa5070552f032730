//! A table that several rules of a `ruleset` read.

use core::fmt;
use core::ops::{Deref, DerefMut};

/// A `table` of a `ruleset`, to change it. All its rules have the new contents once this is dropped.
pub struct SharedTable<'a, R, T: Clone> {
    rules: &'a mut R,
    table: T,
    visit: Visit<R, T>,
}

/// Goes through the table of each rule that has it.
type Visit<R, T> = fn(&mut R, &mut dyn FnMut(&mut T));

impl<'a, R, T: Clone + Default> SharedTable<'a, R, T> {
    #[doc(hidden)]
    pub fn __new(rules: &'a mut R, visit: Visit<R, T>) -> Self {
        // Rows that the rules still shared would be copied at the first change.
        let mut table = T::default();
        visit(rules, &mut |own| table = core::mem::take(own));
        Self { rules, table, visit }
    }
}

impl<R, T: Clone> Deref for SharedTable<'_, R, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.table
    }
}

impl<R, T: Clone> DerefMut for SharedTable<'_, R, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.table
    }
}

impl<R, T: Clone> Drop for SharedTable<'_, R, T> {
    fn drop(&mut self) {
        (self.visit)(self.rules, &mut |own| *own = self.table.clone());
    }
}

impl<R, T: Clone + fmt::Debug> fmt::Debug for SharedTable<'_, R, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.fmt(f)
    }
}
