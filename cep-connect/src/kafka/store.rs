//! Where checkpoints are kept.

use std::fmt;

use super::BoxError;

/// One partition, as one consumer group reads it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Partition {
    /// The consumer group's id.
    pub group: String,
    /// The topic's name.
    pub topic: String,
    /// The partition's number in the topic.
    pub number: i32,
}

impl Partition {
    /// Names a partition.
    pub fn new(group: &str, topic: &str, number: i32) -> Self {
        Self { group: group.into(), topic: topic.into(), number }
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "partition {} of {:?} in group {:?}", self.number, self.topic, self.group)
    }
}

/// Keeps a *checkpoint* for each partition: bytes that hold a snapshot and the offset to go on from.
/// Every member of the group has to see the same store.
pub trait Store {
    /// The checkpoint that was saved with the greatest offset, and of those the latest. `None` only
    /// if there has never been one, for the partition is then read from its beginning.
    fn load(&mut self, partition: &Partition) -> Result<Option<Vec<u8>>, BoxError>;

    /// Keeps a checkpoint, wholly or not at all, and durably by the time that it returns.
    ///
    /// A member that has stalled may save after the partition's new owner has. So an `offset` below
    /// that of the stored checkpoint is no error, and must not change what `load` gives.
    fn save(
        &mut self,
        partition: &Partition,
        offset: i64,
        checkpoint: &[u8],
    ) -> Result<(), BoxError>;
}
