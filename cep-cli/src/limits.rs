//! How much each pattern may hold: what the flags say, or else its share of the machine's memory.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::args::MatchingArgs;
use crate::rules::Rule;

/// With its key and a step. `docs/cli.md` states these estimates.
const RUN_BYTES: u64 = 256;
/// With its place in the reorder buffer.
const EVENT_BYTES: u64 = 96;
const FIELD_BYTES: u64 = 32;
/// For a system that does not tell.
const ASSUMED_MEMORY: u64 = 4 << 30;
/// Patterns are seldom full all at once, so sharing does not take a limit below this.
const LEAST_SHARE: u64 = 1 << 22;
/// The runtime's own bound.
const MOST: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub struct Limits {
    pub runs: usize,
    /// Also the limit on steps, and on events that wait for the watermark.
    pub events: usize,
}

impl Limits {
    pub fn new(args: &MatchingArgs, rules: &[Rule]) -> Self {
        let fields = rules.iter().map(|it| it.event().fields.values().len()).max();
        let share = share(memory(), fields.unwrap_or(0), rules.len());
        Self { runs: args.max_runs.unwrap_or(share), events: args.max_events.unwrap_or(share) }
    }
}

/// The total and not what is free, so that the same input ends in the same way each time.
fn memory() -> u64 {
    let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted);
    match system.total_memory() {
        0 => ASSUMED_MEMORY,
        total => system.cgroup_limits().map_or(total, |group| group.total_memory.min(total)),
    }
}

/// How many runs, each with an event, one pattern gets. A quarter of the memory is left for all else.
fn share(memory: u64, fields: usize, patterns: usize) -> usize {
    let alone = memory / 4 * 3 / (RUN_BYTES + EVENT_BYTES + FIELD_BYTES * fields as u64);
    (alone / patterns as u64).max(alone.min(LEAST_SHARE)).clamp(1, MOST) as usize
}

#[cfg(test)]
mod tests {
    use super::share;

    const GIB: u64 = 1 << 30;

    #[test]
    fn a_small_machine_holds_an_hour_at_a_thousand_events_a_second() {
        assert!(share(4 * GIB, 10, 1) > 3_600_000);
        assert!(share(4 * GIB, 10, 50) > 3_600_000);
    }

    #[test]
    fn the_share_follows_memory_fields_and_patterns() {
        assert_eq!(share(16 * GIB, 5, 1), 25_165_824);
        assert_eq!(share(16 * GIB, 5, 3), 25_165_824 / 3);
        assert_eq!(share(16 * GIB, 21, 1), 25_165_824 / 2);
        assert_eq!(share(GIB / 4, 5, 3), 25_165_824 / 64);
        assert_eq!([share(0, 5, 1), share(u64::MAX, 5, 1)], [1, 1 << 30]);
    }
}
