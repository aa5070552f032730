//! Reading an event whose type has gained or lost fields since it was saved.
//!
//! serde tells of a missing field only by its name, and under `tag` or `flatten` it never asks for the
//! field's type. So each map of the tree is tried with each of some *blanks*. A blank is put in twice:
//! only the struct that has the field, and can read that blank, then speaks of a duplicate.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use alloc::{format, vec};

use ciborium::Value;
use serde::de::DeserializeOwned;

use super::{Encoded, Fault, read};
use crate::image::Error;

type Pairs = Vec<(Value, Value)>;

/// Bounds the work on a tree in which no blank helps.
const MOST_FIELDS: usize = 4_096;

#[derive(Default)]
pub(crate) struct Mender {
    /// For each field that was missing, the number of its map and the blank that it took last.
    blanks: BTreeMap<&'static str, (usize, Value)>,
}

impl Mender {
    /// Gives the value, and the names of the fields that got a blank.
    pub(crate) fn decode<T: DeserializeOwned>(
        &mut self,
        encoded: &Encoded,
    ) -> Result<(T, Vec<&'static str>), Error> {
        let mut filled = Vec::new();
        let value = encoded.decode_with(|mut tree| {
            loop {
                match read::value(&tree) {
                    Err(Fault::MissingField(name)) if filled.len() < MOST_FIELDS => {
                        self.fill::<T>(&mut tree, name)?;
                        filled.push(name);
                    }
                    Err(Fault::UnknownField(name)) if remove::<T>(&mut tree, &name) => {}
                    outcome => return outcome,
                }
            }
        })?;
        Ok((value, filled))
    }

    fn fill<T: DeserializeOwned>(
        &mut self,
        tree: &mut Value,
        name: &'static str,
    ) -> Result<(), Fault> {
        if let Some((map, blank)) = self.blanks.get(name)
            && insert::<T>(tree, *map, name, blank.clone()).is_some()
        {
            return Ok(());
        }
        let maps = (0..).take_while(|&map| nth_map(tree, &mut { map }).is_some()).count();
        let mut trials = (0..maps).flat_map(|map| blanks().map(move |blank| (map, blank)));
        let found =
            trials.find_map(|(map, blank)| Some((map, insert::<T>(tree, map, name, blank)?)));
        let unknown = || {
            Fault::Other(format!(
                "it was saved without `{name}`; give that field `#[serde(default)]`"
            ))
        };
        self.blanks.insert(name, found.ok_or_else(unknown)?);
        Ok(())
    }
}

/// Between them they serve each type of the language, in the Rust types that are common for it.
fn blanks() -> impl Iterator<Item = Value> {
    let zeros = |names: [&str; 2]| Value::Map(names.map(|name| (name.into(), 0.into())).into());
    let plain = [Value::Null, false.into(), 0.into(), Value::Array(vec![]), Value::Map(vec![])];
    let times = [zeros(["secs", "nanos"]), zeros(["secs_since_epoch", "nanos_since_epoch"])];
    let texts = [
        "",
        "0",
        "0.0.0.0",
        "::",
        "0.0.0.0:0",
        "00000000-0000-0000-0000-000000000000",
        "1970-01-01T00:00:00Z",
        "1970-01-01T00:00:00",
        "1970-01-01",
        "PT0S",
    ];
    let pair = Value::Array(vec![0.into(), 0.into()]);
    plain.into_iter().chain(times).chain(texts.map(Value::from)).chain([pair])
}

/// Adds a field to a map if the type wants it there. Gives the blank that it took.
fn insert<T: DeserializeOwned>(
    tree: &mut Value,
    map: usize,
    name: &str,
    blank: Value,
) -> Option<Value> {
    let pairs = nth_map(tree, &mut { map }).filter(|it| position(it, name).is_none())?;
    let length = pairs.len();
    pairs.extend([(name.into(), blank.clone()), (name.into(), blank.clone())]);
    let fault = read::value::<T>(tree).err();
    let is_wanted = matches!(fault, Some(Fault::DuplicateField(found)) if found == name);
    nth_map(tree, &mut { map })?.truncate(length + usize::from(is_wanted));
    match fault {
        Some(Fault::UnknownVariant(tried, [first, ..]))
            if tried.is_empty() && !first.is_empty() =>
        {
            insert::<T>(tree, map, name, (*first).into())
        }
        _ => is_wanted.then_some(blank),
    }
}

/// For `deny_unknown_fields`. The map that has to lose the field is the one in which another name for it
/// changes what serde says.
fn remove<T: DeserializeOwned>(tree: &mut Value, name: &str) -> bool {
    const PROBE: &str = "\0";
    for map in 0.. {
        let Some(pairs) = nth_map(tree, &mut { map }) else { break };
        let Some(at) = position(pairs, name) else { continue };
        pairs[at].0 = PROBE.into();
        let is_it = matches!(read::value::<T>(tree), Err(Fault::UnknownField(it)) if it == PROBE);
        let Some(pairs) = nth_map(tree, &mut { map }) else { break };
        if is_it {
            pairs.remove(at);
            return true;
        }
        pairs[at].0 = name.into();
    }
    false
}

fn position(pairs: &Pairs, name: &str) -> Option<usize> {
    pairs.iter().position(|(key, _)| key.as_text() == Some(name))
}

/// The map that comes after `skip` others, each before those inside it.
fn nth_map<'a>(tree: &'a mut Value, skip: &mut usize) -> Option<&'a mut Pairs> {
    match tree {
        Value::Map(pairs) => match skip.checked_sub(1) {
            None => Some(pairs),
            Some(left) => {
                *skip = left;
                pairs.iter_mut().find_map(|(_, value)| nth_map(value, skip))
            }
        },
        Value::Array(parts) => parts.iter_mut().find_map(|part| nth_map(part, skip)),
        _ => None,
    }
}
