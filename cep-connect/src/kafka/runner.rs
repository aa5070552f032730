//! The settings of a member of the group, and its loop.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use cep_runtime::snapshot::{Portable, Restore, Save};
use cep_runtime::{Builder, Clock, Matcher, Rules, StatefulMatcher};
use rdkafka::ClientConfig;
use rdkafka::client::OAuthToken;

use super::decoder::OffsetCheck;
use super::group::Group;
use super::heartbeat::{Heartbeat, Meaning, Schedule};
use super::oauth::Tokens;
use super::owner::Owner;
use super::probe::{Leaders, Probe};
use super::question::Question;
use super::{BoxError, Decoder, Error, Handler, Store};

/// How long a stop, a save or a heartbeat may have to wait while no message comes.
const POLL_TIMEOUT: Duration = Duration::from_millis(50);
const SHOW_INTERVAL: Duration = Duration::from_secs(1);
/// How long it may take to notice a new leader or an added partition.
const LEADERS_INTERVAL: Duration = Duration::from_secs(5);

/// One member of a consumer group, which runs the pattern or set `P` on its share of a topic's partitions.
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
    tokens: Tokens,
}

/// How each partition's matcher is set up.
pub(super) struct Matchers<'a, P> {
    pub(super) builder: Builder<P>,
    pub(super) state_lifetime: Duration,
    pub(super) set_params: Box<dyn FnMut(&mut P) + Send + 'a>,
    pub(super) anew: Vec<String>,
}

impl<P: Rules> Matchers<'_, P> {
    pub(super) fn build<T>(&mut self, builder: Builder<P>) -> StatefulMatcher<P, T> {
        let mut matcher = builder.build().with_state(self.state_lifetime);
        (self.set_params)(matcher.params_mut());
        matcher
    }
}

impl<'a, P: Rules<Event: Portable<P>> + Save + Restore> Runner<'a, P> {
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
                anew: Vec::new(),
            },
            save_interval: Duration::from_secs(5),
            heartbeat: Some(Schedule::default()),
            tokens: Tokens::default(),
        }
    }

    /// The limits and the handling of time, for each partition's matcher. A `PatternSet` is given here too.
    pub fn matcher(mut self, builder: Builder<P>) -> Self {
        self.matchers.builder = builder;
        self
    }

    /// Sets the parameters of each partition's matcher. Those that it sets win over the saved values.
    pub fn params(mut self, set: impl FnMut(&mut P) + Send + 'a) -> Self {
        self.matchers.set_params = Box::new(set);
        self
    }

    /// Starts a rule anew in each partition where its edit is refused, or gives up its runs if the set no
    /// longer has it. The offsets and the other rules stay.
    ///
    /// A rule that can go on does so. This can therefore stay in force through rebalances and restarts.
    pub fn anew(mut self, rule: &str) -> Self {
        self.matchers.anew.push(rule.into());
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
    /// By default time runs on only where the newest event came within a minute of its own time.
    ///
    /// The clock promises that every event with an earlier time is in the topic already, so it should
    /// run behind by the longest delay of a producer. An event that breaks the promise may be late.
    pub fn heartbeat(mut self, interval: Duration, clock: impl Clock + Send + 'a) -> Self {
        self.heartbeat =
            Some(Schedule { interval, clock: Box::new(clock), meaning: Meaning::Promise });
        self
    }

    /// Lets only a partition's own events move its time.
    pub fn without_heartbeat(mut self) -> Self {
        self.heartbeat = None;
        self
    }

    /// Where tokens for SASL's `OAUTHBEARER` come from, which needs the feature `kafka-ssl`.
    ///
    /// `source` gets the setting `sasl.oauthbearer.config`. Each of the runner's two clients calls it at
    /// the start, before its token expires, and ten seconds after a failure.
    pub fn oauth_tokens(
        mut self,
        source: impl Fn(Option<&str>) -> Result<OAuthToken, BoxError> + Send + Sync + 'static,
    ) -> Self {
        self.tokens = Tokens(Some(Arc::new(source)));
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
        let Self { config, topic, store, matchers, save_interval, heartbeat, tokens } = self;
        let (group, changes) = &Group::join(config.clone(), &topic, tokens.clone())?;
        let probe = &Probe::new(config, &topic, tokens).map_err(Error::Kafka)?;
        let (offset_check, leaders, owned) = (OffsetCheck::new(), Leaders::new(), BTreeMap::new());
        let mut owner =
            Owner { group, probe, leaders, store, matchers, decoder, offset_check, handler, owned };

        thread::scope(|scope| {
            let _serving = probe.serve(scope);
            let mut heartbeat = heartbeat.map(|schedule| Heartbeat::new(schedule, probe, scope));
            let mut leaders = Question::new();
            let (mut last_save, mut last_show) = (Instant::now(), Instant::now());
            while !stop.load(Relaxed) {
                match group.poll(POLL_TIMEOUT) {
                    Some(Ok(message)) => owner.take(&message)?,
                    Some(Err(trouble)) => owner.meet(trouble)?,
                    None => changes.try_iter().try_for_each(|change| owner.rebalance(&change))?,
                }
                if let Some(rules) = owner.handler.new_rules().map_err(Error::Handler)? {
                    owner.reload(rules)?;
                }
                if let Some(answer) = leaders.take_answer() {
                    owner.learn_leaders(answer)?;
                } else if leaders.is_due(LEADERS_INTERVAL) {
                    leaders = Question::Out(scope.spawn(|| probe.leaders()));
                }
                if let Some(heartbeat) = &mut heartbeat
                    && let Some(answer) =
                        heartbeat.poll(&owner.leaders, |it| owner.wanting_beat(it))
                {
                    owner.beat(answer)?;
                }
                if last_save.elapsed() >= save_interval {
                    owner.save_all()?;
                    last_save = Instant::now();
                }
                if last_show.elapsed() >= SHOW_INTERVAL {
                    owner.show_all();
                    last_show = Instant::now();
                }
            }
            owner.stop()
        })
    }
}

/// Leaves out the client's settings, which may hold passwords.
impl<P> fmt::Debug for Runner<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("topic", &self.topic).finish_non_exhaustive()
    }
}
