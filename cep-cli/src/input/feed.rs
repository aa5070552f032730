//! The main thread's end of the input. It never blocks for long, so its caller stays in control.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cep_dynamic::{EventType, Record};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::batch::{Batch, InputId, Origin};
use super::layout::Layout;
use super::order::Order;
use super::outbox::{Message, Outbox};
use super::source::Input;
use super::table::Reading;
use crate::args::InputArgs;
use crate::console;
use crate::stop::Stop;

const BATCHES_AHEAD: usize = 8;
const PATIENCE: Duration = Duration::from_millis(50);
/// Shorter files are done before a progress bar could be read.
const LONG_INPUT_BYTES: u64 = 16 << 20;

pub struct Feed {
    messages: Receiver<Message>,
    spares: Sender<Batch>,
    inputs: Arc<[Input]>,
    /// One for each shape of the layout.
    types: Vec<EventType>,
    /// For each input, the line of the furthest row that has been taken, or 0.
    reached: Vec<u64>,
    pub progress: ProgressBar,
    /// Rows that could not be read.
    pub skipped: u64,
}

#[derive(PartialEq)]
pub enum Arrival {
    /// Some events, or none for a while.
    More,
    End,
}

impl Feed {
    pub fn start(
        paths: &[PathBuf],
        args: &InputArgs,
        layout: Layout,
        order: Order,
        types: Vec<EventType>,
        stop: Stop,
    ) -> Result<Self> {
        let inputs = inputs(paths)?;
        let progress = progress_bar(&inputs)?;
        let (sender, messages) = mpsc::sync_channel(BATCHES_AHEAD);
        let (spares, returned) = mpsc::channel();
        let read = {
            let (args, inputs, progress) = (args.clone(), inputs.clone(), progress.clone());
            move || {
                let outbox = &Outbox::new(sender, returned);
                let reading = Reading {
                    args: &args,
                    layout: &layout,
                    outbox,
                    progress: &progress,
                    stop: &stop,
                };
                outbox.send(Message::End(order.read(&inputs, reading)));
            }
        };
        // It is never joined: it may be blocked on a pipe when the command is done.
        thread::Builder::new().name("reader".into()).spawn(read).context("cannot start to read")?;
        let reached = vec![0; inputs.len()];
        Ok(Self { messages, spares, inputs, types, reached, progress, skipped: 0 })
    }

    /// Gives the next events to `take`, if any come soon.
    pub fn poll(&mut self, mut take: impl FnMut(Record, Origin) -> Result<()>) -> Result<Arrival> {
        match self.messages.recv_timeout(PATIENCE) {
            Ok(Message::Rows(mut batch)) => {
                for row in batch.rows() {
                    take(self.types[row.shape.0].record(row.values())?, row.origin)?;
                    let reached = &mut self.reached[row.origin.input.0];
                    *reached = row.origin.line.max(*reached);
                }
                batch.clear();
                // The reader may have finished.
                let _ = self.spares.send(batch);
            }
            Ok(Message::Warning(text)) => self.warn(&text),
            Ok(Message::Skipped(why)) => {
                self.skipped += 1;
                self.warn(&format!("skipped {why}"));
            }
            Ok(Message::End(outcome)) => {
                self.progress.finish_and_clear();
                return outcome.map(|()| Arrival::End);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => bail!("reading stopped before the end"),
        }
        Ok(Arrival::More)
    }

    /// As `logins.csv:12`.
    pub fn describe(&self, origin: Origin) -> String {
        format!("{}:{}", self.inputs[origin.input.0].name, origin.line)
    }

    /// Where each input has been left.
    pub fn places(&self) -> impl Iterator<Item = String> {
        self.inputs.iter().zip(&self.reached).map(|(Input { name, .. }, line)| match line {
            0 => format!("no row of {name} was taken"),
            _ => format!("{name} was read up to and including the row at line {line}"),
        })
    }

    fn warn(&self, text: &str) {
        self.progress.suspend(|| console::tell(format_args!("warning: {text}")));
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.progress.finish_and_clear();
    }
}

fn inputs(paths: &[PathBuf]) -> Result<Arc<[Input]>> {
    if paths.is_empty() {
        if io::stdin().is_terminal() {
            console::tell("Reading events from the terminal. Ctrl-D ends them.");
        }
        return Ok([Input::new(InputId(0), Path::new("-"))].into());
    }
    let inputs = paths.iter().enumerate().map(|(index, path)| Input::new(InputId(index), path));
    let inputs = Arc::<[Input]>::from_iter(inputs);
    let from_stdin = inputs.iter().filter(|input| input.path.is_none()).count();
    ensure!(from_stdin <= 1, "standard input, `-`, can be read only once");
    Ok(inputs)
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(inputs: &[Input]) -> Result<ProgressBar> {
    let sizes = inputs.iter().map(Input::size).collect::<Result<Vec<_>>>()?;
    let total = sizes.into_iter().sum::<Option<u64>>().filter(|&it| it >= LONG_INPUT_BYTES);
    let Some(total) = total else { return Ok(ProgressBar::hidden()) };
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    Ok(ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear))
}
