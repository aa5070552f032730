//! Moves time on in partitions that have been read to their end.
//!
//! Silence proves nothing, as a broker may be out of reach. So the clock is read, and then the brokers
//! are asked where the partitions end: whoever has read that far has all that was written by then.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Scope;
use std::time::{Duration, Instant};

use cep_runtime::{Clock, Timestamp};
use rdkafka::error::KafkaResult;

use super::group::{Group, Offsets};

pub(super) struct Schedule<'a> {
    pub(super) interval: Duration,
    pub(super) clock: Box<dyn Clock + Send + 'a>,
}

/// Every event before `time` lies before its partition's end.
pub(super) struct Beat {
    pub(super) time: Timestamp,
    pub(super) ends: Offsets,
}

pub(super) struct Heartbeat<'a> {
    schedule: Schedule<'a>,
    questions: Sender<(Timestamp, Vec<i32>)>,
    answers: Receiver<KafkaResult<Beat>>,
    /// `None` while a question is out.
    answered: Option<Instant>,
}

impl<'a> Heartbeat<'a> {
    /// The question has a thread of its own, because it queues behind a fetch that waits for messages.
    pub(super) fn start<'scope>(
        schedule: Schedule<'a>,
        group: &'scope Group,
        scope: &'scope Scope<'scope, '_>,
    ) -> Self {
        let (questions, asked) = mpsc::channel::<(Timestamp, Vec<i32>)>();
        let (answer, answers) = mpsc::channel();
        scope.spawn(move || {
            for (time, numbers) in asked {
                let _ = answer.send(group.ends(&numbers).map(|ends| Beat { time, ends }));
            }
        });
        Self { schedule, questions, answers, answered: Some(Instant::now()) }
    }

    /// Asks about the partitions when that is due, and gives an answer that has come. It never waits.
    pub(super) fn poll(&mut self, owned: impl Iterator<Item = i32>) -> Option<KafkaResult<Beat>> {
        let Some(answered) = self.answered else {
            let answer = self.answers.try_recv().ok()?;
            self.answered = Some(Instant::now());
            return Some(answer);
        };
        if answered.elapsed() >= self.schedule.interval {
            let numbers = Vec::from_iter(owned);
            if !numbers.is_empty() {
                self.questions.send((self.schedule.clock.now(), numbers)).ok()?;
                self.answered = None;
            }
        }
        None
    }
}
