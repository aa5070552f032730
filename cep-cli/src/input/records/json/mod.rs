//! Records of JSON. Values stay text until their field's type is known, so that none is rounded.
//!
//! [`members`] finds the wanted values in a record, and [`document`] the records where lines do not.
//! [`arrays`] are lists, or the bytes of a text. A name may have another [`spelling`].

mod arrays;
mod document;
mod members;
mod paths;
mod spelling;
mod surrogates;

use jiter::{JiterError, Peek};
use memchr::memchr;

use super::names::Fit;
use super::record::Span;
use super::{ColumnId, Found, Options, Raw, Record, Records, Wanted};
use crate::input::bytes::{BadRow, Step, Window};
use crate::text::{joined, quoted};
use document::{Document, Wrapper, find_wrapper, is_cut, parse_unread, reader};
use members::{Hit, Members};
pub use paths::paths;
use spelling::Spelling;
use surrogates::tolerating;

pub struct JsonRecords<'a> {
    wanted: &'a Wanted,
    members: Members,
    /// `None` if each line is a record.
    document: Option<Document>,
    /// For each wanted column.
    spellings: Vec<Spelling>,
    /// Those with which a fork began.
    inherited: &'a [Spelling],
    /// The latest record.
    object: Span,
    has_records: bool,
}

impl<'a> JsonRecords<'a> {
    pub fn open(window: &mut Window, wanted: &'a Wanted, options: Options) -> Step<Self> {
        let mut records =
            Self::new(wanted, options).map_err(|why| BadRow::new(window.line(), why).fatal())?;
        records.document = records.find_layout(window)?.map(Document::new);
        Ok(records)
    }

    pub fn new(wanted: &'a Wanted, options: Options) -> Result<Self, String> {
        if let Some(column) = wanted.columns.iter().find(|column| column.name().is_none()) {
            return Err(format!(
                "JSON has no column {}; name a member, as in `{} from \"name\"`",
                column.key, column.declaration
            ));
        }
        let (members, spellings) =
            (Members::new(wanted, options), vec![Spelling::default(); wanted.columns.len()]);
        let object = Span::in_window(0..0);
        Ok(Self {
            wanted,
            members,
            document: None,
            spellings,
            inherited: &[],
            object,
            has_records: false,
        })
    }

    /// `None` for JSON Lines.
    fn find_layout(&mut self, window: &mut Window) -> Step<Option<Wrapper>> {
        let (start, first) = window.first_filled_line()?;
        let (line_length, opening) = (first.len(), first.trim_ascii().first().copied());
        let is_indented = first.trim_ascii() == b"{";
        if opening != Some(b'{') {
            return Ok((opening == Some(b'[')).then(Vec::new));
        }
        loop {
            let bytes = &window.unread()[start..];
            let outcome = tolerating(bytes, |bytes| self.read_start(bytes)).map(|(_, end)| end);
            let (is_record, found) = self.coverage();
            let mut wrapper = Vec::new();
            let mut is_better = |item: &[u8]| {
                let coverage = self.members.read(&mut reader(item)).map(|_| self.coverage());
                coverage.is_ok_and(|(is_whole, more)| more > found && (is_whole || outcome.is_ok()))
            };
            let search = |bytes: &[u8]| {
                wrapper.clear();
                find_wrapper(&mut reader(bytes), &mut wrapper, &mut is_better)
            };
            if !is_record && tolerating(bytes, search).unwrap_or(false) {
                return Ok(Some(wrapper));
            }
            let is_one_line = match outcome {
                Ok(end) => {
                    bytes.get(end..line_length).is_some_and(|rest| rest.trim_ascii().is_empty())
                }
                Err(error) if is_cut(&error, bytes.len()) && window.grow()? => continue,
                Err(_) => !is_indented,
            };
            return Ok((!is_one_line).then(Vec::new));
        }
    }

    /// The kind and the length of the value with which the bytes begin.
    fn read_start(&mut self, bytes: &[u8]) -> Result<(Peek, usize), JiterError> {
        let mut json = reader(bytes);
        Ok((self.members.read(&mut json)?, json.current_index()))
    }

    /// Whether the latest value has all that a record needs, and how many columns it has.
    fn coverage(&self) -> (bool, usize) {
        let found = self.members.hits.iter().flatten().count();
        (found > 0 && self.wanted.is_met(|column| self.members.hits[column.0].is_some()), found)
    }

    /// Consumes the next line that is not blank. Gives what kind of value it has.
    #[inline]
    fn read_line(&mut self, window: &mut Window, record: &mut Record) -> Step<Option<Peek>> {
        loop {
            let Some(line) = window.next_line()? else { return Ok(None) };
            let (_, start) = window.buffer();
            (record.line, self.object) = (window.line(), Span::in_window(start..start + line.end));
            window.consume_line(line);
            let bytes = record.bytes(window, self.object);
            if !bytes.trim_ascii_start().is_empty() {
                return self.read_whole(bytes, record.line).map(Some);
            }
        }
    }

    /// For bytes that have to be one value.
    #[inline(always)]
    fn read_whole(&mut self, bytes: &[u8], line: u64) -> Step<Peek> {
        let kind = tolerating(bytes, |bytes| {
            let mut json = reader(bytes);
            self.members.read(&mut json).and_then(|kind| json.finish().map(|()| kind))
        });
        Ok(kind.map_err(|error| malformed(line, bytes, &error))?)
    }

    fn read_value(&mut self, window: &mut Window, record: &mut Record) -> Step<Peek> {
        let (kind, length) = parse_unread(window, |bytes| self.read_start(bytes))?;
        let (_, start) = window.buffer();
        (record.line, self.object) = (window.line(), Span::in_window(start..start + length));
        window.consume(length);
        Ok(kind)
    }

    /// Fills the record from the value that has just been read.
    #[inline(always)]
    fn take_object(&mut self, kind: Peek, window: &Window, record: &mut Record) -> Step<()> {
        let bytes = &window.buffer().0[self.object.range()];
        if kind != Peek::Object {
            let why =
                format!("{} is not a JSON object", quoted(String::from_utf8_lossy(bytes).trim()));
            return Err(BadRow::new(record.line, why).into());
        }
        if let Some(variant) = self.wanted.variant.filter(|it| self.members.hits[it.0].is_none()) {
            self.unwrap_variant(bytes, variant);
        } else if let Some(mixture) = &self.wanted.mixture
            && self.members.hits.iter().all(Option::is_none)
        {
            self.unwrap_variant(bytes, mixture.tags[mixture.tags.len() - 1]);
        }
        self.has_records = true;
        self.fill(window, record)
    }

    /// Takes all that the window has as one record.
    #[cfg(feature = "kafka")]
    pub fn read_message(&mut self, window: &Window, record: &mut Record) -> Step<()> {
        self.object = Span::in_window(0..window.unread().len());
        let kind = self.read_whole(window.unread(), record.line)?;
        self.take_object(kind, window, record)
    }

    /// Reads `{"Paid": {..}}`, as serde writes a variant, in place of the object itself.
    #[cold]
    fn unwrap_variant(&mut self, bytes: &[u8], variant: ColumnId) {
        let mut json = reader(bytes);
        let mut read = || {
            let length = json.next_object_bytes().ok()??.len();
            let start = memchr(b'"', bytes)?;
            let is_object = self.members.read(&mut json).ok()? == Peek::Object;
            (is_object && json.next_key_bytes().ok()?.is_none())
                .then_some(start..start + length + 2)
        };
        self.members.hits[variant.0] = read().map(|range| Hit {
            fit: Fit::Exact,
            kind: Peek::String,
            range,
            has_rival: false,
        });
    }

    #[inline]
    fn fill(&mut self, window: &Window, record: &mut Record) -> Step<()> {
        record.copies.clear();
        record.elements.clear();
        let has_escapes = memchr(b'\\', &window.buffer().0[self.object.range()]).is_some();
        for index in 0..record.values.len() {
            record.values[index] = Raw::Missing;
            let Some(hit) = self.members.hits[index].take() else { continue };
            if hit.fit == Fit::Exact {
                let spelling = &mut self.spellings[index];
                (spelling.has_exact, spelling.has_neighbour) =
                    (true, spelling.has_neighbour || hit.has_rival);
                if let Some(earlier) = spelling.guessed_at {
                    return Err(self.two_spellings(record.line, earlier, index).into());
                }
            } else if !self.takes_other_spelling(window, record, index, &hit) {
                continue;
            }
            self.spellings[index].is_found = true;
            let span = self.object.part(hit.range);
            let written = &window.buffer().0[span.range()];
            let column = &self.wanted.columns[index];
            record.values[index] = match hit.kind {
                _ if self.members.earlier.iter().any(|it| it.0 == index) => {
                    let earlier = self.members.earlier.iter().filter(|it| it.0 == index);
                    let each = earlier
                        .map(|it| &window.buffer().0[self.object.part(it.1.clone()).range()]);
                    let array = arrays::joined(each.chain([written]));
                    arrays::value(&array, record.copy(&array), column, record).map_err(|error| {
                        malformed(record.line, &array, &error).at(self.describe(ColumnId(index)))
                    })?
                }
                Peek::String if !(has_escapes && written.contains(&b'\\')) => {
                    Raw::Text(span.part(1..written.len() - 1))
                }
                Peek::String => {
                    let text =
                        tolerating(
                            written,
                            |it| Ok(record.copy(reader(it).next_str()?.as_bytes())),
                        );
                    Raw::Text(text.map_err(|error| {
                        malformed(record.line, written, &error).at(self.describe(ColumnId(index)))
                    })?)
                }
                Peek::Null => Raw::Null,
                Peek::Array => arrays::value(written, span, column, record).map_err(|error| {
                    malformed(record.line, written, &error).at(self.describe(ColumnId(index)))
                })?,
                Peek::Object => Raw::Nested(span),
                _ => Raw::Cell(span),
            };
        }
        Ok(())
    }
}

#[cold]
fn malformed(line: u64, bytes: &[u8], error: &JiterError) -> BadRow {
    let why = format!(
        "{} is not JSON: {}",
        quoted(String::from_utf8_lossy(bytes).trim_end()),
        error.error_type
    );
    BadRow::new(line, why).at(format!("column {}", (error.index + 1).min(bytes.len())))
}

impl Records for JsonRecords<'_> {
    fn advance(&mut self, window: &mut Window, record: &mut Record) -> Step<Found> {
        let kind = match self.document.as_mut().map(|it| it.seek_record(window)).transpose()? {
            None => self.read_line(window, record)?,
            Some(true) => Some(self.read_value(window, record)?),
            Some(false) => None,
        };
        let Some(kind) = kind else {
            self.warn_of_missing(record);
            return Ok(Found::End);
        };
        self.take_object(kind, window, record).map(|()| Found::Record)
    }

    fn describe(&self, column: ColumnId) -> String {
        format!("field {}", self.wanted.columns[column.0].key)
    }

    /// Shows the last thing that the path reaches.
    fn absence(&self, window: &Window, record: &Record, column: ColumnId) -> BadRow {
        let object: serde_json::Value =
            serde_json::from_slice(record.bytes(window, self.object)).unwrap_or_default();
        let path = self.wanted.columns[column.0].name().unwrap_or_default();
        let mut parents = path.rmatch_indices('.').map(|(end, _)| &path[..end]);
        let reached = parents
            .find_map(|it| Some((it, object.pointer(&format!("/{}", it.replace('.', "/")))?)));
        let names =
            object.as_object().into_iter().flat_map(|it| it.keys()).take(20).map(|it| quoted(it));
        let detail = match reached {
            _ if self.wanted.variant == Some(column) => {
                "--variant-field names the field that holds the variant".to_owned()
            }
            Some((parent, value)) => format!("`{parent}` is {}", quoted(&value.to_string())),
            None => format!("the object has [{}]", joined(names, ", ")),
        };
        BadRow::new(record.line, format!("it is missing; {detail}")).at(self.describe(column))
    }

    fn fork(&self) -> Option<Box<dyn Records + Send + '_>> {
        let (members, spellings) = (self.members.clone(), self.spellings.clone());
        let fork =
            JsonRecords { members, document: None, spellings, inherited: &self.spellings, ..*self };
        (self.document.is_none() && self.has_records).then(|| Box::new(fork) as _)
    }

    fn has_learned(&self) -> bool {
        self.spellings != self.inherited
    }

    fn can_skip(&self) -> bool {
        self.document.is_none()
    }
}
