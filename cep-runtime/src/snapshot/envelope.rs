//! The frame around a snapshot's body. It is the same in every version, so that damage can be told
//! from a newer version. `docs/formats.md` gives the format.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec::from_bytes;
use crate::image::{Error, VERSION};

const MAGIC: [u8; 8] = *b"CEPSNAP\0";
const HEADER: usize = 28;
const CHECKSUM: usize = 4;

/// What a snapshot is of.
#[derive(Clone, Copy)]
pub enum Subject {
    /// A matcher of the pattern with this fingerprint.
    Matcher(u64),
    /// A set of cep-dynamic.
    Set,
    /// The matcher of a `ruleset`, or of such a set.
    SetMatcher,
}

impl Subject {
    fn kind_and_fingerprint(self) -> (u16, u64) {
        match self {
            Self::Matcher(fingerprint) => (1, fingerprint),
            Self::Set => (2, 0),
            Self::SetMatcher => (3, 0),
        }
    }
}

/// Whether the bytes say that they are of this kind, whichever the pattern.
pub fn is_of(subject: Subject, bytes: &[u8]) -> bool {
    bytes
        .get(MAGIC.len() + 2..)
        .is_some_and(|rest| rest.starts_with(&subject.kind_and_fingerprint().0.to_le_bytes()))
}

pub fn seal(subject: Subject, body: &impl Serialize) -> Result<Vec<u8>, Error> {
    let (kind, fingerprint) = subject.kind_and_fingerprint();
    let mut bytes = [
        &MAGIC[..],
        &VERSION.to_le_bytes(),
        &kind.to_le_bytes(),
        &fingerprint.to_le_bytes(),
        &[0; 8],
    ]
    .concat();
    ciborium::into_writer(body, &mut bytes).map_err(|error| match error {
        ciborium::ser::Error::Value(why) => Error::Value(why),
        other => Error::Value(other.to_string()),
    })?;
    let length = (bytes.len() - HEADER) as u64;
    bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(Error::Cut)?;
    *bytes = rest;
    Ok(*taken)
}

pub fn open<T: DeserializeOwned>(subject: Subject, bytes: &[u8]) -> Result<T, Error> {
    let (fingerprint, body) = unframe(subject, bytes)?;
    if fingerprint != subject.kind_and_fingerprint().1 {
        return Err(Error::OtherPattern);
    }
    read(body)
}

/// For a matcher of any pattern. Also gives the fingerprint.
pub(super) fn open_matcher<T: DeserializeOwned>(bytes: &[u8]) -> Result<(u64, T), Error> {
    let (fingerprint, body) = unframe(Subject::Matcher(0), bytes)?;
    Ok((fingerprint, read(body)?))
}

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T, Error> {
    from_bytes(body).map_err(|why| why.map_or(Error::Damaged, Error::Value))
}

/// The fingerprint and the body, if the frame is sound and of the subject's kind.
fn unframe(subject: Subject, bytes: &[u8]) -> Result<(u64, &[u8]), Error> {
    if bytes.iter().zip(&MAGIC).any(|(found, wanted)| found != wanted) {
        return Err(Error::NotASnapshot);
    }
    let rest = &mut &bytes[..];
    take::<8>(rest)?;
    let (version, kind) = (u16::from_le_bytes(take(rest)?), u16::from_le_bytes(take(rest)?));
    let (fingerprint, length) = (u64::from_le_bytes(take(rest)?), u64::from_le_bytes(take(rest)?));
    let length = usize::try_from(length).map_err(|_| Error::Cut)?;
    let body = rest.split_off(..length).ok_or(Error::Cut)?;
    let checksum = u32::from_le_bytes(take::<CHECKSUM>(rest)?);

    if !rest.is_empty() || checksum != crc32fast::hash(&bytes[..HEADER + length]) || version == 0 {
        return Err(Error::Damaged);
    }
    if version > VERSION {
        return Err(Error::NewerVersion(version));
    }
    let wanted = subject.kind_and_fingerprint();
    if kind != wanted.0 {
        let [found, wanted] = [kind, wanted.0].map(|kind| match kind {
            1 => "matcher",
            2 => "set of patterns",
            _ => "matcher of several rules",
        });
        return Err(Error::Unsuitable(format!("the snapshot is of a {found}, not of a {wanted}")));
    }
    Ok((fingerprint, body))
}
