//! What a matcher hands to its sink.

use core::fmt;

use crate::pattern::Pattern;
use crate::storage::Limit;

/// One result of a [`Matcher`](crate::Matcher). Views borrow from the matcher for one call of the
/// sink.
///
/// ```
/// use cep_runtime::{Matcher, Output, cep};
///
/// cep! {
///     event Press { at: i64 }
///     pattern DoubleClick on Press { time at; within 300ms; begin presses{2}; }
/// }
///
/// let mut log = Vec::new();
/// let mut sink = |output: Output<'_, DoubleClick>| match output {
///     Output::Match(run) => log.push(format!("match at {}", run.time().as_millis())),
///     Output::Timeout(run) => log.push(format!("timeout at {}", run.time().as_millis())),
///     Output::Late(press) => log.push(format!("{} is late", press.at)),
///     Output::Dropped(_, limit) => log.push(limit.to_string()),
///     Output::Rejected(_, why) => log.push(why.to_string()),
///     _ => {} // a later release may have more kinds
/// };
/// let mut matcher = Matcher::<DoubleClick>::new();
/// for at in [0, 100, 50] {
///     matcher.push(Press { at }, &mut sink);
/// }
/// matcher.finish(&mut sink);
/// assert_eq!(log, ["match at 100", "50 is late", "timeout at 400"]);
/// ```
#[non_exhaustive]
pub enum Output<'a, P: Pattern> {
    /// A run completed.
    Match(P::Match<'a>),
    /// A run lost its last open waits to a deadline.
    Timeout(P::Partial<'a>),
    /// An event came with a time below the watermark, and was not matched.
    Late(P::Event),
    /// A run was given up to stay within a limit, or is a match that such a loss may have shortened.
    Dropped(P::Partial<'a>, Limit),
    /// An event was refused, and was not matched.
    Rejected(P::Event, Rejection),
    /// An event was lost to a window or to one of its keys, or the mute that it began was, to stay within
    /// a limit.
    Forgotten(&'a P::Event, Limit),
    /// A saved run no longer fits its edited pattern. Only a restore gives this.
    Abandoned(P::Partial<'a>),
}

impl<'a, P: Pattern> fmt::Debug for Output<'a, P>
where
    P::Event: fmt::Debug,
    P::Match<'a>: fmt::Debug,
    P::Partial<'a>: fmt::Debug,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Match(found) => f.debug_tuple("Match").field(found).finish(),
            Self::Timeout(run) => f.debug_tuple("Timeout").field(run).finish(),
            Self::Abandoned(run) => f.debug_tuple("Abandoned").field(run).finish(),
            Self::Late(event) => f.debug_tuple("Late").field(event).finish(),
            Self::Dropped(run, why) => f.debug_tuple("Dropped").field(run).field(why).finish(),
            Self::Forgotten(event, why) => {
                f.debug_tuple("Forgotten").field(event).field(why).finish()
            }
            Self::Rejected(event, why) => {
                f.debug_tuple("Rejected").field(event).field(why).finish()
            }
        }
    }
}

/// Where a matcher sends its outputs.
pub(crate) trait Sink<P: Pattern>: FnMut(Output<'_, P>) {}

impl<P: Pattern, F: FnMut(Output<'_, P>)> Sink<P> for F {}

/// Why an event was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rejection {
    /// There was no room for it, and giving up runs could not make any.
    NoRoom(Limit),
    /// Its time [leapt](crate::Builder::max_jump) far ahead, and the stream did not follow.
    TooFarAhead,
    /// It is a record of an event that the rules do not declare, or declare in another way.
    Undeclared,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRoom(limit) => limit.fmt(f),
            Self::TooFarAhead => f.write_str("its time is too far ahead of the stream"),
            Self::Undeclared => f.write_str("the rules do not declare its event as it has it"),
        }
    }
}

impl core::error::Error for Rejection {}
