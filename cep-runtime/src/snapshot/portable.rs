//! Events as bytes, outside a snapshot.

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec;
use crate::image::Error;

/// An event of the rules `R` that a connector can turn into bytes and back, as a snapshot would: any type
/// with `Serialize` and `Deserialize`, and a `Record` of cep-dynamic.
pub trait Portable<R>: Sized {
    #[doc(hidden)]
    fn __encode(events: &[Self]) -> Result<Vec<u8>, Error>;

    #[doc(hidden)]
    fn __decode(rules: &R, bytes: &[u8]) -> Result<Vec<Self>, Error>;
}

impl<R, E: Serialize + DeserializeOwned> Portable<R> for E {
    fn __encode(events: &[E]) -> Result<Vec<u8>, Error> {
        codec::encode(&events)
    }

    fn __decode(_: &R, bytes: &[u8]) -> Result<Vec<E>, Error> {
        codec::decode(bytes)
    }
}
