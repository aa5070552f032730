//! What becomes of outputs.

use cep_runtime::{KeyState, Output, Pattern, Stats};
use rdkafka::error::KafkaError;
use rdkafka::message::BorrowedMessage;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{BoxError, OutputId, Partition};

/// Takes the outputs of all of a runner's matchers. An error from any method ends the run, and
/// nothing more is saved.
pub trait Handler<P: Pattern> {
    /// What it keeps for each key, or `()`. It is saved and handed over with the matcher, so a replay
    /// finds it as it was the first time.
    type State: Serialize + DeserializeOwned;

    /// Takes one output. It may buffer what it writes until [`flush`](Self::flush).
    fn output(
        &mut self,
        output: Output<'_, P>,
        delivery: Delivery<'_, Self::State>,
    ) -> Result<(), BoxError>;

    /// Returns once all that was taken so far would survive a crash. It is called before each save,
    /// after which those outputs do not come again.
    fn flush(&mut self) -> Result<(), BoxError>;

    /// The decoder failed. `Ok` passes over the message; by default the run ends.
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
