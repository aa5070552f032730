//! The lines of a table's file as rows of cells, without comments, padding and quotes.

use std::fmt;

use crate::input::pieces::{self, Escape, Piece};
use crate::input::rows::ValueType;
use crate::text::{counted, quoted};

/// Of equals the last wins: a comma is the likeliest to be part of a value.
const DELIMITERS: [char; 4] = [',', '|', ';', '\t'];

/// An error or a warning.
pub struct Remark {
    pub line: usize,
    pub text: String,
}

pub struct Row {
    pub line: usize,
    /// One for each of the table's columns.
    pub cells: Vec<String>,
}

pub fn rows(
    bytes: &[u8],
    columns: &[ValueType],
    is_named_for_columns: bool,
) -> Result<Vec<Row>, Remark> {
    let text = str::from_utf8(bytes).map_err(|error| Remark {
        line: bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count(),
        text: "it is not UTF-8; save the file as plain text in UTF-8".to_owned(),
    })?;
    let mut lines = Vec::new();
    for (text, line) in text.split(if text.contains('\n') { '\n' } else { '\r' }).zip(1..) {
        let content = without_comment(text, columns).map_err(|text| Remark { line, text })?;
        let is_blank = content.chars().all(|c| c.is_whitespace() || c == ',' || c == ';');
        // Spreadsheets name the delimiter as `sep=;`, but it is found without that.
        let names_delimiter =
            line == 1 && content.trim().strip_prefix("sep=").is_some_and(|it| it.len() <= 1);
        lines.extend((!is_blank && !names_delimiter).then_some((line, content)));
    }
    let delimiter = delimiter(&lines, columns, is_named_for_columns);
    let mut rows = Vec::new();
    for (line, text) in lines {
        let failure = |why: &str| Remark { line, text: format!("{}: {why}", quoted(text.trim())) };
        match &cells(text, delimiter).map_err(failure)?[..] {
            [] => {}
            [Piece { text: "", quote: None }, ..] => {
                return Err(failure("its first column is empty"));
            }
            cells if cells.len() == columns.len() => {
                rows.push(Row { line, cells: cells.iter().map(unescaped).collect() })
            }
            cells => return Err(failure(&misfit(cells.len(), columns))),
        }
    }
    Ok(rows)
}

/// A `#` can also be part of a text, as in `#general` and `Store #12`.
fn without_comment<'a>(line: &'a str, columns: &[ValueType]) -> Result<&'a str, String> {
    let line = line.trim_start_matches('\u{FEFF}');
    let has_text = columns.iter().any(ValueType::is_text);
    for (at, _) in line.match_indices('#') {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let is_first = before.trim().is_empty();
        let is_set_off = after.chars().next().is_none_or(|c| c.is_whitespace() || c == '#');
        let is_clear = if is_first {
            is_set_off || !columns[0].is_text()
        } else if before.matches('"').count() % 2 == 1 {
            continue;
        } else if !has_text || (is_set_off && before.ends_with(char::is_whitespace)) {
            !columns[columns.len() - 1].is_text() || before.trim_end().ends_with('"')
        } else {
            continue;
        };
        return is_clear.then_some(before).ok_or_else(|| {
            format!(
                "in {}, `#` could begin a comment or be part of a value\n\
                 help: put such a value in double quotes; give a comment its own line, which begins with `# `",
                quoted(line.trim())
            )
        });
    }
    Ok(line)
}

/// Without the empty cells at the end, which spreadsheets add.
fn cells(line: &str, delimiter: Option<char>) -> Result<Vec<Piece<'_>>, &'static str> {
    let mut cells = pieces::split(line, delimiter, Escape::Doubled)?;
    while cells.pop_if(|it| it.text.is_empty() && it.quote.is_none()).is_some() {}
    Ok(cells)
}

/// A set has none, so that its texts may have commas, unless the file looks like one of columns.
fn delimiter(
    lines: &[(usize, &str)],
    columns: &[ValueType],
    is_named_for_columns: bool,
) -> Option<char> {
    let widths = |delimiter| {
        let width = move |text| {
            pieces::split(text, Some(delimiter), Escape::Doubled).map_or(0, |it| it.len())
        };
        lines.iter().map(move |&(_, text)| width(text))
    };
    let split_lines = |&delimiter: &char| widths(delimiter).filter(|&width| width > 1).count();
    let best = DELIMITERS.into_iter().max_by_key(split_lines)?;
    let is_table = columns.len() > 1
        || is_named_for_columns
        || best == '\t'
        || split_lines(&best) == lines.len();
    is_table.then_some(best)
}

fn misfit(found: usize, columns: &[ValueType]) -> String {
    let needed = match columns {
        [_] => "a set has one value on each line",
        _ => "a map has a key and a value on each line, with a comma or a tab between them",
    };
    let help = if found > columns.len() {
        "\nhelp: put a value that has a comma or the like in double quotes"
    } else {
        ""
    };
    format!("it has {}, but {needed}{help}", counted(found, "column", "columns"))
}

fn unescaped(cell: &Piece<'_>) -> String {
    match cell.quote.map(String::from) {
        Some(quote) => cell.text.replace(&quote.repeat(2), &quote),
        None => cell.text.to_owned(),
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, self.text)
    }
}
