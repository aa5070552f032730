//! Waits, parameters and the parts of keys, in a form that is the same in every build.

use core::hash::{Hash, Hasher};
use core::mem::Discriminant;
use core::net::IpAddr;

use super::looping::Looping;
use super::text::Text;
use crate::run::{Route, StageId};
use crate::time::{TimeDelta, Timestamp};
#[cfg(feature = "alloc")]
use crate::values::Table;
use crate::values::{Cased, address_bits, address_of};

pub trait Saving: Looping {
    /// The pattern with its parameters at their defaults, unless it is loaded at run time.
    const INITIAL: Option<Self>;

    /// A hash of the pattern's meaning.
    fn fingerprint(&self) -> u64;

    /// Its meaning in pieces, from which an edit can be worked out.
    fn description(&self) -> impl AsRef<str>;

    /// Those of an event's fields that the pattern reads, where its serde form may lose one. Of a list
    /// it gives the length.
    fn save_fields(&self, _event: &Self::Input, _save: impl FnMut(&'static str, Saved<'_>)) {}

    /// The stage that a wait is for, or `None` for the end.
    fn target_of(&self, place: StageId, wait: u32) -> Option<StageId>;

    /// The greedy stage that a mark is of, or `None` for that of `not_next`.
    fn owner_of(&self, _place: StageId, _mark: u32) -> Option<StageId> {
        None
    }

    /// Without a route, it leaves out the parts that `by` gives.
    fn save_key(&self, event: &Self::Input, route: Option<Route>, save: impl FnMut(Saved<'_>));

    fn save_params(&self, _save: impl FnMut(&str, Saved<'_>)) {}

    /// `None`, and no change, if there is no such parameter or the value is of another type.
    fn load_param(&mut self, _name: &str, _value: Saved<'_>) -> Option<()> {
        None
    }

    /// As `save_params`, for those that a held match has kept.
    fn save_kept(&self, _kept: &Self::Params, _save: impl FnMut(&str, Saved<'_>)) {}

    /// As `load_param`, for those that a held match has kept.
    fn load_kept(&self, _kept: &mut Self::Params, _name: &str, _value: Saved<'_>) -> Option<()> {
        None
    }

    /// Whether a parameter cannot change once the matcher is made.
    fn is_fixed(&self, _name: &str) -> bool {
        false
    }

    /// Whether the program has set a parameter that is not fixed, or has had a table to change.
    fn is_set(&self, _name: &str) -> bool {
        false
    }

    fn param_type(&self, _name: &str) -> Option<ParamType> {
        None
    }

    /// Makes `is_set` true of it, unless it is fixed.
    fn note_as_set(&mut self, _name: &str) {}

    /// Whether `load_param` would succeed.
    fn accepts_param(&self, name: &str, value: Saved<'_>) -> bool {
        Self::INITIAL.is_some_and(|mut trial| trial.load_param(name, value).is_some())
    }
}

#[derive(Clone, Copy)]
pub struct ParamType {
    pub kind: ParamKind,
    /// As it is declared.
    pub shown: &'static str,
}

#[derive(Clone, Copy)]
pub enum ParamKind {
    Bool,
    Char,
    Int,
    Float,
    /// Also an enum.
    Text,
    Timestamp,
    Duration,
    Ip,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Saved<'a> {
    Absent,
    Bool(bool),
    /// Also a `char`, an address, the nanoseconds of a time, and the digest of one of the user's types.
    Int(i128),
    /// The bits of an `f64`.
    Float(u64),
    /// Also the name of a variant.
    Text(Cased<'a>),
    #[cfg(feature = "alloc")]
    Table(&'a Table),
    /// A variant of the user's enum that its declaration leaves out.
    Unlisted,
}

impl Saved<'_> {
    /// All that can be asked of one of the user's own types is its hash. This takes 128 bits of FNV-1a
    /// over what it feeds a hasher.
    pub fn digest<T: Hash + ?Sized>(value: Option<&T>) -> Self {
        struct Fnv(u128);
        impl Hasher for Fnv {
            fn write(&mut self, bytes: &[u8]) {
                const PRIME: u128 = 1 << 88 | 0x13B;
                self.0 = bytes
                    .iter()
                    .fold(self.0, |it, &byte| (it ^ u128::from(byte)).wrapping_mul(PRIME));
            }

            fn finish(&self) -> u64 {
                self.0 as u64
            }
        }
        let Some(value) = value else { return Self::Absent };
        let mut hasher = Fnv(0x6C62_272E_07BB_0142_62B8_2175_6295_C58D);
        value.hash(&mut hasher);
        Self::Int(hasher.0 as i128)
    }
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
savable!(Text [&'a str] text => text.into(), text.as_plain());
savable!(Text [Cased<'a>] text => text, Some(text));
savable!(Int [IpAddr] address => address_bits(address), Some(address_of(address)));
savable!(Int [i8, i16, i32, i64, u8, u16, u32, u64] value => value.into(), value.try_into().ok());
savable!(Int [i128] value => value, Some(value));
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
            .map_or(Saved::Unlisted, |&(name, _)| name.into())
    }

    pub fn load(&self, saved: Saved<'_>) -> Option<Discriminant<E>> {
        self.0.iter().find(|&&(name, _)| Saved::from(name) == saved).map(|&(_, variant)| variant)
    }

    pub fn load_optional(&self, saved: Saved<'_>) -> Option<Option<Discriminant<E>>> {
        if saved == Saved::Absent { Some(None) } else { self.load(saved).map(Some) }
    }
}
