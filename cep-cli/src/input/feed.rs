//! The main thread's end of the input. It never blocks for long, so its caller stays in control.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::SystemTime;

use anyhow::{Context, Error, Result, bail};
use cep_dynamic::{Record, TimeDelta};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::bytes::{GLANCE, Input, Mark, Marks};
use super::order::{Bookmark, Message, Order, Outbox, Task};
use super::progress::Progress;
use super::rows::{Batch, Origin, Reading, RowView};

const BATCHES_AHEAD: usize = 32;
/// Shorter files are done before a progress bar could be read.
const LONG_INPUT_BYTES: u64 = 16 << 20;

pub struct Feed {
    messages: Receiver<Message>,
    spares: Sender<Batch>,
    task: Arc<Task>,
    /// Like that of the task, but with the event types of the set that is running now.
    reading: Reading,
    bookmarks: Vec<Bookmark>,
    progress: Progress,
    pub counts: Counts,
}

/// What has become of the records.
#[derive(Default)]
pub struct Counts {
    pub rows: u64,
    /// They could not be read.
    pub skipped: u64,
    /// They were not meant to be events.
    pub passed_over: u64,
    /// The inputs that an earlier run had begun, each with its last line then.
    pub resumed: Vec<(String, u64)>,
    /// The `out_of_order` that the inputs which were sorted would have needed.
    pub sorted_lag: TimeDelta,
}

impl Counts {
    pub fn records(&self) -> u64 {
        self.rows + self.skipped + self.passed_over
    }
}

pub enum Arrival {
    /// Some events, or none for a while.
    More,
    Warning(String),
    /// An input goes on from here.
    Resumed(Mark),
    /// The inputs have no further row for now. None was written later than this.
    Quiet(SystemTime),
    /// The order was on trial, and the rows have to be sorted.
    Disordered,
    /// All rows that were read have been given, and no more are until the feed resumes.
    Paused,
    /// The rows before it are sound.
    Failed(Error),
    End,
}

impl Feed {
    pub fn start(task: Task) -> Result<Self> {
        let (task, bookmarks) = (Arc::new(task), Vec::new());
        let ((messages, spares), reading) = (start_reader(task.clone())?, task.reading.clone());
        let progress = Progress::new(task.marks.clone().unwrap_or_default(), task.inputs.len());
        Ok(Self { messages, spares, task, reading, bookmarks, progress, counts: Counts::default() })
    }

    pub fn inputs(&self) -> &[Input] {
        &self.task.inputs
    }

    /// Whether the reader can go on as it is, for patterns that need this.
    pub fn suits(&self, reading: &Reading, order: Order) -> bool {
        self.reading.signature == reading.signature && self.task.order == order
    }

    /// Makes records for another set from here on. The reading has to [suit](Self::suits).
    pub fn retype(&mut self, reading: Reading) {
        self.reading = reading;
    }

    /// Asks for [`Arrival::Paused`]. All inputs have to be followed files.
    pub fn pause(&mut self) {
        self.bookmarks = self.task.inputs.iter().map(|_| Bookmark::default()).collect();
        self.task.pauses.store(true, Ordering::Relaxed);
    }

    /// After a pause, goes on behind the rows that were given: in a new way, or else as before.
    pub fn resume(&mut self, new: Option<(Reading, Order)>) -> Result<()> {
        let (reading, order) = new.unwrap_or_else(|| (self.reading.clone(), self.task.order));
        let (old, mut bookmarks) = (&*self.task, std::mem::take(&mut self.bookmarks));
        for (bookmark, input) in bookmarks.iter_mut().zip(&old.inputs) {
            bookmark.mark = self.progress.mark(input.id);
        }
        self.reading = reading.clone();
        self.task = Arc::new(Task {
            inputs: old.inputs.clone(),
            marks: old.marks.clone(),
            stop: old.stop.clone(),
            progress: old.progress.clone(),
            pauses: AtomicBool::new(false),
            reading,
            order,
            bookmarks,
            ..*old
        });
        (self.messages, self.spares) = start_reader(self.task.clone())?;
        Ok(())
    }

    /// Gives the next events to `take`, if any come soon.
    pub fn poll(
        &mut self,
        mut take: impl FnMut(Record, RowView<'_>) -> Result<()>,
    ) -> Result<Arrival> {
        let message = match self.messages.recv_timeout(GLANCE) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => return Ok(Arrival::More),
            Err(RecvTimeoutError::Disconnected) => bail!("reading stopped before the end"),
        };
        match message {
            Message::Rows(mut batch) => {
                for (row, text) in batch.contents() {
                    let shapes = &self.reading.layout(row.origin.input).shapes;
                    take(shapes[usize::from(row.shape.0)].ty.__unpack(row.words, text), row)?;
                    self.progress.take(row);
                }
                self.counts.rows += batch.len() as u64;
                batch.clear();
                // The reader may have finished.
                let _ = self.spares.send(batch);
            }
            Message::Warning(text) => return Ok(Arrival::Warning(text)),
            Message::Skipped(why) => {
                self.counts.skipped += 1;
                return Ok(Arrival::Warning(format!("skipped {why}")));
            }
            Message::Resumed(input, mark) => {
                self.counts
                    .resumed
                    .push((self.task.inputs[input.0 as usize].name.clone(), mark.line));
                return Ok(Arrival::Resumed(mark));
            }
            Message::Quiet(written) => return Ok(Arrival::Quiet(written)),
            Message::Left(input, file) => self.bookmarks[input.0 as usize].file = Some(file),
            Message::Paused => return Ok(Arrival::Paused),
            Message::Disordered => return Ok(Arrival::Disordered),
            Message::End(outcome) => {
                self.bar().finish_and_clear();
                return Ok(outcome.map_or_else(Arrival::Failed, |()| Arrival::End));
            }
            Message::PassedOver(count) => self.counts.passed_over += count,
            Message::Finished(input, mark) => self.progress.finish(input, mark),
            Message::Sorted(lag) => self.counts.sorted_lag = self.counts.sorted_lag.max(lag),
        }
        Ok(Arrival::More)
    }

    pub fn bar(&self) -> &ProgressBar {
        &self.task.progress
    }

    /// Whether some input can keep it waiting.
    pub fn is_live(&self) -> bool {
        self.task.follows || self.task.inputs.iter().any(|input| input.file().is_none())
    }

    /// As `logins.csv:12`.
    pub fn describe(&self, origin: Origin) -> String {
        format!("{}:{}", self.task.inputs[origin.input.0 as usize].name, origin.line)
    }

    /// Whether the row has later lines in its input, which have been taken.
    pub fn has_passed(&self, origin: Origin) -> bool {
        self.progress.has_passed(origin.input, origin.line)
    }

    /// Where each input has been left.
    pub fn places(&self) -> Vec<String> {
        self.progress.describe(&self.task.inputs)
    }

    /// How far files have been taken. `None` while that cannot be said.
    pub fn marks(&self) -> Option<Marks> {
        self.progress.marks(&self.task.inputs)
    }
}

fn start_reader(task: Arc<Task>) -> Result<(Receiver<Message>, Sender<Batch>)> {
    let ((sender, messages), (spares, returned)) =
        (mpsc::sync_channel(BATCHES_AHEAD), mpsc::channel());
    let read = move || {
        let outbox = Outbox::new(sender, returned);
        outbox.send(Message::End(task.read(&outbox)));
    };
    // It is never joined: it may be waiting for a pipe when the command is done.
    thread::Builder::new().name("reader".into()).spawn(read).context("cannot start to read")?;
    Ok((messages, spares))
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.bar().finish_and_clear();
    }
}

/// It draws on standard error, and only if that is a terminal.
pub fn progress_bar(inputs: &[Input], follows: bool) -> Result<ProgressBar> {
    let total = inputs.iter().map(|input| input.size).sum::<Option<u64>>();
    let Some(total) = total.filter(|&it| it >= LONG_INPUT_BYTES && !follows) else {
        return Ok(ProgressBar::hidden());
    };
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    Ok(ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear))
}
