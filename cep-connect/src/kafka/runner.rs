//! The settings of a member of the group, and its loop.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use cep_runtime::{Builder, Clock, Matcher, Pattern};
use rdkafka::ClientConfig;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoder::OffsetCheck;
use super::group::Group;
use super::heartbeat::{Heartbeat, Schedule};
use super::owner::Owner;
use super::{Decoder, Error, Handler, Store};

/// How long a stop, a save or a heartbeat may have to wait while no message comes.
const POLL_TIMEOUT: Duration = Duration::from_millis(50);

/// One member of a consumer group, which runs the pattern `P` on its share of a topic's partitions.
///
/// ```no_run
/// use cep_connect::kafka::rdkafka::ClientConfig;
/// use cep_connect::kafka::{BoxError, Decoder, Folder, Handler, Runner};
/// use std::sync::atomic::AtomicBool;
///
/// cep_runtime::cep! {
///     #[derive(serde::Serialize, serde::Deserialize)]
///     event Login { user: u64, at: i64, offset: i64 }
///     pattern Twice on Login { key user; time at; within 1m; begin logins{2}; }
/// }
///
/// fn serve(
///     decoder: impl Decoder<Event = Login>,
///     handler: &mut impl Handler<Twice>,
///     stop: &AtomicBool,
/// ) -> Result<(), BoxError> {
///     let mut config = ClientConfig::new();
///     config.set("bootstrap.servers", "localhost:9092").set("group.id", "twice");
///     let runner = Runner::new(&config, "logins", Folder::open("checkpoints")?);
///     Ok(runner.run(decoder, handler, stop)?)
/// }
/// ```
#[must_use]
pub struct Runner<'a, P> {
    config: ClientConfig,
    topic: String,
    store: Box<dyn Store + Send + 'a>,
    matchers: Matchers<'a, P>,
    save_interval: Duration,
    heartbeat: Option<Schedule<'a>>,
}

/// How each partition's matcher is set up.
pub(super) struct Matchers<'a, P> {
    pub(super) builder: Builder<P>,
    pub(super) state_lifetime: Duration,
    pub(super) set_params: Box<dyn FnMut(&mut P) + Send + 'a>,
}

impl<'a, P: Pattern<Event: Serialize + DeserializeOwned>> Runner<'a, P> {
    /// `config` needs `bootstrap.servers` and `group.id`. The runner sets `enable.auto.commit`,
    /// `enable.partition.eof` and `auto.offset.reset` itself.
    pub fn new(config: &ClientConfig, topic: &str, store: impl Store + Send + 'a) -> Self {
        Self {
            config: config.clone(),
            topic: topic.into(),
            store: Box::new(store),
            matchers: Matchers {
                builder: Matcher::builder(),
                state_lifetime: Duration::MAX,
                set_params: Box::new(|_| {}),
            },
            save_interval: Duration::from_secs(5),
            heartbeat: None,
        }
    }

    /// The limits and the handling of time, for each partition's matcher.
    pub fn matcher(mut self, builder: Builder<P>) -> Self {
        self.matchers.builder = builder;
        self
    }

    /// Sets the parameters of each partition's matcher, after its snapshot has been restored.
    pub fn params(mut self, set: impl FnMut(&mut P) + Send + 'a) -> Self {
        self.matchers.set_params = Box::new(set);
        self
    }

    /// How long [`Handler::State`] lasts after it is set, in event time. By default, for ever.
    pub fn state_lifetime(mut self, lifetime: Duration) -> Self {
        self.matchers.state_lifetime = lifetime;
        self
    }

    /// The time between saves, which bounds what is repeated after a crash. By default 5 seconds.
    pub fn save_every(mut self, interval: Duration) -> Self {
        self.save_interval = interval;
        self
    }

    /// Moves time on to `clock`, every `interval`, in each partition that has been read to its end.
    /// By default only a partition's own events move its time.
    ///
    /// The clock promises that every event with an earlier time is in the topic already, so it should
    /// run behind by the longest delay of a producer. An event that breaks the promise may be late.
    pub fn heartbeat(mut self, interval: Duration, clock: impl Clock + Send + 'a) -> Self {
        self.heartbeat = Some(Schedule { interval, clock: Box::new(clock) });
        self
    }

    /// Joins the group and works on this thread until `stop` is set. Then it flushes the handler,
    /// saves and leaves the group. Runs are not finished: they go on with the next owner.
    ///
    /// # Errors
    ///
    /// On any [`Error`] it leaves the group without saving.
    pub fn run(
        self,
        decoder: impl Decoder<Event = P::Event>,
        handler: &mut impl Handler<P>,
        stop: &AtomicBool,
    ) -> Result<(), Error> {
        let Self { config, topic, store, matchers, save_interval, heartbeat } = self;
        let (group, changes) = &Group::join(config, &topic)?;
        let (offset_check, owned) = (OffsetCheck::new(), BTreeMap::new());
        let mut owner = Owner { group, store, matchers, decoder, offset_check, handler, owned };

        thread::scope(|scope| {
            let mut heartbeat = heartbeat.map(|schedule| Heartbeat::start(schedule, group, scope));
            let mut last_save = Instant::now();
            while !stop.load(Relaxed) {
                match group.poll(POLL_TIMEOUT) {
                    Some(Ok(message)) => owner.take(&message)?,
                    Some(Err(error)) => owner.meet(error)?,
                    None => changes.try_iter().try_for_each(|change| owner.rebalance(&change))?,
                }
                match heartbeat.as_mut().and_then(|it| it.poll(owner.numbers())) {
                    Some(Ok(beat)) => owner.beat(beat)?,
                    Some(Err(trouble)) => owner.retry(&trouble)?,
                    None => {}
                }
                if last_save.elapsed() >= save_interval {
                    owner.save_all()?;
                    last_save = Instant::now();
                }
            }
            owner.save_all()
        })
    }
}

/// Leaves out the client's settings, which may hold passwords.
impl<P> fmt::Debug for Runner<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("topic", &self.topic).finish_non_exhaustive()
    }
}
