//! From a value to its tree.

use alloc::boxed::Box;
use alloc::vec::Vec;
use alloc::{format, vec};

use ciborium::Value;
use serde::{Serialize, Serializer, ser};

use super::{Fault, MOST_DEPTH, SOME};

pub(super) fn tree(value: &impl Serialize) -> Result<Value, Fault> {
    value.serialize(Writer { depth: 0 })
}

#[derive(Clone, Copy)]
struct Writer {
    depth: usize,
}

impl Writer {
    fn inner(self, value: &(impl Serialize + ?Sized)) -> Result<Value, Fault> {
        if self.depth >= MOST_DEPTH {
            return Err(Fault::Other(format!("it is nested more than {MOST_DEPTH} levels deep")));
        }
        value.serialize(Self { depth: self.depth + 1 })
    }

    fn compound<T>(self, variant: Option<&'static str>) -> Result<Compound<T>, Fault> {
        Ok(Compound { writer: self, variant, parts: Vec::new() })
    }
}

fn in_variant(variant: Option<&str>, content: Value) -> Value {
    match variant {
        Some(name) => Value::Map(vec![(name.into(), content)]),
        None => content,
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<Value, Fault> {
            Ok(value.into())
        }
    )*};
}

type Name = &'static str;
type List = Compound<Value>;
type Pairs = Compound<(Value, Value)>;

impl Serializer for Writer {
    type Ok = Value;
    type Error = Fault;
    type SerializeSeq = List;
    type SerializeTuple = List;
    type SerializeTupleStruct = List;
    type SerializeTupleVariant = List;
    type SerializeMap = Pairs;
    type SerializeStruct = Pairs;
    type SerializeStructVariant = Pairs;

    scalars! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_f32(f32) serialize_f64(f64) serialize_bool(bool) serialize_char(char)
        serialize_str(&str) serialize_bytes(&[u8])
    }

    fn serialize_none(self) -> Result<Value, Fault> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Fault> {
        Ok(match value.serialize(self)? {
            inner @ (Value::Null | Value::Tag(SOME, _)) => Value::Tag(SOME, Box::new(inner)),
            inner => inner,
        })
    }

    fn serialize_unit(self) -> Result<Value, Fault> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: Name) -> Result<Value, Fault> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<Value, Fault> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<Value, Fault> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<Value, Fault> {
        Ok(in_variant(Some(variant), self.inner(value)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<List, Fault> {
        self.compound(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<List, Fault> {
        self.compound(None)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<List, Fault> {
        self.compound(None)
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<List, Fault> {
        self.compound(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Pairs, Fault> {
        self.compound(None)
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Pairs, Fault> {
        self.compound(None)
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Pairs, Fault> {
        self.compound(Some(variant))
    }
}

struct Compound<T> {
    writer: Writer,
    variant: Option<Name>,
    parts: Vec<T>,
}

macro_rules! lists {
    ($($trait:ident::$method:ident)*) => {$(
        impl ser::$trait for List {
            type Ok = Value;
            type Error = Fault;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
                self.writer.inner(value).map(|it| self.parts.push(it))
            }

            fn end(self) -> Result<Value, Fault> {
                Ok(in_variant(self.variant, Value::Array(self.parts)))
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

macro_rules! structs {
    ($($trait:ident)*) => {$(
        impl ser::$trait for Pairs {
            type Ok = Value;
            type Error = Fault;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Result<(), Fault> {
                self.writer.inner(value).map(|it| self.parts.push((name.into(), it)))
            }

            fn end(self) -> Result<Value, Fault> {
                ser::SerializeMap::end(self)
            }
        }
    )*};
}

structs!(SerializeStruct SerializeStructVariant);

impl ser::SerializeMap for Pairs {
    type Ok = Value;
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Fault> {
        self.writer.inner(key).map(|it| self.parts.push((it, Value::Null)))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        let pair =
            self.parts.last_mut().ok_or_else(|| Fault::Other("a value has no key".into()))?;
        self.writer.inner(value).map(|it| pair.1 = it)
    }

    fn end(self) -> Result<Value, Fault> {
        Ok(in_variant(self.variant, Value::Map(self.parts)))
    }
}
