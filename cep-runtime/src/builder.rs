//! A matcher's settings.

use core::hash::BuildHasher;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::time::Duration;

use crate::fixed::FixedParam;
use crate::matcher::{Matcher, TimePolicy};
use crate::pattern::Pattern;
use crate::storage::{Array, Limits, Pooled, Storage, limit};
use crate::strategy::Core;
use crate::time::{Clock, SystemClock, TimeDelta};

impl<P: Pattern, S: Storage> Matcher<P, S> {
    /// A matcher with default settings and a random hash seed.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// A matcher with default settings. The seed has no effect on results, but whoever knows it can
    /// choose keys that are slow to look up.
    pub const fn with_seed(seed: u64) -> Self {
        Self::builder().build_with_seed(seed)
    }

    /// Starts a matcher with other limits or another handling of time.
    pub const fn builder() -> Builder<P, S> {
        Builder::__new()
    }
}

impl<P: Pattern, S: Storage> Default for Matcher<P, S> {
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
    fixed: Option<Prepared<P>>,
    storage: PhantomData<fn() -> S>,
}

/// A pattern with some durations changed. It owns nothing, and a `const fn` could not drop it.
struct Prepared<P> {
    pattern: ManuallyDrop<P>,
    clone: fn(&P) -> P,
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
            fixed: None,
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

    /// For a pattern that is loaded at run time.
    #[doc(hidden)]
    pub fn __build_for<Q: Pattern, C>(&self, pattern: Q, clock: C) -> Matcher<Q, S, C> {
        let core = Core::new(pattern, random_seed(), self.limits, self.reports_timeouts);
        let mut matcher = Matcher::assemble(core, self.policy, clock);
        matcher.engine.fit_to_pattern();
        matcher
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

const fn pattern<P: Pattern>(fixed: Option<Prepared<P>>) -> P {
    match fixed {
        Some(prepared) => ManuallyDrop::into_inner(prepared.pattern),
        None => initial(),
    }
}

impl<P: Pattern, S: Storage> Builder<P, S> {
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
    pub fn fix<F: FixedParam<P>>(self, param: F, value: F::Value) -> Self
    where
        P: Clone,
    {
        let mut pattern = pattern(self.fixed);
        param.__set(&mut pattern, value);
        Self {
            fixed: Some(Prepared { pattern: ManuallyDrop::new(pattern), clone: P::clone }),
            ..self
        }
    }

    /// Makes the matcher, with a random hash seed.
    pub fn build(self) -> Matcher<P, S> {
        self.build_with_clock(SystemClock)
    }

    /// Makes the matcher with this hash seed; see [`Matcher::with_seed`].
    pub const fn build_with_seed(self, seed: u64) -> Matcher<P, S> {
        self.assemble(seed, SystemClock)
    }

    /// Makes the matcher with a clock of your own for `processing_time`, and a random hash seed.
    pub fn build_with_clock<C: Clock>(self, clock: C) -> Matcher<P, S, C> {
        // A debug build would copy a named matcher, which may be large, once more on the stack.
        initial::<P>().prepare();
        self.assemble(random_seed(), clock)
    }

    const fn assemble<C>(self, seed: u64, clock: C) -> Matcher<P, S, C> {
        let core = Core::new(pattern(self.fixed), seed, self.limits, self.reports_timeouts);
        Matcher::assemble(core, self.policy, clock)
    }
}

impl<P, S> Clone for Builder<P, S> {
    fn clone(&self) -> Self {
        let fixed = self.fixed.as_ref().map(|&Prepared { ref pattern, clone }| Prepared {
            pattern: ManuallyDrop::new(clone(pattern)),
            clone,
        });
        Self { fixed, ..*self }
    }
}

impl<P, S> core::fmt::Debug for Builder<P, S> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Builder").field("limits", &self.limits).field("time", &self.policy).finish()
    }
}
