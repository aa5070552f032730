//! From the values of an event to the rules that it may concern.

use alloc::vec::Vec;

use super::ranges::{Ranges, float_rank};
use super::texts::Texts;
use crate::pattern::Saved;

/// A test on the value of one probe, which comes first.
#[derive(Clone, Copy)]
pub enum Trigger<'a> {
    /// Both ends are included.
    Between(usize, i128, i128),
    /// The same for floats.
    BetweenFloats(usize, f64, f64),
    Equals(usize, &'a str),
    /// In any letter case. It may be tied to the start, and to the end.
    Contains(usize, &'a str, [bool; 2]),
}

/// The events that can change a rule.
#[derive(Clone, Copy)]
pub struct Interest<'a> {
    pub rule: usize,
    /// An event has to pass one of these. Without them any event may do.
    pub triggers: Option<&'a [Trigger<'a>]>,
    /// Whether any event may do while the rule has a run, as it can after `next`.
    pub is_watchful: bool,
}

/// Of the rules on one type of event. Every list of rules is sorted.
pub struct Index {
    probes: Vec<Probe>,
    /// Those that every event visits for now.
    pub(super) attentive: Vec<u32>,
    pub(super) watchful: Vec<u32>,
}

struct Probe {
    numbers: Ranges,
    texts: Texts,
}

impl Index {
    /// The interests come in the order of their rules.
    pub fn new(interests: &[Interest<'_>]) -> Self {
        let (mut attentive, mut watchful) = (Vec::new(), Vec::new());
        let mut probes = Vec::<(Vec<_>, Vec<_>, Vec<_>)>::new();
        for interest in interests {
            let rule = interest.rule as u32;
            let Some(triggers) = interest.triggers else {
                attentive.push(rule);
                continue;
            };
            watchful.extend(interest.is_watchful.then_some(rule));
            for &trigger in triggers {
                use Trigger::*;
                let (Between(at, ..) | BetweenFloats(at, ..) | Equals(at, _) | Contains(at, ..)) =
                    trigger;
                probes.resize_with(probes.len().max(at + 1), Default::default);
                let (ranges, wholes, parts) = &mut probes[at];
                match trigger {
                    Between(_, least, most) => ranges.push((least, most, rule)),
                    BetweenFloats(_, least, most) => {
                        ranges.push((float_rank(least), float_rank(most), rule))
                    }
                    Equals(_, text) => wholes.push((text, rule)),
                    Contains(_, text, ties) => parts.push((text, ties, rule)),
                }
            }
        }
        let probes = probes.iter().map(|(ranges, wholes, parts)| Probe {
            numbers: Ranges::new(ranges),
            texts: Texts::new(wholes, parts),
        });
        Self { probes: probes.collect(), attentive, watchful }
    }

    #[inline(always)]
    pub(super) fn look_up<'i>(&'i self, probe: usize, value: Saved<'_>, turns: &mut Turns<'i, '_>) {
        let Some(probe) = self.probes.get(probe) else { return };
        match value {
            Saved::Int(number) => probe.numbers.look_up(number, turns),
            Saved::Bool(truth) => probe.numbers.look_up(truth.into(), turns),
            Saved::Float(bits) => probe.numbers.look_up(float_rank(f64::from_bits(bits)), turns),
            Saved::Text(text) => {
                probe
                    .texts
                    .look_up(text.as_plain().expect("a probe reads a field as it is"), turns);
            }
            Saved::Absent | Saved::Table(_) | Saved::Unlisted => {}
        }
    }
}

/// The union of some lists of rules. Mostly there is only one, which is then not copied.
pub(super) struct Turns<'i, 's> {
    only: &'i [u32],
    several: &'s mut Vec<u32>,
}

impl<'i, 's> Turns<'i, 's> {
    #[inline(always)]
    pub(super) fn new(scratch: &'s mut Vec<u32>) -> Self {
        scratch.clear();
        Self { only: &[], several: scratch }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, rules: &'i [u32]) {
        if self.only.is_empty() {
            self.only = rules;
        } else if !rules.is_empty() {
            add_further(self.several, rules);
        }
    }

    #[inline(always)]
    pub(super) fn in_order(self) -> &'s [u32]
    where
        'i: 's,
    {
        if self.several.is_empty() {
            return self.only;
        }
        add_further(self.several, self.only);
        self.several.sort_unstable();
        self.several.dedup();
        self.several
    }
}

/// The list never holds many more than there are rules, however often a long text finds the same.
fn add_further(several: &mut Vec<u32>, rules: &[u32]) {
    if several.len() + rules.len() > several.capacity() {
        several.sort_unstable();
        several.dedup();
    }
    several.extend_from_slice(rules);
}
