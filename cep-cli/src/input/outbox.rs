//! The reading thread's end of the way to the feed.

use std::cell::RefCell;
use std::sync::mpsc::{Receiver, SyncSender};

use anyhow::Result;

use super::batch::{Batch, RowView};

/// Small enough to stay in the processor's cache.
const BATCH_BYTES: usize = 256 << 10;

pub enum Message {
    Rows(Batch),
    Warning(String),
    /// Why a row was left out.
    Skipped(String),
    End(Result<()>),
}

pub struct Outbox {
    pending: RefCell<Batch>,
    sender: SyncSender<Message>,
    /// Batches that the feed has emptied.
    spares: Receiver<Batch>,
}

impl Outbox {
    pub fn new(sender: SyncSender<Message>, spares: Receiver<Batch>) -> Self {
        Self { pending: RefCell::default(), sender, spares }
    }

    #[inline]
    pub fn push(&self, row: RowView<'_>) {
        self.pending.borrow_mut().push(row);
        if self.pending.borrow().size() >= BATCH_BYTES {
            self.flush();
        }
    }

    pub fn flush(&self) {
        if !self.pending.borrow().is_empty() {
            let spare = self.spares.try_recv().unwrap_or_default();
            self.deliver(Message::Rows(self.pending.replace(spare)));
        }
    }

    /// Sends a message after the rows so far.
    pub fn send(&self, message: Message) {
        self.flush();
        self.deliver(message);
    }

    /// The feed goes only when the process is about to end, and this thread with it.
    fn deliver(&self, message: Message) {
        let _ = self.sender.send(message);
    }
}
