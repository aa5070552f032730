//! The benchmark's events. `flink/Bench.java` makes the same ones.

use std::collections::HashMap;

use cep_dynamic::Value;

#[derive(Clone, Copy)]
pub struct Ev {
    pub id: u32,
    pub t: i64,
    pub key: u32,
    pub kind: char,
    pub v: i32,
}

/// Its text is borrowed, so that the allocator is not what gets measured.
#[derive(Clone, Copy)]
pub struct Request {
    pub id: u32,
    pub t: i64,
    pub user: &'static str,
    pub path: &'static str,
    pub status: &'static str,
}

/// An event that knows its place in the stream.
pub trait Numbered: Copy {
    /// In `workloads.cep`.
    const NAME: &str;

    fn id(&self) -> u32;

    fn values(&self) -> [Value<'_>; 5];
}

impl Numbered for Ev {
    const NAME: &str = "Ev";

    fn values(&self) -> [Value<'_>; 5] {
        [self.id.into(), self.t.into(), self.key.into(), self.kind.into(), self.v.into()]
    }

    #[inline]
    fn id(&self) -> u32 {
        self.id
    }
}

impl Numbered for Request {
    const NAME: &str = "Request";

    fn values(&self) -> [Value<'_>; 5] {
        [self.id.into(), self.t.into(), self.user.into(), self.path.into(), self.status.into()]
    }

    #[inline]
    fn id(&self) -> u32 {
        self.id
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

/// Each key's value becomes a price, which falls but for a jump at each event of kind `x`.
pub fn as_prices(mut events: Vec<Ev>) -> Vec<Ev> {
    let mut prices = HashMap::new();
    for event in &mut events {
        let price = prices.entry(event.key).or_insert(0);
        *price += if event.kind == 'x' { 2_000 } else { -event.v };
        event.v = *price;
    }
    events
}

/// Each event of kind `b` names a key in its value, and has none itself.
pub fn as_answers(mut events: Vec<Ev>) -> Vec<Ev> {
    for answer in events.iter_mut().filter(|event| event.kind == 'b') {
        answer.v = std::mem::take(&mut answer.key) as i32;
    }
    events
}

/// Each key becomes an address, and kind `a` a denied login.
pub fn as_requests(events: &[Ev]) -> Vec<Request> {
    const OTHERS: [(&str, &str); 3] =
        [("/login/form", "passed"), ("/admin/users", "denied"), ("/index.html", "ok")];
    let mut users = HashMap::new();
    let request = |&Ev { id, t, key, kind, v }| {
        let user = *users.entry(key).or_insert_with(|| &*format!("user{key}@example.com").leak());
        let (path, status) =
            if kind == 'a' { ("/login/form", "denied") } else { OTHERS[v as usize % 3] };
        Request { id, t, user, path, status }
    };
    events.iter().map(request).collect()
}

/// Lets each event arrive up to `millis` after its time.
pub fn delayed(mut events: Vec<Ev>, millis: i64) -> Vec<Ev> {
    let mut rng = fastrand::Rng::with_seed(1);
    events.sort_by_cached_key(|event| event.t + rng.i64(0..=millis));
    events
}
