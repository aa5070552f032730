//! How long a timer or the window lasts.

use super::ParamId;
use crate::vocabulary::Nanos;

/// The length of a `within`, `starts_within` or `gap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Duration {
    Literal(Nanos),
    Param(ParamId),
}
