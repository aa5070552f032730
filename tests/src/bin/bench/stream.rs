//! The benchmark's events, which are those of `flink/Bench.java`, and the sum of its results.

use cep_runtime::{Matcher, Output, Pattern, RunView};

#[derive(Clone, Copy)]
pub struct Ev {
    pub id: u32,
    pub t: i64,
    pub key: u32,
    pub kind: char,
    pub v: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub matches: u64,
    pub timeouts: u64,
    /// The sum of the ids of all events in all matches.
    pub checksum: u64,
}

impl Tally {
    pub fn add(&mut self, ids: u64) {
        self.matches += 1;
        self.checksum += ids;
    }
}

/// One event a millisecond, from SplitMix64's mixing function.
pub fn events(count: u64, keys: u64, percent: &[(char, usize)]) -> Vec<Ev> {
    let kinds: Vec<char> =
        percent.iter().flat_map(|&(kind, n)| std::iter::repeat_n(kind, n)).collect();
    let event = |n: u64| {
        let mut x = (n + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        x ^= x >> 31;
        let kind = kinds[((x >> 32 & 0xFFFF) % 100) as usize];
        Ev {
            id: n as u32,
            t: n as i64,
            key: ((x & 0xFFFF_FFFF) % keys) as u32,
            kind,
            v: ((x >> 48) % 100) as i32 + 1,
        }
    };
    (0..count).map(event).collect()
}

/// Runs a new matcher with default settings over the events.
pub fn generated<P: Pattern<Event = Ev>>(events: &[Ev]) -> Tally {
    let mut tally = Tally::default();
    let mut sink = |output: Output<'_, P>| match output {
        Output::Match(found) => {
            tally.add(found.events().map(|(_, event)| u64::from(event.id)).sum())
        }
        Output::Timeout(_) => tally.timeouts += 1,
        _ => panic!("an event or a run was lost"),
    };
    let mut matcher = Matcher::<P>::new();
    for &event in events {
        matcher.push(event, &mut sink);
    }
    matcher.finish(&mut sink);
    tally
}
