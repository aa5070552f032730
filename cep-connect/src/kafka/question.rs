//! A question to the brokers that is asked again and again, without holding up the runner's loop.

use std::panic::resume_unwind;
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

use rdkafka::error::KafkaResult;

pub(super) enum Question<'scope, T> {
    Out(ScopedJoinHandle<'scope, KafkaResult<T>>),
    Answered(Instant),
}

impl<T> Question<'_, T> {
    pub(super) fn new() -> Self {
        Self::Answered(Instant::now())
    }

    pub(super) fn is_due(&self, interval: Duration) -> bool {
        matches!(self, Self::Answered(then) if then.elapsed() >= interval)
    }

    /// It never waits.
    pub(super) fn take_answer(&mut self) -> Option<KafkaResult<T>> {
        if !matches!(self, Self::Out(thread) if thread.is_finished()) {
            return None;
        }
        let Self::Out(thread) = std::mem::replace(self, Self::new()) else { return None };
        Some(thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
