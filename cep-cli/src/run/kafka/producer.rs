//! The producer, which asks about the topics and writes the results.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::producer::{BaseProducer, BaseRecord, DeliveryResult, Producer as _, ProducerContext};
use rdkafka::{ClientConfig, ClientContext};

const PATIENCE: Duration = Duration::from_secs(30);
const GLANCE: Duration = Duration::from_millis(10);
/// A result that has been flushed must not be lost, or come out of order when it is sent again.
const DEFAULTS: [(&str, &str); 2] = [("enable.idempotence", "true"), ("acks", "all")];

pub struct Producer(BaseProducer<Troubles>);

#[derive(Default)]
struct Troubles {
    /// Why the first message that was not delivered was not.
    failure: Mutex<Option<KafkaError>>,
    /// The client's words for its latest error.
    reason: Mutex<Option<String>>,
}

impl ClientContext for Troubles {
    fn error(&self, error: KafkaError, reason: &str) {
        // That all brokers are down follows from each one's error, and says less.
        if error.rdkafka_error_code() != Some(Code::AllBrokersDown) {
            *self.reason.lock().unwrap_or_else(PoisonError::into_inner) = Some(reason.to_owned());
        }
    }
}

impl ProducerContext for Troubles {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        if let Err((error, _)) = result {
            self.failure
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get_or_insert(error.clone());
        }
    }
}

impl Producer {
    /// Only one that `writes` asks the cluster for what writing takes.
    pub fn new(config: &ClientConfig, writes: bool) -> Result<Self> {
        let mut config = config.clone();
        if writes && DEFAULTS.iter().all(|(name, _)| config.get(name).is_none()) {
            DEFAULTS.iter().for_each(|&(name, value)| _ = config.set(name, value));
        }
        Ok(Self(config.create_with_context(Troubles::default()).context("cannot use Kafka")?))
    }

    /// How many a topic has.
    pub fn partitions(&self, topic: &str) -> Result<usize> {
        let metadata = self.0.client().fetch_metadata(Some(topic), PATIENCE).map_err(|error| {
            self.0.poll(GLANCE);
            let reason =
                self.0.context().reason.lock().unwrap_or_else(PoisonError::into_inner).take();
            anyhow!("no broker answers: {}", reason.unwrap_or_else(|| error.to_string()))
        })?;
        match metadata.topics().first().map(|it| (it.error().map(Code::from), it)) {
            Some((None | Some(Code::LeaderNotAvailable), it)) => Ok(it.partitions().len()),
            Some((Some(code), _)) => bail!("cannot use the topic {topic:?}: {code}"),
            None => bail!("there is no topic {topic:?}"),
        }
    }

    /// It waits while the client's queue is full.
    pub fn send(&self, topic: &str, key: Option<&[u8]>, payload: &[u8]) -> Result<()> {
        let mut record = BaseRecord { key, ..BaseRecord::to(topic).payload(payload) };
        loop {
            match self.0.send(record) {
                Ok(()) => return Ok(()),
                Err((KafkaError::MessageProduction(Code::QueueFull), back)) => record = back,
                Err((error, _)) => {
                    bail!("cannot write {} bytes to {topic:?}: {error}", payload.len())
                }
            }
            self.0.poll(GLANCE);
        }
    }

    /// Fails if a message was not delivered.
    pub fn check(&self) -> Result<()> {
        self.0.poll(Duration::ZERO);
        match &*self.0.context().failure.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(error) => bail!("a result did not reach its topic: {error}"),
            None => Ok(()),
        }
    }

    /// Waits until each message is delivered, or has had its `message.timeout.ms`.
    pub fn flush(&self) -> Result<()> {
        self.0.flush(None).context("cannot write the results")?;
        self.check()
    }
}
