//! How far a partition has been read, and whether its log is still the one that was read.
//!
//! A log that was cut short and has grown again has other messages at the same offsets. So a new owner
//! reads the last message once more, and compares. A leader epoch would show less, as a topic that is made
//! anew starts its epochs again, and rdkafka has no safe way to read or give one.

use rdkafka::Message;

/// Tells a message from another at its offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Landmark {
    pub(super) offset: i64,
    pub(super) checksum: u32,
}

impl Landmark {
    /// Checkpoints hold the checksum, so no release may change what goes into it.
    fn of(message: &impl Message) -> Self {
        let mut sum = crc32fast::Hasher::new();
        sum.update(&message.timestamp().to_millis().unwrap_or(-1).to_le_bytes());
        sum.update(message.key().unwrap_or_default());
        sum.update(message.payload().unwrap_or_default());
        Self { offset: message.offset(), checksum: sum.finalize() }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Arrival {
    New,
    /// It has been read before.
    Known,
    /// The part that has been read did not have this message.
    Changed,
}

#[derive(Default)]
pub(super) struct Bookmark {
    /// The offset to go on from. `None` until the first message, wherever the partition begins.
    next: Option<i64>,
    last: Option<Landmark>,
    /// Whether the last message is yet to be read again.
    is_in_doubt: bool,
}

impl Bookmark {
    pub(super) fn new(next: i64, last: Option<Landmark>) -> Self {
        Self { next: Some(next), last, is_in_doubt: last.is_some() }
    }

    pub(super) fn next(&self) -> Option<i64> {
        self.next
    }

    pub(super) fn last(&self) -> Option<Landmark> {
        self.last
    }

    /// The offset of the last message. Unlike `next`, it does not depend on when the client passes markers.
    pub(super) fn last_read(&self) -> i64 {
        self.last.map_or(-1, |last| last.offset)
    }

    /// The offset from which the client has to read.
    pub(super) fn start(&self) -> Option<i64> {
        self.last.map(|last| last.offset).or(self.next)
    }

    pub(super) fn has_reached(&self, end: i64) -> bool {
        !self.is_in_doubt && self.next >= Some(end)
    }

    pub(super) fn judge(&mut self, message: &impl Message) -> Arrival {
        let offset = message.offset();
        if Some(offset) < self.start() {
            return Arrival::Known;
        }
        // If the last message does not come again, compaction has removed it.
        self.is_in_doubt = false;
        if Some(offset) >= self.next {
            (self.next, self.last) = (Some(offset + 1), Some(Landmark::of(message)));
            return Arrival::New;
        }
        if self.last == Some(Landmark::of(message)) { Arrival::Known } else { Arrival::Changed }
    }

    /// Follows the client past offsets that no message has. Says whether that moved the bookmark.
    pub(super) fn pass_to(&mut self, position: i64) -> bool {
        self.is_in_doubt &= Some(position) <= self.start();
        let moves = Some(position) > self.next;
        self.next = self.next.max(Some(position));
        moves
    }

    /// Retention has removed all before `first`.
    pub(super) fn forget_before(&mut self, first: i64) {
        if self.last.take_if(|last| last.offset < first).is_some() {
            self.is_in_doubt = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use rdkafka::Timestamp;
    use rdkafka::message::OwnedMessage;

    use super::*;

    fn message(offset: i64, payload: &str, millis: i64) -> OwnedMessage {
        let time = Timestamp::CreateTime(millis);
        OwnedMessage::new(Some(payload.into()), None, "orders".into(), time, 0, offset, None)
    }

    #[test]
    fn only_the_last_message_may_come_before_the_next_offset() {
        // Offset 11 was the marker of a transaction.
        let last = Some(Landmark::of(&message(10, "a", 5)));
        for (offset, payload, millis, expected) in [
            (10, "a", 5, Arrival::Known),
            (10, "b", 5, Arrival::Changed),
            (10, "a", 6, Arrival::Changed),
            (11, "a", 5, Arrival::Changed),
            (12, "b", 6, Arrival::New),
        ] {
            let mut bookmark = Bookmark::new(12, last);
            assert!(!bookmark.has_reached(12));
            assert_eq!(bookmark.judge(&message(offset, payload, millis)), expected);
            assert!(bookmark.has_reached(12));
        }
    }
}
