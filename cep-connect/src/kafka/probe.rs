//! A second client, outside the group, that asks the brokers about the topic.
//!
//! Under `read_committed`, the group's client is told that a partition ends where its first open
//! transaction begins. This one is told the true end. Nor do its questions queue behind a fetch.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::mpsc::{self, Sender, TryRecvError};
use std::thread::Scope;
use std::time::Duration;

use rdkafka::client::OAuthToken;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::error::{KafkaError, KafkaResult};
use rdkafka::{ClientConfig, ClientContext, Offset};

use super::oauth::Tokens;
use super::offsets::{self, Offsets};

const QUERY_TIMEOUT: Duration = Duration::from_secs(5);
const POLL_TIMEOUT: Duration = Duration::from_millis(50);

/// A broker, by its id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Broker(i32);

/// The leader of each of the topic's partitions.
pub(super) type Leaders = BTreeMap<i32, Broker>;

struct Context(Tokens);

impl ClientContext for Context {
    const ENABLE_REFRESH_OAUTH_TOKEN: bool = true;

    fn generate_oauth_token(
        &self,
        setting: Option<&str>,
    ) -> Result<OAuthToken, Box<dyn std::error::Error>> {
        self.0.next(setting)
    }
}

impl ConsumerContext for Context {}

pub(super) struct Probe {
    client: BaseConsumer<Context>,
    topic: String,
}

impl Probe {
    pub(super) fn new(mut config: ClientConfig, topic: &str, tokens: Tokens) -> KafkaResult<Self> {
        config.remove("group.id").set("isolation.level", "read_uncommitted");
        Ok(Self { client: config.create_with_context(Context(tokens))?, topic: topic.into() })
    }

    /// Lets the client ask for tokens, until the result is dropped. Its errors are left to the questions.
    pub(super) fn serve<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) -> Sender<()> {
        let (guard, dropped) = mpsc::channel();
        scope.spawn(move || {
            while dropped.try_recv() == Err(TryRecvError::Empty) {
                self.client.poll(POLL_TIMEOUT);
            }
        });
        guard
    }

    pub(super) fn leaders(&self) -> KafkaResult<Leaders> {
        let metadata = self.client.fetch_metadata(Some(&self.topic), QUERY_TIMEOUT)?;
        if let Some(code) = metadata.topics().iter().find_map(|topic| topic.error()) {
            return Err(KafkaError::MetadataFetch(code.into()));
        }
        let partitions = metadata.topics().iter().flat_map(|topic| topic.partitions());
        Ok(partitions.map(|it| (it.id(), Broker(it.leader()))).collect())
    }

    /// Where the partitions end now. It fails as a whole if one of their leaders does not answer.
    pub(super) fn ends(&self, numbers: &[i32]) -> KafkaResult<Offsets> {
        let list = offsets::list(&self.topic, numbers.iter().map(|&it| (it, Offset::End)))?;
        Ok(offsets::known(&self.client.offsets_for_times(list, QUERY_TIMEOUT)?))
    }

    pub(super) fn available(&self, number: i32) -> KafkaResult<Range<i64>> {
        let (start, end) = self.client.fetch_watermarks(&self.topic, number, QUERY_TIMEOUT)?;
        Ok(start..end)
    }
}
