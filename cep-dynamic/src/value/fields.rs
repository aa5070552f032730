//! A whole event, lent to a registered function.

use std::fmt;
use std::panic::RefUnwindSafe;

use super::Value;

pub(crate) trait HasFields: Sync + RefUnwindSafe {
    fn name(&self) -> &str;
    fn variant(&self) -> Option<&str>;
    fn get(&self, field: &str) -> Option<Value<'_>>;
}

/// The record that an `extern fn` is given. Two are equal if they are of the very same record.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub(crate) &'a dyn HasFields);

impl<'a> Fields<'a> {
    /// The event's name.
    pub fn name(self) -> &'a str {
        self.0.name()
    }

    /// The variant's name, if the event has variants.
    pub fn variant(self) -> Option<&'a str> {
        self.0.variant()
    }

    /// The value of a field, if it has one of that name.
    pub fn get(self, field: &str) -> Option<Value<'a>> {
        self.0.get(field)
    }
}

impl PartialEq for Fields<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self.0, other.0)
    }
}

impl fmt::Debug for Fields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.name()).finish_non_exhaustive()
    }
}
