//! The one table of the built-in functions on values.
//!
//! A row names a function of `cep-runtime`'s `values::functions`. The checker types calls by it, and both
//! back ends call that function.

use super::Scalar;

/// Hands the table to the macro `$then`.
#[doc(hidden)]
#[macro_export]
macro_rules! __builtins {
    ($then:ident) => {
        $then! {
            Len len(text: Text) -> Natural, Refused;
            Contains contains(text: Text, part: Text) -> Truth, False;
            StartsWith starts_with(text: Text, part: Text) -> Truth, False;
            EndsWith ends_with(text: Text, part: Text) -> Truth, False;
            Lower lower(text: Text) -> Text, Absent;
            Upper upper(text: Text) -> Text, Absent;
            Trim trim(text: Text) -> Text, Absent;
            CharCount char_count(text: Text) -> Natural, Absent;
            Substring substring(text: Text, start: Integer, end: Integer) -> Text, Absent;
            IndexOf index_of(text: Text, part: Text, start: Integer) -> Natural, Partial;
            LastIndexOf last_index_of(text: Text, part: Text) -> Natural, Partial;
            ParseNumber parse_number(text: Text) -> Float, Partial;
            ParseInteger parse_integer(text: Text, base: Integer) -> Integer, Partial;
            Seconds seconds(duration: Duration) -> Float, Refused;
            Millis millis(duration: Duration) -> Float, Refused;
            Hour hour(time: Timestamp) -> Natural, Refused;
            Weekday weekday(time: Timestamp) -> Natural, Refused;
            Sqrt sqrt(x: Float) -> Float, Refused;
            Pow pow(base: Float, exponent: Float) -> Float, Refused;
            Ln ln(x: Float) -> Float, Refused;
            Sin sin(x: Float) -> Float, Refused;
            Cos cos(x: Float) -> Float, Refused;
            Asin asin(x: Float) -> Float, Refused;
            Atan2 atan2(y: Float, x: Float) -> Float, Refused;
            Round round(x: Float) -> Float, Refused;
            Floor floor(x: Float) -> Float, Refused;
            Ceil ceil(x: Float) -> Float, Refused;
        }
    };
}

/// What a built-in function takes or gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Truth,
    /// An integer from 0.
    Natural,
    /// As an argument, one that does not fit an `i64` saturates.
    Integer,
    Float,
    /// In any case.
    Text,
    Duration,
    Timestamp,
}

impl Operand {
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Truth => Scalar::Bool,
            Self::Natural | Self::Integer => Scalar::I64,
            Self::Float => Scalar::F64,
            Self::Text => Scalar::Cased,
            Self::Duration => Scalar::Duration,
            Self::Timestamp => Scalar::Timestamp,
        }
    }
}

/// What a function does with an argument that may be absent.
#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    Refused,
    /// It then gives `false`.
    False,
    /// It then gives no value.
    Absent,
    /// It then gives no value, nor does it for some arguments that are present.
    Partial,
}

macro_rules! declare {
    ($($variant:ident $name:ident($($parameter:ident: $ty:ident),*) -> $result:ident, $absence:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Builtin {
            $($variant),*
        }

        impl Builtin {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Fingerprints hold it, so it may never change.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name)),*
                }
            }

            pub fn parameters(self) -> &'static [(&'static str, Operand)] {
                match self {
                    $(Self::$variant => &[$((stringify!($parameter), Operand::$ty)),*]),*
                }
            }

            pub fn result(self) -> Operand {
                match self {
                    $(Self::$variant => Operand::$result),*
                }
            }

            pub fn absence(self) -> Absence {
                match self {
                    $(Self::$variant => Absence::$absence),*
                }
            }
        }
    };
}

__builtins!(declare);
