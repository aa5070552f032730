//! One input of the command line: where it resumes, its rotations, and what becomes of its bad rows.

use std::cell::RefCell;
use std::time::SystemTime;

use anyhow::{Context, Error, Result, anyhow};
use cep_dynamic::Timestamp;
use indicatif::ProgressBar;

use super::{Arrival, Bookmark, Message, Outbox, Rows, Task};
use crate::input::bytes::{BadRow, Halt, Input, Mark, Marks, Step, Supply, Window};
use crate::input::rows::{Batch, Next, Table};
use crate::text::quoted;

pub struct Source<'a> {
    input: &'a Input,
    task: &'a Task,
    outbox: &'a Outbox,
    /// How far each followed input has got. A rotation may bring its file to another input.
    followed: &'a RefCell<Vec<Option<Mark>>>,
    table: Option<Table<'a>>,
    rotations: u32,
    /// After the last record that has been dealt with.
    mark: Mark,
    passed_over: u64,
    is_in_bulk: bool,
    has_ended: bool,
    farewell: Option<Message>,
    /// Until the input has been opened.
    bookmark: Option<&'a Bookmark>,
}

impl<'a> Source<'a> {
    pub fn new(
        input: &'a Input,
        task: &'a Task,
        outbox: &'a Outbox,
        followed: &'a RefCell<Vec<Option<Mark>>>,
    ) -> Self {
        Self {
            input,
            task,
            outbox,
            followed,
            table: None,
            rotations: 0,
            mark: Mark::default(),
            passed_over: 0,
            is_in_bulk: false,
            has_ended: false,
            farewell: None,
            bookmark: task.bookmarks.get(input.id.0 as usize),
        }
    }

    fn open(&mut self) -> Step<Table<'a>> {
        let Self { input, task, .. } = *self;
        let keeps_marks = input.file().is_some() && (task.marks.is_some() || task.follows);
        let mut known = task.marks.clone().filter(|_| keeps_marks);
        if self.rotations > 0 {
            let known = known.get_or_insert_with(Marks::default);
            self.followed.borrow().iter().flatten().for_each(|mark| known.add(*mark));
        }
        let file = self.bookmark.and_then(|it| it.file.as_ref());
        if let Some(Bookmark { mark, .. }) = self.bookmark.filter(|it| it.mark.extent.length > 0) {
            known.insert(Marks::default()).add(*mark);
        }
        let find = |known: Marks| {
            let supply = match file {
                Some(file) => Supply::reopen(file, None)?,
                None => Supply::open(input, false, ProgressBar::hidden())?,
            };
            known.find(Window::new(supply).with_checksum(true))
        };
        let mark = known.map(find).transpose()?.flatten();
        if let (Some(mark), None) = (mark, self.bookmark.take()) {
            self.outbox.send(Message::Resumed(input.id, mark));
        }
        self.mark = mark.unwrap_or_default();

        let supply = match file {
            Some(file) => Supply::reopen(file, input.file())?,
            None => Supply::open(input, task.follows, task.progress.clone())?,
        };
        let mut window = Window::new(supply.clone()).with_checksum(keeps_marks);
        if input.file().is_none() {
            window = window.stopping_on(task.stop.clone());
        }
        let table = Table::new(input, &task.reading, supply, window);
        Ok(table.resuming(mark, self.rotations).in_bulk(self.is_in_bulk))
    }

    /// `None` if there is no outcome yet.
    #[inline(never)]
    fn deal_with(&mut self, step: Step<Next>, batch: &Batch) -> Result<Option<Arrival>> {
        let (name, is_followed) = (&self.input.name, self.is_followed());
        for (line, text) in self.table.iter_mut().flat_map(|table| table.record.warnings.drain(..))
        {
            let line = line.map_or_else(String::new, |line| format!(":{line}"));
            self.outbox.send(Message::Warning(format!("{name}{line}: {text}")));
        }
        match step {
            Ok(Next::Row) => {
                self.note_progress(Some(batch.last_time()));
                return Ok(Some(Arrival::Row));
            }
            Ok(Next::Other) | Err(Halt::Bad(_)) if self.is_cut_short() => {
                let warning = format!("{name}: its end is cut short, and is left for a later run");
                self.outbox.send(Message::Warning(warning));
                return Ok(Some(self.end(true)));
            }
            Ok(Next::Other) => self.passed_over += 1,
            Err(Halt::Bad(bad)) => self.skip(*bad)?,
            Ok(Next::End) if is_followed => {
                self.report_progress();
                (self.table, self.rotations) = (None, self.rotations + 1);
                return Ok(None);
            }
            Ok(Next::End) => return Ok(Some(self.end(true))),
            Err(Halt::Pending) => {
                self.report_progress();
                return Ok(Some(Arrival::Pending));
            }
            Err(Halt::Stopped) => {
                let rest =
                    self.table.as_ref().map_or(&[][..], |it| it.window.unread().trim_ascii());
                if !rest.is_empty() {
                    let rest = quoted(&String::from_utf8_lossy(rest));
                    let warning = format!("{name}: left out a row whose end had not come: {rest}");
                    self.outbox.send(Message::Warning(warning));
                }
                return Ok(Some(self.end(false)));
            }
            Err(Halt::Failed(error)) => return Err(self.failure(error)),
        }
        self.note_progress(None);
        Ok(None)
    }

    fn failure(&self, error: Error) -> Error {
        error.context(format!("cannot read {}", self.input.name))
    }

    /// Whether the latest record may be one that is still being written.
    fn is_cut_short(&self) -> bool {
        let ends_in_line =
            |table: &Table<'_>| table.window.is_exhausted() && table.window.is_within_line();
        self.task.may_grow
            && !self.task.follows
            && self.input.file().is_some()
            && self.table.as_ref().is_some_and(ends_in_line)
    }

    fn skip(&self, bad: BadRow) -> Result<()> {
        let text = bad.describe(self.input);
        if bad.is_fatal {
            return Err(anyhow!(text));
        } else if !self.task.skips_bad {
            return Err(anyhow!("{text}\nhelp: --skip-bad reports such rows and goes on"));
        }
        self.outbox.send(Message::Skipped(text));
        Ok(())
    }

    #[inline]
    fn note_progress(&mut self, time: Option<Timestamp>) {
        if let Some(table) = self.table.as_ref().filter(|table| table.window.has_checksum()) {
            let time = time.and_then(Mark::time_of).or(self.mark.time);
            self.mark = Mark { extent: table.window.extent(), line: table.record.line, time };
        }
    }

    fn report_progress(&mut self) {
        if self.passed_over > 0 {
            self.outbox.send(Message::PassedOver(std::mem::take(&mut self.passed_over)));
        }
        if self.mark.extent.length > 0 {
            self.followed.borrow_mut()[self.input.id.0 as usize] = Some(self.mark);
        }
    }

    fn end(&mut self, is_whole: bool) -> Arrival {
        self.report_progress();
        self.farewell = is_whole.then_some(Message::Finished(self.input.id, self.mark));
        (self.has_ended, self.table) = (true, None);
        Arrival::End
    }
}

impl Rows for Source<'_> {
    #[inline]
    fn advance(&mut self, batch: &mut Batch) -> Result<Arrival> {
        while !self.has_ended {
            // After a request to stop, rows go on only if they would otherwise be lost.
            if self.task.stop.is_requested() && (self.input.size.is_some() || self.table.is_none())
            {
                return Ok(self.end(false));
            }
            let step = match &mut self.table {
                Some(table) => match table.advance(batch) {
                    Ok(Next::Row) if table.record.warnings.is_empty() => {
                        self.note_progress(Some(batch.last_time()));
                        return Ok(Arrival::Row);
                    }
                    step => step,
                },
                None => match self.open() {
                    Ok(table) => {
                        self.table = Some(table);
                        continue;
                    }
                    Err(halt) => Err(halt),
                },
            };
            if let Some(arrival) = self.deal_with(step, batch)? {
                return Ok(arrival);
            }
        }
        Ok(Arrival::End)
    }

    fn allow_bulk(&mut self) {
        self.is_in_bulk = true;
    }

    fn wait(&mut self) -> Result<()> {
        let waited = self.table.as_ref().map_or(Ok(()), |table| table.supply.wait());
        waited.with_context(|| format!("cannot read {}", self.input.name))
    }

    fn written(&self) -> Option<SystemTime> {
        Some(self.table.as_ref()?.supply.written())
    }

    fn is_followed(&self) -> bool {
        self.task.follows && self.input.file().is_some()
    }

    fn pause(&mut self, is_taken: bool) -> Result<()> {
        self.report_progress();
        if is_taken && self.mark.extent.length > 0 {
            self.outbox.send(Message::Finished(self.input.id, self.mark));
        }
        let file = self.table.as_ref().map_or(Ok(None), |table| table.supply.followed_file());
        if let Some(file) = file.map_err(|error| self.failure(error.into()))? {
            self.outbox.send(Message::Left(self.input.id, file));
        }
        Ok(())
    }

    fn farewells(&mut self) -> Vec<Message> {
        Vec::from_iter(self.farewell.take())
    }
}
