use super::Timestamp;

/// Where a pattern with `processing_time` gets the time. Any `FnMut() -> Timestamp` is one.
///
/// ```
/// use cep_runtime::{Matcher, Timestamp, cep};
///
/// cep! {
///     event Ping { host: u32 }
///     pattern Twice on Ping { key host; processing_time; within 1m; begin pings{2}; }
/// }
///
/// let mut matcher = Matcher::<Twice>::builder().build_with_clock(|| Timestamp::from_secs(42));
/// matcher.push(Ping { host: 1 }, |_| {});
/// assert_eq!(matcher.stats().watermark, Timestamp::from_secs(42));
/// ```
pub trait Clock {
    /// The time now. If it steps back, the matcher's time stands still until it has caught up.
    fn now(&mut self) -> Timestamp;
}

impl<F: FnMut() -> Timestamp> Clock for F {
    fn now(&mut self) -> Timestamp {
        self()
    }
}

/// The operating system's clock.
///
/// Without the `std` feature there is none, and it stands at [`Timestamp::MIN`]: events then get
/// the time last given to [`advance_to`](crate::Matcher::advance_to).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&mut self) -> Timestamp {
        #[cfg(feature = "std")]
        return std::time::SystemTime::now().into();
        #[cfg(not(feature = "std"))]
        Timestamp::MIN
    }
}
