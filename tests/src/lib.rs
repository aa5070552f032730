//! What the tests and the benchmarks share.

pub mod conformance;
#[cfg(any(test, doctest))]
mod manual;
