//! Typed rows. A [`table`] has a [`decoder`] read those of one input into a [`batch`], by its [`layout`].
//! Among several events, a [`recognizer`] tells which a record is. A large file is read [`ahead`] on several processors.
//!
//! A [`value`] is read from its text, be it a [`number`] or a [`time`] in one of its [`spellings`]. What a
//! time leaves unsaid follows from the [`chronology`] of its column. The commonest values take a [`shortcut`].
//! A [`list`] has any number of values.

mod ahead;
mod batch;
mod chronology;
mod decoder;
mod layout;
mod list;
#[cfg(feature = "kafka")]
mod messages;
mod number;
mod recognizer;
mod shortcut;
pub mod spellings;
mod table;
pub mod time;
mod value;

pub use batch::{Batch, Next, Origin, RowView};
pub use layout::{Declared, Layout, Presumption, Tags};
#[cfg(feature = "kafka")]
pub use messages::Messages;
pub use number::DecimalMark;
pub use table::{Reading, Table};
pub use value::{Context, Notation, ValueType, is_absent, text_of};
