//! Making sure that the fields which a pattern reads come back as they were.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::discriminant;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec::Encoded;
use crate::image::Error;
use crate::pattern::{Pattern, Saved, routes_of};

/// Snapshots hold sums of these, so it may never change.
fn checksum(value: Saved<'_>) -> u32 {
    match value {
        Saved::Absent | Saved::Table(_) | Saved::Unlisted => 0,
        Saved::Bool(value) => 1 + u32::from(value),
        Saved::Int(number) => crc32fast::hash(&number.to_le_bytes()),
        Saved::Float(bits) => crc32fast::hash(&bits.to_le_bytes()),
        Saved::Text(text) => crc32fast::hash(String::from(text).as_bytes()),
    }
}

/// For each field that the pattern reads, a sum over the events in any order.
pub(super) fn checksums<'e, P: Pattern>(
    pattern: &P,
    events: impl Iterator<Item = &'e P::Event>,
) -> BTreeMap<String, u32> {
    let mut sums = BTreeMap::<&str, u32>::new();
    for event in events {
        pattern.save_fields(event, |name, value| {
            let sum = sums.entry(name).or_default();
            *sum = sum.wrapping_add(checksum(value));
        });
    }
    sums.into_iter().map(|(name, sum)| (name.into(), sum)).collect()
}

/// Refuses an event that a restored pattern would see as another.
pub(super) fn encode<P>(pattern: &P, event: &P::Event) -> Result<Encoded, Error>
where
    P: Pattern<Event: Serialize + DeserializeOwned>,
{
    let (encoded, copy) = Encoded::checked(event)?;
    let [ours, theirs] = [event, &copy].map(|event| {
        let mut fields = Vec::new();
        pattern.save_fields(event, |name, value| fields.push((name, checksum(value))));
        fields
    });
    let has_same_key = |route| pattern.identity(event, route) == pattern.identity(&copy, route);
    let lost = if discriminant(event) != discriminant(&copy) {
        "variant".into()
    } else if let Some((name, _)) = ours.iter().find(|field| !theirs.contains(field)) {
        format!("`{name}`")
    } else if pattern.time(event) != pattern.time(&copy) {
        "time".into()
    } else if !(routes_of(pattern, event).eq(routes_of(pattern, &copy))
        && routes_of(pattern, event).all(has_same_key))
    {
        "key".into()
    } else {
        return Ok(encoded);
    };
    let name = core::any::type_name::<P::Event>();
    Err(Error::Value(format!(
        "a `{name}` would be restored with another {lost}, as its serde form does not keep that"
    )))
}
