//! Records of Zeek's logs: columns without quotes, below lines that begin with `#`.

use super::cells::Splitter;
use super::header::Columns;
use super::record::Span;
use super::{ColumnId, Found, Options, Raw, Record, Records, Wanted};
use crate::input::bytes::{BadRow, Step, Window};

#[derive(Clone)]
pub struct ZeekRecords<'a> {
    wanted: &'a Wanted,
    options: Options,
    splitter: Splitter,
    unset: Vec<u8>,
    empty: Vec<u8>,
    set_separator: u8,
    columns: Columns,
    /// For each of the log's columns, whether it is a set or a vector.
    are_lists: Vec<bool>,
    has_obeyed: bool,
}

impl<'a> ZeekRecords<'a> {
    pub fn new(wanted: &'a Wanted, options: Options) -> Self {
        let (splitter, columns) = (Splitter::new(b'\t', b'\n'), Columns::default());
        let (unset, empty) = (b"-".into(), b"(empty)".into());
        let (set_separator, are_lists) = (b',', Vec::new());
        Self {
            wanted,
            options,
            splitter,
            unset,
            empty,
            set_separator,
            columns,
            are_lists,
            has_obeyed: false,
        }
    }

    /// Logs that have been joined have these lines in their midst too.
    fn obey(&mut self, line: &[u8], record: &mut Record) -> Result<(), String> {
        self.has_obeyed = true;
        if let Some(separator) = line.strip_prefix(b"#separator ") {
            let [byte] = unescaped(separator)[..] else {
                return Err("the separator is not one character".to_owned());
            };
            self.splitter.delimiter = byte;
            return Ok(());
        }
        let mut words = line.split(|&byte| byte == self.splitter.delimiter);
        match words.next().unwrap_or_default() {
            b"#unset_field" => self.unset = words.next().unwrap_or_default().into(),
            b"#empty_field" => self.empty = words.next().unwrap_or_default().into(),
            b"#set_separator" => match unescaped(words.next().unwrap_or_default())[..] {
                [byte] => self.set_separator = byte,
                _ => return Err("the separator of sets is not one character".to_owned()),
            },
            b"#types" => self.are_lists = words.map(|name| name.ends_with(b"]")).collect(),
            b"#fields" => {
                let names = words.map(|name| String::from_utf8_lossy(name).into_owned()).collect();
                if names != self.columns.names {
                    self.columns = Columns::named(names, self.wanted, self.options)?;
                    self.columns.warn_of_missing(self.wanted, Some(record.line), record);
                }
            }
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&self, span: Span, text: &[u8], record: &mut Record) -> Raw<Span> {
        if text == self.unset {
            Raw::Cell(record.copy(b"-"))
        } else if text == self.empty {
            Raw::Text(span.part(0..0))
        } else if text.contains(&b'\\') {
            Raw::Text(record.copy(String::from_utf8_lossy(&unescaped(text)).as_bytes()))
        } else {
            Raw::Text(span)
        }
    }

    /// It is split before it is unescaped, as a separator inside an element is written as `\x2c`.
    #[inline(never)]
    fn list(&self, span: Span, text: &[u8], record: &mut Record) -> Raw<Span> {
        let (first, mut start) = (record.elements.len(), 0);
        if text != self.empty && !text.is_empty() {
            for element in text.split(|&byte| byte == self.set_separator) {
                let value = self.value(span.part(start..start + element.len()), element, record);
                record.elements.extend((element != self.unset).then_some(value));
                start += element.len() + 1;
            }
        }
        record.list_from(first)
    }
}

/// Zeek writes a separator or a byte that is not printable as `\x09`, and a backslash as two.
fn unescaped(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let [first, rest @ ..] = text {
        let digits = text.strip_prefix(br"\x").and_then(|it| str::from_utf8(it.get(..2)?).ok());
        let (byte, length) = match digits.and_then(|it| u8::from_str_radix(it, 16).ok()) {
            Some(byte) => (byte, 4),
            None => (*first, 1 + usize::from(*first == b'\\' && rest.starts_with(b"\\"))),
        };
        bytes.push(byte);
        text = &text[length..];
    }
    bytes
}

pub fn names(window: &mut Window) -> Step<Vec<String>> {
    let mut start = 0;
    while let Some(line) = window.line_at(start)? {
        if let Some([separator, names @ ..]) =
            window.unread()[start..line.end].strip_prefix(b"#fields")
        {
            let names = names.split(|byte| byte == separator);
            return Ok(names.map(|name| String::from_utf8_lossy(name).into_owned()).collect());
        }
        start = line.next;
    }
    Ok(Vec::new())
}

impl Records for ZeekRecords<'_> {
    fn advance(&mut self, window: &mut Window, record: &mut Record) -> Step<Found> {
        let row = loop {
            let Some(line) = window.next_line()? else { return Ok(Found::End) };
            let (_, start) = window.buffer();
            record.line = window.line();
            window.consume_line(line);
            match &window.buffer().0[start..start + line.end] {
                [] => {}
                text @ [b'#', ..] => {
                    self.obey(text, record).map_err(|why| BadRow::new(record.line, why).fatal())?;
                }
                _ => break start..start + line.end,
            }
        };
        let (buffer, _) = window.buffer();
        self.splitter.cells.clear();
        self.splitter.split_plainly(&buffer[row.clone()], Span::in_window(row));
        let (cells, width) = (&self.splitter.cells, self.columns.names.len());
        if cells.len() != width {
            let why = format!("the row has {} columns, but `#fields` names {width}", cells.len());
            return Err(BadRow::new(record.line, why).into());
        }
        record.copies.clear();
        record.elements.clear();
        for (index, &position) in self.columns.positions.iter().enumerate() {
            record.values[index] = position.map_or(Raw::Missing, |at| {
                let (span, text) = (cells[at], &buffer[cells[at].range()]);
                match self.wanted.columns[index].takes_list && self.are_lists.get(at) == Some(&true)
                {
                    true => self.list(span, text, record),
                    false => self.value(span, text, record),
                }
            });
        }
        Ok(Found::Record)
    }

    fn fork(&self) -> Option<Box<dyn Records + Send + '_>> {
        Some(Box::new(Self { has_obeyed: false, ..self.clone() }))
    }

    fn has_learned(&self) -> bool {
        self.has_obeyed
    }

    fn describe(&self, column: ColumnId) -> String {
        self.columns.describe(self.wanted, column)
    }
}
