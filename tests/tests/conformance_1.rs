//! One half of the conformance corpus. Many of its patterns earn warnings.

#![allow(deprecated)]

use cep_tests::case;

include!(concat!(env!("OUT_DIR"), "/conformance_1.rs"));
