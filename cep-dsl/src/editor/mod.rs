//! What an editor asks about a text, in byte offsets and with no protocol.
//!
//! A [`project`] finds items across files, and gives the compiler's [`analysis`] of one, with [`fixes`].
//! [`mentions`] says which [`symbol`] each name stands for. It reads only the syntax tree, and the bare
//! tokens of a clause that did not parse, so it works whatever the checker has refused. [`hover`],
//! [`completion`], [`rename`] and [`colours`] build on that, and on the [`glossary`] of built-in words.

mod analysis;
mod colours;
mod completion;
mod fixes;
mod glossary;
mod hover;
mod mentions;
mod project;
mod rename;
mod scope;
mod symbol;

pub use analysis::Analysis;
pub use colours::Colour;
pub use completion::Suggestion;
pub use fixes::Fix;
pub use project::{Document, Project};
pub use symbol::{Edit, Mention, Role, Symbol};
