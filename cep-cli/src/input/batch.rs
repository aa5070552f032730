//! Rows that have been read, in a form that needs no allocation for each.

use std::ops::Range;

use cep_dynamic::{TimeDelta, Timestamp, Value};

use super::layout::{Layout, ShapeId};

/// An index into the inputs of the command line.
#[derive(Clone, Copy, Default)]
pub struct InputId(pub usize);

/// Where a row starts.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub input: InputId,
    pub line: u64,
}

/// Half the size of a [`Value`], since every cell has to cross from one processor to another.
#[derive(Clone, Copy)]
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

const SECOND: i128 = 1_000_000_000;

impl Cell {
    /// A text is added to `texts`.
    #[inline(always)]
    fn new(value: Value<'_>, texts: &mut String) -> Self {
        let split = |nanos: i128| ((nanos / SECOND) as i64, (nanos % SECOND) as i32);
        match value {
            Value::Text(text) | Value::Variant(text) => {
                let start = texts.len();
                texts.push_str(text);
                Self::Text(start as u32, texts.len() as u32)
            }
            Value::Bool(value) => Self::Bool(value),
            Value::Char(value) => Self::Char(value),
            Value::Int(value) => {
                value.try_into().map_or(Self::Unsigned(value as u64), Self::Signed)
            }
            Value::F32(value) => Self::F32(value),
            Value::F64(value) => Self::F64(value),
            Value::Timestamp(time) => {
                let (seconds, nanos) = split(time.as_nanos());
                Self::Timestamp(seconds, nanos)
            }
            Value::Duration(span) => {
                let (seconds, nanos) = split(span.as_nanos());
                Self::Duration(seconds, nanos)
            }
            _ => Self::None,
        }
    }

    #[inline(always)]
    fn value(self, texts: &str) -> Value<'_> {
        let join = |seconds: i64, nanos: i32| i128::from(seconds) * SECOND + i128::from(nanos);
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

/// One row, whose storage is used again for the next.
#[derive(Default)]
pub struct Row {
    origin: Origin,
    shape: ShapeId,
    cells: Vec<Cell>,
    text: String,
}

impl Row {
    #[inline]
    pub fn start(&mut self, origin: Origin, shape: ShapeId) {
        (self.origin, self.shape) = (origin, shape);
        self.cells.clear();
        self.text.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, value: Value<'_>) {
        self.cells.push(Cell::new(value, &mut self.text));
    }

    #[inline]
    pub fn view(&self) -> RowView<'_> {
        RowView { origin: self.origin, shape: self.shape, cells: &self.cells, text: &self.text }
    }
}

#[derive(Clone, Copy)]
pub struct RowView<'a> {
    pub origin: Origin,
    pub shape: ShapeId,
    cells: &'a [Cell],
    text: &'a str,
}

impl<'a> RowView<'a> {
    #[inline]
    pub fn values(self) -> impl Iterator<Item = Value<'a>> {
        self.cells.iter().map(|cell| cell.value(self.text))
    }

    pub fn time(self, layout: &Layout) -> Timestamp {
        layout.time_of(self.shape, |position| self.cells[position].value(self.text))
    }
}

#[derive(Default)]
pub struct Batch {
    heads: Vec<Head>,
    cells: Vec<Cell>,
    text: String,
}

struct Head {
    origin: Origin,
    shape: ShapeId,
    cells: Range<usize>,
    text: Range<usize>,
}

impl Batch {
    #[inline]
    pub fn push(&mut self, RowView { origin, shape, cells, text }: RowView<'_>) {
        self.heads.push(Head {
            origin,
            shape,
            cells: self.cells.len()..self.cells.len() + cells.len(),
            text: self.text.len()..self.text.len() + text.len(),
        });
        self.cells.extend_from_slice(cells);
        self.text.push_str(text);
    }

    pub fn clear(&mut self) {
        self.heads.clear();
        self.cells.clear();
        self.text.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    /// The bytes that its rows take.
    #[inline]
    pub fn size(&self) -> usize {
        size_of_val(&self.heads[..]) + size_of_val(&self.cells[..]) + self.text.len()
    }

    /// Keeps the order of rows of equal times.
    pub fn sort(&mut self, layout: &Layout) {
        let mut heads = std::mem::take(&mut self.heads);
        heads.sort_by_cached_key(|head| self.view(head).time(layout));
        self.heads = heads;
    }

    pub fn rows(&self) -> impl Iterator<Item = RowView<'_>> {
        self.heads.iter().map(|head| self.view(head))
    }

    #[inline]
    fn view(&self, head: &Head) -> RowView<'_> {
        let (cells, text) = (&self.cells[head.cells.clone()], &self.text[head.text.clone()]);
        RowView { origin: head.origin, shape: head.shape, cells, text }
    }
}
