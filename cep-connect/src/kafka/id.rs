//! Ids of outputs. Users store them, so no release may change what is hashed: see `docs/kafka.md`.

use std::fmt;

use cep_runtime::{Events, Output, Pattern, RunView};
use sha2::{Digest, Sha256};

use super::Partition;
use super::checkpoint::with_length;

/// Names an output by its kind, the pattern, the topic, the partition, and the offset and stage of
/// each of its events. It is the same on every replay and in every release, and shows as 32 hex digits.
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

/// Makes the ids of one pattern on one partition.
pub(super) struct Ids<P: Pattern> {
    prefix: Sha256,
    offset_of: fn(&P::Event) -> i64,
}

impl<P: Pattern> Ids<P> {
    pub(super) fn new(pattern: &P, partition: &Partition, offset_of: fn(&P::Event) -> i64) -> Self {
        let prefix = Sha256::new()
            .chain_update(pattern.fingerprint().to_le_bytes())
            .chain_update(with_length(&partition.topic))
            .chain_update(partition.number.to_le_bytes());
        Self { prefix, offset_of }
    }

    pub(super) fn of(&self, output: &Output<'_, P>) -> OutputId {
        let of_run = |kind, events: Events<'_, P>| self.hash(kind, events);
        match output {
            Output::Match(run) => of_run("match", run.events()),
            Output::Timeout(run) => of_run("timeout", run.events()),
            Output::Dropped(run, _) => of_run("dropped", run.events()),
            Output::Late(event) => self.hash("late", [("", event)]),
            Output::Rejected(event, _) => self.hash("rejected", [("", event)]),
            Output::Forgotten(event, _) => self.hash("forgotten", [("", *event)]),
            _ => unreachable!("cep-runtime is pinned to a version with no other output"),
        }
    }

    fn hash<'a>(
        &self,
        kind: &str,
        events: impl IntoIterator<Item = (&'a str, &'a P::Event)>,
    ) -> OutputId {
        let mut hash = self.prefix.clone().chain_update(with_length(kind));
        for (stage, event) in events {
            hash.update(with_length(stage));
            hash.update((self.offset_of)(event).to_le_bytes());
        }
        let digest = hash.finalize();
        OutputId(std::array::from_fn(|place| digest[place]))
    }
}
