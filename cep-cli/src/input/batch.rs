//! Rows that have been read, in a form that needs no allocation for each.

use std::ops::Range;

use cep_dynamic::{Timestamp, Value};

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

#[derive(Clone, Copy)]
enum Cell {
    Plain(Value<'static>),
    /// With its place in the text of its row.
    Text(usize, usize),
}

impl Cell {
    #[inline]
    fn value(self, text: &str) -> Value<'_> {
        match self {
            Self::Plain(value) => value,
            Self::Text(start, end) => Value::Text(&text[start..end]),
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

    #[inline]
    pub fn push(&mut self, value: Value<'_>) {
        let plain = match value {
            Value::Text(text) | Value::Variant(text) => {
                self.cells.push(Cell::Text(self.text.len(), self.text.len() + text.len()));
                return self.text.push_str(text);
            }
            Value::Bool(value) => Value::Bool(value),
            Value::Char(value) => Value::Char(value),
            Value::Int(value) => Value::Int(value),
            Value::F32(value) => Value::F32(value),
            Value::F64(value) => Value::F64(value),
            Value::Timestamp(value) => Value::Timestamp(value),
            Value::Duration(value) => Value::Duration(value),
            _ => Value::None,
        };
        self.cells.push(Cell::Plain(plain));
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
