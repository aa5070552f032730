//! One half of the conformance corpus. Many of its patterns earn warnings.

#![allow(deprecated)]

use cep_tests::case;

include!(concat!(env!("OUT_DIR"), "/conformance_0.rs"));

#[test]
fn the_corpus_is_whole() {
    assert_eq!(env!("CONFORMANCE_STREAMS"), "3625");
}
