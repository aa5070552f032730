//! Events from files and standard input.
//!
//! A thread takes each input from [`bytes`] to [`records`] to typed [`rows`], and puts those in [`order`].
//! Each of these folders imports only from those before it. The [`feed`] hands the rows to the patterns,
//! and keeps their [`progress`]. [`pieces`] splits the text of a list, or a line of a table.
//!
//! No step blocks. One that lacks bytes says so and is tried again, so a quiet input never keeps the rows
//! before it waiting.

pub mod bytes;
mod feed;
pub mod order;
pub mod pieces;
mod progress;
pub mod records;
pub mod rows;

pub use feed::{Arrival, Counts, Feed, progress_bar};
