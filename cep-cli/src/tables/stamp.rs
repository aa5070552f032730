//! What shows that a file has changed, without reading it.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, PartialEq)]
pub enum Stamp {
    File {
        length: u64,
        modified: Option<SystemTime>,
        created: Option<SystemTime>,
    },
    /// A pipe or a device. To read it again could block.
    Stream,
    Missing,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        match fs::metadata(path) {
            Ok(it) if it.is_file() => Self::File {
                length: it.len(),
                modified: it.modified().ok(),
                created: it.created().ok(),
            },
            Ok(_) => Self::Stream,
            Err(_) => Self::Missing,
        }
    }
}
