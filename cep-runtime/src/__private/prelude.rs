//! Every name that generated code uses, so that nothing in the user's scope can stand in for one.

#![allow(missing_docs, reason = "only generated code sees it")]

pub use core::borrow::Borrow;
pub use core::clone::Clone;
pub use core::cmp::{Ord, Ordering};
pub use core::convert::{AsRef, From, Into};
pub use core::default::Default;
pub use core::hash::{Hash, Hasher};
pub use core::iter::{ExactSizeIterator, IntoIterator, Iterator};
pub use core::mem::{Discriminant, discriminant};
pub use core::net::IpAddr;
pub use core::ops::{Fn, FnMut, FnOnce};
pub use core::option::Option::{self, None, Some};
pub use core::primitive::*;

pub use crate::fixed::{CountParam, DurationParam, Has};
pub use crate::pattern::layers::{Layers, NoLayer, OneLayer, TwoLayers};
pub use crate::pattern::{
    AddressField, AtClose, Choice, Choosing, Count, DurationField, Effect, EnumField, FloatSum,
    Joins, Keyed, List, Loadable, Loop, Looping, Loser, Measure, Member, Memory, Mute, Observer,
    Offer, OwnField, ParamKind, ParamType, Pattern, PlainField, Preference, Presence, Reading,
    Recent, Revisited, Saved, Saving, Settings, Skip, StrField, StrMethod, Text, Timed,
    TimestampField, Totals, Trace, Transitions, Variants, Verdict, Window, Windows, is_addable,
    is_comparable, is_ordered,
};
pub use crate::run::{
    Bits, EventId, Hold, Layout, Past, Position, Route, Slot, StageId, Subset, Wide,
};
#[cfg(feature = "alloc")]
pub use crate::set::{Memo, Shared};
pub use crate::storage::{Off, On, Switch, Vacant};
#[cfg(feature = "alloc")]
pub use crate::testing::{__ByDebug, __ByHash, Mirror, Part, Reflected, Showing, Tested};
pub use crate::time::{TimeDelta, Timestamp};
pub use crate::values::{
    Cased, address_bits, address_of, distinct, functions, is_in_networks, is_nan, is_new_max,
    is_new_min, is_new_value, mean, parse_address, sure, tie_order,
};
#[cfg(feature = "search")]
pub use crate::values::{Lazy, Search};

/// A local cannot have the name of a constant or a unit struct in scope, but it can have that of a
/// function. These hide the user's items from the locals of generated code.
macro_rules! locals {
    ($($name:ident)*) => { $(pub fn $name() {})* };
}

locals! {
    best bit call completes count dealing earlier elapsed element event f facts hasher id index joins kept later least
    left memo memory most name offer one other output parts past part_of pattern pause place position read recent right route
    run save saved setup sink sought stage summary time total totals trace value variant variants verdict visit wait
}
