//! What time it is for a live input that is quiet.
//!
//! An input is live if its newest event was written at about its own time. Its time then runs on with the
//! clock, less the delay with which its events come. A replay of old events has no such time.

use std::time::SystemTime;

use cep_dynamic::{TimeDelta, Timestamp};

use crate::input::order::LIVE;
use crate::text;

/// Allows for times that are cut to whole seconds, and for a writer that is a little slower than before.
const MARGIN: TimeDelta = TimeDelta::from_millis(1_500);
/// How long an unusual delay is allowed for.
const MEMORY: TimeDelta = TimeDelta::from_secs(600);
const HALF_HOUR: i64 = 1_800;

#[derive(Default)]
pub struct LiveClock {
    /// The least and the greatest time since the input was last quiet, but for those that are far off.
    burst: Option<(Timestamp, Timestamp)>,
    newest: Option<Timestamp>,
    /// The greatest recent delay, and when it was seen. `None` if the input is not live.
    delay: Option<(TimeDelta, Timestamp)>,
    is_quiet: bool,
    /// The time of the event that came last.
    latest: Option<Timestamp>,
    has_advised: bool,
    /// As of the last look at the clock.
    now: Timestamp,
}

impl LiveClock {
    pub fn look_at_clock(&mut self) {
        self.now = SystemTime::now().into();
    }

    #[inline]
    pub fn note(&mut self, time: Timestamp) {
        (self.is_quiet, self.latest) = (false, Some(time));
        if time - self.now <= LIVE {
            let (least, greatest) = self.burst.unwrap_or((time, time));
            self.burst = Some((least.min(time), greatest.max(time)));
        }
    }

    /// The input has gone quiet. Gives a warning if its times seem to be in another zone.
    pub fn pause(&mut self, written: Timestamp) -> Option<String> {
        self.is_quiet = true;
        let burst = self.burst.take();
        if let Some((least, greatest)) =
            burst.filter(|&(_, greatest)| Some(greatest) >= self.newest)
        {
            // What comes first is a backlog, whose age is no delay.
            let is_delayed = self.delay.is_some() && written - least <= LIVE;
            let delay = written - if is_delayed { least } else { greatest };
            let earlier =
                self.delay.filter(|&(earlier, seen)| earlier > delay && written - seen < MEMORY);
            self.delay = (delay <= LIVE).then(|| earlier.unwrap_or((delay, written)));
            self.newest = Some(greatest);
        }
        self.advice(written - self.latest?)
    }

    fn advice(&mut self, lag: TimeDelta) -> Option<String> {
        let zones = (lag.as_secs() + HALF_HOUR / 2).div_euclid(HALF_HOUR);
        let is_zone =
            (1..=28).contains(&zones.abs()) && (lag.as_secs() - zones * HALF_HOUR).abs() <= 5;
        (is_zone && self.delay.is_none() && !std::mem::replace(&mut self.has_advised, true)).then(
            || {
                let off = text::span(TimeDelta::from_secs(zones.abs() * HALF_HOUR));
                format!(
                    "the times are {off} off the clock, so deadlines wait for later events; \
                 if they are local times, give --timezone"
                )
            },
        )
    }

    /// No event before this is still expected. `None` unless the input is live and quiet.
    pub fn time(&self) -> Option<Timestamp> {
        self.delay.filter(|_| self.is_quiet).map(|(delay, _)| self.now - delay - MARGIN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each burst is written at its first number, and has events at the others.
    fn time_at(now: i64, bursts: &[&[i64]]) -> Option<i64> {
        let mut clock = LiveClock::default();
        for burst in bursts {
            clock.now = Timestamp::from_secs(burst[0]);
            burst[1..].iter().for_each(|&time| clock.note(Timestamp::from_secs(time)));
            clock.pause(clock.now);
        }
        clock.now = Timestamp::from_secs(now);
        clock.time().map(|time| (time + MARGIN).as_secs())
    }

    #[test]
    fn time_runs_on_less_the_delay_of_the_events() {
        assert_eq!(time_at(1_100, &[&[1_000, 1, 950, 998]]), Some(1_098));
        assert_eq!(
            time_at(1_100, &[&[1_000, 1_000], &[1_010, 1_001, 1_010], &[1_020, 1_020]]),
            Some(1_091)
        );
        assert_eq!(
            time_at(2_100, &[&[1_000, 1_000], &[1_010, 1_001], &[2_000, 2_000]]),
            Some(2_100)
        );
    }

    #[test]
    fn old_events_set_no_time_and_a_wrong_date_changes_none() {
        assert_eq!(time_at(9_000, &[&[5_000, 1], &[5_001, 2]]), None);
        assert_eq!(time_at(9_000, &[&[1_000, 1_000], &[5_000, 1_001]]), None);
        assert_eq!(time_at(1_100, &[&[1_000, 1_000], &[1_001, 99_999], &[1_002, 5]]), Some(1_100));
    }
}
