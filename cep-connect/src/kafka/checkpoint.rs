//! What a store holds. `docs/kafka.md` gives the format.
//!
//! The magic, the version and the checksum keep their places in every version, so that damage can be
//! told from a later release.

use super::Partition;

const MAGIC: &[u8] = b"CEPKAFKA";
const VERSION: u16 = 1;

/// A matcher that has had every message before `offset`, and none after.
#[derive(Debug, PartialEq)]
pub(super) struct Checkpoint<'a> {
    pub(super) offset: i64,
    pub(super) snapshot: &'a [u8],
}

impl<'a> Checkpoint<'a> {
    pub(super) fn to_bytes(&self, partition: &Partition) -> Vec<u8> {
        let mut bytes = [
            MAGIC,
            &VERSION.to_le_bytes(),
            &self.offset.to_le_bytes(),
            &partition.number.to_le_bytes(),
            &with_length(&partition.group),
            &with_length(&partition.topic),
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
        let (owner, checkpoint) = Self::from_body(body).ok_or(damaged)?;
        if owner != *partition {
            return Err(format!("it belongs to {owner}"));
        }
        Ok(checkpoint)
    }

    fn from_body(mut body: &'a [u8]) -> Option<(Partition, Self)> {
        let offset = i64::from_le_bytes(take(&mut body)?);
        let number = i32::from_le_bytes(take(&mut body)?);
        let partition = Partition::new(take_text(&mut body)?, take_text(&mut body)?, number);
        (offset >= 0).then_some((partition, Self { offset, snapshot: body }))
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

    const SOUND: Checkpoint<'_> = Checkpoint { offset: 42, snapshot: b"state" };

    fn partition() -> Partition {
        Partition::new("billing", "orders", 3)
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let bytes = SOUND.to_bytes(&partition());
        assert_eq!(Checkpoint::from_bytes(&bytes, &partition()), Ok(SOUND));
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
        let bytes = SOUND.to_bytes(&partition());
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
        let mut bytes = [MAGIC, &2_u16.to_le_bytes(), b"anything"].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        assert!(Checkpoint::from_bytes(&bytes, &partition()).unwrap_err().contains("version 2"));
    }
}
