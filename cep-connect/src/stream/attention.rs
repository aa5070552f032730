//! A clock that runs only while the stream is being polled.
//!
//! A stream cannot see that its reader has gone away. So the timer asks to be polled in short steps, and
//! a longer gap between two polls shows that nobody was waiting.

use std::time::Duration;

use tokio::time::Instant;

/// The resolution of tokio's timers.
const LEAST_STEP: Duration = Duration::from_millis(1);
/// How late even the shortest step may end on a busy executor, and still count in full.
const LEAST_SLACK: Duration = Duration::from_millis(5);

/// A reading of the clock: for how long the stream has been polled.
pub(super) type Attended = Duration;

pub(super) struct Attention {
    step: Duration,
    /// The latest reading, and when it was taken.
    latest: Option<(Attended, Instant)>,
}

impl Attention {
    pub(super) fn new(idle_timeout: Duration) -> Self {
        Self { step: (idle_timeout / 16).max(LEAST_STEP), latest: None }
    }

    pub(super) fn now(&mut self) -> Attended {
        self.read().0
    }

    /// When to be polled next, on the way to `deadline`. `None` if that is never.
    pub(super) fn next_poll(&mut self, deadline: Attended) -> Option<Instant> {
        let (attended, instant) = self.read();
        match deadline.checked_sub(attended) {
            Some(left) => instant.checked_add(left.min(self.step)),
            // A timer that is set to the present at each poll would never fire.
            None => instant.checked_sub(attended - deadline),
        }
    }

    fn read(&mut self) -> (Attended, Instant) {
        let (now, longest_gap) = (Instant::now(), self.step + self.step.max(LEAST_SLACK));
        let attended = self
            .latest
            .map_or(Attended::ZERO, |(before, then)| before + (now - then).min(longest_gap));
        *self.latest.insert((attended, now))
    }
}
