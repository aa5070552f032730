//! An input whose bytes are gone once they are read.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::GLANCE;

pub enum Pipe {
    /// A named pipe does not open until it has a writer.
    Opening(Receiver<io::Result<File>>),
    Open {
        file: File,
        is_readable: bool,
    },
}

impl Pipe {
    /// `None` is standard input.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path.map(Path::to_owned) else {
            return Ok(Self::Open { file: os::unbuffered_stdin()?, is_readable: false });
        };
        let (sender, opened) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(File::open(path)))?;
        Ok(Self::Opening(opened))
    }

    /// Comes back when there may be bytes, or after a glance.
    pub fn wait(&mut self) -> io::Result<()> {
        self.wait_for(GLANCE)
    }

    fn wait_for(&mut self, patience: Duration) -> io::Result<()> {
        match self {
            Self::Opening(opened) => {
                if let Ok(file) = opened.recv_timeout(patience) {
                    *self = Self::Open { file: file?, is_readable: false };
                }
            }
            Self::Open { file, is_readable } => *is_readable |= os::is_readable(file, patience)?,
        }
        Ok(())
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait_for(Duration::ZERO)?;
        match self {
            Self::Open { file, is_readable: is_readable @ true } => {
                *is_readable = false;
                file.read(buffer)
            }
            _ => Err(ErrorKind::WouldBlock.into()),
        }
    }
}

#[cfg(unix)]
mod os {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsFd;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::Errno;

    pub fn unbuffered_stdin() -> io::Result<File> {
        Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
    }

    pub fn is_readable(file: &File, patience: Duration) -> io::Result<bool> {
        let timeout = Timespec::try_from(patience).map_err(io::Error::other)?;
        match poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&timeout)) {
            Err(Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }
}

#[cfg(windows)]
mod os {
    use std::fs::File;
    use std::io;
    use std::os::windows::io::AsHandle;
    use std::time::Duration;

    pub fn unbuffered_stdin() -> io::Result<File> {
        Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
    }

    /// A pipe cannot be asked there, so the read that follows a wait blocks.
    pub fn is_readable(_: &File, patience: Duration) -> io::Result<bool> {
        Ok(!patience.is_zero())
    }
}
