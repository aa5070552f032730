//! A value from its text, whether that is in CSV, in JSON or on the command line.

use std::num::IntErrorKind;
use std::str::FromStr;

use cep_dsl::internal::model::{FloatType, IntRange, Scalar, Schema, Type};
use cep_dsl::internal::suggest;
use cep_dynamic::{TimeDelta, Timestamp, Value};
use jiff::tz::TimeZone;

use super::batch::Row;
use super::{names, time};
use crate::text::quoted;

/// What a text does not say about itself.
pub struct Notation {
    pub zone: TimeZone,
    pub has_decimal_comma: bool,
}

impl Notation {
    pub fn in_zone(zone: &TimeZone) -> Self {
        Self { zone: zone.clone(), has_decimal_comma: false }
    }
}

pub struct CellType {
    /// As it is declared.
    pub name: String,
    pub is_optional: bool,
    kind: Kind,
}

enum Kind {
    Bool,
    Char,
    Int(IntRange),
    Float(FloatType),
    Text,
    Timestamp { format: Option<String> },
    Duration,
    Enum { variants: Vec<String> },
}

impl CellType {
    pub fn new(schema: &Schema, ty: Type, format: Option<&str>) -> Self {
        let kind = match ty.scalar {
            Scalar::Bool => Kind::Bool,
            Scalar::Char => Kind::Char,
            Scalar::Int(int) => Kind::Int(int.range()),
            Scalar::Float(float) => Kind::Float(float),
            Scalar::Text => Kind::Text,
            Scalar::Timestamp => Kind::Timestamp { format: format.map(str::to_owned) },
            Scalar::Duration => Kind::Duration,
            Scalar::Enum(id) => {
                let variants = schema.enums[id].variants.values().iter();
                Kind::Enum { variants: variants.map(|(_, name)| name.text.clone()).collect() }
            }
        };
        Self { name: ty.name(schema), is_optional: ty.optional, kind }
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text)
    }

    /// An empty text is the absent value of a `T?`. An error shows the text and says what is wrong.
    pub fn read<'a>(&'a self, text: &'a str, notation: &Notation) -> Result<Value<'a>, String> {
        self.parse(text, notation).map_err(|why| self.refusal(text, &why))
    }

    /// As [`read`](Self::read). The commonest cells go straight into the row.
    #[inline(always)]
    pub fn read_into(&self, row: &mut Row, text: &str, notation: &Notation) -> Result<(), String> {
        match self.kind {
            Kind::Text if !text.is_empty() => {
                row.push(Value::Text(text));
                return Ok(());
            }
            Kind::Int(IntRange { least, greatest }) => {
                let number = text.parse::<i64>().map(i128::from);
                if let Some(number) = number.ok().filter(|it| (least..=greatest).contains(it)) {
                    row.push(Value::Int(number));
                    return Ok(());
                }
            }
            Kind::Float(FloatType::F64) => {
                if let Ok(number) = float(text, notation) {
                    row.push(Value::F64(number));
                    return Ok(());
                }
            }
            _ => {}
        }
        self.read(text, notation).map(|value| row.push(value))
    }

    #[cold]
    fn refusal(&self, text: &str, why: &str) -> String {
        format!("cannot read {} as `{}`: {why}", quoted(text), self.name)
    }

    fn parse<'a>(&'a self, whole: &'a str, notation: &Notation) -> Result<Value<'a>, String> {
        let text = whole.trim();
        Ok(match &self.kind {
            Kind::Text if !whole.is_empty() || !self.is_optional => Value::Text(whole),
            Kind::Char if !whole.is_empty() => Value::Char(
                whole.parse().or_else(|_| text.parse()).map_err(|_| "it is not one character")?,
            ),
            _ if text.is_empty() && self.is_optional => Value::None,
            Kind::Text | Kind::Char => return Err(self.emptiness()),
            _ if text.is_empty() => return Err(self.emptiness()),
            Kind::Bool => Value::Bool(boolean(text)?),
            Kind::Int(range) => Value::Int(integer(text, *range, notation)?),
            Kind::Float(FloatType::F32) => Value::F32(float(text, notation)?),
            Kind::Float(FloatType::F64) => Value::F64(float(text, notation)?),
            Kind::Timestamp { format } => {
                let instant = match format {
                    Some(format) => time::formatted(text, format, &notation.zone)?,
                    None => time::standard(text, &notation.zone)?,
                };
                Value::Timestamp(Timestamp::from_nanos(instant.as_nanosecond()))
            }
            Kind::Duration => {
                Value::Duration(TimeDelta::from_nanos(time::duration(text)?.as_nanos()))
            }
            Kind::Enum { variants } => {
                Value::Variant(&variants[variant(text, variants.iter().map(String::as_str))?])
            }
        })
    }

    #[cold]
    fn emptiness(&self) -> String {
        format!("it is empty; declare it as `{}?` if it may be absent", self.name)
    }
}

/// The position of the variant that a text names.
pub fn variant<'a>(
    text: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, String> {
    names::find(text, known.clone()).ok_or_else(|| suggest(text, "variants", known))
}

fn boolean(text: &str) -> Result<bool, &'static str> {
    let is_any = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_any(["true", "1", "yes", "t", "y"]) {
        Ok(true)
    } else if is_any(["false", "0", "no", "f", "n"]) {
        Ok(false)
    } else {
        Err("write true or false, yes or no, or 1 or 0")
    }
}

fn integer(text: &str, range: IntRange, notation: &Notation) -> Result<i128, String> {
    // Data frames write `12.0`. With three zeros it could be twelve thousand.
    let mark = if notation.has_decimal_comma { ',' } else { '.' };
    let whole = text.split_once(mark).filter(|(_, zeros)| matches!(*zeros, "0" | "00"));
    let parsed = whole.map_or(text, |(whole, _)| whole).parse::<i128>();
    match parsed {
        Ok(value) if (range.least..=range.greatest).contains(&value) => Ok(value),
        Err(error) if *error.kind() == IntErrorKind::InvalidDigit => {
            Err("it is not a whole number in plain digits".to_owned())
        }
        _ => Err(format!("it is not between {} and {}", range.least, range.greatest)),
    }
}

#[inline]
fn float<F: FromStr + Into<f64> + Copy>(
    text: &str,
    notation: &Notation,
) -> Result<F, &'static str> {
    let parsed = match notation.has_decimal_comma {
        true if text.contains('.') => return Err("it has a point, but --decimal-comma is given"),
        true => text.replace(',', ".").parse::<F>(),
        false => text.parse(),
    };
    match parsed {
        Ok(value) if value.into().is_infinite() && text.ends_with(|c: char| c.is_ascii_digit()) => {
            Err("it is too large")
        }
        Ok(value) => Ok(value),
        Err(_) if text.contains(',') && !notation.has_decimal_comma => Err(
            "it has a comma; remove separators of thousands, or for 1,5 in CSV use --decimal-comma",
        ),
        Err(_) => Err("it is not a plain number"),
    }
}
