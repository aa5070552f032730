//! The *normal form*: the meaning of a declaration or a pattern as text, without its comments, layout,
//! `let`s, paths and the order of its settings. A pattern's fingerprint is a hash of it.
//!
//! Stored snapshots hold fingerprints, so the normal form of a pattern that compiles may never change.
//! That is why [`declarations`], [`pattern`] and [`expr`] take their [`words`] from this folder alone,
//! and use nothing that prints for people. So does the [`description`], which snapshots hold too.

mod declarations;
mod description;
mod expr;
mod pattern;
mod words;

use crate::model::{Pattern, Schema};

impl Pattern {
    /// The 64-bit FNV-1a hash of the normal form.
    pub fn fingerprint(&self, schema: &Schema) -> u64 {
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        self.normal_form(schema).bytes().fold(0xCBF2_9CE4_8422_2325, mix)
    }
}
