//! The commonest values, which go from a record's bytes straight into the words of a row.
//!
//! A shortcut gives what [`ValueType::read`] would give, or else nothing.

use cep_dsl::internal::model::{FloatType, IntRange};
use cep_dynamic::Value;
use cep_dynamic::packing::Slot;
use jiff::tz::Offset;

use super::batch::Draft;
use super::number::{DecimalMark, plain_integer};
use super::time;
use super::value::{Context, Kind, ValueType};
use crate::input::bytes::Window;
use crate::input::records::{ColumnId, Raw, Record};

const SECOND: i128 = 1_000_000_000;

#[derive(Clone, Copy)]
pub enum Shortcut {
    /// A shorter one may stand for an absent value.
    Text {
        least_length: usize,
    },
    Integer {
        least: i64,
        greatest: i64,
    },
    Float,
    Timestamp {
        has_format: bool,
    },
    Bool,
    Address,
    None,
}

impl Shortcut {
    pub fn of(ty: &ValueType) -> Self {
        match &ty.kind {
            Kind::Text if ty.is_optional => Self::Text { least_length: "#N/A".len() + 1 },
            Kind::Text => Self::Text { least_length: 0 },
            Kind::Int(IntRange { least, greatest }) => Self::Integer {
                least: (*least).try_into().unwrap_or(i64::MIN),
                greatest: (*greatest).try_into().unwrap_or(i64::MAX),
            },
            Kind::Float(FloatType::F64) => Self::Float,
            Kind::Timestamp { format } => Self::Timestamp { has_format: format.is_some() },
            Kind::Bool => Self::Bool,
            Kind::Address => Self::Address,
            _ => Self::None,
        }
    }

    /// False if it has written nothing.
    #[inline(always)]
    pub fn write(
        self,
        record: &Record,
        window: &Window,
        column: ColumnId,
        context: &Context,
        slot: &Slot,
        draft: &mut Draft<'_>,
    ) -> bool {
        let (raw, bytes) = (record.raw(column), |span| record.bytes(window, span));
        let written = match self {
            Self::Text { least_length } => match *raw {
                Raw::Cell(span) | Raw::Text(span) => {
                    let text = bytes(span);
                    let is_text =
                        window.is_all_ascii() || text.is_ascii() || str::from_utf8(text).is_ok();
                    (is_text && text.len() >= least_length).then(|| draft.write_text(slot, text))
                }
                _ => None,
            },
            Self::Integer { least, greatest } => match *raw {
                Raw::Cell(span) | Raw::Text(span) => plain_integer(bytes(span)),
                Raw::Int(number) => Some(number),
                _ => None,
            }
            .filter(|number| (least..=greatest).contains(number))
            .map(|number| slot.write_integer(draft.words, number.into())),
            Self::Float => match *raw {
                Raw::Cell(span) if context.mark != DecimalMark::Comma => {
                    fast_float2::parse::<f64, _>(bytes(span)).ok().filter(|it| it.is_finite())
                }
                Raw::Float(number) => Some(number),
                _ => None,
            }
            .map(|number| slot.write_float(draft.words, number)),
            Self::Timestamp { has_format } => match *raw {
                Raw::Cell(span) | Raw::Text(span) if !has_format => {
                    time::on_same_day(bytes(span), &context.chronology)
                }
                Raw::Instant(seconds, nanos) => Some(instant(seconds, nanos, Offset::UTC)),
                Raw::Civil(seconds, nanos) => {
                    context.chronology.fixed_offset().map(|offset| instant(seconds, nanos, offset))
                }
                _ => None,
            }
            .map(|nanos| slot.write_integer(draft.words, nanos)),
            Self::Bool => match *raw {
                Raw::Bool(value) => Some(value),
                Raw::Cell(span) => match bytes(span) {
                    b"true" | b"1" => Some(true),
                    b"false" | b"0" => Some(false),
                    _ => None,
                },
                _ => None,
            }
            .map(|value| slot.write_integer(draft.words, value.into())),
            Self::Address => match *raw {
                Raw::Cell(span) | Raw::Text(span) => write_address(bytes(span), slot, draft),
                _ => None,
            },
            Self::None => None,
        };
        written.is_some()
    }
}

#[inline(never)]
fn write_address(bytes: &[u8], slot: &Slot, draft: &mut Draft<'_>) -> Option<()> {
    slot.write(draft.words, Value::Ip(str::from_utf8(bytes).ok()?.parse().ok()?));
    Some(())
}

#[inline]
fn instant(seconds: i64, nanos: u32, offset: Offset) -> i128 {
    (i128::from(seconds) - i128::from(offset.seconds())) * SECOND + i128::from(nanos)
}
