//! The order in which the rows of the inputs go to the patterns.
//!
//! Each input is a [`source`]. Several are [`merge`]d by time, and one may first go through a [`sort`].
//! [`disorder`] tells whether that is needed. The rows leave the thread through the [`outbox`].

mod disorder;
mod merge;
mod outbox;
mod sort;
mod source;

use std::cell::RefCell;
use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use anyhow::Result;
use cep_dynamic::TimeDelta;
use indicatif::ProgressBar;

use super::bytes::{Input, Mark, Marks};
use super::rows::{Batch, Reading};
use crate::stop::Stop;
use disorder::Disorder;
pub use merge::LIVE;
use merge::Merge;
pub use outbox::{Message, Outbox};
use sort::Sorter;
use source::Source;

/// Rows of equal times keep the order of the inputs, and of their lines.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// One input after the other.
    AsWritten,
    /// The earliest of the inputs' next rows goes first.
    Merged,
    /// The same, but it is given up if a row is further behind than this.
    OnTrial(TimeDelta),
    /// Files are sorted before they are merged.
    FilesSorted,
    /// So are pipes.
    AllSorted,
}

/// All that the reading thread is told.
pub struct Task {
    pub inputs: Vec<Input>,
    pub reading: Reading,
    pub order: Order,
    /// How far a row can be ahead of the others without a leap.
    pub jump: TimeDelta,
    /// How far files were read before. `None` if that is not kept.
    pub marks: Option<Marks>,
    /// Files may go on later, so a last line that is cut short is left for then.
    pub may_grow: bool,
    pub follows: bool,
    pub skips_bad: bool,
    pub stop: Stop,
    pub progress: ProgressBar,
    /// Asks the reader of followed files to end at a place from which another can go on.
    pub pauses: AtomicBool,
    /// For each input, where an earlier reader has paused. Empty for the first.
    pub bookmarks: Vec<Bookmark>,
}

#[derive(Default)]
pub struct Bookmark {
    /// `None` between a rotation and the next file.
    pub file: Option<File>,
    /// Empty if nothing of the input has been taken.
    pub mark: Mark,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    /// It is the last of the batch.
    Row,
    Pending,
    End,
}

trait Rows {
    /// After the end it gives the end again.
    fn advance(&mut self, batch: &mut Batch) -> Result<Arrival>;

    /// Before the first row: lets `advance` add several at once.
    fn allow_bulk(&mut self) {}

    /// Comes back when there may be a row, or after a glance.
    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    /// When it is pending: no row was written later than this. `None` if it holds rows back.
    fn written(&self) -> Option<SystemTime> {
        None
    }

    /// Whether it has given all that was written, when it is pending.
    fn is_followed(&self) -> bool {
        false
    }

    /// Says where its inputs are left. `is_taken` is false if its latest row has not gone out.
    fn pause(&mut self, _is_taken: bool) -> Result<()> {
        Ok(())
    }

    /// What is to be said of the inputs that have ended, once the rows that it has given are out.
    fn farewells(&mut self) -> Vec<Message> {
        Vec::new()
    }
}

impl Task {
    pub fn read(&self, outbox: &Outbox) -> Result<()> {
        let followed = RefCell::new(vec![None::<Mark>; self.inputs.len()]);
        let (mut sorter, mut lanes) = (Sorter::new(sort::MEMORY_BYTES), Vec::new());
        for input in &self.inputs {
            let mut source = Source::new(input, self, outbox, &followed);
            let is_file = input.file().is_some();
            if self.order == Order::AsWritten {
                self.pass_on(&mut source, outbox)?;
            } else if self.order == Order::AllSorted
                || (self.order == Order::FilesSorted && is_file)
            {
                let (runs, disorder) = sorter.sort(&mut source, self.jump)?;
                outbox.send(Message::Sorted(disorder.lag_of_a_stream()));
                let sorted = Merge::new(runs, TimeDelta::MAX, source.farewells());
                lanes.push((is_file, Box::new(sorted) as Box<dyn Rows>));
            } else {
                lanes.push((is_file, Box::new(source)));
            }
        }
        // A sorted file is taken whole or not at all, as no line divides its early rows from the rest.
        let is_stopped = self.stop.is_requested();
        lanes.retain(|(is_file, _)| !(*is_file && is_stopped));
        let mut lanes = Vec::from_iter(lanes.into_iter().map(|(_, rows)| rows));
        match &mut lanes[..] {
            [] => Ok(()),
            [only] => self.pass_on(&mut **only, outbox),
            _ => self.pass_on(&mut Merge::new(lanes, self.jump, Vec::new()), outbox),
        }
    }

    fn pass_on(&self, rows: &mut dyn Rows, outbox: &Outbox) -> Result<()> {
        let tolerance =
            if let Order::OnTrial(tolerance) = self.order { Some(tolerance) } else { None };
        let (mut batch, mut disorder, mut is_quiet) =
            (Batch::default(), Disorder::new(self.jump), false);
        rows.allow_bulk();
        while !outbox.is_closed() {
            let first = batch.len();
            let arrival = rows.advance(&mut batch).inspect_err(|_| outbox.flush(&mut batch))?;
            if let Some(tolerance) = tolerance {
                batch.times_from(first).for_each(|time| disorder.note(time));
                if disorder.needs_sorting(tolerance, arrival == Arrival::End) {
                    outbox.send(Message::Disordered);
                    break;
                }
            }
            if arrival != Arrival::Row || batch.size() >= outbox::BATCH_BYTES {
                outbox.flush(&mut batch);
                rows.farewells().into_iter().for_each(|message| outbox.send(message));
            }
            match arrival {
                Arrival::Row => is_quiet = false,
                Arrival::Pending => {
                    if !is_quiet && let Some(written) = rows.written() {
                        outbox.send(Message::Quiet(written));
                        is_quiet = true;
                    }
                    rows.wait()?;
                }
                Arrival::End => break,
            }
            if self.pauses.load(Ordering::Relaxed) {
                outbox.flush(&mut batch);
                rows.pause(true)?;
                outbox.send(Message::Paused);
                break;
            }
        }
        Ok(())
    }
}
