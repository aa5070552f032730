//! Reading fields of the user's own types.
//!
//! In each trait, `Self` is the declared type as conditions hold it, and `Found` is the type that
//! Rust has. Where they do not fit, rustc prints the trait's message at the declaration.

use core::borrow::Borrow;
use core::hash::Hash;
use core::mem::{Discriminant, discriminant};
use core::net::IpAddr;
use core::ops::Add;

use crate::time::{AsTimeDelta, AsTimestamp, TimeDelta, Timestamp};

/// It takes the field by value, so that a packed struct can be read.
#[diagnostic::on_unimplemented(
    message = "the declared type does not fit this field, which has the type `{Found}`",
    label = "declared here",
    note = "declare the type that the field has, with `T?` for `Option<T>`",
    note = "for a type that the language lacks, declare it, as in `type Id = uuid::Uuid;`, or read a method that converts it, as in `size: u64 = size()`"
)]
pub trait PlainField<Found> {
    fn read(field: Found) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Copy, Found: Borrow<T>> PlainField<Found> for T {
    #[inline]
    fn read(field: Found) -> T {
        *field.borrow()
    }
}

/// A trait for fields that are read by reference, with or without `Option`.
macro_rules! field {
    ($trait:ident, $note:literal, [$($generic:ident)?] |$field:ident: &impl $bound:path| -> $value:ty { $read:expr }) => {
        #[diagnostic::on_unimplemented(
            message = "the declared type does not fit this field, which has the type `{Found}`",
            label = "declared here",
            note = $note,
            note = "the declared type has a `?` if, and only if, the field is an `Option`"
        )]
        pub trait $trait<'a, Found: ?Sized> {
            fn read(field: &'a Found) -> Self;
        }

        #[diagnostic::do_not_recommend]
        impl<'a, Found: $bound + ?Sized, $($generic)?> $trait<'a, Found> for $value {
            #[inline]
            fn read($field: &'a Found) -> Self {
                $read
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, Found: AsOption<Value: $bound>, $($generic)?> $trait<'a, Found> for Option<$value> {
            #[inline]
            fn read(field: &'a Found) -> Self {
                field.as_option().map(|$field| $read)
            }
        }
    };
}

field!(
    StrField,
    "a `str` is read from anything that is `AsRef<str>`",
    [] |field: &impl AsRef<str>| -> &'a str { field.as_ref() }
);

field!(
    TimestampField,
    "a `timestamp` is read from `SystemTime`, `Timestamp`, or a chrono or jiff type with that feature of cep-runtime; an integer stays an integer, as in `time at in seconds;`",
    [] |field: &impl AsTimestamp| -> Timestamp { field.as_timestamp() }
);

field!(
    DurationField,
    "a `duration` is read from `Duration`, `TimeDelta`, or a chrono or jiff type with that feature of cep-runtime",
    [] |field: &impl AsTimeDelta| -> TimeDelta { field.as_time_delta() }
);

// Conditions hold an enum as its discriminant, so the enum needs neither `Copy` nor `PartialEq`.
field!(
    EnumField,
    "name the field's own type in the enum's declaration, as in `enum Status = path::To`",
    [E] |field: &impl Borrow<E>| -> Discriminant<E> { discriminant(field.borrow()) }
);

field!(
    AddressField,
    "an `ip` is read from `IpAddr`, `Ipv4Addr` or `Ipv6Addr`",
    [] |field: &impl AsAddress| -> IpAddr { field.as_address().to_canonical() }
);

/// It has no optional form, as `Option<T>` could itself be the user's type.
#[diagnostic::on_unimplemented(
    message = "the declared type does not fit this field, which has the type `{Found}`",
    label = "declared here",
    note = "name the field's own type in the `type` item, and add `?` for an `Option`"
)]
pub trait OwnField<'a, Found: ?Sized> {
    fn read(field: &'a Found) -> Self;
}

#[diagnostic::do_not_recommend]
impl<'a, T, Found: Borrow<T> + ?Sized> OwnField<'a, Found> for &'a T {
    #[inline]
    fn read(field: &'a Found) -> Self {
        field.borrow()
    }
}

pub trait AsAddress {
    fn as_address(&self) -> IpAddr;
}

impl<T: Copy + Into<IpAddr>> AsAddress for T {
    #[inline]
    fn as_address(&self) -> IpAddr {
        (*self).into()
    }
}

// rustc refuses a call of these at the `type` item that promises too much.
pub const fn is_comparable<T: Eq + Hash>() {}
pub const fn is_ordered<T: Ord>() {}
pub const fn is_addable<T: Copy + Add<Output = T>>() {}

/// The end of an accessor with `?` may be optional itself. `(&&&Layers(field)).peel()` gives its value
/// either way, as rustc takes the method that needs the fewest dereferences.
pub mod layers {
    pub struct Layers<'a, T: ?Sized>(pub &'a T);

    pub trait TwoLayers<'a, T> {
        fn peel(&self) -> Option<&'a T>;
    }

    impl<'a, T> TwoLayers<'a, T> for &&Layers<'a, Option<Option<T>>> {
        #[inline]
        fn peel(&self) -> Option<&'a T> {
            self.0.as_ref()?.as_ref()
        }
    }

    pub trait OneLayer<'a, T> {
        fn peel(&self) -> Option<&'a T>;
    }

    impl<'a, T> OneLayer<'a, T> for &Layers<'a, Option<T>> {
        #[inline]
        fn peel(&self) -> Option<&'a T> {
            self.0.as_ref()
        }
    }

    pub trait NoLayer<'a, T: ?Sized> {
        fn peel(&self) -> Option<&'a T>;
    }

    impl<'a, T: ?Sized> NoLayer<'a, T> for Layers<'a, T> {
        #[inline]
        fn peel(&self) -> Option<&'a T> {
            Some(self.0)
        }
    }
}

/// An `Option`, or the reference to one that a method returns.
pub trait AsOption {
    type Value;

    fn as_option(&self) -> Option<&Self::Value>;
}

impl<T> AsOption for Option<T> {
    type Value = T;

    #[inline]
    fn as_option(&self) -> Option<&T> {
        self.as_ref()
    }
}

impl<T> AsOption for &Option<T> {
    type Value = T;

    #[inline]
    fn as_option(&self) -> Option<&T> {
        self.as_ref()
    }
}

/// Text from a method has to outlive the call.
#[diagnostic::on_unimplemented(
    message = "the declared type does not fit this method, which returns `{Found}`",
    label = "declared here",
    note = "a `str` is borrowed from the event: return `&str`, or `Option<&str>` for a `str?`"
)]
pub trait StrMethod<Found> {
    fn read(result: Found) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, Found: Lends<T>> StrMethod<Found> for T {
    #[inline]
    fn read(result: Found) -> T {
        result.lend()
    }
}

pub trait Lends<Text> {
    fn lend(self) -> Text;
}

impl<'a, T: AsRef<str> + ?Sized> Lends<&'a str> for &'a T {
    #[inline]
    fn lend(self) -> &'a str {
        T::as_ref(self)
    }
}

impl<'a, T: AsRef<str> + ?Sized> Lends<Option<&'a str>> for Option<&'a T> {
    #[inline]
    fn lend(self) -> Option<&'a str> {
        self.map(T::as_ref)
    }
}

impl<'a, T: AsRef<str>> Lends<Option<&'a str>> for &'a Option<T> {
    #[inline]
    fn lend(self) -> Option<&'a str> {
        self.as_ref().map(T::as_ref)
    }
}
