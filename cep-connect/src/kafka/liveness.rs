//! What time it is in a partition that has been read to its end.
//!
//! A partition is live while its newest event was read at about its own time. Its time then runs on with
//! the clock, less the delay with which its events come. A replay of old events has no such time.
//! Kafka's own timestamps cannot tell the two apart, since a replay may set them to the events' times.

use cep_runtime::{TimeDelta, Timestamp};

/// The greatest delay of a live partition.
const LIVE: TimeDelta = TimeDelta::from_secs(60);
/// Allows for times that are cut to whole seconds, and for a producer that is a little slower than before.
const MARGIN: TimeDelta = TimeDelta::from_millis(1_500);
/// How long an unusual delay is allowed for.
const MEMORY: TimeDelta = TimeDelta::from_secs(600);

/// How long after its own time an event was read, and when.
#[derive(Clone, Copy)]
struct Delay {
    length: TimeDelta,
    seen: Timestamp,
}

#[derive(Clone, Copy)]
enum Phase {
    /// The events are a backlog, whose age is no delay, or a replay.
    Behind {
        /// The delay that the last owner knew, if the partition was live then.
        inherited: Option<TimeDelta>,
        of_newest: Option<Delay>,
    },
    /// It holds the greatest recent delay.
    Live(Delay),
}

pub(super) struct Liveness {
    phase: Phase,
    newest: Timestamp,
}

impl Liveness {
    pub(super) fn new(inherited: Option<TimeDelta>, newest: Timestamp) -> Self {
        Self { phase: Phase::Behind { inherited, of_newest: None }, newest }
    }

    /// An event of this `time` was read `now`.
    pub(super) fn note(&mut self, time: Timestamp, now: Timestamp) {
        if time - now > LIVE {
            return;
        }
        let (delay, is_newest) = (Delay { length: now - time, seen: now }, time >= self.newest);
        self.newest = self.newest.max(time);
        match &mut self.phase {
            Phase::Live(known) if delay.length <= LIVE => {
                if delay.length >= known.length || now - known.seen >= MEMORY {
                    *known = delay;
                }
            }
            _ if !is_newest => {}
            Phase::Live(_) => self.phase = Phase::Behind { inherited: None, of_newest: None },
            Phase::Behind { of_newest, .. } => *of_newest = Some(delay),
        }
    }

    /// The delay, if the partition is live as far as it has been read.
    pub(super) fn delay(&self) -> Option<TimeDelta> {
        match self.phase {
            Phase::Live(known) => Some(known.length),
            Phase::Behind { inherited, of_newest: None } => inherited,
            Phase::Behind { inherited, of_newest: Some(Delay { length, .. }) } => {
                inherited.max(Some(length)).filter(|_| length <= LIVE)
            }
        }
    }

    pub(super) fn may_be_live(&self) -> bool {
        self.delay().is_some() || matches!(self.phase, Phase::Behind { inherited: Some(_), .. })
    }

    /// All that was written by `now` has been read. Gives the time before which no event is still expected.
    pub(super) fn reach_end(&mut self, now: Timestamp) -> Option<Timestamp> {
        if let Phase::Behind { inherited, of_newest } = self.phase {
            // Old events in a partition that was live waited for an owner, or their producer is catching
            // up. In the second case more would have come by now.
            let has_settled = of_newest.is_some_and(|it| now - it.seen >= LIVE);
            let length = self.delay().or(inherited.filter(|_| has_settled))?;
            self.phase = Phase::Live(Delay { length, seen: now });
        }
        Some(now - self.delay()? - MARGIN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each burst is read at its first number, has events at the others, and ends the partition.
    fn time_at(now: i64, inherited: Option<i64>, bursts: &[&[i64]]) -> Option<i64> {
        let mut liveness = Liveness::new(inherited.map(TimeDelta::from_secs), Timestamp::MIN);
        for burst in bursts {
            let now = Timestamp::from_secs(burst[0]);
            burst[1..].iter().for_each(|&time| liveness.note(Timestamp::from_secs(time), now));
            liveness.reach_end(now);
        }
        liveness.reach_end(Timestamp::from_secs(now)).map(|time| (time + MARGIN).as_secs())
    }

    #[test]
    fn time_runs_on_less_the_greatest_recent_delay() {
        assert_eq!(time_at(1_100, None, &[&[1_000, 1, 950, 998]]), Some(1_098));
        let delayed_once: [&[i64]; 2] = [&[1_000, 1_000], &[1_010, 1_001, 1_010]];
        let then = |at| [delayed_once[0], delayed_once[1], at];
        assert_eq!(time_at(1_100, None, &then(&[1_020, 1_020])), Some(1_091));
        assert_eq!(time_at(2_100, None, &then(&[2_000, 2_000])), Some(2_100));
    }

    #[test]
    fn old_events_set_no_time_and_a_wrong_date_changes_none() {
        assert_eq!(time_at(9_000, None, &[&[5_000, 1], &[5_001, 2]]), None);
        assert_eq!(time_at(9_000, None, &[&[1_000, 1_000], &[5_000, 1_001]]), None);
        let wrong: [&[i64]; 3] = [&[1_000, 1_000], &[1_001, 99_999], &[1_002, 5]];
        assert_eq!(time_at(1_100, None, &wrong), Some(1_100));
    }

    #[test]
    fn a_new_owner_goes_on_at_once_or_after_an_old_backlog_has_settled() {
        assert_eq!(time_at(5_000, Some(3), &[]), Some(4_997));
        assert_eq!(time_at(5_001, Some(3), &[&[5_000, 1_000, 4_999]]), Some(4_998));
        assert_eq!(time_at(5_059, Some(3), &[&[5_000, 1_000]]), None);
        assert_eq!(time_at(5_060, Some(3), &[&[5_000, 1_000]]), Some(5_057));
        assert_eq!(time_at(5_060, Some(3), &[&[5_000, 1_000], &[5_030, 2_000]]), None);
    }
}
