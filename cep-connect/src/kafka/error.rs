use std::fmt;
use std::ops::Range;

use cep_runtime::snapshot;
use rdkafka::error::KafkaError;

use super::Partition;

/// What a decoder, a handler or a store fails with.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a [`Runner`](super::Runner) gave up. The next owner goes on from the last checkpoints.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A setting is missing, or is one that the runner cannot work with. The text says which.
    Config(String),
    /// The client failed in a way that trying again does not mend.
    Kafka(KafkaError),
    /// A broker refused the credentials or the SASL mechanism. The text is the client's.
    Authentication(String),
    /// A message did not decode, and the handler did not pass over it.
    #[non_exhaustive]
    Undecodable {
        /// Where the message is.
        partition: Partition,
        /// The message's offset.
        offset: i64,
        /// What the handler returned: by default, the decoder's error.
        cause: BoxError,
    },
    /// An event does not have its message's offset, or would lose it in a snapshot.
    #[non_exhaustive]
    OffsetNotKept {
        /// Where the message is.
        partition: Partition,
        /// The message's offset.
        offset: i64,
    },
    /// The handler failed.
    Handler(BoxError),
    /// The store failed.
    #[non_exhaustive]
    Store {
        /// Whose checkpoint was to be loaded or saved.
        partition: Partition,
        /// What the store returned.
        cause: BoxError,
    },
    /// What the store holds is damaged, of a later release, or of another partition.
    #[non_exhaustive]
    Checkpoint {
        /// Whose checkpoint it should be.
        partition: Partition,
        /// What is wrong with it.
        why: String,
    },
    /// A snapshot could not be made, or the stored one does not suit the matcher.
    #[non_exhaustive]
    Snapshot {
        /// Whose matcher it is.
        partition: Partition,
        /// What the matcher returned.
        cause: snapshot::Error,
    },
    /// The partition does not have the offset to go on from.
    #[non_exhaustive]
    OffsetGone {
        /// The partition.
        partition: Partition,
        /// The offset of the first message that has not been read.
        offset: i64,
        /// The offsets that the partition has.
        available: Range<i64>,
    },
    /// The partition has another message where one was read before.
    #[non_exhaustive]
    LogChanged {
        /// The partition.
        partition: Partition,
        /// The offset of that message.
        offset: i64,
    },
    /// The topic has more partitions than it had, and the handler did not
    /// [accept](super::Handler::accepts_added_partitions) that.
    #[non_exhaustive]
    PartitionsAdded {
        /// A partition from which keys may have moved.
        partition: Partition,
        /// How many the topic had.
        before: u32,
        /// How many it has.
        now: u32,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config(why) => f.write_str(why),
            Self::Kafka(cause) => write!(f, "the Kafka client failed: {cause}"),
            Self::Authentication(why) => write!(f, "the broker refused the login: {why}"),
            Self::LogChanged { partition, offset } => write!(
                f,
                "the message at offset {offset} of {partition} is not the one that was read before: \
                 the topic was cut short or made anew; remove its checkpoints to start again with an \
                 empty matcher"
            ),
            Self::PartitionsAdded { partition, before, now } => write!(
                f,
                "the topic has grown from {before} to {now} partitions, so open runs of {partition} \
                 may miss their events; to go on all the same, accept the added partitions"
            ),
            Self::Undecodable { partition, offset, cause } => {
                write!(f, "the message at offset {offset} of {partition} does not decode: {cause}")
            }
            Self::OffsetNotKept { partition, offset } => write!(
                f,
                "the event at offset {offset} of {partition} does not keep that offset; \
                 the decoder has to put it in a field that is serialised, and give it back in `offset`"
            ),
            Self::Handler(cause) => write!(f, "the handler failed: {cause}"),
            Self::Store { partition, cause } => {
                write!(f, "the store failed for {partition}: {cause}")
            }
            Self::Checkpoint { partition, why } => {
                write!(f, "cannot use the checkpoint of {partition}: {why}")
            }
            Self::Snapshot { partition, cause } => {
                write!(f, "cannot save or restore the matcher of {partition}: {cause}")
            }
            Self::OffsetGone { partition, offset, available: Range { start, end } } => {
                let why = if offset < start {
                    "messages were deleted before they were read"
                } else {
                    "the topic was cut short or made anew"
                };
                write!(
                    f,
                    "{partition} has to go on from offset {offset}, but has only {start}..{end}: \
                     {why}; remove its checkpoints to start again with an empty matcher"
                )
            }
        }
    }
}

impl std::error::Error for Error {}
