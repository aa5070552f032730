//! Events from messages that each hold one JSON object. They are read as the lines of a file are.

use std::io;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use cep_dynamic::Record as Event;
use self_cell::self_cell;

use super::batch::{Batch, Origin};
use super::decoder::{Decoded, Decoder, Source};
use super::layout::Layout;
use super::table::Reading;
use super::value::Context;
use crate::input::bytes::{Halt, Step, Window};
use crate::input::records::{JsonRecords, Record, Records};

self_cell!(
    /// It owns its layout, so that a reload can replace both.
    pub struct Messages {
        owner: Arc<Layout>,
        #[not_covariant]
        dependent: Reader,
    }
);

struct Reader<'a> {
    records: JsonRecords<'a>,
    decoder: Decoder<'a>,
    window: Window,
    record: Record,
    batch: Batch,
}

impl Messages {
    /// The reading is that of one input.
    pub fn of(Reading { layouts, options, notation, .. }: &Reading) -> Result<Self> {
        Self::try_new(layouts[0].clone(), |layout| {
            let records = JsonRecords::new(&layout.wanted, *options).map_err(|why| anyhow!(why))?;
            let mark = notation.mark.under(records.numerals());
            let decoder = Decoder::new(layout, Context { mark, ..Context::new(notation) });
            let (window, record) = (Window::new(io::empty()), decoder.new_record());
            Ok(Reader { records, decoder, window, record, batch: Batch::default() })
        })
    }

    /// `None` if no pattern is on it. `offset` stands for its line.
    pub fn read(
        &mut self,
        payload: &[u8],
        offset: u64,
        warn: impl FnMut(String),
    ) -> Step<Option<Event>> {
        self.with_dependent_mut(|layout, Reader { records, decoder, window, record, batch }| {
            window.load(payload.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(payload));
            record.line = offset;
            records.read_message(window, record)?;
            batch.clear();
            let decoded = decoder.decode(Source { records, window, record }, batch);
            decoder.warnings.drain(..).for_each(warn);
            let Decoded::Row(shape, time) = decoded.map_err(Halt::Bad)? else { return Ok(None) };
            batch.end_row(Origin::default(), shape, time);
            let ty = &layout.shapes[usize::from(shape.0)].ty;
            Ok(batch.contents().next().map(|(row, text)| ty.__unpack(row.words, text)))
        })
    }
}
