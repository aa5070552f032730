//! Many rules, of which an event's value picks one.

use std::collections::VecDeque;

use super::Map;
use crate::drive::Tally;
use crate::stream::Ev;

/// An even rule finds five events in 10 s, and an odd one each `a` that a `b` follows in that time.
pub fn many_rules(events: &[Ev], rules: usize) -> Tally {
    let mut tally = Tally::default();
    let mut rules = Vec::from_iter((0..rules).map(|_| Map::<VecDeque<(i64, u32)>>::default()));
    for e in events {
        let open = rules[e.v as usize].entry(e.key).or_default();
        while open.front().is_some_and(|(t, _)| e.t - t >= 10_000) {
            open.pop_front();
        }
        if e.v % 2 == 0 || e.kind == 'a' {
            open.push_back((e.t, e.id));
        } else {
            open.drain(..).for_each(|(_, id)| tally.add(u64::from(id + e.id)));
        }
        if e.v % 2 == 0 && open.len() == 5 {
            tally.add(open.drain(..).map(|(_, id)| u64::from(id)).sum());
        }
    }
    tally
}
