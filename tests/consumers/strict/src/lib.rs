//! Generated code must compile without a warning here, where the runtime has another name and the
//! names of Rust's prelude mean something else.

#![deny(warnings, missing_docs, missing_debug_implementations, rust_2018_idioms)]
#![deny(unreachable_pub, unused_qualifications, unused_results, unused_lifetimes)]
#![deny(trivial_casts, trivial_numeric_casts, single_use_lifetimes)]
#![deny(clippy::pedantic, clippy::nursery)]

pub mod own;
pub mod shadowed;

#[cfg(test)]
mod tests;
