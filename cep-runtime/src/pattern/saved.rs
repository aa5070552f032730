//! Waits, parameters and the parts of keys, in a form that is the same in every build.

use core::mem::Discriminant;

use super::text::Text;
use crate::run::{Layout, StageId};
use crate::time::{TimeDelta, Timestamp};

pub trait Saving: Layout {
    /// The pattern with its parameters at their defaults, unless it is loaded at run time.
    const INITIAL: Option<Self>;

    /// A hash of the pattern's meaning.
    fn fingerprint(&self) -> u64;

    /// The stage that a wait is for, or `None` for the end.
    fn target_of(&self, place: StageId, wait: u32) -> Option<StageId>;

    /// The greedy stage that a mark is of, or `None` for that of `not_next`.
    fn owner_of(&self, _place: StageId, _mark: u32) -> Option<StageId> {
        None
    }

    fn save_key<'a>(&self, event: &'a Self::Input, save: impl FnMut(Saved<'a>));

    fn save_params(&self, _save: impl FnMut(&str, Saved<'_>)) {}

    /// `None`, and no change, if there is no such parameter or the value is of another type.
    fn load_param(&mut self, _name: &str, _value: Saved<'_>) -> Option<()> {
        None
    }

    /// Whether a parameter cannot change once the matcher is made.
    fn is_fixed(&self, _name: &str) -> bool {
        false
    }

    /// Whether `load_param` would succeed.
    fn accepts_param(&self, name: &str, value: Saved<'_>) -> bool {
        Self::INITIAL.is_some_and(|mut trial| trial.load_param(name, value).is_some())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Saved<'a> {
    Absent,
    Bool(bool),
    /// Also a `char`, and the nanoseconds of a time.
    Int(i128),
    /// The bits of an `f64`.
    Float(u64),
    /// Also the name of a variant.
    Text(&'a str),
    /// A variant of the user's enum that its declaration leaves out.
    Unlisted,
}

pub trait Loadable<'a>: Sized {
    /// `None` if it was saved from another type.
    fn load(saved: Saved<'a>) -> Option<Self>;
}

macro_rules! savable {
    ($variant:ident [$($type:ty),*] $value:ident => $save:expr, $load:expr) => {$(
        impl<'a> From<$type> for Saved<'a> {
            #[inline]
            fn from($value: $type) -> Self {
                Self::$variant($save)
            }
        }

        impl<'a> Loadable<'a> for $type {
            fn load(saved: Saved<'a>) -> Option<Self> {
                let Saved::$variant($value) = saved else { return None };
                $load
            }
        }
    )*};
}

savable!(Bool [bool] value => value, Some(value));
savable!(Text [&'a str] text => text, Some(text));
savable!(Int [i8, i16, i32, i64, u8, u16, u32, u64] value => value.into(), value.try_into().ok());
savable!(Int [char] value => u32::from(value).into(), char::from_u32(value.try_into().ok()?));
savable!(Int [Timestamp, TimeDelta] time => time.as_nanos(), Some(Self::from_nanos(time)));
savable!(Float [f32] value => f64::from(value).to_bits(), Some(f64::from_bits(value) as f32));
savable!(Float [f64] value => value.to_bits(), Some(f64::from_bits(value)));

impl<'a, T: Into<Saved<'a>>> From<Option<T>> for Saved<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

impl<'a, T: Loadable<'a>> Loadable<'a> for Option<T> {
    fn load(saved: Saved<'a>) -> Option<Self> {
        if saved == Saved::Absent { Some(None) } else { T::load(saved).map(Some) }
    }
}

impl Loadable<'_> for Text {
    fn load(saved: Saved<'_>) -> Option<Self> {
        match saved {
            #[cfg(feature = "alloc")]
            Saved::Text(text) => Some(alloc::string::String::from(text).into()),
            _ => None,
        }
    }
}

/// The listed variants of an enum.
pub struct Variants<'v, E>(pub &'v [(&'static str, Discriminant<E>)]);

impl<E> Variants<'_, E> {
    pub fn save(&self, value: impl Into<Option<Discriminant<E>>>) -> Saved<'static> {
        let Some(value) = value.into() else { return Saved::Absent };
        self.0
            .iter()
            .find(|(_, known)| *known == value)
            .map_or(Saved::Unlisted, |(name, _)| Saved::Text(name))
    }

    pub fn load(&self, saved: Saved<'_>) -> Option<Discriminant<E>> {
        self.0.iter().find(|(name, _)| Saved::Text(name) == saved).map(|&(_, variant)| variant)
    }

    pub fn load_optional(&self, saved: Saved<'_>) -> Option<Option<Discriminant<E>>> {
        if saved == Saved::Absent { Some(None) } else { self.load(saved).map(Some) }
    }
}
