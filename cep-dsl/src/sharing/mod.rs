//! Lets a text use the declarations of other texts.
//!
//! The declarations that it imports are [`spliced`] before its own text, and the whole is compiled as
//! one. Files that are compiled together are [`peers`], and each imports what it names, as far as the
//! others have [`parsed`]. A text that is loaded after others imports all that the [`earlier`] ones
//! declare.

mod earlier;
mod parsed;
mod peers;
mod spliced;

pub use earlier::Export;
pub use parsed::Parsed;
pub use peers::{Imports, resolve};
pub use spliced::Spliced;
