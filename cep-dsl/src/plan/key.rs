//! A key that fits in 64 bits is packed into them, and compared without a look at any stored event.

use crate::model::{Scalar, Type};

/// How one part of a key is packed. The packed key is the `|` of all, which are in the order of the key.
#[derive(Clone, Copy, Debug)]
pub struct KeyPart {
    /// The value is cast to the unsigned integer of this many bits.
    pub bits: u32,
    pub shift: u32,
}

impl KeyPart {
    /// `value` is the part's integer, its `char` as a code point, or its `bool` as 0 or 1.
    #[inline]
    pub fn pack(self, value: u64) -> u64 {
        (value & (u64::MAX >> (u64::BITS - self.bits))) << self.shift
    }
}

pub(super) fn pack(types: &[Type]) -> Option<Vec<KeyPart>> {
    let (mut parts, mut used) = (Vec::new(), 0);
    for ty in types {
        let bits = match ty.scalar {
            _ if ty.optional => return None,
            Scalar::Bool => 8,
            Scalar::Char => 32,
            Scalar::Int(int) => int.bits,
            _ => return None,
        };
        parts.push(KeyPart { bits, shift: used });
        used += bits;
    }
    (1..=u64::BITS).contains(&used).then_some(parts)
}
