//! Events from files and standard input.
//!
//! A thread reads each [`source`] as [`csv`] or [`json`], puts the rows in [`order`], and hands them
//! to the [`Feed`] in batches. It hands a batch over before every read that could block, so a fast
//! input makes large batches and a slow one is never kept waiting.

mod batch;
mod cell;
mod csv;
mod feed;
mod header;
mod json;
mod json_object;
mod layout;
mod names;
mod order;
mod outbox;
mod pipe;
mod source;
mod table;
pub mod time;

pub use cell::{CellType, Notation};
pub use feed::{Arrival, Feed};
pub use layout::{Layout, instant};
pub use order::Order;
pub use table::format_of;
