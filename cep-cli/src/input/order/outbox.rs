//! The reading thread's end of the way to the feed.

use std::cell::Cell;
use std::fs::File;
use std::sync::mpsc::{Receiver, SyncSender};
use std::time::SystemTime;

use anyhow::Result;
use cep_dynamic::TimeDelta;

use crate::input::bytes::{InputId, Mark};
use crate::input::rows::Batch;

/// Small enough to stay in the processor's cache.
pub const BATCH_BYTES: usize = 256 << 10;

pub enum Message {
    Rows(Batch),
    Warning(String),
    /// Why a row was left out.
    Skipped(String),
    /// How many more records were not meant to be events.
    PassedOver(u64),
    /// An input goes on after what an earlier run has read.
    Resumed(InputId, Mark),
    /// All rows of an input have gone out.
    Finished(InputId, Mark),
    /// No input has a further row for now. None was written later than this.
    Quiet(SystemTime),
    /// An input was sorted. As a stream it would have needed this `out_of_order`.
    Sorted(TimeDelta),
    /// The reader has paused, and this is the followed file that it was in.
    Left(InputId, File),
    /// It is the last message.
    Paused,
    /// The trial has failed, and the rows so far are void.
    Disordered,
    End(Result<()>),
}

pub struct Outbox {
    sender: SyncSender<Message>,
    /// Batches that the feed has emptied.
    spares: Receiver<Batch>,
    is_closed: Cell<bool>,
}

impl Outbox {
    pub fn new(sender: SyncSender<Message>, spares: Receiver<Batch>) -> Self {
        Self { sender, spares, is_closed: Cell::new(false) }
    }

    /// Sends the rows, and leaves an empty batch.
    pub fn flush(&self, batch: &mut Batch) {
        if !batch.is_empty() {
            let spare = self.spares.try_recv().unwrap_or_default();
            self.send(Message::Rows(std::mem::replace(batch, spare)));
        }
    }

    pub fn send(&self, message: Message) {
        self.is_closed.set(self.sender.send(message).is_err());
    }

    /// Whether the feed has gone.
    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }
}
