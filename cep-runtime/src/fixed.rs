//! Parameters that are set once, when a matcher is made.

use core::fmt;
use core::time::Duration;

use crate::time::TimeDelta;

/// Names a `param` of `P`, a pattern or a `ruleset`, that is set by [`Builder::fix`](crate::Builder::fix). Other
/// implementations are not supported.
pub trait FixedParam<P> {
    /// What it is set to.
    type Value;

    #[doc(hidden)]
    fn __set(self, rules: &mut P, value: Self::Value);

    #[doc(hidden)]
    fn __copy(rules: &P) -> P;
}

/// Rules among which is the pattern `P`.
pub trait Has<P>: Anew {
    fn pattern_mut(&mut self) -> &mut P;
}

impl<P: Clone> Has<P> for P {
    fn pattern_mut(&mut self) -> &mut P {
        self
    }
}

pub trait Anew {
    /// With the same parameters, and no runs.
    fn anew(&self) -> Self;
}

impl<P: Clone> Anew for P {
    fn anew(&self) -> P {
        self.clone()
    }
}

/// Names a `param` that the pattern `P` uses as a length of time, such as that of `within` or of a
/// window. `param pause` is `P::PAUSE`.
pub struct DurationParam<P>(fn(&mut P, TimeDelta));

/// Names a `param` of the integer type `T` that the pattern `P` uses as a count. `param tries` is
/// `P::TRIES`.
pub struct CountParam<P, T>(fn(&mut P, T));

impl<P, R: Has<P>> FixedParam<R> for DurationParam<P> {
    type Value = Duration;

    fn __copy(rules: &R) -> R {
        rules.anew()
    }

    fn __set(self, rules: &mut R, value: Duration) {
        self.0(rules.pattern_mut(), TimeDelta::from_duration(value));
    }
}

impl<P, R: Has<P>, T: Copy + Into<i128>> FixedParam<R> for CountParam<P, T> {
    type Value = T;

    fn __copy(rules: &R) -> R {
        rules.anew()
    }

    #[track_caller]
    fn __set(self, rules: &mut R, value: T) {
        let count: i128 = value.into();
        assert!(
            (1..=u16::MAX.into()).contains(&count),
            "a count has to be from 1 to 65535, not {count}"
        );
        self.0(rules.pattern_mut(), value);
    }
}

macro_rules! setter {
    ($param:ident<$($type:ident),*>, $value:ty) => {
        impl<$($type),*> $param<$($type),*> {
            #[doc(hidden)]
            pub const fn __new(set: fn(&mut P, $value)) -> Self {
                Self(set)
            }
        }

        impl<$($type),*> Clone for $param<$($type),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($type),*> Copy for $param<$($type),*> {}

        impl<$($type),*> fmt::Debug for $param<$($type),*> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($param)).finish_non_exhaustive()
            }
        }
    };
}

setter!(DurationParam<P>, TimeDelta);
setter!(CountParam<P, T>, T);
