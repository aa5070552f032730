//! Rows that have been read, in a form that needs no allocation for each.

use std::ops::Range;

use cep_dynamic::{TimeDelta, Timestamp, Value};
use serde::{Deserialize, Serialize};

use crate::input::bytes::{Extent, InputId};

/// An index into [`Layout::shapes`](super::Layout::shapes).
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ShapeId(pub u16);

/// Where a row is.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Origin {
    pub input: InputId,
    /// How often the input has been rotated.
    pub rotations: u32,
    pub line: u64,
    /// The file up to the row's end. It is empty where rows do not keep the file's order.
    #[serde(skip)]
    pub extent: Extent,
}

/// Half the size of a [`Value`], since every cell has to cross from one processor to another.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Cell {
    None,
    Bool(bool),
    Char(char),
    Signed(i64),
    Unsigned(u64),
    F32(f32),
    F64(f64),
    /// Seconds and nanoseconds, which hold all that jiff can read.
    Timestamp(i64, i32),
    Duration(i64, i32),
    /// Its start and end in the text of its row.
    Text(u32, u32),
}

const SECOND: i64 = 1_000_000_000;

#[inline(always)]
fn split(nanos: i128) -> (i64, i32) {
    // Division is far quicker in 64 bits, which reach to the year 2262.
    match i64::try_from(nanos) {
        Ok(nanos) => (nanos / SECOND, (nanos % SECOND) as i32),
        Err(_) => ((nanos / i128::from(SECOND)) as i64, (nanos % i128::from(SECOND)) as i32),
    }
}

impl Cell {
    #[inline(always)]
    fn value(self, texts: &str) -> Value<'_> {
        let join =
            |seconds: i64, nanos: i32| i128::from(seconds) * i128::from(SECOND) + i128::from(nanos);
        match self {
            Self::None => Value::None,
            Self::Bool(value) => value.into(),
            Self::Char(value) => value.into(),
            Self::Signed(value) => value.into(),
            Self::Unsigned(value) => value.into(),
            Self::F32(value) => value.into(),
            Self::F64(value) => value.into(),
            Self::Timestamp(seconds, nanos) => Timestamp::from_nanos(join(seconds, nanos)).into(),
            Self::Duration(seconds, nanos) => TimeDelta::from_nanos(join(seconds, nanos)).into(),
            Self::Text(start, end) => texts[start as usize..end as usize].into(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct RowView<'a> {
    pub origin: Origin,
    pub shape: ShapeId,
    /// [`Timestamp::MIN`] in processing time.
    pub time: Timestamp,
    cells: &'a [Cell],
    text: &'a str,
}

impl<'a> RowView<'a> {
    #[inline]
    pub fn values(self) -> impl Iterator<Item = Value<'a>> {
        self.cells.iter().map(move |cell| cell.value(self.text))
    }
}

/// It holds less than 4 GiB. A row is added value by value, and then [ended](Self::end_row).
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    heads: Vec<Head>,
    cells: Vec<Cell>,
    text: String,
    /// Where the cells and the text of the row in hand begin.
    #[serde(skip)]
    open: (u32, u32),
}

#[derive(Serialize, Deserialize)]
struct Head {
    origin: Origin,
    shape: ShapeId,
    #[serde(with = "nanos")]
    time: Timestamp,
    cells: Range<u32>,
    text: Range<u32>,
}

mod nanos {
    use cep_dynamic::Timestamp;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(time: &Timestamp, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_i128(time.as_nanos())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Timestamp, D::Error> {
        i128::deserialize(from).map(Timestamp::from_nanos)
    }
}

impl Batch {
    #[inline(always)]
    pub fn push_value(&mut self, value: Value<'_>) {
        let cell = match value {
            Value::Text(text) | Value::Variant(text) => {
                let start = self.text.len() as u32 - self.open.1;
                self.text.push_str(text);
                Cell::Text(start, start + text.len() as u32)
            }
            Value::Bool(value) => Cell::Bool(value),
            Value::Char(value) => Cell::Char(value),
            Value::Int(value) => {
                value.try_into().map_or(Cell::Unsigned(value as u64), Cell::Signed)
            }
            Value::F32(value) => Cell::F32(value),
            Value::F64(value) => Cell::F64(value),
            Value::Timestamp(time) => {
                let (seconds, nanos) = split(time.as_nanos());
                Cell::Timestamp(seconds, nanos)
            }
            Value::Duration(span) => {
                let (seconds, nanos) = split(span.as_nanos());
                Cell::Duration(seconds, nanos)
            }
            _ => Cell::None,
        };
        self.cells.push(cell);
    }

    /// A value of the row in hand.
    #[inline(always)]
    pub fn value(&self, position: usize) -> Value<'_> {
        self.cells[self.open.0 as usize + position].value(&self.text[self.open.1 as usize..])
    }

    #[inline(always)]
    pub fn end_row(&mut self, origin: Origin, shape: ShapeId, time: Timestamp) {
        let end = (self.cells.len() as u32, self.text.len() as u32);
        let start = std::mem::replace(&mut self.open, end);
        self.heads.push(Head { origin, shape, time, cells: start.0..end.0, text: start.1..end.1 });
    }

    /// Takes back the values of the row in hand.
    pub fn abandon_row(&mut self) {
        self.cells.truncate(self.open.0 as usize);
        self.text.truncate(self.open.1 as usize);
    }

    #[inline]
    pub fn push(&mut self, RowView { origin, shape, time, cells, text }: RowView<'_>) {
        self.cells.extend_from_slice(cells);
        self.text.push_str(text);
        self.end_row(origin, shape, time);
    }

    pub fn clear(&mut self) {
        self.heads.clear();
        self.open = (0, 0);
        self.abandon_row();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.heads.len()
    }

    pub fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    /// The bytes that its rows take.
    #[inline]
    pub fn size(&self) -> usize {
        size_of_val(&self.heads[..]) + size_of_val(&self.cells[..]) + self.text.len()
    }

    /// Rows of equal times keep their order, or the opposite one if it `reverses`.
    pub fn sort(&mut self, reverses: bool) {
        if reverses {
            self.heads.reverse();
        }
        self.heads.sort_by_cached_key(|head| head.time);
    }

    #[inline]
    pub fn row(&self, index: usize) -> RowView<'_> {
        let Head { origin, shape, time, ref cells, ref text } = self.heads[index];
        let cells = &self.cells[cells.start as usize..cells.end as usize];
        RowView {
            origin,
            shape,
            time,
            cells,
            text: &self.text[text.start as usize..text.end as usize],
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = RowView<'_>> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// That of the latest row, of which there has to be one.
    #[inline]
    pub fn last_time(&self) -> Timestamp {
        self.heads[self.len() - 1].time
    }
}
