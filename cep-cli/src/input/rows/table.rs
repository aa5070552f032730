//! The rows of one file or pipe.

use std::io::Result as IoResult;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use indicatif::ProgressBar;

use super::ahead::Ahead;
use super::batch::{Batch, Next, Origin};
use super::chronology::Chronology;
use super::decoder::{Decoded, Decoder, Source};
use super::layout::{Layout, TIME_CONTEXT};
use super::value::{Context, Notation};
use crate::input::bytes::{Halt, Input, InputId, Mark, Step, Supply, Window};
use crate::input::records::{self, Found, Options, Record, Records};

/// How all inputs are read.
#[derive(Clone)]
pub struct Reading {
    /// One for each input.
    pub layouts: Vec<Arc<Layout>>,
    pub options: Options,
    pub notation: Notation,
    /// Text that is the same for readings that give the same rows.
    pub signature: String,
}

impl Reading {
    #[inline]
    pub fn layout(&self, input: InputId) -> &Layout {
        &self.layouts[input.0 as usize]
    }

    /// Fails if the start of a file, such as its header, is of no use to this reading.
    pub fn try_on(&self, input: &Input) -> Result<()> {
        // A file may be missing in the midst of a rotation.
        let Ok(supply) = Supply::open(input, false, ProgressBar::hidden()) else { return Ok(()) };
        let mut table = Table::new(input, self, supply.clone(), Window::new(supply));
        table.may_survey = false;
        match table.advance(&mut Batch::default()) {
            Err(Halt::Bad(bad)) if bad.is_fatal => Err(anyhow!(bad.describe(input))),
            Err(Halt::Failed(error)) => Err(error.context(format!("cannot read {}", input.name))),
            _ => Ok(()),
        }
    }
}

pub struct Table<'a> {
    input: &'a Input,
    reading: &'a Reading,
    pub window: Window,
    pub supply: Supply,
    pub record: Record,
    /// `None` until the format is known.
    records: Option<Box<dyn Records + 'a>>,
    decoder: Decoder<'a>,
    ahead: Ahead,
    /// Until it has been passed, the mark up to which the file was read before.
    resumed: Option<Mark>,
    rotations: u32,
    /// Whether no time has been read yet, so that the year may still be looked for.
    may_survey: bool,
}

impl<'a> Table<'a> {
    pub fn new(input: &'a Input, reading: &'a Reading, supply: Supply, window: Window) -> Self {
        let decoder = Decoder::new(reading.layout(input.id), Context::new(&reading.notation));
        let is_whole_file = input.file().is_some() && !supply.is_followed();
        Self {
            input,
            reading,
            window,
            supply,
            record: decoder.new_record(),
            records: None,
            decoder,
            ahead: Ahead::new(if is_whole_file { reading.options.threads } else { 1 }),
            resumed: None,
            rotations: 0,
            may_survey: input.file().is_some(),
        }
    }

    /// Goes on after a mark, for which the window has to keep a checksum.
    pub fn resuming(mut self, mark: Option<Mark>, rotations: u32) -> Self {
        let time = mark.and_then(|mark| jiff::Timestamp::from_second(mark.time?).ok());
        if let Some(time) = time {
            let context = &mut self.decoder.contexts[TIME_CONTEXT];
            context.chronology = Chronology::after(&self.reading.notation.zone, time);
        }
        Self { resumed: mark, rotations, ..self }
    }

    /// Lets [`advance`](Self::advance) add several rows at once.
    pub fn in_bulk(mut self, is_in_bulk: bool) -> Self {
        self.ahead.is_in_bulk = is_in_bulk;
        self
    }

    #[inline]
    pub fn advance(&mut self, batch: &mut Batch) -> Step<Next> {
        if (self.records.is_none() || self.resumed.is_some()) && !self.begin()? {
            return Ok(Next::End);
        }
        if let Some(next) = self.take_ahead(batch) {
            return Ok(next);
        }
        let records = self.records.as_mut().expect("it has begun");
        match records.advance(&mut self.window, &mut self.record)? {
            Found::Record => self.decode(batch),
            Found::Other => Ok(Next::Other),
            Found::End => {
                self.record.warnings.extend(self.decoder.doubts().map(|text| (None, text)));
                Ok(Next::End)
            }
        }
    }

    #[inline(always)]
    fn take_ahead(&mut self, batch: &mut Batch) -> Option<Next> {
        let Self { input, window, record, ahead, rotations, .. } = self;
        loop {
            let next = ahead.take(window, batch, |line, window| {
                record.line = line;
                Origin { input: input.id, rotations: *rotations, line, extent: window.extent() }
            });
            if next.is_some() || !ahead.is_due(window) || self.may_survey {
                return next;
            }
            ahead.read(window, self.records.as_deref()?, &self.decoder);
        }
    }

    #[inline]
    fn decode(&mut self, batch: &mut Batch) -> Step<Next> {
        let records = self.records.as_deref().expect("it has begun");
        let decoded = self
            .decoder
            .decode(Source { records, window: &self.window, record: &self.record }, batch);
        if !self.decoder.warnings.is_empty() {
            let line = Some(self.record.line);
            self.record.warnings.extend(self.decoder.warnings.drain(..).map(|text| (line, text)));
        }
        if self.may_survey && self.correct_year(matches!(decoded, Ok(Decoded::Row(..))))? {
            batch.abandon_row();
            return self.decode(batch);
        }
        match decoded {
            Ok(Decoded::Row(shape, time)) => {
                let (line, extent) = (self.record.line, self.window.extent());
                batch.end_row(
                    Origin { input: self.input.id, rotations: self.rotations, line, extent },
                    shape,
                    time,
                );
                Ok(Next::Row)
            }
            Ok(Decoded::Unwanted) => Ok(Next::Other),
            Err(bad) => {
                batch.abandon_row();
                let records = self.records.as_mut().expect("it has begun");
                records
                    .reconsider(&self.window, &self.record, *bad)
                    .map_or(Ok(Next::Other), |bad| Err(bad.into()))
            }
        }
    }

    /// Finds the format, and passes what was read before. False for a blank input.
    #[cold]
    fn begin(&mut self) -> Step<bool> {
        let Reading { options, notation, .. } = self.reading;
        if self.records.is_none() {
            self.records = records::open(
                &mut self.window,
                self.input,
                &self.reading.layout(self.input.id).wanted,
                *options,
                &mut self.record,
            )?;
            let mark = self
                .records
                .as_ref()
                .map_or(notation.mark, |it| notation.mark.under(it.numerals()));
            self.decoder.contexts.iter_mut().for_each(|context| context.mark = mark);
        }
        let Some(records) = &mut self.records else { return Ok(false) };
        if let Some(why) = records.why_not_followed().filter(|_| self.supply.is_followed()) {
            return Err(Halt::Failed(anyhow!("{why}; leave out --follow")));
        }
        let Some(Mark { extent, line, .. }) = self.resumed else { return Ok(true) };
        if !records.can_skip() {
            while (self.window.extent().length, self.record.line) < (extent.length, line) {
                match records.advance(&mut self.window, &mut self.record) {
                    Ok(Found::End) => break,
                    Err(Halt::Bad(bad)) if !bad.is_fatal => {}
                    found => _ = found?,
                }
            }
            self.resumed = None;
            return Ok(true);
        }
        self.window.skip_to(extent.length)?;
        records.forget_titles();
        let rest = if self.window.is_within_line() { self.window.next_line()? } else { None };
        self.resumed = None;
        let Some(rest) = rest else { return Ok(true) };
        let (line, is_blank) =
            (self.window.line(), self.window.unread()[..rest.end].trim_ascii().is_empty());
        self.window.consume_line(rest);
        if !is_blank {
            let warning = "an earlier run took this row before its end had been written".to_owned();
            self.record.warnings.push((Some(line), warning));
        }
        Ok(true)
    }

    /// True if the first time had no year, and the file has now given one.
    #[cold]
    fn correct_year(&mut self, is_read: bool) -> IoResult<bool> {
        let has_guessed =
            self.decoder.contexts.iter().position(|it| it.chronology.has_guessed_year());
        self.may_survey = !is_read && has_guessed.is_none();
        let Some(field) = has_guessed else { return Ok(false) };
        let supply = Supply::open(self.input, false, ProgressBar::hidden())?;
        let written =
            jiff::Timestamp::try_from(supply.written()).unwrap_or_else(|_| jiff::Timestamp::now());
        let mut survey = Table::new(self.input, self.reading, supply.clone(), Window::new(supply));
        // It needs the greatest time, which forks do not report.
        (survey.may_survey, survey.ahead) = (false, Ahead::new(1));
        survey.decoder.contexts[field].chronology = Chronology::survey();
        let mut batch = Batch::default();
        loop {
            match survey.advance(&mut batch) {
                Ok(Next::Row | Next::Other) => batch.clear(),
                Err(Halt::Bad(bad)) if !bad.is_fatal => {}
                _ => break,
            }
        }
        let year = survey.decoder.contexts[field].chronology.first_year(written);
        self.decoder.contexts[field].chronology =
            Chronology::new(&self.reading.notation.zone, year);
        Ok(true)
    }
}
