//! Offsets of partitions, to and from the client's lists.

use rdkafka::error::KafkaResult;
use rdkafka::{Offset, TopicPartitionList};

/// An offset for each of some partitions' numbers.
pub(super) type Offsets = Vec<(i32, i64)>;

pub(super) fn list(
    topic: &str,
    items: impl Iterator<Item = (i32, Offset)>,
) -> KafkaResult<TopicPartitionList> {
    let mut list = TopicPartitionList::new();
    for (number, offset) in items {
        list.add_partition(topic, number).set_offset(offset)?;
    }
    Ok(list)
}

pub(super) fn known(list: &TopicPartitionList) -> Offsets {
    let known = list.elements().into_iter().filter_map(|it| match (it.error(), it.offset()) {
        (Ok(()), Offset::Offset(offset)) => Some((it.partition(), offset)),
        _ => None,
    });
    known.collect()
}
