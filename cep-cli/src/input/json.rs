//! Rows of JSON Lines. Values stay text until their field's type is known, so that none is rounded.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, bail};
use cep_dynamic::Value;
use serde_json::value::RawValue;

use super::batch::{Origin, Row};
use super::cell::Notation;
use super::json_object::{Object, Text};
use super::layout::{Field, Layout, Shape, ShapeId};
use super::outbox::{Message, Outbox};
use super::source::{BUFFER_BYTES, Input, Source, TOO_LONG};
use super::table::{BadRow, Format, Found, Reading};
use crate::text::{joined, quoted};

pub struct JsonTable<'a> {
    reader: BufReader<Source<'a>>,
    input: &'a Input,
    layout: &'a Layout,
    notation: Notation,
    variant_field: &'a str,
    outbox: &'a Outbox,
    /// For each shape and each of its fields.
    presence: Vec<Vec<Cell<Presence>>>,
    bytes: Vec<u8>,
    line: u64,
    position: u64,
}

/// A `T?` that no object has is likely to be misspelt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Presence {
    NotSought,
    AlwaysMissing,
    Found,
}

impl<'a> JsonTable<'a> {
    pub fn open(source: Source<'a>, input: &'a Input, reading: Reading<'a>) -> Result<Self> {
        if let [b'[', ..] | b"{" = source.first_line().trim_ascii() {
            bail!(
                "{} is not JSON Lines, which has one object on each line\n\
                 help: `jq -c '.[]'` converts an array, and `jq -c .` indented objects",
                input.name
            );
        }
        let unsought = |shape: &Shape| vec![Cell::new(Presence::NotSought); shape.fields.len()];
        Ok(Self {
            outbox: reading.outbox,
            presence: reading.layout.shapes.iter().map(unsought).collect(),
            line: source.lines_before,
            reader: BufReader::with_capacity(BUFFER_BYTES, source),
            input,
            layout: reading.layout,
            notation: Notation::in_zone(&reading.args.timezone),
            variant_field: &reading.args.variant_field,
            bytes: Vec::new(),
            position: 0,
        })
    }

    fn decode(&self, row: &mut Row) -> Result<(), BadRow> {
        let text = str::from_utf8(&self.bytes)
            .map_err(|_| BadRow::new(self.line, "the line is not UTF-8; save the file as UTF-8"))?;
        let object =
            serde_json::from_str(text.trim_end()).map_err(|it| self.malformed(text, &it))?;
        let (shape, object) = match self.layout.has_variants() {
            true => self.variant_of(object)?,
            false => (ShapeId::default(), object),
        };
        row.start(Origin { input: self.input.id, line: self.line }, shape);
        for (field, presence) in
            self.layout.shapes[shape.0].fields.iter().zip(&self.presence[shape.0])
        {
            let read = self.read_field(field, &object, row);
            presence
                .set(presence.get().max(read.map_err(|why| self.bad_field(&field.source, why))?));
        }
        Ok(())
    }

    fn warn_of_missing_members(&self) {
        let fields = self.layout.shapes.iter().flat_map(|shape| &shape.fields);
        for (field, presence) in fields.zip(self.presence.iter().flatten()) {
            if presence.get() == Presence::AlwaysMissing {
                let (input, name) = (&self.input.name, &field.source);
                let warning = format!("{input}: no object has `{name}`, so it was always absent");
                self.outbox.send(Message::Warning(warning));
            }
        }
    }

    /// Of `{"type": "Paid", ..}`, or of `{"Paid": {..}}` as serde writes it.
    fn variant_of<'j>(&self, object: Object<'j>) -> Result<(ShapeId, Object<'j>), BadRow> {
        let bad = |why| self.bad_field(self.variant_field, why);
        if let Some(tag) = object.find(self.variant_field) {
            let shape = scalar(tag).and_then(|name| self.layout.shape_named(&name));
            return Ok((shape.map_err(bad)?, object));
        }
        let (name, inner) = object.only_object().ok_or_else(|| {
            bad("it is missing; --variant-field names the field that holds the variant".to_owned())
        })?;
        Ok((self.layout.shape_named(name).map_err(|why| BadRow::new(self.line, why))?, inner))
    }

    fn read_field(
        &self,
        field: &Field,
        object: &Object<'_>,
        row: &mut Row,
    ) -> Result<Presence, String> {
        let (ty, member) = (&field.ty, object.find(&field.source));
        match member {
            Some(raw) if raw.get() != "null" => {
                let text = scalar(raw)?;
                // Unlike CSV, JSON can tell an empty text from an absent one.
                match ty.is_text() {
                    true => row.push(Value::Text(&text)),
                    false => ty.read_into(row, &text, &self.notation)?,
                }
            }
            _ if ty.is_optional => row.push(Value::None),
            Some(_) => {
                return Err(format!(
                    "it is null; declare it as `{}?` if it may be absent",
                    ty.name
                ));
            }
            None => return Err(absence(&field.source, object)),
        }
        Ok(if member.is_some() { Presence::Found } else { Presence::AlwaysMissing })
    }

    fn bad_field(&self, path: &str, why: String) -> BadRow {
        BadRow { line: self.line, place: Some(format!("field `{path}`")), why }
    }

    fn malformed(&self, text: &str, error: &serde_json::Error) -> BadRow {
        let (message, text) = (error.to_string(), quoted(text.trim_end()));
        let why = match message.rsplit_once(" at line ") {
            Some((cause, _)) if !error.is_data() => format!("{text} is not JSON: {cause}"),
            _ => format!("{text} is not a JSON object"),
        };
        BadRow { line: self.line, place: Some(format!("column {}", error.column().max(1))), why }
    }
}

/// Shows the last thing that the path reaches.
fn absence(path: &str, object: &Object<'_>) -> String {
    let mut parents = path.rmatch_indices('.').map(|(end, _)| &path[..end]);
    match parents.find_map(|parent| Some((parent, object.find(parent)?))) {
        Some((parent, raw)) => format!("it is missing; `{parent}` is {}", quoted(raw.get())),
        None => {
            let found = joined(object.names().take(20).map(quoted), ", ");
            format!("it is missing; the object has [{found}]")
        }
    }
}

/// A string's content, or a number or a boolean as it is written.
fn scalar(raw: &RawValue) -> Result<Cow<'_, str>, String> {
    let written = raw.get();
    match written.as_bytes() {
        [b'"', ..] => (serde_json::from_str(written).map(|Text(text)| text))
            .map_err(|_| format!("{} has an escape that is no character", quoted(written))),
        [b'{' | b'[', ..] => Err(format!(
            "{} is not a single value; reach into it with a path, as in `from \"user.id\"`",
            quoted(written)
        )),
        _ => Ok(written.into()),
    }
}

impl Format for JsonTable<'_> {
    fn read(&mut self, row: &mut Row) -> Result<Found> {
        loop {
            self.bytes.clear();
            self.reader.get_mut().start_row(self.position);
            let read = self.reader.read_until(b'\n', &mut self.bytes);
            self.position += read.with_context(|| self.input.unreadable())? as u64;
            self.line += 1;
            if self.bytes.is_empty() {
                self.warn_of_missing_members();
                return Ok(Found::End);
            } else if self.reader.get_ref().is_too_long(self.position) {
                return Ok(Found::Bad(BadRow::new(self.line, TOO_LONG)));
            } else if !self.bytes.trim_ascii().is_empty() {
                return Ok(self.decode(row).map_or_else(Found::Bad, |()| Found::Row));
            }
        }
    }
}
