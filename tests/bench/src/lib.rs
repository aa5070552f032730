//! What the benchmarks in `src/bin` share. `docs/benchmarks.md` gives their method.

#![allow(missing_docs, reason = "it is not published")]

pub mod by_hand;
pub mod drive;
pub mod stream;
pub mod workloads;

pub mod patterns {
    cep_runtime::include_cep!("workloads");
}
