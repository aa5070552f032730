//! Every name that generated code uses, so that nothing in the user's scope can stand in for one.

#![allow(missing_docs, reason = "only generated code sees it")]

pub use core::borrow::Borrow;
pub use core::cmp::{Ord, Ordering};
pub use core::convert::{AsRef, From, Into};
pub use core::hash::{Hash, Hasher};
pub use core::iter::{IntoIterator, Iterator};
pub use core::mem::{Discriminant, discriminant};
pub use core::ops::{FnMut, FnOnce};
pub use core::option::Option::{self, None, Some};
pub use core::primitive::*;

pub use crate::builder::DurationParam;
pub use crate::pattern::{
    AtClose, Count, DurationField, EnumField, Joins, Keyed, Loadable, Loop, Looping, Measure,
    Memory, Observer, Offer, Pattern, PlainField, Reading, Saved, Saving, Settings, Skip, StrField,
    StrMethod, Text, Timed, TimestampField, Totals, Trace, Transitions, Variants, Verdict,
    distinct, is_nan, is_new_max, is_new_min, is_new_value, mean, millis, seconds, sure, tie_order,
};
pub use crate::run::{Bits, EventId, Layout, Past, Position, StageId, Wide};
pub use crate::storage::{Off, On, Switch, Vacant};
pub use crate::time::{TimeDelta, Timestamp};

/// A local cannot have the name of a constant or a unit struct in scope, but it can have that of a
/// function. These hide the user's items from the locals of generated code.
macro_rules! locals {
    ($($name:ident)*) => { $(pub fn $name() {})* };
}

locals! {
    best bit completes count elapsed event f facts hasher id index joins least left memory most name
    offer one other parts past pattern place position right run save sought stage total totals trace
    value variant variants verdict visit wait
}
