//! Counts, streaks, sessions and aggregates in a sliding window. Each keeps only what its checksum needs.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use super::Map;
use crate::drive::Tally;
use crate::stream::Ev;

/// The events of one key that are still in the window.
#[derive(Default)]
struct Window {
    events: VecDeque<Kept>,
    ids: u64,
}

#[derive(Clone, Copy)]
struct Kept {
    t: i64,
    id: u32,
    v: i32,
}

impl Window {
    /// Adds an event. `left` gets the value of each one that is too old by then.
    #[inline(always)]
    fn slide(&mut self, &Ev { t, id, v, .. }: &Ev, span: i64, mut left: impl FnMut(i32)) {
        while let Some(&old) = self.events.front().filter(|old| t - old.t >= span) {
            self.events.pop_front();
            self.ids -= u64::from(old.id);
            left(old.v);
        }
        self.events.push_back(Kept { t, id, v });
        self.ids += u64::from(id);
    }

    /// Gives the sum of the ids that it held.
    fn clear(&mut self) -> u64 {
        self.events.clear();
        std::mem::take(&mut self.ids)
    }
}

pub fn threshold(events: &[Ev]) -> Tally {
    let (mut tally, mut keys) = (Tally::default(), Map::<Window>::default());
    for e in events.iter().filter(|e| e.kind == 'a') {
        let window = keys.entry(e.key).or_default();
        window.slide(e, 10_000, |_| {});
        if window.events.len() == 60 {
            tally.add(window.clear());
        }
    }
    tally
}

pub fn falling_streak(events: &[Ev]) -> Tally {
    let (mut tally, mut keys) = (Tally::default(), Map::<Window>::default());
    for e in events {
        let streak = keys.entry(e.key).or_default();
        if streak.events.back().is_some_and(|last| e.v >= last.v) {
            streak.clear();
        }
        streak.slide(e, 3_000, |_| {});
        if streak.events.len() == 30 {
            tally.add(streak.clear());
        }
    }
    tally
}

pub fn sessions(events: &[Ev]) -> Tally {
    let (mut tally, mut open) = (Tally::default(), Map::<(i64, u64)>::default());
    for e in events {
        let (last, ids) = open.entry(e.key).or_insert((e.t, 0));
        if e.t - *last >= 110 {
            tally.add(std::mem::take(ids));
        }
        (*last, *ids) = (e.t, *ids + u64::from(e.id));
    }
    open.into_values().for_each(|(_, ids)| tally.add(ids));
    tally
}

/// Values are positive, so the whole window has the greatest sum.
pub fn sliding_sum(events: &[Ev]) -> Tally {
    let (mut tally, mut keys) = (Tally::default(), Map::<(Window, i64)>::default());
    for e in events.iter().filter(|e| e.kind == 'a') {
        let (window, sum) = keys.entry(e.key).or_default();
        window.slide(e, 10_000, |old| *sum -= i64::from(old));
        *sum += i64::from(e.v);
        if *sum > 3_000 {
            tally.add(window.clear());
            *sum = 0;
        }
    }
    tally
}

#[inline(always)]
fn take_one(counts: &mut Map<u32>, value: i32) {
    if let Entry::Occupied(mut count) = counts.entry(value as u32) {
        *count.get_mut() -= 1;
        if *count.get() == 0 {
            count.remove();
        }
    }
}

pub fn distinct_values(events: &[Ev]) -> Tally {
    let (mut tally, mut keys) = (Tally::default(), Map::<(Window, Map<u32>)>::default());
    for e in events.iter().filter(|e| e.kind == 'a') {
        let (window, counts) = keys.entry(e.key).or_default();
        window.slide(e, 10_000, |old| take_one(counts, old));
        *counts.entry(e.v as u32).or_default() += 1;
        if counts.len() >= 45 {
            tally.add(window.clear());
            counts.clear();
        }
    }
    tally
}

pub fn sliding_window(events: &[Ev]) -> Tally {
    let (mut tally, mut keys) = (Tally::default(), Map::<(Window, i64, Map<u32>)>::default());
    for e in events.iter().filter(|e| e.kind == 'a') {
        let (window, sum, values) = keys.entry(e.key).or_default();
        window.slide(e, 10_000, |old| {
            *sum -= i64::from(old);
            take_one(values, old);
        });
        *sum += i64::from(e.v);
        *values.entry(e.v as u32).or_default() += 1;
        if window.events.len() >= 50 && *sum > 2_800 && values.len() >= 48 {
            tally.add(e.id.into());
        }
    }
    tally
}
