//! The counts of this member. A partition brings the counts of its earlier owners, which are left out.

use std::collections::{BTreeMap, HashMap};

use cep_dynamic::Stats;

use crate::rules::Rules;

const COUNTERS: [fn(&mut Stats) -> &mut u64; 10] = [
    |it| &mut it.events,
    |it| &mut it.matches,
    |it| &mut it.timeouts,
    |it| &mut it.muted,
    |it| &mut it.keyless,
    |it| &mut it.late,
    |it| &mut it.rejected,
    |it| &mut it.dropped,
    |it| &mut it.forgotten,
    |it| &mut it.abandoned,
];

const GAUGES: [fn(&mut Stats) -> &mut u64; 5] = [
    |it| &mut it.live_runs,
    |it| &mut it.live_keys,
    |it| &mut it.remembered_keys,
    |it| &mut it.held_matches,
    |it| &mut it.buffered,
];

pub struct Tally {
    /// Those of a pattern that has had no event.
    blank: Stats,
    /// The counters of each pattern, by its name.
    added: HashMap<String, Stats>,
    /// For each partition that is owned, the latest counts of each running pattern.
    latest: BTreeMap<i32, Vec<Stats>>,
}

impl Tally {
    pub fn new(blank: Stats) -> Self {
        Self { blank, added: HashMap::new(), latest: BTreeMap::new() }
    }

    /// The first counts of a partition are those that it came with.
    pub fn note(&mut self, rules: &Rules, partition: i32, stats: Vec<Stats>) {
        let earlier = self.latest.remove(&partition).unwrap_or_default();
        for ((rule, mut before), mut now) in
            rules.running.iter().zip(earlier).zip(stats.iter().copied())
        {
            let added = self.added.entry(rule.name().to_owned()).or_insert(self.blank);
            for counter in COUNTERS {
                *counter(added) += counter(&mut now).saturating_sub(*counter(&mut before));
            }
        }
        self.latest.insert(partition, stats);
    }

    pub fn release(&mut self, partition: i32) {
        self.latest.remove(&partition);
    }

    /// Goes on with other patterns. One that is new has had no event.
    pub fn adopt(&mut self, old: &Rules, new: &Rules) {
        for stats in self.latest.values_mut() {
            let earlier = new.running.iter().map(|rule| old.position(rule.name()));
            *stats = earlier.map(|at| at.map_or(self.blank, |at| stats[at])).collect();
        }
        self.added.retain(|name, _| new.position(name).is_some());
    }

    /// For each running pattern. Its watermark is the least of its partitions'.
    pub fn stats(&self, rules: &Rules) -> Vec<Stats> {
        let each = rules.running.iter().enumerate().map(|(position, rule)| {
            let mut total = self.added.get(rule.name()).copied().unwrap_or(self.blank);
            let owned = self.latest.values().map(|stats| stats[position]);
            for gauge in GAUGES {
                *gauge(&mut total) = owned.clone().map(|mut it| *gauge(&mut it)).sum();
            }
            total.watermark = owned.map(|it| it.watermark).min().unwrap_or(total.watermark);
            total
        });
        each.collect()
    }
}
