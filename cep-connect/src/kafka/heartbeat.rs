//! Finds out up to what time partitions have been read.
//!
//! Silence proves nothing, as a broker may be out of reach. So the clock is read, and then the brokers
//! are asked where the partitions end: whoever has read that far has all that was written by then.

use std::collections::BTreeMap;
use std::thread::Scope;
use std::time::{Duration, Instant};

use cep_runtime::{Clock, SystemClock, Timestamp};
use rdkafka::error::KafkaResult;

use super::offsets::Offsets;
use super::probe::{Broker, Leaders, Probe};
use super::question::Question;

/// What the time of a heartbeat says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// The program promises that every earlier event has been written.
    Promise,
    /// It is the present, from which each partition's [liveness](super::liveness) makes a guess.
    Present,
}

pub(super) struct Schedule<'a> {
    pub(super) interval: Duration,
    pub(super) clock: Box<dyn Clock + Send + 'a>,
    pub(super) meaning: Meaning,
}

impl Default for Schedule<'_> {
    fn default() -> Self {
        let clock = Box::new(SystemClock::default());
        Self { interval: Duration::from_millis(500), clock, meaning: Meaning::Present }
    }
}

/// All that was written before the clock showed `time` lies before its partition's end.
pub(super) struct Beat {
    pub(super) time: Timestamp,
    pub(super) meaning: Meaning,
    pub(super) ends: Offsets,
}

pub(super) struct Heartbeat<'scope, 'env, 'a> {
    schedule: Schedule<'a>,
    probe: &'env Probe,
    scope: &'scope Scope<'scope, 'env>,
    /// Each leader is asked apart, so that one that is out of reach holds up only its own partitions.
    questions: BTreeMap<Option<Broker>, Question<'scope, Beat>>,
    last_round: Instant,
}

impl<'scope, 'env, 'a> Heartbeat<'scope, 'env, 'a> {
    pub(super) fn new(
        schedule: Schedule<'a>,
        probe: &'env Probe,
        scope: &'scope Scope<'scope, 'env>,
    ) -> Self {
        Self { schedule, probe, scope, questions: BTreeMap::new(), last_round: Instant::now() }
    }

    /// Gives an answer that has come, or else asks about the `wanted` partitions when that is due. It
    /// never waits.
    pub(super) fn poll(
        &mut self,
        leaders: &Leaders,
        wanted: impl FnOnce(Meaning) -> Vec<i32>,
    ) -> Option<KafkaResult<Beat>> {
        let answer = self.questions.values_mut().find_map(Question::take_answer);
        if answer.is_none() && self.last_round.elapsed() >= self.schedule.interval {
            self.ask(leaders, wanted(self.schedule.meaning));
            self.last_round = Instant::now();
        }
        answer
    }

    fn ask(&mut self, leaders: &Leaders, numbers: Vec<i32>) {
        let mut by_leader = BTreeMap::<_, Vec<i32>>::new();
        for number in numbers {
            by_leader.entry(leaders.get(&number).copied()).or_default().push(number);
        }
        for (leader, numbers) in by_leader {
            let question = self.questions.entry(leader).or_insert_with(Question::new);
            if question.is_due(Duration::ZERO) {
                let (time, meaning) = (self.schedule.clock.now(), self.schedule.meaning);
                let probe = self.probe;
                let ask = move || Ok(Beat { time, meaning, ends: probe.ends(&numbers)? });
                *question = Question::Out(self.scope.spawn(ask));
            }
        }
    }
}
