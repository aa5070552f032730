//! Every name that generated code uses, so that nothing in the user's scope can stand in for one.

pub use core::cmp::{Ord, Ordering};
pub use core::convert::{AsRef, From, Into};
pub use core::hash::Hash;
pub use core::iter::{IntoIterator, Iterator};
pub use core::mem::{Discriminant, discriminant};
pub use core::ops::{FnMut, FnOnce};
pub use core::option::Option::{self, None, Some};
pub use core::primitive::*;

pub use super::fields::{
    DurationField, EnumField, PlainField, StrField, StrMethod, TimestampField,
};
pub use super::values::{
    distinct, is_new_max, is_new_min, is_new_value, mean, millis, seconds, sure, tie_order,
};
pub use super::{
    Bits, Loadable, Memory, Observer, Off, Offer, On, Position, Saved, Settings, Skip, StageId,
    Variants, Verdict, Wide,
};
pub use crate::state::{EventId, Past, RunId};
pub use crate::storage::Vacant;
pub use crate::view::Trace;
pub use crate::{DurationParam, Pattern, Text, TimeDelta, Timestamp};

/// A local cannot have the name of a constant or a unit struct in scope, but it can have that of a
/// function. These hide the user's items from the locals of generated code.
macro_rules! locals {
    ($($name:ident)*) => { $(pub fn $name() {})* };
}

locals! {
    best bit completes elapsed event f facts id index left memory name offer one other parts past
    pattern place position right run save sought stage total trace value variant variants verdict
    visit wait
}
