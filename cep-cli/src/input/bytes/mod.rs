//! The bytes of an [`input`]. A [`supply`] takes them from a file, a [`pipe`] or a [`followed`] file, and
//! a [`window`] unpacks them and shows those that come next. A [`mark`] says how far a file was read.

mod followed;
mod input;
mod mark;
mod pipe;
mod supply;
mod window;

use std::time::Duration;

pub use input::{Input, InputId};
pub use mark::{Extent, Mark, Marks};
pub use supply::Supply;
pub use window::{Line, Location, ROW_BYTES, Window};

/// How long a wait lasts before the inputs and the request to stop are looked at again.
pub const GLANCE: Duration = Duration::from_millis(50);

/// Why there is no next record.
pub enum Halt {
    /// Its bytes have not come yet.
    Pending,
    /// A signal asks to stop.
    Stopped,
    /// It has been passed, and reading can go on.
    Bad(Box<BadRow>),
    /// Reading cannot go on. The cause names no input.
    Failed(anyhow::Error),
}

pub type Step<T> = Result<T, Halt>;

pub struct BadRow {
    pub line: u64,
    /// The column or field, if the fault is in one.
    pub place: Option<String>,
    pub why: String,
    /// The rows after it would be wrong too.
    pub is_fatal: bool,
}

impl BadRow {
    pub fn new(line: u64, why: impl Into<String>) -> Self {
        Self { line, place: None, why: why.into(), is_fatal: false }
    }

    pub fn at(self, place: String) -> Self {
        Self { place: Some(place), ..self }
    }

    pub fn fatal(self) -> Self {
        Self { is_fatal: true, ..self }
    }

    pub fn describe(&self, input: &Input) -> String {
        self.describe_at(&format!("{}:{}", input.name, self.line))
    }

    /// `row` says where the row is.
    pub fn describe_at(&self, row: &str) -> String {
        let place = self.place.as_ref().map_or_else(String::new, |place| format!("{place}: "));
        format!("{row}: {place}{}", self.why)
    }
}

impl From<BadRow> for Halt {
    #[cold]
    fn from(bad: BadRow) -> Self {
        Self::Bad(Box::new(bad))
    }
}

impl From<std::io::Error> for Halt {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(error.into())
    }
}
