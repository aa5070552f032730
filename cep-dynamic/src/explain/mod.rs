//! The story of one key: what each event did to each run, and why.
//!
//! The [`Recorder`] watches the real matcher, so the story cannot differ from the results.
//! `reasons` puts a decision into words.

mod reasons;
mod recorder;
mod story;

pub use recorder::Recorder;
pub use story::{EventNumber, Moment, Note, Occasion, Path, PathId, RunNumber, Story, What};

use crate::{Error, PatternSet};

/// Starts to record one pattern. Each of its outputs has to be passed to [`Recorder::output`].
pub fn watch(set: &mut PatternSet, pattern: &str) -> Result<Recorder, Error> {
    let (position, recorder) = (set.position(pattern)?, Recorder::default());
    set.members[position].matcher.params_mut().recorder = Some(recorder.clone());
    Ok(recorder)
}
