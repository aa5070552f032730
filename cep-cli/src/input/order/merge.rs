//! Merging by time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use cep_dynamic::{TimeDelta, Timestamp};

use super::{Arrival, Message, Rows};
use crate::input::rows::Batch;

/// How long a row waits for an earlier one from a quiet input.
const PATIENCE: TimeDelta = TimeDelta::from_secs(1);
/// A row whose time is this near the clock's is taken to be of a live input.
pub const LIVE: TimeDelta = TimeDelta::from_secs(60);
/// A quiet input is asked no more often than this while others have rows.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

struct Lane<'a> {
    rows: Box<dyn Rows + 'a>,
    /// The next row, and the one after it if that leaps.
    ahead: [Batch; 2],
    /// The time of the last row that went out.
    previous: Timestamp,
}

impl Lane<'_> {
    /// The time by which its next row takes its turn. A wrong date would hold up the rows behind it, so
    /// such a row goes with the next, which then shows the matcher that it is wrong.
    fn turn(&mut self, jump: TimeDelta) -> Result<Result<Timestamp, Arrival>> {
        let [first, second] = &mut self.ahead;
        if first.is_empty()
            && let arrival @ (Arrival::Pending | Arrival::End) = self.rows.advance(first)?
        {
            return Ok(Err(arrival));
        }
        let time = first.last_time();
        if time - self.previous > jump
            && self.rows.advance(second)? == Arrival::Row
            && time - second.last_time() > jump
        {
            return Ok(Ok(second.last_time()));
        }
        Ok(Ok(time))
    }
}

pub struct Merge<'a> {
    lanes: Vec<Lane<'a>>,
    jump: TimeDelta,
    turns: BinaryHeap<Reverse<(Timestamp, usize)>>,
    /// The lane of the row that went out last.
    emptied: Option<usize>,
    /// The lanes that have no row yet.
    pending: Vec<usize>,
    polled: Option<Instant>,
    farewells: Vec<Message>,
    /// To be said when all lanes have ended.
    own_farewells: Vec<Message>,
}

impl<'a> Merge<'a> {
    pub fn new(all: Vec<Box<dyn Rows + 'a>>, jump: TimeDelta, own_farewells: Vec<Message>) -> Self {
        let lane = |rows| Lane { rows, ahead: Default::default(), previous: Timestamp::MIN };
        let (pending, lanes) = ((0..all.len()).collect(), all.into_iter().map(lane).collect());
        let (turns, farewells) = (BinaryHeap::new(), Vec::new());
        Self { lanes, jump, turns, emptied: None, pending, polled: None, farewells, own_farewells }
    }

    fn poll(&mut self, index: usize) -> Result<()> {
        match self.lanes[index].turn(self.jump)? {
            Ok(time) => self.turns.push(Reverse((time, index))),
            Err(Arrival::End) => self.farewells.append(&mut self.lanes[index].rows.farewells()),
            Err(_) => self.pending.push(index),
        }
        Ok(())
    }

    /// Whether a row can go though some inputs have none. A pipe may be a slow replay of earlier rows,
    /// unless this one is live.
    fn may_overtake(&self, time: Timestamp) -> bool {
        let age = Timestamp::from(SystemTime::now()) - time;
        match -LIVE <= age && age <= LIVE {
            true => age >= PATIENCE,
            false => self.pending.iter().all(|&index| self.lanes[index].rows.is_followed()),
        }
    }
}

impl Rows for Merge<'_> {
    fn advance(&mut self, batch: &mut Batch) -> Result<Arrival> {
        if !self.pending.is_empty() && self.polled.is_none_or(|at| at.elapsed() >= POLL_INTERVAL) {
            self.polled = Some(Instant::now());
            std::mem::take(&mut self.pending).into_iter().try_for_each(|index| self.poll(index))?;
        }
        self.emptied.take().map_or(Ok(()), |index| self.poll(index))?;
        match self.turns.peek() {
            None if self.pending.is_empty() => {
                self.farewells.append(&mut self.own_farewells);
                Ok(Arrival::End)
            }
            Some(&Reverse((time, index))) if self.pending.is_empty() || self.may_overtake(time) => {
                self.turns.pop();
                let lane = &mut self.lanes[index];
                batch.push(lane.ahead[0].row(0));
                lane.ahead[0].clear();
                if !lane.ahead[1].is_empty() {
                    lane.ahead.swap(0, 1);
                }
                (lane.previous, self.emptied) = (time, Some(index));
                Ok(Arrival::Row)
            }
            _ => Ok(Arrival::Pending),
        }
    }

    fn wait(&mut self) -> Result<()> {
        self.polled = None;
        match self.pending[..] {
            [only] => self.lanes[only].rows.wait()?,
            _ => thread::sleep(POLL_INTERVAL),
        }
        Ok(())
    }

    fn written(&self) -> Option<SystemTime> {
        let each = self.pending.iter().filter_map(|&index| self.lanes[index].rows.written());
        each.max().filter(|_| self.turns.is_empty())
    }

    fn pause(&mut self, _: bool) -> Result<()> {
        self.lanes.iter_mut().try_for_each(|lane| lane.rows.pause(lane.ahead[0].is_empty()))
    }

    fn farewells(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.farewells)
    }
}
