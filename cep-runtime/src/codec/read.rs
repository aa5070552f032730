//! From a tree to its value.

use alloc::string::ToString;

use ciborium::Value;
use serde::de::value::{
    BorrowedStrDeserializer, MapAccessDeserializer, MapDeserializer, SeqDeserializer,
};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::{Fault, SOME};

pub(super) fn value<T: DeserializeOwned>(tree: &Value) -> Result<T, Fault> {
    T::deserialize(Reader::new(tree))
}

#[derive(Clone, Copy)]
struct Reader<'de> {
    tree: &'de Value,
    /// JSON has every key as text, so a type may write a number there and read text, or the reverse.
    is_key: bool,
}

impl<'de> Reader<'de> {
    fn new(tree: &'de Value) -> Self {
        Self { tree, is_key: false }
    }
}

fn pairs<'de>(
    pairs: &'de [(Value, Value)],
) -> MapDeserializer<'de, impl Iterator<Item = (Reader<'de>, Reader<'de>)>, Fault> {
    let each = pairs.iter().map(|(key, it)| (Reader { tree: key, is_key: true }, Reader::new(it)));
    MapDeserializer::new(each)
}

fn integer<'de, V: Visitor<'de>>(number: i128, visitor: V) -> Result<V::Value, Fault> {
    match (u64::try_from(number), i64::try_from(number)) {
        (Ok(number), _) => visitor.visit_u64(number),
        (_, Ok(number)) => visitor.visit_i64(number),
        _ => visitor.visit_i128(number),
    }
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.tree.as_text().filter(|_| self.is_key).and_then(|it| it.parse().ok()) {
                Some(number) => integer(number, visitor),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> IntoDeserializer<'de, Fault> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let strange = || Fault::Other("it holds a kind of CBOR that no snapshot has".into());
        match self.tree {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Integer(number) => integer((*number).into(), visitor),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::Bytes(bytes) => {
                SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor)
            }
            Value::Array(parts) => {
                SeqDeserializer::new(parts.iter().map(Self::new)).deserialize_any(visitor)
            }
            Value::Map(entries) => pairs(entries).deserialize_any(visitor),
            Value::Tag(SOME, inner) => visitor.visit_some(Self::new(inner)),
            wide => match (wide.deserialized(), wide.deserialized()) {
                (Ok(number), _) => visitor.visit_u128(number),
                (_, Ok(number)) => visitor.visit_i128(number),
                _ => Err(strange()),
            },
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.tree {
            Value::Null => visitor.visit_none(),
            Value::Tag(SOME, inner) => visitor.visit_some(Self::new(inner)),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        // serde_json's `RawValue` writes a struct with one field of its own name, and reads it so.
        match self.tree.as_map().map(|it| &it[..]) {
            Some([(key, _)]) if name.starts_with('$') && key.as_text() == Some(name) => {
                self.deserialize_any(visitor)
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.tree {
            Value::Text(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            Value::Map(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(pairs(entries)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.tree {
            Value::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Value::Text(text) => visitor.visit_borrowed_bytes(text.as_bytes()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.tree {
            Value::Integer(it) if self.is_key => visitor.visit_string(i128::from(*it).to_string()),
            Value::Bool(it) if self.is_key => visitor.visit_string(it.to_string()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    forward_to_deserialize_any! {
        bool f32 f64 char unit unit_struct seq tuple tuple_struct map struct identifier
    }
}
