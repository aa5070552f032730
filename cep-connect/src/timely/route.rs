//! The hash that sends a key to its worker.

use cep_runtime::__private::prelude::Saved;
use cep_runtime::Rules;

/// Every process has to agree on it, so it has no seed, and depends on neither the platform nor the
/// compiler, as `Hash` may.
pub(super) fn hash_of_key<P: Rules>(rules: &P, event: &P::Event) -> u64 {
    let mut hash = 0;
    let mut add = |word: u64| hash = mix(hash ^ word);
    rules.__save_shared_key(event, |part| match part {
        Saved::Absent | Saved::Unlisted => add(0),
        Saved::Bool(value) => add(value.into()),
        Saved::Int(value) => add(value as u64),
        Saved::Float(bits) => add(bits),
        Saved::Text(text) => match text.as_plain() {
            Some(text) => {
                for bytes in text.as_bytes().chunks(8) {
                    add(bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
                }
            }
            None => text.chars().for_each(|letter| add(letter.into())),
        },
        Saved::Table(_) => unreachable!("a key holds no table"),
    });
    hash
}

/// SplitMix64. The low bits may pick the worker, so every bit has to reach those.
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
}
