//! Any text through the parser and the checker, then through the renderer or the generator.
//!
//! From the repository's root, after `cargo install --locked cargo-fuzz`:
//!
//! ```text
//! mkdir -p fuzz/corpus/compile
//! cp tests/mistakes/*.cep tests/tests/snapshots/patterns/*.cep fuzz/corpus/compile
//! cargo +nightly fuzz run -s none compile -- \
//!     -dict=tests/tests/mangled/words.dict -max_len=1000 -timeout=10 -max_total_time=600
//! ```

#![no_main]

#[path = "../../tests/tests/mangled/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|text: &str| {
    promises::check(text);
});
