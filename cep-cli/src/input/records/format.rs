//! Which reader an input gets.

use std::path::Path;

use anyhow::anyhow;
use clap::ValueEnum;

use super::csv::CsvRecords;
use super::json::{self, JsonRecords};
use super::lines::LineRecords;
use super::parquet::{self, ParquetRecords};
use super::zeek::{self, ZeekRecords};
use super::{Key, Mixture, Options, Record, Records, Wanted, WantedEvent, header};
use crate::input::bytes::{Halt, Input, Step, Window};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// Columns, separated by commas, tabs, semicolons or bars
    #[value(alias = "tsv")]
    Csv,
    /// JSON objects: one on each line, indented, or in an array
    #[value(alias = "json")]
    Jsonl,
    /// Zeek's tab-separated logs
    Zeek,
    /// Apache Parquet
    Parquet,
    /// Lines of text, for an event with `matching`
    Lines,
}

impl Format {
    /// The format that a file's extension stands for, behind that of any packing.
    pub fn of_path(path: &Path) -> Option<Self> {
        match &path.extension()?.to_str()?.to_ascii_lowercase()[..] {
            "gz" | "zst" | "zstd" => Self::of_path(Path::new(path.file_stem()?)),
            "csv" | "tsv" => Some(Self::Csv),
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }

    /// `None` for a blank input.
    fn of(
        window: &mut Window,
        input: &Input,
        stated: Option<Self>,
        has_lines: bool,
    ) -> Step<Option<Self>> {
        window.prepare()?;
        let (_, first) = window.first_filled_line()?;
        let by_content = match first.trim_ascii() {
            [] => return Ok(None),
            [b'P', b'A', b'R', b'1', next, ..] if next.is_ascii_control() => Self::Parquet,
            b"PAR1" => Self::Parquet,
            _ if is_binary(first, has_lines) => {
                return Err(Halt::Failed(anyhow!(
                    "it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it so, or \
                     unpack it if it is packed by other means than gzip or zstd"
                )));
            }
            _ if has_lines => Self::Lines,
            line if line.starts_with(b"#separator") => Self::Zeek,
            line => input.path.as_deref().and_then(Self::of_path).unwrap_or(match line {
                [b'{', ..] => Self::Jsonl,
                [b'[', rest @ ..] if matches!(rest.trim_ascii(), [] | [b'{' | b']', ..]) => {
                    Self::Jsonl
                }
                _ => Self::Csv,
            }),
        };
        Ok(Some(stated.unwrap_or(by_content)))
    }
}

/// A log of text may have zeros where a crash has left a hole.
fn is_binary(first_line: &[u8], has_lines: bool) -> bool {
    let archives: [&[u8]; 4] = [b"PK\x03\x04", b"\xFD7zXZ", b"\x04\x22\x4D\x18", b"7z\xBC\xAF"];
    archives.iter().any(|magic| first_line.starts_with(magic))
        || (first_line.starts_with(b"BZh") && first_line.get(4..7) == Some(b"1AY"))
        || (!has_lines && first_line.contains(&0))
}

/// Whether an input that may hold lines of text is rather of an event that is read from columns.
fn has_columns(
    window: &mut Window,
    input: &Input,
    wanted: &Wanted,
    options: Options,
) -> Step<bool> {
    let Some(Mixture { events, presumed, .. }) = &wanted.mixture else { return Ok(false) };
    let is_text = |event: &WantedEvent| !event.has_columns();
    if presumed.is_some_and(|at| is_text(&events[at])) || events.iter().all(is_text) {
        return Ok(false);
    }
    let is_named = input.path.as_deref().and_then(Format::of_path).is_some();
    window.prepare()?;
    let has_zeros = window.first_filled_line()?.1.contains(&0);
    Ok(match Format::of(window, input, options.format, has_zeros)? {
        Some(Format::Csv) if !is_named => header::begins_with_header(window, wanted, options)?,
        format => format != Some(Format::Lines),
    })
}

/// `None` for a blank input. It consumes nothing unless it succeeds.
pub fn open<'a>(
    window: &mut Window,
    input: &Input,
    wanted: &'a Wanted,
    options: Options,
    record: &mut Record,
) -> Step<Option<Box<dyn Records + 'a>>> {
    let has_lines = !wanted.expressions.is_empty();
    let expects_lines = has_lines && !has_columns(window, input, wanted, options)?;
    let Some(format) = Format::of(window, input, options.format, expects_lines)? else {
        return Ok(None);
    };
    Ok(Some(match format {
        Format::Csv => Box::new(CsvRecords::open(window, wanted, options, record)?),
        Format::Jsonl => Box::new(JsonRecords::open(window, wanted, options)?),
        Format::Zeek => Box::new(ZeekRecords::new(wanted, options)),
        Format::Parquet => Box::new(ParquetRecords::new(window, input, wanted, options)),
        Format::Lines if has_lines => Box::new(LineRecords::new(wanted)),
        Format::Lines => {
            return Err(Halt::Failed(anyhow!(
                "lines of text need a regular expression, as in `event Line matching r\"(?<at>\\S+) ..\" {{ .. }}`"
            )));
        }
    }))
}

/// The columns that an input seems to have, found without consuming it.
pub fn column_names(window: &mut Window, input: &Input, options: &mut Options) -> Step<Vec<Key>> {
    let names = match Format::of(window, input, options.format, false)? {
        None | Some(Format::Lines) => Vec::new(),
        Some(Format::Csv) => return header::guess(window, options),
        Some(Format::Jsonl) => json::paths(window)?,
        Some(Format::Zeek) => zeek::names(window)?,
        Some(Format::Parquet) => parquet::names(window, input)?,
    };
    Ok(names.into_iter().map(Key::Name).collect())
}
