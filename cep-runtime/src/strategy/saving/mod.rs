//! What all strategies do to write and read their runs.

mod read;
mod write;

pub(super) use read::{Grown, Reader, load};
pub(super) use write::{Writer, stages};
