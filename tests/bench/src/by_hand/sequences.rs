//! Short sequences of stages.

use std::collections::VecDeque;

use super::Map;
use crate::drive::Tally;
use crate::stream::Ev;

pub fn login_burst(events: &[Ev]) -> Tally {
    let (mut tally, mut recent) = (Tally::default(), Map::<(Option<Ev>, Ev)>::default());
    for e in events {
        if e.kind != 'a' {
            recent.remove(&e.key);
            continue;
        }
        recent
            .entry(e.key)
            .and_modify(|(older, newer)| {
                if let Some(first) = older.filter(|first| e.t - first.t < 10_000) {
                    tally.add((first.id + newer.id + e.id) as u64);
                }
                (*older, *newer) = (Some(*newer), *e);
            })
            .or_insert((None, *e));
    }
    tally
}

/// Open `a` events in arrival order, chained per key; `b` closes the chain of the key it `names`.
fn open_until_b(
    events: &[Ev],
    window: i64,
    names: impl Fn(&Ev) -> u32,
    mut closed: impl FnMut(&Ev, Option<&Ev>),
) {
    let (mut open, mut newest) =
        (VecDeque::<(Ev, Option<usize>, bool)>::new(), Map::<usize>::default());
    let mut base = 0;
    for e in events {
        while let Some(&(a, _, live)) = open.front().filter(|(a, ..)| e.t - a.t >= window) {
            if live {
                closed(&a, None);
                if newest[&a.key] == base {
                    newest.remove(&a.key);
                }
            }
            open.pop_front();
            base += 1;
        }
        if e.kind == 'a' {
            let previous = newest.insert(e.key, base + open.len());
            open.push_back((*e, previous, true));
        } else if e.kind == 'b' {
            let mut link = newest.remove(&names(e));
            while let Some(index) = link.filter(|&index| index >= base) {
                let entry = &mut open[index - base];
                closed(&entry.0, Some(e));
                (entry.2, link) = (false, entry.1);
            }
        }
    }
    open.iter().filter(|entry| entry.2).for_each(|entry| closed(&entry.0, None));
}

pub fn order_timeout(events: &[Ev]) -> Tally {
    paid_within(events, 60_000)
}

pub fn million_keys(events: &[Ev]) -> Tally {
    paid_within(events, 1_800_000)
}

pub fn equality_join(events: &[Ev]) -> Tally {
    pairs(events, 10_000, |b| b.v as u32)
}

#[inline(always)]
pub fn paid_within(events: &[Ev], window: i64) -> Tally {
    pairs(events, window, |b| b.key)
}

#[inline(always)]
fn pairs(events: &[Ev], window: i64, names: impl Fn(&Ev) -> u32) -> Tally {
    let mut tally = Tally::default();
    open_until_b(events, window, names, |a, b| {
        if let Some(b) = b {
            tally.add((a.id + b.id) as u64)
        }
    });
    tally
}

pub fn missing_heartbeat(events: &[Ev]) -> Tally {
    let mut tally = Tally::default();
    open_until_b(
        events,
        30_000,
        |b| b.key,
        |a, b| {
            if b.is_none() {
                tally.add(a.id as u64)
            }
        },
    );
    tally
}

pub fn rising_run(events: &[Ev]) -> Tally {
    let (mut tally, mut runs) = (Tally::default(), Map::<(i64, u64, u32, i32)>::default());
    for e in events {
        if e.kind == 'a' {
            runs.insert(e.key, (e.t, e.id as u64, 0, 0));
            continue;
        }
        let Some((start, ids, count, last)) = runs.get_mut(&e.key) else { continue };
        let in_time = e.t - *start < 20_000;
        if in_time && e.kind == 'b' && e.v > *last {
            (*ids, *count, *last) = (*ids + e.id as u64, *count + 1, e.v);
            continue;
        }
        if in_time && e.kind == 'c' && *count >= 2 {
            tally.add(*ids + e.id as u64);
        }
        runs.remove(&e.key);
    }
    tally
}

pub fn any_funnel(events: &[Ev]) -> Tally {
    let (mut tally, mut seen) = (Tally::default(), Map::<VecDeque<Ev>>::default());
    for e in events.iter().filter(|e| e.kind != 'x') {
        let recent = seen.entry(e.key).or_default();
        while recent.front().is_some_and(|old| e.t - old.t >= 3_000) {
            recent.pop_front();
        }
        if e.kind != 'c' {
            recent.push_back(*e);
            continue;
        }
        for (n, a) in recent.iter().enumerate().filter(|(_, a)| a.kind == 'a') {
            for b in recent.iter().skip(n).filter(|b| b.kind == 'b') {
                tally.add((a.id + b.id + e.id) as u64);
            }
        }
    }
    tally
}

pub fn hot_key(events: &[Ev]) -> Tally {
    let (mut tally, mut keys) = (Tally::default(), Map::<(Vec<Ev>, Vec<(Ev, u32)>)>::default());
    for e in events.iter().filter(|e| e.kind != 'x') {
        let (want_b, want_c) = keys.entry(e.key).or_default();
        match e.kind {
            'a' => want_b.push(*e),
            'b' => want_c.extend(want_b.drain(..).map(|a| (a, e.id))),
            _ => want_c.retain(|(a, b)| {
                let (in_time, fits) = (e.t - a.t < 10_000, a.v + e.v < 12);
                if in_time && fits {
                    tally.add((a.id + b + e.id) as u64);
                }
                in_time && !fits
            }),
        }
    }
    tally
}
