//! What runs a `test`.
//!
//! The [`judge`] holds outputs against expectations, for generated code and for the interpreter. A
//! [`trial`] takes generated code through the steps, and puts its values into [`words`]. The [`mirror`]
//! lets the interpreter tell the story of generated code.

mod judge;
mod mirror;
mod trial;
mod words;

pub use alloc::string::String;
pub use alloc::vec::Vec;

pub use judge::{Driven, Failure, Judge, Outcome};
pub use mirror::{AnyEvent, Mirror, Part, Reflected, Teller, Tested, boxed};
pub use trial::Trial;
pub use words::*;
