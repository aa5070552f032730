//! What is done to a matcher, and what comes out.

use std::fmt::{self, Display, Formatter};

use fastrand::Rng;

use crate::patterns::Family;
use crate::patterns::tree::{Millis, Pattern, Value, Variant};

pub const MOST_KEYS: u8 = 3;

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
    /// Takes a snapshot, and goes on with a new matcher that has restored it.
    Restart,
    Finish,
    EndLog,
}

#[derive(Clone)]
pub struct Script {
    /// The value at which `pause` is fixed, if not its default.
    pub pause: Option<Millis>,
    pub calls: Vec<Call>,
}

impl Script {
    pub fn random(family: Family, pattern: &Pattern, pause: Option<Millis>, rng: &mut Rng) -> Self {
        match family {
            Family::General => Self::short(pattern, pause, rng),
            Family::Loops | Family::Joins => Self::long(pattern, pause, rng),
        }
    }

    /// It gets shorter even if `call` is its last.
    pub fn finish_before(&mut self, call: usize) {
        let last = self.calls.len() - 1;
        self.calls.drain(call.min(last - 1)..last);
    }

    fn short(pattern: &Pattern, pause: Option<Millis>, rng: &mut Rng) -> Self {
        let keys = if pattern.keyed { rng.u8(1..=2) } else { 1 };
        let (mut calls, mut now) = (Vec::new(), rng.i64(-5..5));
        for id in 0..rng.u32(6..=14) * u32::from(keys) {
            now += rng.choice([0, 0, 0, 1, 1, 1, 2, 3]).unwrap();
            let lag = rng.i64(0..=pattern.out_of_order) + i64::from(rng.u8(..20) == 0);
            calls.push(Call::Push(random_event(id, rng.u8(..keys), now - lag, rng)));
            // A limit of 0 may be met on either side of a `SetBound`, so they do not come together.
            match rng.u8(..24) {
                0 => {
                    now += rng.i64(0..4);
                    calls.push(Call::AdvanceTo(now));
                }
                1 | 2 if pause != Some(0) => calls.push(Call::SetBound(rng.i64(-1..4))),
                _ => {}
            }
        }
        if rng.bool() {
            calls.insert(rng.u32(..=calls.len() as u32) as usize, Call::Restart);
        }
        calls.push(if rng.bool() { Call::Finish } else { Call::EndLog });
        Self { pause, calls }
    }

    /// Windows slide many times in it. Most events are of one kind, so that loops grow long.
    fn long(pattern: &Pattern, pause: Option<Millis>, rng: &mut Rng) -> Self {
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
                1 | 2 if pause != Some(0) => calls.push(Call::SetBound(rng.i64(-1..7))),
                3 => calls.push(Call::Restart),
                _ => {}
            }
        }
        calls.push(if rng.bool() { Call::Finish } else { Call::EndLog });
        Self { pause, calls }
    }
}

pub fn random_pause(pattern: &Pattern, rng: &mut Rng) -> Option<Millis> {
    (pattern.has_pause() && rng.u8(..4) > 0).then(|| rng.i64(0..9))
}

fn random_event(id: u32, key: u8, at: Millis, rng: &mut Rng) -> Event {
    const TEXTS: [&str; 4] = ["", "ann", "bo", "a text that is too long to be kept inline"];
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

/// The reports of each call of a script.
pub type Outputs = Vec<Vec<Report>>;

/// An output, in a form that all three matchers can give.
pub struct Report {
    pub outcome: Outcome,
    /// The stage's name and the event's id.
    pub events: Vec<(String, u32)>,
    pub time: Millis,
}

pub enum Outcome {
    Match { emit: Vec<Value> },
    Timeout { has_matched: bool },
    Late,
}

impl Report {
    pub fn late(id: u32, time: Millis) -> Self {
        Self { outcome: Outcome::Late, events: vec![(String::new(), id)], time }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.outcome {
            Outcome::Match { .. } => write!(f, "match")?,
            Outcome::Timeout { has_matched: false } => write!(f, "timeout")?,
            Outcome::Timeout { has_matched: true } => write!(f, "timeout after a match")?,
            Outcome::Late => write!(f, "late")?,
        }
        self.events.iter().try_for_each(|(stage, id)| write!(f, " {stage}:{id}"))?;
        write!(f, " @{}", self.time)?;
        if let Outcome::Match { emit } = &self.outcome {
            emit.iter().try_for_each(|value| write!(f, " {value}"))?;
        }
        Ok(())
    }
}
