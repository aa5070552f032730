//! Which column of a table holds which of the wanted ones.

use super::cells::{Splitter, unpadded};
use super::{Column, ColumnId, Key, Mixture, Options, Record, Wanted, names};
use crate::input::bytes::{BadRow, Step, Window};
use crate::text::{joined, quoted};

/// How far down the header is looked for.
const MOST_TITLE_LINES: u64 = 50;
/// Of equals the last wins: a comma is the likeliest to be part of a value.
const DELIMITERS: [u8; 4] = *b",|;\t";

#[derive(Clone, Default)]
pub struct Columns {
    /// The header's, or none.
    pub names: Vec<String>,
    /// For each wanted column, counted from 0.
    pub positions: Vec<Option<usize>>,
}

impl Columns {
    /// For a table without a header.
    pub fn in_order(wanted: &Wanted) -> Result<Self, String> {
        let position = |column: &Column| {
            let Column { key, declaration, .. } = column;
            let position = column.position.ok_or_else(|| {
                format!(
                    "with --no-header no column is called {key}\n\
                     help: give its number, as in `{declaration} from 3`"
                )
            })?;
            let is_numbered = |other: &Column| other.key == Key::Number(position + 1);
            if !is_numbered(column) && column.is_needed && wanted.columns.iter().any(is_numbered) {
                return Err(format!(
                    "another field is read from column {}, so the order does not tell where {key} is\n\
                     help: give its number, as in `{declaration} from 3`",
                    position + 1
                ));
            }
            Ok(Some(position))
        };
        let positions = wanted.columns.iter().map(position).collect::<Result<_, _>>()?;
        Ok(Self { names: Vec::new(), positions })
    }

    /// A table need not have the columns of a `T?`, or of a variant that does not occur in it.
    pub fn named(names: Vec<String>, wanted: &Wanted, options: Options) -> Result<Self, String> {
        let mut positions = Vec::new();
        for column in &wanted.columns {
            positions.push(match find(column, &names, options)[..] {
                [] => None,
                [position] => Some(position),
                [one, other, ..] => {
                    let (one, other, Column { key, declaration, .. }) =
                        (one + 1, other + 1, column);
                    return Err(format!(
                        "columns {one} and {other} are both called {key}\n\
                         help: choose one, as in `{declaration} from {one}`"
                    ));
                }
            });
        }
        let columns = Self { names, positions };
        let found = joined(columns.names.iter().take(20).map(|name| quoted(name)), ", ");
        if let Some(id) = wanted.variant.filter(|id| columns.positions[id.0].is_none()) {
            return Err(format!(
                "no column {} names the variant; the columns are {found}\n\
                 help: name that column with --variant-field",
                wanted.columns[id.0].key
            ));
        }
        let has = |column: ColumnId| columns.positions[column.0].is_some();
        match &wanted.mixture {
            Some(_) if wanted.is_met(has) => return Ok(columns),
            Some(Mixture { presumed: None, .. }) => {
                return Err(format!(
                    "these columns are of no event: {found}\nnote: {}",
                    wanted.shortfall(has)
                ));
            }
            _ => {}
        }
        let needed = Vec::from_iter(columns.missing(wanted).filter(|it| it.is_needed));
        let needed = match &wanted.mixture {
            Some(Mixture { events, presumed: Some(presumed), .. }) => {
                let lacking = events[*presumed].needed.iter().filter(|&&column| !has(column));
                lacking.map(|column| &wanted.columns[column.0]).collect()
            }
            _ => needed,
        };
        let [first, ..] = needed[..] else { return Ok(columns) };
        Err(format!(
            "there is no column {}; the columns are {found}\n\
             help: name a field's column, as in `{} from \"column\"`",
            joined(needed.iter().map(|column| &column.key), " or "),
            first.declaration
        ))
    }

    fn missing<'a>(&self, wanted: &'a Wanted) -> impl Iterator<Item = &'a Column> {
        wanted.columns.iter().zip(&self.positions).filter(|(_, at)| at.is_none()).map(|(it, _)| it)
    }

    pub fn warn_of_missing(&self, wanted: &Wanted, line: Option<u64>, record: &mut Record) {
        // In a mixture, that depends on the events that turn up.
        let is_due = |column: &&Column| column.is_optional && wanted.mixture.is_none();
        for Column { key, .. } in self.missing(wanted).filter(is_due) {
            record
                .warnings
                .push((line, format!("there is no column {key}, so it is always absent")));
        }
    }

    /// As in ``column 3 (`at`)``.
    pub fn describe(&self, wanted: &Wanted, column: ColumnId) -> String {
        let (Column { key, declaration, .. }, position) =
            (&wanted.columns[column.0], self.positions[column.0]);
        let Some(position) = position else { return format!("column {key}") };
        let field = declaration.split(':').next().unwrap_or_default();
        let name = self.names.get(position).map_or(field, String::as_str);
        format!("column {} (`{}`)", position + 1, name.escape_debug())
    }
}

fn find(column: &Column, names: &[String], options: Options) -> Vec<usize> {
    match &column.key {
        Key::Number(number) => Vec::from_iter((*number <= names.len()).then(|| number - 1)),
        Key::Name(name) => {
            let least = names::least_fit(column.is_optional, options.has_exact_names);
            names::best(name, least, names.iter().map(String::as_str))
        }
    }
}

/// A line that may be the header, or the first row.
pub struct Candidate {
    pub delimiter: u8,
    pub names: Vec<String>,
    /// It is written as `a, b, c`, so spaces around text are not part of it.
    pub is_padded: bool,
    /// Where it begins and where the next line does, among the unread bytes.
    pub start: usize,
    pub next: usize,
    pub line: u64,
}

impl Candidate {
    /// The first line from `start` on that is not blank, split in the way that `score` likes best.
    pub fn at<S: Ord>(
        window: &mut Window,
        mut start: usize,
        options: Options,
        score: impl Fn(&[String]) -> S,
    ) -> Step<Option<Self>> {
        let mut last = loop {
            let Some(line) = window.line_at(start)? else { return Ok(None) };
            // Spreadsheets name the delimiter as `sep=;`, but it is found without that.
            match window.unread()[start..line.end].trim_ascii() {
                [] | b"sep=" | [b's', b'e', b'p', b'=', _] => start = line.next,
                _ => break line,
            }
        };
        // A name in quotes may have a line end.
        let is_open = |row: &[u8]| row.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        if !options.has_no_header && is_open(&window.unread()[start..last.end]) {
            let next = window.line_at(last.next)?;
            last = next.filter(|it| !is_open(&window.unread()[start..it.end])).unwrap_or(last);
        }
        let (unread, line_end) = (window.unread(), window.line_end());
        let line =
            window.line() + unread[..start].iter().filter(|&&it| it == line_end).count() as u64;
        let split = |delimiter: u8| {
            let cells = Splitter::new(delimiter, line_end).texts(&unread[start..last.end]);
            let is_padded = cells.len() > 1 && cells[1..].iter().all(|cell| cell.starts_with(' '));
            let names = cells.iter().map(|cell| bare(cell).to_owned()).collect();
            Self { delimiter, names, is_padded, start, next: last.next, line }
        };
        let delimiters = DELIMITERS.map(|it| options.delimiter.unwrap_or(it));
        // A line with no delimiter at all is of a file with one column, or of none of use.
        let rank = |it: &Self| {
            (score(&it.names), it.names.len(), it.delimiter == b',' && it.names.len() == 1)
        };
        Ok(delimiters.into_iter().map(split).max_by_key(rank))
    }
}

/// A name without the spaces and quotes around it, or the byte-order mark of a file that was joined on.
pub fn bare(cell: &str) -> &str {
    let cell = cell.trim_start_matches('\u{FEFF}');
    unpadded(cell.as_bytes()).map_or(cell, |range| &cell[range])
}

/// Whether the first line has the columns that some event needs.
pub fn begins_with_header(window: &mut Window, wanted: &Wanted, options: Options) -> Step<bool> {
    let fits = |names: &[String]| Columns::named(names.to_vec(), wanted, options).is_ok();
    Ok(Candidate::at(window, 0, options, fits)?.is_some_and(|it| fits(&it.names)))
}

/// The first line that has the needed columns, and the number of lines above it that are not blank.
pub fn find_header(
    window: &mut Window,
    wanted: &Wanted,
    options: Options,
) -> Step<Option<(Candidate, Columns, u64)>> {
    let score = |names: &[String]| {
        let named = wanted.columns.iter().filter(|column| column.name().is_some());
        named.filter(|column| !find(column, names, options).is_empty()).count()
    };
    let (mut start, mut nearest) = (0, None::<(usize, Candidate)>);
    for titles in 0..MOST_TITLE_LINES {
        let Some(candidate) = Candidate::at(window, start, options, score)? else { break };
        let found = score(&candidate.names);
        match Columns::named(candidate.names.clone(), wanted, options) {
            Ok(columns) if found > 0 => return Ok(Some((candidate, columns, titles))),
            _ => start = candidate.next,
        }
        if nearest.as_ref().is_none_or(|(most, _)| found > *most) {
            nearest = Some((found, candidate));
        }
        // A line with most of the names is the header, so a live input need not be waited for.
        if 2 * found > wanted.columns.len() {
            break;
        }
    }
    let Some((found, candidate)) = nearest else { return Ok(None) };
    let columns = Columns::named(candidate.names.clone(), wanted, options).map_err(|mut why| {
        if found == 0 && candidate.names.len() == 1 {
            why.push_str(
                "\nhelp: for a log of text, give the event a regular expression with `matching`",
            );
        } else if found == 0 {
            why.push_str("\nhelp: use --no-header if there is no header");
        }
        BadRow::new(candidate.line, why).fatal()
    })?;
    Ok(Some((candidate, columns, 0)))
}

/// The columns of a table of which nothing is known. Titles have fewer cells than the rows below them,
/// and a header has no cell that is like a number or a date.
pub fn guess(window: &mut Window, options: &mut Options) -> Step<Vec<Key>> {
    let mut lines = Vec::<Candidate>::new();
    while (lines.len() as u64) < 2 * MOST_TITLE_LINES
        && let Some(next) =
            Candidate::at(window, lines.last().map_or(0, |it| it.next), *options, |_| ())?
    {
        lines.push(next);
    }
    let shape = |line: &Candidate| (line.delimiter, line.names.len());
    let count =
        |one: &&Candidate| (lines.iter().filter(|it| shape(it) == shape(one)).count(), one.line);
    let Some(usual) = lines.iter().max_by_key(count) else { return Ok(Vec::new()) };
    let is_full = |line: &&Candidate| {
        shape(line) == shape(usual)
            && 2 * line.names.iter().filter(|it| !it.is_empty()).count() > line.names.len()
    };
    let first = lines.iter().find(is_full).unwrap_or(usual);
    options.delimiter = Some(first.delimiter);
    options.has_no_header |= first.names.iter().any(|cell| {
        cell.starts_with(|c: char| c.is_ascii_digit())
            && cell.matches(char::is_numeric).count() > cell.matches(char::is_alphabetic).count()
    });
    let key = |(name, number): (&String, usize)| {
        let is_unique =
            !name.is_empty() && first.names.iter().filter(|it| *it == name).count() == 1;
        if is_unique && !options.has_no_header {
            Key::Name(name.clone())
        } else {
            Key::Number(number)
        }
    };
    Ok(first.names.iter().zip(1..).map(key).collect())
}
