//! Keys that outlive their events.

use alloc::vec::Vec;

use crate::values::Scalar;

pub(crate) type OwnedKey = Vec<Scalar>;

/// Without a route, it lacks the parts that `by` gives.
#[cfg(feature = "serde")]
pub(crate) fn owned_key<P: super::Saving>(
    pattern: &P,
    event: &P::Input,
    route: Option<crate::run::Route>,
) -> OwnedKey {
    let mut key = Vec::new();
    pattern.save_key(event, route, |part| {
        key.push(Scalar::new(part).expect("a key's enum lists every variant"))
    });
    key
}
