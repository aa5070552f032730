//! A store in the file system.
//!
//! A checkpoint's file is named after its offset, and the greatest counts. So a late save cannot
//! replace a newer one, and no lock is needed that a stalled member could keep.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::checkpoint::with_length;
use super::{BoxError, Partition, Store};

/// The one before the newest stays, so that a listing made during a save cannot come out empty.
const KEPT: usize = 2;

/// A [`Store`] in a folder, which all members of the group share. Groups and topics can share one.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    /// Uses the folder at `path`.
    ///
    /// # Errors
    ///
    /// If there is none. It is not made, since a volume that is not mounted would then look like a
    /// first start.
    pub fn open(path: impl Into<PathBuf>) -> io::Result<Self> {
        let root = path.into();
        fs::read_dir(&root).map_err(at(&root))?;
        Ok(Self { root })
    }

    /// The folder of one partition's checkpoints, whether or not it exists yet.
    pub fn path_of(&self, partition: &Partition) -> PathBuf {
        // The hash tells names apart, however long and on any file system. The label is for people.
        let names = [with_length(&partition.group), with_length(&partition.topic)].concat();
        let hash =
            String::from_iter(Sha256::digest(names)[..8].iter().map(|it| format!("{it:02x}")));
        let plain =
            |it: char| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { '_' };
        let label = String::from_iter(partition.topic.chars().take(64).map(plain));
        self.root.join(format!("{label}-{hash}-{}", partition.number))
    }
}

impl Store for Folder {
    fn load(&mut self, partition: &Partition) -> Result<Option<Vec<u8>>, BoxError> {
        let folder = self.path_of(partition);
        if !folder.try_exists().map_err(at(&folder))? {
            fs::read_dir(&self.root).map_err(at(&self.root))?;
            return Ok(None);
        }
        while let Some(offset) = newest(&folder)? {
            let path = folder.join(file_name(offset));
            match fs::read(&path) {
                Err(_) if newest(&folder)? > Some(offset) => {}
                read => return Ok(Some(read.map_err(at(&path))?)),
            }
        }
        Ok(None)
    }

    fn save(
        &mut self,
        partition: &Partition,
        offset: i64,
        checkpoint: &[u8],
    ) -> Result<(), BoxError> {
        let folder = self.path_of(partition);
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => made.and_then(|()| sync_folder(&self.root)).map_err(at(&folder))?,
        }
        let draft =
            folder.join(format!("{offset:020}.{:016x}.tmp", RandomState::new().hash_one(0)));
        let saved = write_synced(&draft, checkpoint)
            .and_then(|()| fs::rename(&draft, folder.join(file_name(offset))))
            .and_then(|()| sync_folder(&folder));
        if let Err(error) = saved {
            let _ = fs::remove_file(&draft);
            // A member that is further on has tidied the draft away.
            let is_overtaken =
                error.kind() == ErrorKind::NotFound && newest(&folder)? > Some(offset);
            if !is_overtaken {
                return Err(at(&draft)(error).into());
            }
        }
        Ok(tidy(&folder)?)
    }
}

/// A checkpoint, or the draft of one.
struct Entry {
    offset: i64,
    is_draft: bool,
    path: PathBuf,
}

fn file_name(offset: i64) -> String {
    format!("{offset:020}.checkpoint")
}

/// The greatest offset comes first. Other people's files are left out.
fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let parse = |path: PathBuf| {
        let name = path.file_name()?.to_str()?;
        let (offset, is_draft) = (name.split_once('.')?.0.parse().ok()?, name.ends_with(".tmp"));
        (is_draft || name == file_name(offset)).then_some(Entry { offset, is_draft, path })
    };
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).map_err(at(folder))? {
        entries.extend(parse(entry.map_err(at(folder))?.path()));
    }
    entries.sort_by_key(|it| std::cmp::Reverse(it.offset));
    Ok(entries)
}

fn newest(folder: &Path) -> io::Result<Option<i64>> {
    Ok(entries(folder)?.iter().find(|it| !it.is_draft).map(|it| it.offset))
}

/// Removes old checkpoints, and the drafts that crashes left among them.
fn tidy(folder: &Path) -> io::Result<()> {
    let entries = entries(folder)?;
    let Some(last_kept) = entries.iter().filter(|it| !it.is_draft).nth(KEPT - 1) else {
        return Ok(());
    };
    for old in entries.iter().filter(|it| it.offset < last_kept.offset) {
        match fs::remove_file(&old.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed.map_err(at(&old.path))?,
        }
    }
    Ok(())
}

fn write_synced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// Only Unix can open a folder as a file.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
