//! What is done to a matcher.

use fastrand::Rng;

use crate::patterns::Family;
use crate::patterns::tree::{Limit, Millis, Pattern, Variant};

const MOST_KEYS: u8 = 3;
const TEXTS: [&str; 5] = ["", "ann", "Ann", "bo", "a text that is too long to be kept inline"];
/// Longer than any limit of a pattern.
const LONG_SILENCE: Millis = 1_000;

#[derive(Clone, Debug)]
pub struct Event {
    pub id: u32,
    pub key: u8,
    pub at: Millis,
    pub kind: &'static str,
    pub variant: Variant,
    pub red: bool,
    pub took: Millis,
    pub size: i32,
    pub rank: Option<u8>,
    pub score: f64,
    pub name: &'static str,
    pub note: Option<&'static str>,
    pub cents: u32,
    pub to: &'static str,
}

#[derive(Clone, Debug)]
pub enum Call {
    Push(Event),
    AdvanceTo(Millis),
    SetBound(i64),
    /// Whether the table `names` has this text from now on.
    SetName(&'static str, bool),
    /// What the table `quotas` has for this key from now on.
    SetQuota(i32, Option<i64>),
    /// Takes a snapshot, and goes on with a new matcher that has restored it.
    Restart,
    Finish,
    EndLog,
}

/// How the matcher is made. `None` stands for a default.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub pause: Option<Millis>,
    pub times: Option<u32>,
    pub room: Option<Room>,
}

/// Limits so low that the matcher may well meet them.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub runs: usize,
    pub events: usize,
    pub steps: usize,
}

impl Setup {
    pub fn random(family: Family, pattern: &Pattern, rng: &mut Rng) -> Self {
        let limit = |rng: &mut Rng| rng.choice([1, 2, 3, 5, 8, 13, 30, 500, 500]).unwrap();
        let room = |rng: &mut Rng| Room { runs: limit(rng), events: limit(rng), steps: limit(rng) };
        Self {
            pause: (pattern.has_pause() && rng.u8(..4) > 0).then(|| rng.i64(0..9)),
            times: (pattern.has_times() && rng.u8(..4) > 0).then(|| rng.u32(1..=4)),
            room: (family.has_tables() && rng.u8(..5) == 0).then(|| room(rng)),
        }
    }

    /// A limit of 0 is met "before the next event", in whichever call.
    pub fn allow_zero_limit(self, pattern: &Pattern) -> bool {
        let can_be_zero = |limit| matches!(limit, &Limit::Read { can_be_zero: true, .. });
        self.pause == Some(0) || pattern.limits().into_iter().any(can_be_zero)
    }
}

#[derive(Clone)]
pub struct Script {
    pub setup: Setup,
    pub calls: Vec<Call>,
}

impl Script {
    pub fn random(family: Family, pattern: &Pattern, setup: Setup, rng: &mut Rng) -> Self {
        let calls =
            if family.has_long_streams() { long(pattern, rng) } else { short(pattern, rng) };
        let mut script = Self { setup, calls };
        if family.is_preferred() {
            script.make_streaks(rng);
        } else if matches!(family, Family::Subsets | Family::Newest) && rng.bool() {
            script.calls = short(pattern, rng);
        }
        if family.has_tables() {
            script.mix(pattern, rng);
        }
        // A limit of 0 may be met on either side of a change, so they do not come together.
        if setup.allow_zero_limit(pattern) {
            let first_push = script.calls.iter().position(|call| matches!(call, Call::Push(_)));
            let is_change = |call: &mut Call| {
                matches!(call, Call::SetBound(_) | Call::SetName(..) | Call::SetQuota(..))
            };
            script.calls.extract_if(first_push.unwrap().., is_change).for_each(drop);
        }
        script
    }

    /// It gets shorter even if `call` is its last.
    pub fn finish_before(&mut self, call: usize) {
        let last = self.calls.len() - 1;
        self.calls.drain(call.min(last - 1)..last);
    }

    /// Gives each key streaks of one kind, some long, in which the sizes often rise, fall or stay.
    fn make_streaks(&mut self, rng: &mut Rng) {
        let mut streaks = [const { Vec::new() }; MOST_KEYS as usize];
        for call in &mut self.calls {
            let Call::Push(event) = call else { continue };
            let streak = &mut streaks[usize::from(event.key)];
            if streak.is_empty() {
                let length = if rng.u8(..5) == 0 { rng.i32(15..=40) } else { rng.i32(1..=3) };
                let kinds = if length > 3 { "aaaaabc" } else { "aabbbcccx" };
                let (kind, slope) = (
                    rng.usize(..kinds.len()),
                    rng.choice([None, None, Some(-1), Some(0), Some(1)]).unwrap(),
                );
                streak.extend(
                    (0..length).map(|at| (&kinds[kind..=kind], slope.map(|it| it * at / 2))),
                );
            }
            let (kind, size) = streak.pop().unwrap();
            (event.kind, event.size) = (kind, size.unwrap_or(event.size));
        }
    }

    /// Adds changes of the tables, more restarts, and often a silence in which all must be forgotten.
    fn mix(&mut self, pattern: &Pattern, rng: &mut Rng) {
        let has_computed_key = pattern.has_by() || !pattern.key_parts.is_empty();
        let is_narrow = has_computed_key && rng.u8(..4) > 0;
        let (mut calls, mut now) = (Vec::from_iter((0..5).map(|_| table_change(rng))), 0);
        for mut call in self.calls.drain(..) {
            match &mut call {
                Call::Push(event) => {
                    now = now.max(event.at);
                    if is_narrow {
                        narrow(event, rng);
                    }
                }
                Call::Finish | Call::EndLog if rng.bool() => {
                    calls.push(Call::AdvanceTo(now + LONG_SILENCE));
                }
                _ => {}
            }
            match rng.u8(..40) {
                0..4 => calls.push(table_change(rng)),
                4 => calls.push(Call::Restart),
                _ => {}
            }
            calls.push(call);
        }
        self.calls = calls;
    }
}

fn short(pattern: &Pattern, rng: &mut Rng) -> Vec<Call> {
    let keys = if pattern.keyed { rng.u8(1..=2) } else { 1 };
    let (mut calls, mut now) = (Vec::new(), rng.i64(-5..5));
    for id in 0..rng.u32(6..=14) * u32::from(keys) {
        now += rng.choice([0, 0, 0, 1, 1, 1, 2, 3]).unwrap();
        let lag = rng.i64(0..=pattern.out_of_order) + i64::from(rng.u8(..20) == 0);
        calls.push(Call::Push(random_event(id, rng.u8(..keys), now - lag, rng)));
        match rng.u8(..24) {
            0 => {
                now += rng.i64(0..4);
                calls.push(Call::AdvanceTo(now));
            }
            1 | 2 => calls.push(Call::SetBound(rng.i64(-1..4))),
            _ => {}
        }
    }
    if rng.bool() {
        calls.insert(rng.u32(..=calls.len() as u32) as usize, Call::Restart);
    }
    calls.push(if rng.bool() { Call::Finish } else { Call::EndLog });
    calls
}

/// Windows slide many times in it. Most events are of one kind, so that loops grow long.
fn long(pattern: &Pattern, rng: &mut Rng) -> Vec<Call> {
    let keys = if pattern.keyed { rng.u8(1..=MOST_KEYS) } else { 1 };
    let kinds = rng.choice(["aaaaaaaaaaaaaaaabbcx", "aaaaaaaaaabbbbbbcccx"]).unwrap();
    // One NaN spoils every sum around it.
    let has_nan = rng.u8(..3) == 0;
    let (mut calls, mut now) = (Vec::new(), rng.i64(-5..5));
    for id in 0..rng.u32(60..=80 + 40 * u32::from(keys)) {
        now += if rng.u8(..30) == 0 { rng.i64(3..12) } else { rng.i64(0..=1) };
        let lag = rng.i64(0..=pattern.out_of_order) + i64::from(rng.u8(..60) == 0);
        let mut event = random_event(id, rng.u8(..keys), now - lag, rng);
        let kind = rng.u32(..kinds.len() as u32) as usize;
        (event.kind, event.size) = (&kinds[kind..=kind], rng.i32(-3..6));
        if event.score.is_nan() && !has_nan {
            event.score = -0.25;
        }
        calls.push(Call::Push(event));
        match rng.u8(..50) {
            0 => {
                now += rng.i64(0..6);
                calls.push(Call::AdvanceTo(now));
            }
            1 | 2 => calls.push(Call::SetBound(rng.i64(-1..7))),
            3 => calls.push(Call::Restart),
            _ => {}
        }
    }
    calls.push(if rng.bool() { Call::Finish } else { Call::EndLog });
    calls
}

fn table_change(rng: &mut Rng) -> Call {
    match rng.bool() {
        true => Call::SetName(rng.choice(TEXTS).unwrap(), rng.u8(..3) > 0),
        false => Call::SetQuota(rng.i32(-1..4), (rng.u8(..4) > 0).then(|| rng.i64(-1..5))),
    }
}

/// Gives few values to the fields that keys are made of, so that events meet.
fn narrow(event: &mut Event, rng: &mut Rng) {
    let number = |rng: &mut Rng| rng.choice([0u8, 1, 1, 1]).unwrap();
    let text = |rng: &mut Rng| rng.choice(["ann", "ann", "ann", "Ann"]).unwrap();
    (event.size, event.cents) = (number(rng).into(), number(rng).into());
    (event.name, event.to) = (text(rng), text(rng));
    event.rank = (rng.u8(..6) > 0).then(|| number(rng));
    event.note = (rng.u8(..6) > 0).then(|| text(rng));
}

fn random_event(id: u32, key: u8, at: Millis, rng: &mut Rng) -> Event {
    Event {
        id,
        key,
        at,
        kind: rng.choice(["a", "a", "a", "b", "b", "b", "c", "c", "c", "x"]).unwrap(),
        variant: rng.choice([Variant::Idle, Variant::Paid, Variant::Sent]).unwrap(),
        red: rng.bool(),
        took: rng.i64(-1..4),
        size: rng.i32(-1..4),
        rank: rng.bool().then(|| rng.u8(..3)),
        score: rng.choice([0.0, -0.0, 0.5, 0.5, 2.0, -1.5, f64::NAN]).unwrap(),
        name: rng.choice(TEXTS).unwrap(),
        note: rng.bool().then(|| rng.choice(TEXTS).unwrap()),
        cents: rng.u32(..4),
        to: rng.choice(TEXTS).unwrap(),
    }
}
