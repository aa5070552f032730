//! A file that grows. It ends only when it is rotated: replaced by another, or emptied in place.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;

/// How many of the latest bytes are kept, to see that they are still there.
const TAIL_BYTES: usize = 256;

pub struct Followed {
    file: Handle,
    path: PathBuf,
    tail: Vec<u8>,
}

impl Followed {
    /// `file` is at its start. It is the one at `path`, or was so before a rotation.
    pub fn new(file: File, path: &Path) -> io::Result<Self> {
        Ok(Self { file: Handle::from_file(file)?, path: path.to_owned(), tail: Vec::new() })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn modified(&self) -> io::Result<SystemTime> {
        self.file.as_file().metadata()?.modified()
    }

    /// Its size would not tell, since it may have grown back between two looks.
    fn was_emptied(&mut self) -> io::Result<bool> {
        let (file, mut found) = (self.file.as_file_mut(), Vec::new());
        file.seek(SeekFrom::Current(-(self.tail.len() as i64)))?;
        file.take(self.tail.len() as u64).read_to_end(&mut found)?;
        Ok(found != self.tail)
    }

    /// The writer may go on with the old file for as long as the new one is empty.
    fn has_successor(&self) -> bool {
        self.path.metadata().is_ok_and(|it| it.len() > 0)
            && Handle::from_path(&self.path).is_ok_and(|other| other != self.file)
    }
}

impl Read for Followed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.was_emptied()? {
            return Ok(0);
        }
        let has_successor = self.has_successor();
        let count = self.file.as_file_mut().read(buffer)?;
        self.tail.extend(&buffer[count.saturating_sub(TAIL_BYTES)..count]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        if count == 0 && !has_successor { Err(ErrorKind::WouldBlock.into()) } else { Ok(count) }
    }
}
