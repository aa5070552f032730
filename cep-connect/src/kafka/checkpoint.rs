//! What a store holds. `docs/formats.md` gives the format.
//!
//! The magic, the version and the checksum keep their places in every version, so that damage can be
//! told from a later release.

use cep_runtime::TimeDelta;

use super::Partition;
use super::bookmark::Landmark;
use super::twins::{Moment, Twins};

const MAGIC: &[u8] = b"CEPKAFKA";
const VERSION: u16 = 2;
/// Stands for the delay of a partition that is not live.
const NO_DELAY: i64 = i64::MIN;

/// A matcher that has had every message before `offset`, and none after.
#[derive(Debug, PartialEq)]
pub(super) struct Checkpoint<'a> {
    pub(super) offset: i64,
    /// The last message that was read.
    pub(super) last: Option<Landmark>,
    /// How many partitions the topic had.
    pub(super) partitions: Option<u32>,
    /// The delay of the partition's events, if it was live.
    pub(super) delay: Option<TimeDelta>,
    pub(super) twins: Twins,
    pub(super) snapshot: &'a [u8],
}

impl<'a> Checkpoint<'a> {
    pub(super) fn to_bytes(&self, partition: &Partition) -> Vec<u8> {
        let last = self.last.unwrap_or(Landmark { offset: -1, checksum: 0 });
        let twins = Vec::from_iter(self.twins.0.iter().flat_map(|((moment, digest), count)| {
            [&moment.to_bytes()[..], digest, &count.to_le_bytes()].concat()
        }));
        let mut bytes = [
            MAGIC,
            &VERSION.to_le_bytes(),
            &self.offset.to_le_bytes(),
            &partition.number.to_le_bytes(),
            &with_length(&partition.group),
            &with_length(&partition.topic),
            &last.offset.to_le_bytes(),
            &last.checksum.to_le_bytes(),
            &self.partitions.unwrap_or(0).to_le_bytes(),
            &self.delay.map_or(NO_DELAY, TimeDelta::as_millis).to_le_bytes(),
            &(self.twins.0.len() as u64).to_le_bytes(),
            &twins,
            self.snapshot,
        ]
        .concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub(super) fn from_bytes(bytes: &'a [u8], partition: &Partition) -> Result<Self, String> {
        if bytes.iter().zip(MAGIC).any(|(found, wanted)| found != wanted) {
            return Err("it is not a checkpoint".into());
        }
        let damaged = "it is damaged or cut short";
        let (version, body) = checked(bytes).ok_or(damaged)?;
        if version > VERSION {
            return Err(format!(
                "it is in version {version} of the format, and this release reads up to version {VERSION}"
            ));
        }
        let (owner, checkpoint) = Self::from_body(version, body).ok_or(damaged)?;
        if owner != *partition {
            return Err(format!("it belongs to {owner}"));
        }
        Ok(checkpoint)
    }

    fn from_body(version: u16, mut body: &'a [u8]) -> Option<(Partition, Self)> {
        let offset = i64::from_le_bytes(take(&mut body)?);
        let number = i32::from_le_bytes(take(&mut body)?);
        let partition = Partition::new(take_text(&mut body)?, take_text(&mut body)?, number);
        let (mut last, mut partitions, mut delay) = (None, None, None);
        let mut twins = Twins::default();
        if version >= 2 {
            let landmark = Landmark {
                offset: i64::from_le_bytes(take(&mut body)?),
                checksum: u32::from_le_bytes(take(&mut body)?),
            };
            last = Some(landmark).filter(|it| (0..offset).contains(&it.offset));
            partitions = Some(u32::from_le_bytes(take(&mut body)?)).filter(|&count| count > 0);
            let millis = i64::from_le_bytes(take(&mut body)?);
            delay = (millis != NO_DELAY).then(|| TimeDelta::from_millis(millis));
            for _ in 0..u64::from_le_bytes(take(&mut body)?) {
                let key = (Moment::from_bytes(take(&mut body)?)?, take(&mut body)?);
                twins.0.insert(key, u64::from_le_bytes(take(&mut body)?));
            }
        }
        let checkpoint = Self { offset, last, partitions, delay, twins, snapshot: body };
        (offset >= 0).then_some((partition, checkpoint))
    }
}

/// Text as checkpoints, ids and the names of folders all take it.
pub(super) fn with_length(text: &str) -> Vec<u8> {
    [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
}

/// The version and the body, if the checksum is right.
fn checked(bytes: &[u8]) -> Option<(u16, &[u8])> {
    let (covered, checksum) = bytes.split_last_chunk()?;
    let mut body = covered.strip_prefix(MAGIC)?;
    let version = u16::from_le_bytes(take(&mut body)?);
    (version > 0 && crc32fast::hash(covered).to_le_bytes() == *checksum).then_some((version, body))
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let length = u32::from_le_bytes(take(bytes)?).try_into().ok()?;
    str::from_utf8(bytes.split_off(..length)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sound() -> Checkpoint<'static> {
        let moments = [Moment::Offset(40), Moment::Time(cep_runtime::Timestamp::from_secs(-1))];
        Checkpoint {
            offset: 42,
            last: Some(Landmark { offset: 40, checksum: 7 }),
            partitions: Some(4),
            delay: Some(TimeDelta::from_millis(-20)),
            twins: Twins(moments.map(|it| ((it, [9; 16]), 2)).into()),
            snapshot: b"state",
        }
    }

    fn partition() -> Partition {
        Partition::new("billing", "orders", 3)
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let bytes = sound().to_bytes(&partition());
        assert_eq!(Checkpoint::from_bytes(&bytes, &partition()), Ok(sound()));
        for place in 0..bytes.len() {
            let cut = Checkpoint::from_bytes(&bytes[..place], &partition());
            assert_eq!(cut.unwrap_err(), "it is damaged or cut short");
            for bit in 0..8 {
                let mut flipped = bytes.clone();
                flipped[place] ^= 1 << bit;
                let why = Checkpoint::from_bytes(&flipped, &partition()).unwrap_err();
                assert!(why.contains(if place < 8 { "not a checkpoint" } else { "damaged" }));
            }
        }
    }

    #[test]
    fn another_group_topic_or_number_is_refused() {
        let bytes = sound().to_bytes(&partition());
        for (group, topic, number) in
            [("audit", "orders", 3), ("billing", "Orders", 3), ("billing", "orders", 4)]
        {
            assert_eq!(
                Checkpoint::from_bytes(&bytes, &Partition::new(group, topic, number)).unwrap_err(),
                r#"it belongs to partition 3 of "orders" in group "billing""#
            );
        }
    }

    #[test]
    fn a_later_version_is_told_from_damage() {
        let mut bytes = [MAGIC, &3_u16.to_le_bytes(), b"anything"].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        assert!(Checkpoint::from_bytes(&bytes, &partition()).unwrap_err().contains("version 3"));
    }
}
