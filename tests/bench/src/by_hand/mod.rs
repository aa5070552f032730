//! Each workload as a loop written for that one pattern, on ordered input with a hashed key. They
//! stand for the limit that generated code can reach, and report no timeouts.

mod everyday;
mod rules;
mod sequences;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub use everyday::*;
pub use rules::many_rules;
pub use sequences::*;

#[derive(Default)]
struct Fold(u64);
impl Hasher for Fold {
    fn write(&mut self, _: &[u8]) {
        unreachable!("keys are u32")
    }
    fn write_u32(&mut self, n: u32) {
        let wide = (n as u128 ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
        self.0 = wide as u64 ^ (wide >> 64) as u64;
    }
    fn finish(&self) -> u64 {
        self.0
    }
}
type Map<V> = HashMap<u32, V, BuildHasherDefault<Fold>>;
