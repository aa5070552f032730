//! A value of a declared type, from a record or from the command line.

use std::net::{IpAddr, SocketAddr};

use cep_dsl::internal::model::{Field, FloatType, IntRange, Scalar, Schema, Source, Type};
use cep_dsl::internal::suggest;
use cep_dynamic::{TimeDelta, Timestamp, Value};
use jiff::tz::{Offset, TimeZone};

use super::chronology::Chronology;
use super::number::{self, DecimalMark};
use super::time;
use crate::input::records::names::{self, Fit};
use crate::input::records::{Raw, Test};
use crate::text::quoted;

/// In any case. Of these, a text can be absent only by the first three: NA is Namibia, and Null a name.
const ABSENT: [&str; 11] =
    ["-", "N/A", "#N/A", "NA", "null", "none", "nil", "NaN", r"\N", "--", "–"];

/// What a text does not say about itself.
#[derive(Clone)]
pub struct Notation {
    pub zone: TimeZone,
    pub mark: DecimalMark,
    /// Of the first time that has none.
    pub year: Option<i16>,
}

/// What is known of a column from the flags and from its earlier values.
#[derive(Clone)]
pub struct Context {
    pub mark: DecimalMark,
    pub chronology: Chronology,
}

impl Context {
    pub fn new(notation: &Notation) -> Self {
        Self { mark: notation.mark, chronology: Chronology::new(&notation.zone, notation.year) }
    }
}

#[derive(Clone)]
pub struct ValueType {
    /// Of the field or parameter.
    owner: String,
    /// As it is declared.
    name: String,
    pub is_optional: bool,
    /// It then reads one element at a time.
    pub is_list: bool,
    /// False for the elements of a list, and for the columns of a table.
    can_be_optional: bool,
    pub(super) kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    Bool,
    Char,
    Int(IntRange),
    Float(FloatType),
    Text,
    Timestamp { format: Option<String> },
    Duration,
    Address,
    Decimal,
    Enum { variants: Vec<String> },
}

impl ValueType {
    pub fn new(schema: &Schema, owner: &str, ty: Type, format: Option<&str>) -> Self {
        let kind = match ty.scalar {
            Scalar::Bool => Kind::Bool,
            Scalar::Char => Kind::Char,
            Scalar::Int(int) => Kind::Int(int.range()),
            Scalar::Float(float) => Kind::Float(float),
            Scalar::Own(own) if own.is_addable => Kind::Decimal,
            Scalar::Text | Scalar::Cased | Scalar::Own(_) => Kind::Text,
            Scalar::Address => Kind::Address,
            Scalar::Event(_) => unreachable!("only an `extern fn` takes a whole event"),
            Scalar::Timestamp => Kind::Timestamp { format: format.map(str::to_owned) },
            Scalar::Duration => Kind::Duration,
            Scalar::Enum(id) => {
                let variants = schema.enums[id].variants.values().iter();
                Kind::Enum { variants: variants.map(|(_, name)| name.text.clone()).collect() }
            }
        };
        Self {
            owner: owner.to_owned(),
            name: ty.name(schema),
            is_optional: ty.optional,
            is_list: ty.is_list,
            can_be_optional: !ty.is_list,
            kind,
        }
    }

    pub fn of_field(schema: &Schema, field: &Field, source: &Source) -> Self {
        Self::new(schema, &field.name, field.ty, source.format.as_ref().map(|it| &it.value[..]))
    }

    pub fn of_table(schema: &Schema, table: &str, scalar: Scalar) -> Self {
        Self { can_be_optional: false, ..Self::new(schema, table, scalar.plain(), None) }
    }

    pub fn named(self, owner: &str) -> Self {
        Self { owner: owner.to_owned(), ..self }
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// As in `at: timestamp("%s")?`.
    pub fn declaration(&self) -> String {
        let question = if self.is_optional { "?" } else { "" };
        match &self.kind {
            Kind::Timestamp { format: Some(format) } => {
                format!("{}: timestamp({format:?}){question}", self.owner)
            }
            _ => format!("{}: {}", self.owner, self.name),
        }
    }

    /// Whether a text could be such a value, or else a part of one. `None` if any could.
    pub fn test(&self, is_whole: bool, notation: &Notation) -> Option<Test> {
        let (ty, notation) = (self.clone(), Notation { zone: TimeZone::UTC, ..notation.clone() });
        match self.kind {
            Kind::Text => None,
            _ if self.is_list => None,
            _ if is_whole => {
                Some(Box::new(move |text| ty.read_cell(text, &mut Context::new(&notation)).is_ok()))
            }
            _ => Some(Box::new(|text| text.contains(char::is_alphanumeric))),
        }
    }

    /// A value on the command line. An empty text is the absent value of a `T?`.
    pub fn read_argument<'a>(
        &'a self,
        text: &'a str,
        notation: &Notation,
    ) -> Result<Value<'a>, String> {
        match text {
            "" if self.is_optional => Ok(Value::None),
            _ => self.read_text(text, &mut Context::new(notation)),
        }
    }

    /// Gives the value to `take`. False if it is missing and may not be.
    pub fn read(
        &self,
        raw: Raw<&[u8]>,
        context: &mut Context,
        take: impl FnOnce(Value<'_>),
    ) -> Result<bool, String> {
        match raw {
            Raw::Missing | Raw::Null if self.is_optional => take(Value::None),
            Raw::Missing => return Ok(false),
            Raw::Null => return Err(format!("it is null; {}", self.advice_on_absence())),
            Raw::Cell(_) => take(self.read_cell(&text_of(raw)?, context)?),
            Raw::Text(_) | Raw::Nested(_) => take(self.read_text(&text_of(raw)?, context)?),
            _ => {
                // These texts are written here, whatever the file's notation and the field's format.
                let (text, mark) =
                    (text_of(raw)?, std::mem::replace(&mut context.mark, DecimalMark::Point));
                let value = match (&self.kind, raw) {
                    (Kind::Timestamp { .. }, Raw::Instant(..) | Raw::Civil(..)) => {
                        time::plain(&text, &self.owner, &mut context.chronology).map(timestamp)
                    }
                    _ => self.read_text(&text, context),
                };
                context.mark = mark;
                take(value?);
            }
        }
        Ok(true)
    }

    /// In a format that has no other way to write an absent value.
    pub fn read_cell<'a>(
        &'a self,
        text: &'a str,
        context: &mut Context,
    ) -> Result<Value<'a>, String> {
        match self.kind {
            Kind::Text if self.is_optional && self.stands_for_nothing(text) => Ok(Value::None),
            _ => self.read_text(text, context),
        }
    }

    /// Whether a cell is a way to write no value, which the type could not hold instead.
    pub(super) fn stands_for_nothing(&self, text: &str) -> bool {
        match self.kind {
            Kind::Text | Kind::Char | Kind::Enum { .. } => {
                text.is_empty() || ABSENT[..3].iter().any(|it| it.eq_ignore_ascii_case(text))
            }
            _ => is_absent(text.trim()),
        }
    }

    /// Whether every text is such a value.
    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text)
    }

    /// An error shows the text and says what is wrong.
    fn read_text<'a>(&'a self, text: &'a str, context: &mut Context) -> Result<Value<'a>, String> {
        // Looking for the spelling of a time is slow, and an absent one is common.
        let is_known_absent = matches!(self.kind, Kind::Timestamp { .. }) && is_absent(text.trim());
        let why = match if is_known_absent { Err(String::new()) } else { self.parse(text, context) }
        {
            Ok(value) => return Ok(value),
            Err(_) if is_absent(text.trim()) && self.is_optional => return Ok(Value::None),
            Err(_) if text.trim().is_empty() => {
                format!("it is empty; {}", self.advice_on_absence())
            }
            Err(_) if is_absent(text.trim()) => {
                format!("it stands for no value; {}", self.advice_on_absence())
            }
            Err(why) => why,
        };
        Err(format!("cannot read {} as `{}`: {why}", quoted(text), self.name))
    }

    fn parse<'a>(&'a self, whole: &'a str, context: &mut Context) -> Result<Value<'a>, String> {
        let (text, Context { mark, chronology }) = (whole.trim(), context);
        Ok(match &self.kind {
            Kind::Text => Value::Text(whole),
            Kind::Char => Value::Char(
                whole.parse().or_else(|_| text.parse()).map_err(|_| "it is not one character")?,
            ),
            Kind::Bool => Value::Bool(boolean(text)?),
            Kind::Int(range) => Value::Int(number::integer(text, *range, *mark)?),
            Kind::Float(FloatType::F32) => Value::F32(number::float(text, mark)?),
            Kind::Float(FloatType::F64) => Value::F64(number::float(text, mark)?),
            Kind::Timestamp { format: Some(format) } => {
                timestamp(time::formatted(text, format, &self.owner, chronology)?)
            }
            Kind::Timestamp { format: None } => {
                timestamp(time::plain(text, &self.owner, chronology)?)
            }
            Kind::Duration => {
                Value::Duration(TimeDelta::from_nanos(time::duration(text)?.as_nanos()))
            }
            Kind::Address => Value::Ip(address(text)?),
            Kind::Decimal => Value::Decimal(number::decimal(text, mark)?),
            Kind::Enum { variants } => Value::Variant(variant(text, variants)?),
        })
    }

    pub fn advice_on_absence(&self) -> String {
        match self.can_be_optional {
            true => format!("declare it as `{}?` if it may be absent", self.name),
            false => "a value is needed here".to_owned(),
        }
    }
}

/// Whether it is a common way to write that there is no value.
pub fn is_absent(text: &str) -> bool {
    text.is_empty() || ABSENT.iter().any(|it| it.eq_ignore_ascii_case(text))
}

fn timestamp(instant: jiff::Timestamp) -> Value<'static> {
    Value::Timestamp(Timestamp::from_nanos(instant.as_nanosecond()))
}

/// An absent value is empty.
pub fn text_of(raw: Raw<&[u8]>) -> Result<std::borrow::Cow<'_, str>, String> {
    let lossy = |bytes| quoted(&String::from_utf8_lossy(bytes));
    let instant = |seconds, nanos| {
        jiff::Timestamp::new(seconds, nanos as i32).map_err(|error| error.to_string())
    };
    Ok(match raw {
        Raw::Missing | Raw::Null => "".into(),
        Raw::Cell(bytes) | Raw::Text(bytes) => str::from_utf8(bytes)
            .map_err(|_| format!("{} is not UTF-8; save the file as UTF-8", lossy(bytes)))?
            .into(),
        Raw::List(..) => return Err("it is a list, not a single value".to_owned()),
        Raw::Nested(bytes @ [b'[', ..]) => {
            return Err(format!(
                "{} is not a single value; give the field a type such as `[str]`, or reach into it \
                 with a path, as in `from \"tags.0\"`",
                lossy(bytes)
            ));
        }
        Raw::Nested(bytes) => {
            return Err(format!(
                "{} is not a single value; reach into it with a path, as in `from \"user.id\"`",
                lossy(bytes)
            ));
        }
        Raw::Bool(value) => value.to_string().into(),
        Raw::Int(value) => value.to_string().into(),
        Raw::Float(value) => value.to_string().into(),
        Raw::Instant(seconds, nanos) => instant(seconds, nanos)?.to_string().into(),
        Raw::Civil(seconds, nanos) => {
            Offset::UTC.to_datetime(instant(seconds, nanos)?).to_string().into()
        }
    })
}

fn variant<'a>(text: &str, variants: &'a [String]) -> Result<&'a str, String> {
    let known = variants.iter().map(String::as_str);
    if let Some(exact) = known.clone().find(|name| *name == text) {
        return Ok(exact);
    }
    match names::best(text, Fit::Distant, known.clone())[..] {
        [position] => Ok(&variants[position]),
        _ => Err(suggest(text, "variants", known)),
    }
}

/// The zone of `fe80::1%eth0` names an interface of the log's own host, and is left out.
fn address(text: &str) -> Result<IpAddr, &'static str> {
    let bare = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(text);
    let bare = bare.split_once('%').filter(|_| bare.contains(':')).map_or(bare, |(it, _)| it);
    let is_network = || bare.split_once('/').is_some_and(|(it, _)| it.parse::<IpAddr>().is_ok());
    match bare.parse::<IpAddr>() {
        Ok(address) => Ok(address.to_canonical()),
        Err(_) if is_network() => Err("it is a network; a pattern tests those with `in cidr[..]`"),
        Err(_) if text.parse::<SocketAddr>().is_ok() => {
            Err(r#"it has a port; a field can cut that off with `matching r"(.*):\d+$"`"#)
        }
        Err(_) => Err("it is not an IPv4 or IPv6 address"),
    }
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
