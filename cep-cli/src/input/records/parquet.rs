//! Records of Parquet. Only the wanted columns are read, some thousand rows at a time.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{DataType, Int96};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::header::Columns;
use super::record::Span;
use super::{ColumnId, Found, Options, Raw, Record, Records, Wanted};
use crate::input::bytes::{Halt, Input, Step, Window};

const CHUNK_ROWS: usize = 2048;
const SECOND: i64 = 1_000_000_000;
const DAY_SECONDS: i64 = 86_400;

pub struct ParquetRecords<'a> {
    wanted: &'a Wanted,
    options: Options,
    /// `None` if the bytes have to be copied, as the reader needs to seek.
    path: Option<PathBuf>,
    copy: Option<File>,
    file: Option<SerializedFileReader<File>>,
    columns: Columns,
    next_group: usize,
    left_in_group: usize,
    /// For each wanted column that is there.
    leaves: Vec<Leaf>,
    next_in_chunk: usize,
    chunk_rows: usize,
    row: u64,
}

struct Leaf {
    column: usize,
    descriptor: ColumnDescPtr,
    reader: ColumnReader,
    chunk: Vec<Raw<Span>>,
}

fn refusal(error: impl std::fmt::Display) -> Halt {
    Halt::Failed(anyhow!("it is cut short, damaged, or not Parquet: {error}"))
}

fn leaves(file: &SerializedFileReader<File>) -> &[ColumnDescPtr] {
    file.metadata().file_metadata().schema_descr().columns()
}

/// Those that have one value in a row.
pub fn names(window: &Window, input: &Input) -> Step<Vec<String>> {
    let path = input.file().filter(|_| window.is_plain());
    let path =
        path.ok_or_else(|| Halt::Failed(anyhow!("give Parquet as a file that is not packed")))?;
    let file = SerializedFileReader::new(File::open(path)?).map_err(refusal)?;
    let single = leaves(&file).iter().filter(|leaf| leaf.max_rep_level() == 0);
    Ok(single.map(|leaf| leaf.path().string()).collect())
}

impl<'a> ParquetRecords<'a> {
    pub fn new(window: &Window, input: &Input, wanted: &'a Wanted, options: Options) -> Self {
        Self {
            wanted,
            options,
            path: input.file().filter(|_| window.is_plain()).map(PathBuf::from),
            copy: None,
            file: None,
            columns: Columns::default(),
            next_group: 0,
            left_in_group: 0,
            leaves: Vec::new(),
            next_in_chunk: 0,
            chunk_rows: 0,
            row: 0,
        }
    }

    fn open(&mut self, window: &mut Window, record: &mut Record) -> Step<()> {
        if self.path.is_none() && self.copy.is_none() {
            self.copy = Some(tempfile::tempfile()?);
        }
        while (self.copy.is_some() || window.has_checksum()) && !window.is_exhausted() {
            self.copy.iter_mut().try_for_each(|copy| copy.write_all(window.unread()))?;
            window.consume(window.unread().len());
            window.fill()?;
        }
        let file = match &self.path {
            Some(path) => File::open(path)?,
            None => self.copy.take().expect("it was made above"),
        };
        let file = SerializedFileReader::new(file).map_err(refusal)?;
        let names = leaves(&file).iter().map(|leaf| leaf.path().string()).collect();
        self.columns = Columns::named(names, self.wanted, self.options)
            .map_err(|why| Halt::Failed(anyhow!(why)))?;
        self.columns.warn_of_missing(self.wanted, None, record);
        let mut read = self.columns.positions.iter().flatten().map(|&at| &leaves(&file)[at]);
        if let Some(list) = read.find(|leaf| leaf.max_rep_level() > 0) {
            return Err(Halt::Failed(anyhow!(
                "the column {} is a list, not a single value",
                list.path()
            )));
        }
        self.file = Some(file);
        Ok(())
    }

    /// False at the end.
    fn read_chunk(&mut self, record: &mut Record) -> Result<bool> {
        let file = self.file.as_ref().expect("it is open");
        while self.left_in_group == 0 {
            if self.next_group == file.num_row_groups() {
                return Ok(false);
            }
            let group = file.get_row_group(self.next_group)?;
            self.leaves.clear();
            for (column, position) in self.columns.positions.iter().enumerate() {
                let Some(at) = *position else { continue };
                let (descriptor, reader) = (leaves(file)[at].clone(), group.get_column_reader(at)?);
                self.leaves.push(Leaf { column, descriptor, reader, chunk: Vec::new() });
            }
            (self.next_group, self.left_in_group) =
                (self.next_group + 1, group.metadata().num_rows().try_into()?);
        }
        let rows = self.left_in_group.min(CHUNK_ROWS);
        record.copies.clear();
        self.leaves.iter_mut().try_for_each(|leaf| leaf.read(rows, record))?;
        (self.left_in_group, self.chunk_rows, self.next_in_chunk) =
            (self.left_in_group - rows, rows, 0);
        Ok(true)
    }
}

impl Leaf {
    fn read(&mut self, rows: usize, record: &mut Record) -> Result<()> {
        let (meaning, to) =
            (Meaning::of(&self.descriptor), (&*self.descriptor, rows, &mut self.chunk));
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
    (descriptor, rows, chunk): (&ColumnDescriptor, usize, &mut Vec<Raw<Span>>),
    mut convert: impl FnMut(&T::T) -> Raw<Span>,
) -> Result<()> {
    let (mut levels, mut values) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
    reader.read_records(rows, Some(&mut levels), None, &mut values)?;
    chunk.clear();
    if values.len() == rows {
        chunk.extend(values.iter().map(convert));
    } else {
        let (mut values, present) = (values.iter(), descriptor.max_def_level());
        let mut next = |level| (level == present).then(|| values.next()).flatten();
        chunk.extend(levels.iter().map(|&level| next(level).map_or(Raw::Null, &mut convert)));
    }
    ensure!(chunk.len() == rows, "the column {} has too few values", descriptor.path());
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

impl Records for ParquetRecords<'_> {
    fn advance(&mut self, window: &mut Window, record: &mut Record) -> Step<Found> {
        if self.next_in_chunk == self.chunk_rows {
            if self.file.is_none() {
                self.open(window, record)?;
            }
            if !self.read_chunk(record).map_err(refusal)? {
                return Ok(Found::End);
            }
        }
        for leaf in &self.leaves {
            record.values[leaf.column] = leaf.chunk[self.next_in_chunk];
        }
        (self.next_in_chunk, self.row) = (self.next_in_chunk + 1, self.row + 1);
        record.line = self.row;
        Ok(Found::Record)
    }

    fn describe(&self, column: ColumnId) -> String {
        self.columns.describe(self.wanted, column)
    }

    fn why_not_followed(&self) -> Option<&'static str> {
        Some("Parquet cannot be followed, as it is written whole")
    }
}
