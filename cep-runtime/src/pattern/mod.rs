//! The contract between a compiled pattern and the runtime, as a few small traits.
//!
//! A pattern decides what happens to one run. The runtime decides which runs see what, and when.

mod choosing;
mod fields;
mod joins;
#[warn(missing_docs)]
mod list;
mod looping;
mod measure;
mod observer;
#[cfg(feature = "alloc")]
mod owned_key;
mod recent;
mod saved;
mod settings;
#[warn(missing_docs)]
mod text;
mod transitions;

#[warn(missing_docs)]
mod view;
mod windows;

pub use choosing::{Choice, Choosing, Preference, Revisited};
pub use fields::{
    AddressField, DurationField, EnumField, OwnField, PlainField, StrField, StrMethod,
    TimestampField, is_addable, is_comparable, is_ordered, layers,
};
pub use joins::Joins;
pub use list::{Elements, List};
pub use looping::{AtClose, Count, Loop, Looping};
pub(crate) use measure::Amount;
pub use measure::{FloatSum, Measure, Reading, Totals};
pub use observer::{Loser, Observer};
pub use recent::Recent;
pub(crate) use recent::{Lookback, Moment, Sight, Stretch};
pub use windows::{Effect, Member, Mute, Window, Windows};

#[cfg(feature = "alloc")]
pub(crate) use owned_key::OwnedKey;
#[cfg(feature = "serde")]
pub(crate) use owned_key::owned_key;
pub use saved::{Loadable, ParamKind, ParamType, Saved, Saving, Variants};
pub(crate) use settings::routes_of;
pub use settings::{Keyed, Presence, Settings, Skip, Timed};
pub use text::Text;
pub use transitions::{Memory, Offer, Transitions, Verdict};

pub use view::{Events, PartialRun, RunView, StageEvents, Trace};

use crate::run::{Layout, Route, StageId};

/// A compiled pattern. [`cep!`](crate::cep) implements it; other implementations are not supported.
#[warn(missing_docs)]
pub trait Pattern:
    Layout<Input = <Self as Pattern>::Event>
    + Keyed
    + Timed
    + Transitions
    + Joins
    + Choosing
    + Looping
    + Saving
    + Windows
{
    /// The name that it is declared with.
    const NAME: &'static str;

    /// `None` if it is loaded at run time.
    #[doc(hidden)]
    #[cfg(feature = "alloc")]
    const __MIRROR: Option<crate::testing::Mirror> = None;

    /// The events that it matches.
    type Event: 'static;
    /// Its key: a scalar, a `&str`, a tuple of those, or `()` if it has none.
    type Key<'a>;
    /// The view of a match.
    type Match<'a>: RunView<'a, Self>;
    /// The view of a run that timed out or was given up.
    type Partial<'a>: PartialRun<'a, Self>;

    /// Also of a pattern that is loaded at run time.
    #[doc(hidden)]
    fn name(&self) -> &str {
        Self::NAME
    }

    /// Where a set lends its memo for the time of an offer.
    #[doc(hidden)]
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn memo_mut(&mut self) -> Option<&mut crate::set::Memo> {
        None
    }

    #[doc(hidden)]
    fn stage_name(&self, stage: StageId) -> &str;

    #[doc(hidden)]
    fn key<'a>(&self, event: &'a Self::Event, route: Route) -> Self::Key<'a>;

    #[doc(hidden)]
    fn load_key<'a>(parts: &[Saved<'a>]) -> Option<Self::Key<'a>>;

    #[doc(hidden)]
    fn view_match(trace: Trace<'_, Self>) -> Self::Match<'_>;

    #[doc(hidden)]
    fn view_partial(trace: Trace<'_, Self>) -> Self::Partial<'_>;

    /// The log strategy tells it nothing.
    #[doc(hidden)]
    #[inline(always)]
    fn observer(&self) -> Option<&dyn Observer<Self>> {
        None
    }
}
