//! A clock for heartbeats that the test sets.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use cep_runtime::{Clock, Timestamp};

use crate::cluster::PATIENCE;

pub const OFTEN: Duration = Duration::from_millis(10);

pub struct Dial {
    secs: Arc<AtomicI64>,
    readings: Receiver<i64>,
}

impl Dial {
    pub fn at(secs: i64) -> (Self, impl Clock + Send) {
        let (secs, (read, readings)) = (Arc::new(AtomicI64::new(secs)), mpsc::channel());
        let dial = Self { secs: Arc::clone(&secs), readings };
        let clock = move || {
            let secs = secs.load(Relaxed);
            let _ = read.send(secs);
            Timestamp::from_secs(secs)
        };
        (dial, clock)
    }

    pub fn set(&self, secs: i64) {
        self.secs.store(secs, Relaxed);
    }

    /// With one broker, the clock is read again only after the last heartbeat has been dealt with.
    pub fn set_and_wait_for_beats(&self, secs: i64) {
        self.set(secs);
        for _ in 0..3 {
            while self.readings.recv_timeout(PATIENCE).unwrap() < secs {}
        }
    }
}
