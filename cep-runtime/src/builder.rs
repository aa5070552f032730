//! A matcher's settings.

use core::hash::BuildHasher;
use core::marker::PhantomData;
use core::mem::forget;
use core::time::Duration;

use crate::fixed::FixedParam;
use crate::matcher::{Matcher, TimePolicy};
use crate::pattern::Pattern;
use crate::rules::{Matching, Rules, Setup};
use crate::storage::{Array, Limits, Pooled, Storage, limit};
use crate::strategy::{Core, Engine};
use crate::time::{Clock, SystemClock, TimeDelta};

impl<P: Rules, S: Storage> Matcher<P, S> {
    /// A matcher with default settings and a random hash seed.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Starts a matcher with other limits or another handling of time.
    pub const fn builder() -> Builder<P, S> {
        Builder::__new()
    }
}

impl<P: Pattern, S: Storage> Matcher<P, S> {
    /// A matcher with default settings. The seed has no effect on results, but whoever knows it can
    /// choose keys that are slow to look up.
    pub const fn with_seed(seed: u64) -> Self {
        Self::builder().build_with_seed(seed)
    }
}

impl<P: Rules, S: Storage> Default for Matcher<P, S> {
    fn default() -> Self {
        Self::new()
    }
}

/// Sets up a [`Matcher`].
///
/// At a limit, an old run of the key that holds the most is given up and reported as
/// [`Dropped`](crate::Output::Dropped). An event that still has no room comes back as
/// [`Rejected`](crate::Output::Rejected). No limit can exceed 2^30, or the capacity of
/// [`Fixed`](crate::Fixed) storage, which is also its default.
///
/// ```
/// # use cep_runtime::{Matcher, cep};
/// # use std::time::Duration;
/// # cep! { event Tick { at: i64 } pattern Any on Tick { time at; begin tick; } }
/// let matcher = Matcher::<Any>::builder()
///     .max_runs(10_000)
///     .out_of_order(Duration::from_secs(5))
///     .max_jump(Duration::from_secs(3_600))
///     .build();
/// ```
#[must_use]
pub struct Builder<P, S = Pooled> {
    limits: Limits,
    policy: TimePolicy,
    reports_timeouts: bool,
    /// The rules, if they differ from their defaults.
    prepared: Option<P>,
    /// Set with those.
    copy: Option<fn(&P) -> P>,
    storage: PhantomData<fn() -> S>,
}

const fn at_most(wanted: usize, capacity: usize) -> u32 {
    limit(if wanted < capacity { wanted } else { capacity })
}

impl<P, S: Storage> Builder<P, S> {
    #[doc(hidden)]
    pub const fn __new() -> Self {
        const {
            let has_room = cfg!(feature = "alloc") || S::LIMITS.runs > 0;
            assert!(
                has_room,
                "without cep-runtime's `alloc` feature, use `Matcher<P, Fixed<RUNS, EVENTS>>`"
            );
        }
        let policy = TimePolicy {
            out_of_order: None,
            max_jump: None,
            manual_watermarks: false,
            guards_leaps: None,
        };
        Self {
            limits: S::LIMITS,
            policy,
            reports_timeouts: true,
            prepared: None,
            copy: None,
            storage: PhantomData,
        }
    }

    /// The most live runs and held matches, which also bounds the keys. By default 8,388,608.
    pub const fn max_runs(mut self, runs: usize) -> Self {
        self.limits.runs = at_most(runs, <S::Runs<()>>::CAPACITY);
        self
    }

    /// The most events that runs and windows hold, the one in hand included. By default 16,777,216.
    pub const fn max_events(mut self, events: usize) -> Self {
        self.limits.events = at_most(events, <S::Events<()>>::CAPACITY);
        self
    }

    /// The most steps. A run of n events has n − 1, and shares most with the run that it came from.
    /// The events of a shared loop need none. By default 16,777,216.
    pub const fn max_steps(mut self, steps: usize) -> Self {
        self.limits.steps = at_most(steps, <S::Steps<()>>::CAPACITY);
        self
    }

    /// The most events that wait for the watermark. By default 8,388,608.
    pub const fn max_buffered(mut self, events: usize) -> Self {
        self.limits.buffered = at_most(events, <S::Buffered<()>>::CAPACITY);
        self
    }

    /// Counts timeouts in the [`Stats`](crate::Stats), and does not hand them to the sink. After a
    /// loop that is not greedy every stretch of its events is a run, so n events can make n²/2
    /// timeouts. Counting those costs no more than the events do.
    ///
    /// A rule of a set still reports its timeouts if another is on its `emit on timeout`.
    pub const fn without_timeouts(mut self) -> Self {
        self.reports_timeouts = false;
        self
    }

    /// Overrides the pattern's `out_of_order`. It has no effect in processing time.
    pub const fn out_of_order(mut self, lag: Duration) -> Self {
        self.policy.out_of_order = Some(TimeDelta::from_duration(lag));
        self
    }

    /// Lets only [`advance_to`](Matcher::advance_to) move the watermark, for a source that has
    /// watermarks of its own. It has no effect in processing time.
    pub const fn manual_watermarks(mut self) -> Self {
        self.policy.manual_watermarks = true;
        self
    }

    /// How far an event can be ahead of all others and of the watermark without a *leap*. By default
    /// 300 days, plus `out_of_order`. It has no effect in processing time.
    ///
    /// An event that leaps waits for the next. If that follows it, there was a pause, and both are
    /// matched. Otherwise its date is wrong, and it is [rejected](crate::Rejection::TooFarAhead).
    pub const fn max_jump(mut self, jump: Duration) -> Self {
        self.policy.max_jump = Some(TimeDelta::from_duration(jump));
        self
    }

    /// For a connector: whether it gives the watermarks, and whether the matcher looks for leaps.
    #[doc(hidden)]
    pub const fn __sharing_time(mut self, manual_watermarks: bool, guards_leaps: bool) -> Self {
        self.policy.manual_watermarks = manual_watermarks;
        self.policy.guards_leaps = Some(guards_leaps);
        self
    }

    /// With these settings, for other rules.
    #[doc(hidden)]
    pub fn __build_for<Q: Rules, C>(&self, rules: Q, clock: C) -> Matcher<Q, S, C> {
        Matcher::assemble(Matching::new(rules, self.setup(random_seed())), self.policy, clock)
    }

    /// For rules that are loaded at run time. `copy` makes them anew for a clone of the builder.
    #[doc(hidden)]
    pub fn __with_rules(self, rules: P, copy: fn(&P) -> P) -> Self {
        Self { prepared: Some(rules), copy: Some(copy), ..self }
    }

    /// For a matcher that is told the time by a set around it.
    #[doc(hidden)]
    pub fn __of_rule(Setup { limits, reports_timeouts, .. }: Setup) -> Self {
        Self { limits, reports_timeouts, ..Self::__new().__sharing_time(true, false) }
    }

    #[doc(hidden)]
    pub fn __setup(&self) -> Setup {
        self.setup(0)
    }

    const fn setup(&self, seed: u64) -> Setup {
        Setup { limits: self.limits, seed, reports_timeouts: self.reports_timeouts }
    }
}

fn random_seed() -> u64 {
    #[cfg(feature = "std")]
    let entropy = std::hash::RandomState::new();
    #[cfg(not(feature = "std"))]
    let entropy = foldhash::fast::RandomState::default();
    entropy.hash_one(0)
}

pub(crate) const fn initial<P: Pattern>() -> P {
    P::INITIAL.expect("a generated pattern has its defaults")
}

impl<P: Rules, S: Storage> Builder<P, S> {
    /// Sets a parameter that is a count or a length of time, for the matcher's life.
    ///
    /// # Panics
    ///
    /// If a count is not from 1 to 65,535.
    ///
    /// # Examples
    ///
    /// ```
    /// # use cep_runtime::{Matcher, cep};
    /// # use std::time::Duration;
    /// cep! {
    ///     event Ping { at: i64 }
    ///     pattern Silent on Ping {
    ///         param patience: duration = 1m;
    ///         time at;
    ///         begin last;
    ///         not_followed_by ping within patience;
    ///     }
    /// }
    ///
    /// let builder = Matcher::<Silent>::builder().fix(Silent::PATIENCE, Duration::from_secs(5));
    /// let matcher = builder.build();
    /// ```
    #[track_caller]
    pub fn fix<F: FixedParam<P>>(mut self, param: F, value: F::Value) -> Self {
        param.__set(self.prepared.get_or_insert_with(P::__initial), value);
        Self { copy: Some(F::__copy), ..self }
    }

    /// As [`Matcher::set_param`], but also for a count or a length of time.
    ///
    /// # Errors
    ///
    /// If there is no such parameter, or the value does not fit it.
    #[cfg(feature = "alloc")]
    pub fn set_param<'a>(
        mut self,
        name: &'a str,
        value: impl Into<crate::ParamValue<'a>>,
    ) -> Result<Self, crate::ParamError>
    where
        P: crate::fixed::Anew,
    {
        let assignment = crate::param::Assignment { name, value: value.into(), may_fix: true };
        self.prepared.get_or_insert_with(P::__initial).__assign(assignment)?;
        Ok(Self { copy: Some(P::anew), ..self })
    }

    /// Makes the matcher, with a random hash seed.
    pub fn build(self) -> Matcher<P, S> {
        self.build_with_clock(SystemClock)
    }

    /// Makes the matcher with a clock of your own for `processing_time`, and a random hash seed.
    pub fn build_with_clock<C: Clock>(mut self, clock: C) -> Matcher<P, S, C> {
        let rules = self.prepared.take().unwrap_or_else(P::__initial);
        self.__build_for(rules, clock)
    }
}

impl<P: Pattern, S: Storage> Builder<P, S> {
    /// Makes the matcher with this hash seed; see [`Matcher::with_seed`].
    pub const fn build_with_seed(mut self, seed: u64) -> Matcher<P, S> {
        // A `const fn` cannot drop what might hold a pattern, so the empty shells are forgotten.
        if self.prepared.is_none() {
            forget(self.prepared.replace(initial()));
        }
        let core = Core::new(self.prepared.take().expect("it has been set"), self.setup(seed));
        let policy = self.policy;
        forget(self);
        Matcher::assemble(Engine::new(core), policy, SystemClock)
    }
}

impl<P, S> Clone for Builder<P, S> {
    fn clone(&self) -> Self {
        let prepared = self.prepared.as_ref().zip(self.copy).map(|(rules, copy)| copy(rules));
        Self { prepared, ..*self }
    }
}

impl<P, S> core::fmt::Debug for Builder<P, S> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Builder").field("limits", &self.limits).field("time", &self.policy).finish()
    }
}
