//! How far files were read. A file is known by what it holds, so it may be renamed or packed meanwhile.
//!
//! These types are part of the state file.

use cep_dynamic::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Halt, Step, Window};

/// Enough for years of daily files. The oldest are forgotten first.
const MOST_MARKS: usize = 10_000;

/// The beginning of a file, as UTF-8 and unpacked.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub length: u64,
    /// CRC-32.
    pub checksum: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub extent: Extent,
    /// Where the last row began. In Parquet, whose extent is always the whole file, its number.
    pub line: u64,
    /// That row's time in Unix seconds, from which the next may take its year.
    pub time: Option<i64>,
}

impl Mark {
    /// `None` in processing time.
    #[inline]
    pub fn time_of(time: Timestamp) -> Option<i64> {
        Some(i64::try_from(time.as_nanos()).ok()?.div_euclid(1_000_000_000))
    }
}

/// The oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Marks(Vec<Mark>);

impl Marks {
    /// An empty mark is left out.
    pub fn add(&mut self, mark: Mark) {
        self.0.retain(|known| *known != mark);
        self.0.extend((mark.extent.length > 0).then_some(mark));
        self.0.drain(..self.0.len().saturating_sub(MOST_MARKS));
    }

    /// The furthest mark with whose bytes the window begins. It has to keep a checksum.
    pub fn find(&self, mut window: Window) -> Step<Option<Mark>> {
        let (mut marks, mut found) = (self.0.clone(), None);
        marks.sort_by_key(|mark| (mark.extent.length, mark.line));
        for mark in marks {
            match window.prepare().and_then(|()| window.skip_to(mark.extent.length)) {
                Ok(()) if window.extent() == mark.extent => found = Some(mark),
                Ok(()) => {}
                // The reading itself will come to the damage, after the rows before it.
                Err(Halt::Failed(_)) => break,
                Err(halt) => return Err(halt),
            }
        }
        Ok(found)
    }
}
