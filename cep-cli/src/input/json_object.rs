//! A JSON object whose values are not yet parsed, and paths into it.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::names;

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
pub struct Text<'j>(#[serde(borrow)] pub Cow<'j, str>);

pub struct Object<'j>(Vec<(Text<'j>, &'j RawValue)>);

impl<'j> Object<'j> {
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.0.iter().map(|(Text(name), _)| &name[..])
    }

    /// The value at a path such as `items.0.id`. A member's own name may have dots too.
    pub fn find(&self, path: &str) -> Option<&'j RawValue> {
        self.member(path).or_else(|| {
            let mut splits = path.match_indices('.').map(|(at, _)| (&path[..at], &path[at + 1..]));
            splits.find_map(|(name, rest)| descend(self.member(name)?, rest))
        })
    }

    /// Of two with one name the later counts, as in most readers of JSON.
    fn member(&self, name: &str) -> Option<&'j RawValue> {
        let from_end = names::find(name, self.names().rev())?;
        Some(self.0[self.0.len() - 1 - from_end].1)
    }

    /// Its only member, if that is an object.
    pub fn only_object(&self) -> Option<(&str, Self)> {
        let [(Text(name), value)] = &self.0[..] else { return None };
        Some((name, serde_json::from_str(value.get()).ok()?))
    }
}

fn descend<'j>(value: &'j RawValue, path: &str) -> Option<&'j RawValue> {
    if !value.get().starts_with('[') {
        return serde_json::from_str::<Object<'j>>(value.get()).ok()?.find(path);
    }
    let (index, rest) = path.split_once('.').map_or((path, None), |(it, rest)| (it, Some(rest)));
    let items: Vec<&RawValue> = serde_json::from_str(value.get()).ok()?;
    let item = *items.get(index.parse::<usize>().ok()?)?;
    rest.map_or(Some(item), |rest| descend(item, rest))
}

impl<'j> Deserialize<'j> for Object<'j> {
    fn deserialize<D: Deserializer<'j>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members)
    }
}

struct Members;

impl<'j> Visitor<'j> for Members {
    type Value = Object<'j>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'j>>(self, mut map: A) -> Result<Object<'j>, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Object)
    }
}
