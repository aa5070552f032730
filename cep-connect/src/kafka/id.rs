//! Ids of outputs. Users store them, so no release may change what is hashed: see `docs/kafka.md`.

use std::fmt;

use cep_runtime::__private::prelude::Saved;
use cep_runtime::__private::{Kind, Outlined};
use cep_runtime::{Rules, Timestamp};
use sha2::{Digest, Sha256};

use super::Partition;
use super::checkpoint::with_length;
use super::twins::{self, Moment, Twins};

/// Stands where a lone pattern has its fingerprint, so that a rule keeps its ids when others change.
const SET: [u8; 8] = *b"ruleset\0";
const END_OF_KEY: u8 = 0;

/// Names an output among all those of its topic. It is the same on every replay and in every release,
/// and shows as 32 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OutputId([u8; 16]);

impl OutputId {
    /// The bytes, in the order in which they show.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }
}

impl fmt::Display for OutputId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for OutputId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OutputId({self})")
    }
}

/// Makes the ids of one partition.
pub(super) struct Ids<P: Rules> {
    prefix: Sha256,
    basis: Basis<P>,
    pub(super) twins: Twins,
}

/// What tells outputs apart.
enum Basis<P: Rules> {
    /// The events of a lone pattern carry their offsets.
    Offsets(fn(&P::Event) -> i64),
    /// In a set they need not, and those that a rule emits cannot.
    EventTime,
    ProcessingTime,
}

impl<P: Rules> Ids<P> {
    pub(super) fn new(
        rules: &P,
        partition: &Partition,
        offset_of: fn(&P::Event) -> i64,
        twins: Twins,
    ) -> Self {
        let (start, basis) = match rules.__fingerprint() {
            Some(fingerprint) => (fingerprint.to_le_bytes(), Basis::Offsets(offset_of)),
            None if rules.__timing().is_processing => (SET, Basis::ProcessingTime),
            None => (SET, Basis::EventTime),
        };
        let prefix = Sha256::new()
            .chain_update(start)
            .chain_update(with_length(&partition.topic))
            .chain_update(partition.number.to_le_bytes());
        Self { prefix, basis, twins }
    }

    /// For a set whose rules have changed.
    pub(super) fn adopt(&mut self, rules: &P) {
        if rules.__fingerprint().is_none() {
            let is_processing = rules.__timing().is_processing;
            self.basis = if is_processing { Basis::ProcessingTime } else { Basis::EventTime };
        }
    }

    /// `offset` is that of the last message read.
    pub(super) fn of(&mut self, output: &P::Output<'_>, offset: i64) -> OutputId {
        let outline = output.outline();
        let mut hash = self.prefix.clone().chain_update(with_length(name_of(outline.kind)));
        if let Basis::Offsets(offset_of) = self.basis {
            output.visit_events(&mut |stage, _, event| {
                let event = event.downcast_ref().expect("a lone pattern has one type of event");
                hash.update(with_length(stage));
                hash.update(offset_of(event).to_le_bytes());
            });
            return OutputId(cut(hash));
        }

        let has_event_time = matches!(self.basis, Basis::EventTime);
        let time = outline.time.filter(|_| has_event_time);
        let moment = time.map_or(Moment::Offset(offset), Moment::Time);
        hash.update(with_length(outline.rule.unwrap_or_default()));
        hash.update(moment.to_bytes());
        output.save_key(&mut |part| add_key_part(&mut hash, part));
        hash.update([END_OF_KEY]);
        output.visit_events(&mut |stage, time, _| {
            hash.update(with_length(stage));
            hash.update(
                time.filter(|_| has_event_time).map_or(0, Timestamp::as_nanos).to_le_bytes(),
            );
        });
        let digest = cut(hash);
        let number = self.twins.number(moment, digest);
        OutputId(cut(Sha256::new().chain_update(digest).chain_update(number.to_le_bytes())))
    }
}

fn name_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Match => "match",
        Kind::Timeout => "timeout",
        Kind::Dropped => "dropped",
        Kind::Late => "late",
        Kind::Rejected => "rejected",
        Kind::Forgotten => "forgotten",
        Kind::Abandoned => "abandoned",
    }
}

fn add_key_part(hash: &mut Sha256, part: Saved<'_>) {
    let (tag, bytes) = match part {
        Saved::Absent | Saved::Unlisted | Saved::Table(_) => (1, Vec::new()),
        Saved::Bool(value) => (2, vec![value.into()]),
        Saved::Int(value) => (3, value.to_le_bytes().into()),
        Saved::Float(bits) => (4, bits.to_le_bytes().into()),
        Saved::Text(text) => (5, with_length(&String::from_iter(text.chars()))),
    };
    hash.update([tag]);
    hash.update(bytes);
}

fn cut(hash: Sha256) -> twins::Digest {
    let digest = hash.finalize();
    std::array::from_fn(|place| digest[place])
}
