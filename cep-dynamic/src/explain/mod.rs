//! The story of one key: what each event did to each run, and why.
//!
//! A [`Watch`] drives the real matcher, so the story cannot differ from the results. The `recorder`
//! is told what the runtime does, `reaction` works out what one event does to one run, `reasons` and
//! `waits` put that into words with the values that the `inspector` finds, and the `journal` keeps it
//! all as a [`Story`]. A [`Narrator`] makes sentences of that, headed by a [`Lead`].
//! A [`KeyReader`] tells which keys an event has.

mod inspector;
mod journal;
mod key_reader;
mod lead;
mod narration;
mod plain;
mod reaction;
mod reasons;
mod recorder;
mod story;
mod waits;
mod watch;
pub mod words;

pub use key_reader::KeyReader;
pub use lead::Lead;
pub use narration::{Heading, Narrator, Tone};
pub use story::{EventNumber, Moment, Note, Occasion, Path, PathId, RunNumber, Story, What};
pub use watch::Watch;
