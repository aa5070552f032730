//! What becomes of outputs.

use cep_runtime::{Builder, KeyState, Matcher, Rules, Stats};
use rdkafka::error::KafkaError;
use rdkafka::message::BorrowedMessage;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{BoxError, Error, OutputId, Partition};

/// Takes the outputs of all of a runner's matchers. An error from any method ends the run, and
/// nothing more is saved.
pub trait Handler<P: Rules> {
    /// What it keeps for each key, or `()`. It is saved and handed over with the matcher, so a replay
    /// finds it as it was the first time.
    type State: Serialize + DeserializeOwned;

    /// Takes one output. It may buffer what it writes until [`flush`](Self::flush).
    fn output(
        &mut self,
        output: P::Output<'_>,
        delivery: Delivery<'_, Self::State>,
    ) -> Result<(), BoxError>;

    /// Returns once all that was taken so far would survive a crash. It is called before each save,
    /// after which those outputs do not come again.
    fn flush(&mut self) -> Result<(), BoxError>;

    /// The decoder failed, on a message that is no tombstone. `Ok` passes over it; by default the run ends.
    fn undecodable(
        &mut self,
        _message: &BorrowedMessage<'_>,
        cause: BoxError,
    ) -> Result<(), BoxError> {
        Err(cause)
    }

    /// The client met trouble that may pass, such as a broker that is down. By default it keeps trying.
    fn retrying(&mut self, _trouble: &KafkaError) -> Result<(), BoxError> {
        Ok(())
    }

    /// A partition was saved, with the offset of its next message and its matcher's counts.
    fn saved(&mut self, _partition: &Partition, _offset: i64, _stats: Stats) {}

    /// Shows a partition's matcher, for its counts: when it is loaded, once a second, and before it is
    /// released.
    fn observe(&mut self, _partition: &Partition, _matcher: &Matcher<P>) {}

    /// A partition was revoked or lost, or the runner was stopped.
    fn released(&mut self, _partition: &Partition) {}

    /// Is asked after each message, and several times a second without one. Rules that it gives take the
    /// place of those of every partition, as if their checkpoints were restored, but with no rebalance.
    fn new_rules(&mut self) -> Result<Option<NewRules<P>>, BoxError> {
        Ok(None)
    }

    /// Whether the new rules are taken. It comes before any of their outputs. After an error, such as an
    /// edit that one partition refuses, all partitions go on with the old rules.
    fn reloaded(&mut self, _outcome: Result<(), Error>) {}

    /// The topic has grown, so keys have moved away from this partition, and their open runs get no
    /// further event. They end in timeouts and absences that may be false. By default the run ends, and
    /// so does every later one, until this returns `true`.
    fn accepts_added_partitions(
        &mut self,
        _partition: &Partition,
        _before: u32,
        _now: u32,
    ) -> bool {
        false
    }
}

/// What a running member is to [go on with](Handler::new_rules).
#[derive(Debug)]
pub struct NewRules<P> {
    /// In place of [`Runner::matcher`](super::Runner::matcher).
    pub matcher: Builder<P>,
    /// In place of the names given to [`Runner::anew`](super::Runner::anew).
    pub anew: Vec<String>,
}

/// What comes with an output.
#[derive(Debug)]
#[non_exhaustive]
pub struct Delivery<'a, T> {
    /// The same each time that this output is delivered.
    pub id: OutputId,
    /// Where its events came from.
    pub partition: &'a Partition,
    /// The handler's state for its key.
    pub state: KeyState<'a, T>,
}
