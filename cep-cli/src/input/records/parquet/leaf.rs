//! The values of one column, a chunk at a time.

use std::thread;

use anyhow::{Result, anyhow, ensure};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{DataType, Int96};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::input::records::record::{Raw, Record, Span};

const SECOND: i64 = 1_000_000_000;
const DAY_SECONDS: i64 = 86_400;

pub struct Leaf {
    pub column: usize,
    descriptor: ColumnDescPtr,
    reader: ColumnReader,
    pub chunk: Vec<Raw<Span>>,
    /// For a list, the level of repetition of each value in the chunk.
    repeats: Vec<i16>,
    /// Holds the chunk's bytes until they join those of the other columns.
    own: Record,
}

pub fn read_leaves(leaves: &mut [Leaf], rows: usize, threads: usize) -> Result<()> {
    let read = |share: &mut [Leaf]| share.iter_mut().try_for_each(|leaf| leaf.read(rows));
    let mut shares = leaves.chunks_mut(leaves.len().div_ceil(threads).max(1));
    thread::scope(|scope| {
        let own = shares.next();
        let others = Vec::from_iter(
            shares.map(|it| thread::Builder::new().spawn_scoped(scope, || read(it))),
        );
        own.map_or(Ok(()), read)?;
        others
            .into_iter()
            .try_for_each(|it| it?.join().map_err(|_| anyhow!("a column cannot be read"))?)
    })
}

impl Leaf {
    pub fn new(column: usize, descriptor: ColumnDescPtr, reader: ColumnReader) -> Self {
        Self {
            column,
            descriptor,
            reader,
            chunk: Vec::new(),
            repeats: Vec::new(),
            own: Record::default(),
        }
    }

    /// Hands the chunk's bytes, and the elements of its lists, to the record.
    pub fn move_to(&mut self, record: &mut Record) -> Result<()> {
        let length = record.copies.len() + self.own.copies.len();
        ensure!(
            u32::try_from(length).is_ok(),
            "the texts of {} are too long",
            self.descriptor.path()
        );
        if !self.own.copies.is_empty() {
            let all = record.copy(&self.own.copies);
            for value in &mut self.chunk {
                if let Raw::Cell(span) | Raw::Text(span) = value {
                    *span = all.part(span.range());
                }
            }
        }
        if self.descriptor.max_rep_level() > 0 {
            self.gather_lists(record);
        }
        Ok(())
    }

    /// Makes a list of the values of each row. A level of 0 begins a row, and an empty list has one null.
    fn gather_lists(&mut self, record: &mut Record) {
        let mut values = std::mem::take(&mut self.chunk).into_iter();
        for row in self.repeats.chunk_by(|_, &next| next != 0) {
            let first = record.elements.len();
            record.elements.extend(values.by_ref().take(row.len()));
            self.chunk.push(record.list_from(first));
        }
    }

    fn read(&mut self, rows: usize) -> Result<()> {
        let record = &mut self.own;
        record.copies.clear();
        let (meaning, to) = (
            Meaning::of(&self.descriptor),
            (&*self.descriptor, rows, &mut self.chunk, &mut self.repeats),
        );
        match &mut self.reader {
            ColumnReader::BoolColumnReader(it) => fill(it, to, |&value| Raw::Bool(value)),
            ColumnReader::Int32ColumnReader(it) => fill(it, to, |&value| match meaning {
                Meaning::Unsigned => Raw::Int(value.cast_unsigned().into()),
                _ => meaning.of_integer(value.into(), record),
            }),
            ColumnReader::Int64ColumnReader(it) => {
                fill(it, to, |&value| meaning.of_integer(value, record))
            }
            ColumnReader::Int96ColumnReader(it) => fill(it, to, legacy_instant),
            ColumnReader::FloatColumnReader(it) => fill(it, to, |&value| Raw::Float(value.into())),
            ColumnReader::DoubleColumnReader(it) => fill(it, to, |&value| Raw::Float(value)),
            ColumnReader::ByteArrayColumnReader(it) => {
                fill(it, to, |it| meaning.of_bytes(it.data(), record))
            }
            ColumnReader::FixedLenByteArrayColumnReader(it) => {
                fill(it, to, |it| meaning.of_bytes(it.data(), record))
            }
        }
    }
}

fn fill<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    (descriptor, rows, chunk, repeats): (
        &ColumnDescriptor,
        usize,
        &mut Vec<Raw<Span>>,
        &mut Vec<i16>,
    ),
    mut convert: impl FnMut(&T::T) -> Raw<Span>,
) -> Result<()> {
    let (mut levels, mut values) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
    let is_list = descriptor.max_rep_level() > 0;
    repeats.clear();
    reader.read_records(rows, Some(&mut levels), is_list.then_some(&mut *repeats), &mut values)?;
    chunk.clear();
    if values.len() == rows && !is_list {
        chunk.extend(values.iter().map(convert));
    } else {
        let (mut values, present) = (values.iter(), descriptor.max_def_level());
        let mut next = |level| (level == present).then(|| values.next()).flatten();
        chunk.extend(levels.iter().map(|&level| next(level).map_or(Raw::Null, &mut convert)));
    }
    let found = if is_list { repeats.chunk_by(|_, &next| next != 0).count() } else { chunk.len() };
    ensure!(found == rows, "the column {} has too few values", descriptor.path());
    Ok(())
}

/// Nanoseconds of the day, and then the Julian day.
fn legacy_instant(value: &Int96) -> Raw<Span> {
    const JULIAN_EPOCH: i64 = 2_440_588;
    let [low, high, day] = [0, 1, 2].map(|at| i64::from(value.data()[at]));
    let nanos = high << 32 | low;
    Raw::Instant(
        (day - JULIAN_EPOCH) * DAY_SECONDS + nanos.div_euclid(SECOND),
        nanos.rem_euclid(SECOND) as u32,
    )
}

/// What the stored integers or bytes of a column stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Itself,
    Unsigned,
    Decimal { scale: usize },
    Date,
    Timestamp { each_second: i64, is_utc: bool },
    TimeOfDay { each_second: i64 },
    Uuid,
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType::*;
        let each_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => SECOND,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(it)), _) => Self::Timestamp {
                each_second: each_second(&it.unit),
                is_utc: it.is_adjusted_to_u_t_c,
            },
            (Some(LogicalType::Time(it)), _) => {
                Self::TimeOfDay { each_second: each_second(&it.unit) }
            }
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, TIMESTAMP_MILLIS) => Self::Timestamp { each_second: 1_000, is_utc: true },
            (_, TIMESTAMP_MICROS) => Self::Timestamp { each_second: 1_000_000, is_utc: true },
            (_, DECIMAL) => Self::Decimal { scale: column.type_scale().clamp(0, 80) as usize },
            (_, DATE) => Self::Date,
            (_, UINT_8 | UINT_16 | UINT_32 | UINT_64) => Self::Unsigned,
            _ => Self::Itself,
        }
    }

    #[inline]
    fn of_integer(self, value: i64, record: &mut Record) -> Raw<Span> {
        let split =
            |each: i64| (value.div_euclid(each), (value.rem_euclid(each) * (SECOND / each)) as u32);
        match self {
            Self::Unsigned if value < 0 => {
                Raw::Cell(record.copy(value.cast_unsigned().to_string().as_bytes()))
            }
            Self::Decimal { scale } => decimal(value.into(), scale, record),
            Self::Date => Raw::Civil(value.saturating_mul(DAY_SECONDS), 0),
            Self::Timestamp { each_second, is_utc } => {
                let (seconds, nanos) = split(each_second);
                if is_utc { Raw::Instant(seconds, nanos) } else { Raw::Civil(seconds, nanos) }
            }
            Self::TimeOfDay { each_second } => {
                let (seconds, nanos) = split(each_second);
                let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
                Raw::Text(
                    record.copy(format!("{hour:02}:{minute:02}:{second:02}.{nanos:09}").as_bytes()),
                )
            }
            _ => Raw::Int(value),
        }
    }

    #[inline]
    fn of_bytes(self, bytes: &[u8], record: &mut Record) -> Raw<Span> {
        let number = || {
            let sign = if bytes.first().is_some_and(|it| it.cast_signed() < 0) { -1 } else { 0 };
            bytes.iter().fold(sign, |number: i128, &byte| number << 8 | i128::from(byte))
        };
        match self {
            Self::Decimal { scale } if bytes.len() <= 16 => decimal(number(), scale, record),
            Self::Uuid => {
                let mut text = format!("{:032x}", number());
                [20, 16, 12, 8].into_iter().for_each(|at| text.insert(at, '-'));
                Raw::Text(record.copy(text.as_bytes()))
            }
            _ => Raw::Text(record.copy(bytes)),
        }
    }
}

/// As text, so that nothing is rounded before the field's type is known.
fn decimal(unscaled: i128, scale: usize, record: &mut Record) -> Raw<Span> {
    let digits = format!("{:01$}", unscaled.unsigned_abs(), scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    let text = format!("{}{whole}.{fraction}", if unscaled < 0 { "-" } else { "" });
    Raw::Cell(record.copy(text.trim_end_matches('0').trim_end_matches('.').as_bytes()))
}
