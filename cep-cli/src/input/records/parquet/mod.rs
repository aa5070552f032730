//! Records of Parquet. Only the wanted columns are read, some thousand rows at a time.

mod leaf;
mod shared_file;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescPtr;

use super::header::Columns;
use super::{ColumnId, Found, Options, Record, Records, Wanted};
use crate::input::bytes::{Halt, Input, Step, Window};
use leaf::{Leaf, read_leaves};
use shared_file::SharedFile;

const CHUNK_ROWS: usize = 8192;
/// Wide rows make for shorter chunks.
const CHUNK_BYTES: usize = 4 << 20;

pub struct ParquetRecords<'a> {
    wanted: &'a Wanted,
    options: Options,
    /// `None` if the bytes have to be copied, as the reader needs to seek.
    path: Option<PathBuf>,
    copy: Option<File>,
    file: Option<SerializedFileReader<SharedFile>>,
    columns: Columns,
    next_group: usize,
    left_in_group: usize,
    /// The mean in this group, of the columns that are read.
    row_bytes: usize,
    /// For each wanted column that is there.
    leaves: Vec<Leaf>,
    next_in_chunk: usize,
    chunk_rows: usize,
    row: u64,
}

fn refusal(error: impl std::fmt::Display) -> Halt {
    Halt::Failed(anyhow!("it is cut short, damaged, or not Parquet: {error}"))
}

fn read_footer(file: File) -> Step<SerializedFileReader<SharedFile>> {
    SerializedFileReader::new(SharedFile::new(file)?).map_err(refusal)
}

fn leaves(file: &SerializedFileReader<SharedFile>) -> &[ColumnDescPtr] {
    file.metadata().file_metadata().schema_descr().columns()
}

/// Without the groups in which writers wrap the elements of a list, so `tags.list.element` is `tags`.
fn name_of(leaf: &ColumnDescPtr) -> String {
    const WRAPPERS: [&str; 5] =
        [".list.element", ".list.item", ".bag.array_element", ".bag.array", ".array"];
    let path = leaf.path().string();
    let unwrapped = WRAPPERS.iter().filter(|_| leaf.max_rep_level() > 0).find_map(|wrapper| {
        let mut sides =
            path.match_indices(wrapper).map(|(at, it)| (&path[..at], &path[at + it.len()..]));
        let (list, member) = sides.find(|(_, rest)| rest.is_empty() || rest.starts_with('.'))?;
        Some(format!("{list}{member}"))
    });
    unwrapped.unwrap_or(path)
}

/// Those that have one value in a row, or one list.
pub fn names(window: &Window, input: &Input) -> Step<Vec<String>> {
    let path = input.file().filter(|_| window.is_plain());
    let path =
        path.ok_or_else(|| Halt::Failed(anyhow!("give Parquet as a file that is not packed")))?;
    let file = read_footer(File::open(path)?)?;
    Ok(leaves(&file).iter().filter(|leaf| leaf.max_rep_level() <= 1).map(name_of).collect())
}

impl<'a> ParquetRecords<'a> {
    pub fn new(window: &Window, input: &Input, wanted: &'a Wanted, options: Options) -> Self {
        Self {
            wanted,
            options,
            path: input.file().filter(|_| window.is_plain()).map(PathBuf::from),
            copy: None,
            file: None,
            columns: Columns::default(),
            next_group: 0,
            left_in_group: 0,
            row_bytes: 1,
            leaves: Vec::new(),
            next_in_chunk: 0,
            chunk_rows: 0,
            row: 0,
        }
    }

    fn open(&mut self, window: &mut Window, record: &mut Record) -> Step<()> {
        if self.path.is_none() && self.copy.is_none() {
            self.copy = Some(tempfile::tempfile()?);
        }
        while (self.copy.is_some() || window.has_checksum()) && !window.is_exhausted() {
            self.copy.iter_mut().try_for_each(|copy| copy.write_all(window.unread()))?;
            window.consume(window.unread().len());
            window.fill()?;
        }
        let file = match &self.path {
            Some(path) => File::open(path)?,
            None => self.copy.take().expect("it was made above"),
        };
        let file = read_footer(file)?;
        let names = leaves(&file).iter().map(name_of).collect();
        self.columns = Columns::named(names, self.wanted, self.options)
            .map_err(|why| Halt::Failed(anyhow!(why)))?;
        self.columns.warn_of_missing(self.wanted, None, record);
        for (column, position) in self.wanted.columns.iter().zip(&self.columns.positions) {
            let why = match position.map_or(0, |at| leaves(&file)[at].max_rep_level()) {
                1 if !column.takes_list => {
                    "a list, not a single value; give its field a type such as `[str]`"
                }
                2.. => "a list of lists, which no field can hold",
                _ => continue,
            };
            return Err(Halt::Failed(anyhow!("the column {} is {why}", column.key)));
        }
        self.file = Some(file);
        Ok(())
    }

    /// False at the end.
    fn read_chunk(&mut self, record: &mut Record) -> Result<bool> {
        let file = self.file.as_ref().expect("it is open");
        while self.left_in_group == 0 {
            if self.next_group == file.num_row_groups() {
                return Ok(false);
            }
            let group = file.get_row_group(self.next_group)?;
            self.leaves.clear();
            let mut bytes = 0_usize;
            for (column, position) in self.columns.positions.iter().enumerate() {
                let Some(at) = *position else { continue };
                let (descriptor, reader) = (leaves(file)[at].clone(), group.get_column_reader(at)?);
                self.leaves.push(Leaf::new(column, descriptor, reader));
                let size = group.metadata().column(at).uncompressed_size();
                bytes = bytes.saturating_add(size.try_into().unwrap_or(0));
            }
            (self.next_group, self.left_in_group) =
                (self.next_group + 1, group.metadata().num_rows().try_into()?);
            self.row_bytes = (bytes / self.left_in_group.max(1)).clamp(1, CHUNK_BYTES);
        }
        let rows = self.left_in_group.min(CHUNK_ROWS).min(CHUNK_BYTES / self.row_bytes);
        read_leaves(&mut self.leaves, rows, self.options.threads)?;
        record.copies.clear();
        record.elements.clear();
        self.leaves.iter_mut().try_for_each(|leaf| leaf.move_to(record))?;
        (self.left_in_group, self.chunk_rows, self.next_in_chunk) =
            (self.left_in_group - rows, rows, 0);
        Ok(true)
    }
}

impl Records for ParquetRecords<'_> {
    fn advance(&mut self, window: &mut Window, record: &mut Record) -> Step<Found> {
        if self.next_in_chunk == self.chunk_rows {
            if self.file.is_none() {
                self.open(window, record)?;
            }
            if !self.read_chunk(record).map_err(refusal)? {
                return Ok(Found::End);
            }
        }
        for leaf in &self.leaves {
            record.values[leaf.column] = leaf.chunk[self.next_in_chunk];
        }
        (self.next_in_chunk, self.row) = (self.next_in_chunk + 1, self.row + 1);
        record.line = self.row;
        Ok(Found::Record)
    }

    fn describe(&self, column: ColumnId) -> String {
        self.columns.describe(self.wanted, column)
    }

    fn why_not_followed(&self) -> Option<&'static str> {
        Some("Parquet cannot be followed, as it is written whole")
    }
}
