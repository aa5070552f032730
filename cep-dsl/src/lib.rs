//! The compiler of the cep pattern language.
//!
//! You need this crate only to keep patterns in `.cep` files: add it to `[build-dependencies]` and
//! call `cep_dsl::build::compile` in `build.rs`. For patterns in Rust source, `cep_runtime::cep!` is
//! enough.

#![allow(missing_docs, reason = "outside `build`, all is hidden")]

mod automaton;
#[cfg(feature = "build")]
#[warn(missing_docs)]
pub mod build;
mod check;
mod compile;
mod costs;
mod diagnostic;
#[cfg(feature = "build")]
mod editor;
mod fingerprint;
#[cfg(feature = "build")]
mod format;
mod generate;
mod limits;
mod macro_input;
mod model;
mod plan;
mod program;
#[cfg(feature = "build")]
mod render;
#[cfg(feature = "build")]
mod sharing;
mod span;
mod syntax;
mod vocabulary;

/// For the other crates of this project. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::__builtins as builtins;
    pub use crate::compile::{Compiled, compile};
    pub use crate::diagnostic::{Diagnostic, nearest, suggest};
    pub use crate::generate::generate_from_text;
    pub use crate::limits::COUNTERS;
    pub use crate::macro_input::{expand_checked_file, expand_macro, expand_tests};
    pub use crate::program::Program;
    #[cfg(feature = "build")]
    pub use crate::render::render;
    #[cfg(feature = "build")]
    pub use crate::sharing::{Export, Spliced};
    pub use crate::span::Span;

    #[cfg(feature = "build")]
    pub mod editor {
        pub use crate::editor::*;
    }

    #[cfg(feature = "build")]
    pub mod format {
        pub use crate::format::*;
    }

    pub mod vocabulary {
        pub use crate::vocabulary::*;
    }

    pub mod automaton {
        pub use crate::automaton::*;
    }

    pub mod model {
        pub use crate::model::*;
    }

    pub mod plan {
        pub use crate::plan::*;
    }
}
