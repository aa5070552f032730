//! A runner on a thread of its own, and a record of what it has done.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};

use cep_connect::kafka::rdkafka::Message;
use cep_connect::kafka::rdkafka::error::KafkaError;
use cep_connect::kafka::rdkafka::message::BorrowedMessage;
use cep_connect::kafka::{BoxError, Decoder, Delivery, Error, Handler, Partition, Runner};
use cep_runtime::{Matcher, Output, Stats};
use serde::{Deserialize, Serialize};

use crate::cluster::PATIENCE;
use crate::orders::{Order, Orders, Paid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Match,
    Timeout,
    Late,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    pub order: i32,
    /// How many outputs the order has had with this one, by the handler's state.
    pub nth: u32,
    pub kind: Kind,
    pub id: String,
}

impl Note {
    pub fn of(output: Output<'_, Paid>, mut delivery: Delivery<'_, u32>) -> Self {
        let (kind, order) = match output {
            Output::Match(run) => (Kind::Match, run.key()),
            Output::Timeout(run) => (Kind::Timeout, run.key()),
            Output::Late(order) => (Kind::Late, order.id),
            _ => panic!("no test reaches a limit"),
        };
        let nth = delivery.state.get().map_or(1, |before| before + 1);
        delivery.state.set(nth);
        Self { order, nth, kind, id: delivery.id.to_string() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub notes: Vec<Note>,
    /// How many of the notes came before the last flush.
    pub flushed: usize,
    /// Messages given to the decoder.
    pub read: usize,
    pub undecodable: Vec<i64>,
    pub troubles: usize,
    /// The offset of each save.
    pub saves: Vec<i64>,
    /// Of each partition, as last observed.
    pub live_runs: BTreeMap<i32, u64>,
    pub released: Vec<i32>,
    /// How many partitions there were and are, each time that the handler was asked.
    pub growths: Vec<(u32, u32)>,
    pub has_ended: bool,
}

impl Log {
    pub fn outline(&self) -> Vec<(Kind, i32)> {
        self.notes.iter().map(|note| (note.kind, note.order)).collect()
    }
}

/// How the handler behaves.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    #[default]
    Strict,
    PassesOverBadMessages,
    AcceptsAddedPartitions,
    FailsOnOutput,
    FailsOnFlush,
    ReleasesSlowly,
}

#[derive(Clone, Default)]
pub struct Recorder {
    shared: Arc<(Mutex<Log>, Condvar)>,
    manner: Manner,
}

impl Recorder {
    fn change(&self, change: impl FnOnce(&mut Log)) {
        change(&mut self.shared.0.lock().unwrap());
        self.shared.1.notify_all();
    }
}

impl Decoder for Recorder {
    type Event = Order;

    fn decode(&mut self, message: &BorrowedMessage<'_>) -> Result<Option<Order>, BoxError> {
        self.change(|log| log.read += 1);
        Orders.decode(message)
    }

    fn offset(order: &Order) -> i64 {
        order.offset
    }
}

impl Handler<Paid> for Recorder {
    type State = u32;

    fn output(
        &mut self,
        output: Output<'_, Paid>,
        with: Delivery<'_, u32>,
    ) -> Result<(), BoxError> {
        self.change(|log| log.notes.push(Note::of(output, with)));
        if self.manner == Manner::FailsOnOutput { Err("no room".into()) } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        self.change(|log| log.flushed = log.notes.len());
        if self.manner == Manner::FailsOnFlush { Err("no disk".into()) } else { Ok(()) }
    }

    fn undecodable(
        &mut self,
        message: &BorrowedMessage<'_>,
        why: BoxError,
    ) -> Result<(), BoxError> {
        self.change(|log| log.undecodable.push(message.offset()));
        if self.manner == Manner::PassesOverBadMessages { Ok(()) } else { Err(why) }
    }

    fn retrying(&mut self, _: &KafkaError) -> Result<(), BoxError> {
        self.change(|log| log.troubles += 1);
        Ok(())
    }

    fn observe(&mut self, partition: &Partition, matcher: &Matcher<Paid>) {
        self.change(|log| _ = log.live_runs.insert(partition.number, matcher.stats().live_runs));
    }

    fn released(&mut self, partition: &Partition) {
        if self.manner == Manner::ReleasesSlowly {
            thread::sleep(std::time::Duration::from_millis(500));
        }
        self.change(|log| log.released.push(partition.number));
    }

    fn accepts_added_partitions(&mut self, _: &Partition, before: u32, now: u32) -> bool {
        self.change(|log| log.growths.push((before, now)));
        self.manner == Manner::AcceptsAddedPartitions
    }

    fn saved(&mut self, _: &Partition, offset: i64, _: Stats) {
        self.change(|log| {
            assert_eq!(log.flushed, log.notes.len(), "a save came before the flush");
            log.saves.push(offset);
        });
    }
}

/// Takes anything, and leaves all else to the defaults.
pub struct Discard;

impl<P: cep_runtime::Pattern> Handler<P> for Discard {
    type State = ();

    fn output(&mut self, _: Output<'_, P>, _: Delivery<'_, ()>) -> Result<(), BoxError> {
        Ok(())
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        Ok(())
    }
}

pub struct Member {
    recorder: Recorder,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<Result<(), Error>>>,
}

impl Member {
    pub fn start(runner: Runner<'static, Paid>) -> Self {
        Self::start_as(Manner::Strict, runner)
    }

    pub fn start_as(manner: Manner, runner: Runner<'static, Paid>) -> Self {
        Self::spawn(manner, |recorder, stop| runner.run(recorder.clone(), recorder, stop))
    }

    /// For a runner with a pattern, a decoder or a handler of its own.
    pub fn custom(run: impl FnOnce(&AtomicBool) -> Result<(), Error> + Send + 'static) -> Self {
        Self::spawn(Manner::Strict, |_, stop| run(stop))
    }

    fn spawn(
        manner: Manner,
        run: impl FnOnce(&mut Recorder, &AtomicBool) -> Result<(), Error> + Send + 'static,
    ) -> Self {
        let (recorder, stop) = (Recorder { manner, ..Recorder::default() }, Arc::default());
        let (mut theirs, flag) = (recorder.clone(), Arc::clone(&stop));
        let thread = thread::spawn(move || {
            let outcome = run(&mut theirs, &flag);
            theirs.change(|log| log.has_ended = true);
            outcome
        });
        Self { recorder, stop, thread: Some(thread) }
    }

    #[track_caller]
    pub fn wait_until(&self, holds: impl Fn(&Log) -> bool) -> Log {
        let (log, changed) = &*self.recorder.shared;
        let is_pending = |log: &mut Log| !holds(log) && !log.has_ended;
        let log = changed
            .wait_timeout_while(log.lock().unwrap(), PATIENCE, is_pending)
            .unwrap()
            .0
            .clone();
        assert!(holds(&log), "waited in vain, with {log:?}");
        log
    }

    #[track_caller]
    pub fn stop(self) -> Log {
        self.stop.store(true, Relaxed);
        let (outcome, log) = self.end();
        outcome.unwrap();
        log
    }

    #[track_caller]
    pub fn stop_when(self, holds: impl Fn(&Log) -> bool) -> Log {
        self.wait_until(holds);
        self.stop()
    }

    #[track_caller]
    pub fn failure(self) -> Error {
        self.end().0.unwrap_err()
    }

    #[track_caller]
    pub fn end(mut self) -> (Result<(), Error>, Log) {
        let log = self.wait_until(|log| log.has_ended);
        (self.thread.take().unwrap().join().unwrap(), log)
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
    }
}
