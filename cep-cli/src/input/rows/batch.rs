//! Rows that have been read, in a form that needs no allocation for each.

use std::ops::Range;

use cep_dynamic::packing::Slot;
use cep_dynamic::{Timestamp, Value};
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

#[derive(Clone, Copy)]
pub struct RowView<'a> {
    pub origin: Origin,
    pub shape: ShapeId,
    /// [`Timestamp::MIN`] in processing time.
    pub time: Timestamp,
    pub words: &'a [u64],
    text: &'a [u8],
}

/// What a step of reading has come to.
pub enum Next {
    /// It is the last of the batch.
    Row,
    /// A record that is not meant to be an event.
    Other,
    End,
}

/// The row in hand.
pub struct Draft<'a> {
    pub words: &'a mut [u64],
    text: &'a mut Vec<u8>,
    /// Where its own text begins.
    start: usize,
}

impl Draft<'_> {
    /// The bytes have to be UTF-8.
    #[inline(always)]
    pub fn write_text(&mut self, slot: &Slot, text: &[u8]) {
        let start = self.text.len() - self.start;
        self.text.extend_from_slice(text);
        slot.write_text(self.words, start..start + text.len());
    }

    pub fn write(&mut self, slot: &Slot, value: Value<'_>) {
        match value {
            Value::Text(text) => self.write_text(slot, text.as_bytes()),
            _ => slot.write(self.words, value),
        }
    }
}

/// It holds less than 4 GiB. A row is [begun](Self::begin_row), written, and then [ended](Self::end_row).
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    heads: Vec<Head>,
    words: Vec<u64>,
    /// UTF-8. To check that once for all rows is far quicker than to make a `str` of each value.
    text: Vec<u8>,
    /// Where the words and the text of the row in hand begin.
    #[serde(skip)]
    open: (u32, u32),
}

#[derive(Serialize, Deserialize)]
struct Head {
    origin: Origin,
    shape: ShapeId,
    #[serde(with = "nanos")]
    time: Timestamp,
    words: Range<u32>,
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
    pub fn begin_row(&mut self, blank_words: &[u64]) -> Draft<'_> {
        let (first, start) = (self.words.len(), self.text.len());
        self.words.extend_from_slice(blank_words);
        Draft { words: &mut self.words[first..], text: &mut self.text, start }
    }

    #[inline(always)]
    pub fn end_row(&mut self, origin: Origin, shape: ShapeId, time: Timestamp) {
        let end = (self.words.len() as u32, self.text.len() as u32);
        let start = std::mem::replace(&mut self.open, end);
        self.heads.push(Head { origin, shape, time, words: start.0..end.0, text: start.1..end.1 });
    }

    /// Takes back the values of the row in hand.
    pub fn abandon_row(&mut self) {
        self.words.truncate(self.open.0 as usize);
        self.text.truncate(self.open.1 as usize);
    }

    #[inline]
    pub fn push(&mut self, RowView { origin, shape, time, words, text }: RowView<'_>) {
        self.words.extend_from_slice(words);
        self.text.extend_from_slice(text);
        self.end_row(origin, shape, time);
    }

    /// Adds all rows of another, whose lines count from that of `origin`.
    pub fn append(&mut self, other: &Self, origin: Origin) {
        let (words, text) = self.open;
        self.heads.extend(other.heads.iter().map(|head| Head {
            origin: Origin { line: origin.line + head.origin.line, ..origin },
            words: head.words.start + words..head.words.end + words,
            text: head.text.start + text..head.text.end + text,
            ..*head
        }));
        self.words.extend_from_slice(&other.words);
        self.text.extend_from_slice(&other.text);
        self.open = (self.words.len() as u32, self.text.len() as u32);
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
        size_of_val(&self.heads[..]) + size_of_val(&self.words[..]) + self.text.len()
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
        let Head { origin, shape, time, ref words, ref text } = self.heads[index];
        let words = &self.words[words.start as usize..words.end as usize];
        RowView {
            origin,
            shape,
            time,
            words,
            text: &self.text[text.start as usize..text.end as usize],
        }
    }

    /// Each row, with its text.
    #[inline]
    pub fn contents(&self) -> impl Iterator<Item = (RowView<'_>, &str)> {
        let text = str::from_utf8(&self.text).expect("only UTF-8 is written");
        self.rows()
            .zip(&self.heads)
            .map(move |(row, head)| (row, &text[head.text.start as usize..head.text.end as usize]))
    }

    pub fn rows(&self) -> impl Iterator<Item = RowView<'_>> {
        (0..self.len()).map(|index| self.row(index))
    }

    pub fn times_from(&self, first: usize) -> impl Iterator<Item = Timestamp> {
        self.heads[first..].iter().map(|head| head.time)
    }

    /// That of the latest row, of which there has to be one.
    #[inline]
    pub fn last_time(&self) -> Timestamp {
        self.heads[self.len() - 1].time
    }
}
