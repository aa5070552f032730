//! Where an input's bytes come from. A read that would block gives `WouldBlock`.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::rc::Rc;
use std::thread;
use std::time::SystemTime;

use indicatif::ProgressBar;

use super::followed::Followed;
use super::pipe::Pipe;
use super::{GLANCE, Input};

enum Kind {
    File(File),
    Pipe(Pipe),
    Followed(Followed),
}

/// Clones share one position, so that one can wait while a decoder owns another.
#[derive(Clone)]
pub struct Supply {
    kind: Rc<RefCell<Kind>>,
    progress: ProgressBar,
}

impl Supply {
    pub fn open(input: &Input, follows: bool, progress: ProgressBar) -> io::Result<Self> {
        let kind = match input.file() {
            Some(path) if follows => Kind::Followed(Followed::new(File::open(path)?, path)?),
            Some(path) => Kind::File(File::open(path)?),
            None => Kind::Pipe(Pipe::open(input.path.as_deref())?),
        };
        Ok(Self { kind: Rc::new(RefCell::new(kind)), progress })
    }

    /// Reads a followed file again from its start. It is followed further if there is a `path`. Only
    /// the latest supply of one file can be used, as they share a position.
    pub fn reopen(mut file: &File, path: Option<&Path>) -> io::Result<Self> {
        file.rewind()?;
        let kind = match path {
            Some(path) => Kind::Followed(Followed::new(file.try_clone()?, path)?),
            None => Kind::File(file.try_clone()?),
        };
        Ok(Self { kind: Rc::new(RefCell::new(kind)), progress: ProgressBar::hidden() })
    }

    /// The file that is followed, even if it has been renamed.
    pub fn followed_file(&self) -> io::Result<Option<File>> {
        match &*self.kind.borrow() {
            Kind::Followed(followed) => followed.file().try_clone().map(Some),
            _ => Ok(None),
        }
    }

    pub fn is_followed(&self) -> bool {
        matches!(*self.kind.borrow(), Kind::Followed(_))
    }

    /// Comes back when there may be bytes, or after a glance.
    pub fn wait(&self) -> io::Result<()> {
        match &mut *self.kind.borrow_mut() {
            Kind::Pipe(pipe) => pipe.wait()?,
            _ => thread::sleep(GLANCE),
        }
        Ok(())
    }

    /// No byte that has been read was written later than this.
    pub fn written(&self) -> SystemTime {
        let modified = match &*self.kind.borrow() {
            Kind::File(file) => file.metadata().and_then(|it| it.modified()).ok(),
            Kind::Followed(followed) => followed.modified().ok(),
            Kind::Pipe(_) => None,
        };
        modified.unwrap_or_else(SystemTime::now)
    }
}

impl Read for Supply {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &mut *self.kind.borrow_mut() {
            Kind::File(file) => file.read(buffer),
            Kind::Pipe(pipe) => pipe.read(buffer),
            Kind::Followed(followed) => followed.read(buffer),
        }?;
        self.progress.inc(count as u64);
        Ok(count)
    }
}
