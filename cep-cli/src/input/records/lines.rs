//! Records that regular expressions find in lines of text.

use std::borrow::Cow;

use regex::{CaptureLocations, Regex};

use super::record::Span;
use super::{Column, ColumnId, Found, Key, Mixture, Numerals, Raw, Record, Records, Wanted};
use crate::input::bytes::{BadRow, Step, Window};

#[derive(Clone)]
pub struct LineRecords<'a> {
    wanted: &'a Wanted,
    forms: Vec<Form>,
}

#[derive(Clone)]
struct Form {
    /// Among the wanted expressions.
    position: usize,
    expression: Regex,
    locations: CaptureLocations,
    /// For each wanted column.
    groups: Vec<Option<usize>>,
}

impl<'a> LineRecords<'a> {
    pub fn new(wanted: &'a Wanted) -> Self {
        let form = |(position, expression): (usize, &Regex)| {
            let group = |column: &Column| match &column.key {
                Key::Number(number) => Some(*number),
                Key::Name(name) => expression.capture_names().position(|it| it == Some(name)),
            };
            let groups = wanted.columns.iter().map(group).collect();
            Form {
                position,
                expression: expression.clone(),
                locations: expression.capture_locations(),
                groups,
            }
        };
        let mut forms = Vec::from_iter(wanted.expressions.iter().enumerate().map(form));
        if let Some(Mixture { events, presumed: Some(presumed), .. }) = &wanted.mixture {
            forms.sort_by_key(|it| !events[*presumed].expressions.contains(&it.position));
        }
        Self { wanted, forms }
    }

    /// The complaint about a line that fits the form at `index`, and then one of another event.
    fn ambiguity(&self, index: usize, text: &str) -> Option<String> {
        let Mixture { events, presumed, .. } = self.wanted.mixture.as_ref()?;
        let owner = |form: &Form| events.partition_point(|it| it.expressions.end <= form.position);
        let own = Some(owner(&self.forms[index])).filter(|own| Some(own) != presumed.as_ref())?;
        let mut later = self.forms[index..].iter();
        let rival = later.find(|it| owner(it) != own && it.expression.is_match(text))?;
        let (one, other) = (&events[own].name, &events[owner(rival)].name);
        Some(format!(
            "the line fits both `{one}` and `{other}`\n\
             help: narrow their `matching`, or say which event the input holds, as in {one}=FILE"
        ))
    }
}

impl Records for LineRecords<'_> {
    fn advance(&mut self, window: &mut Window, record: &mut Record) -> Step<Found> {
        let range = loop {
            let Some(line) = window.next_line()? else { return Ok(Found::End) };
            let (is_blank, (_, start)) =
                (window.unread()[..line.end].trim_ascii().is_empty(), window.buffer());
            record.line = window.line();
            window.consume_line(line);
            if !is_blank {
                break start..start + line.end;
            }
        };
        let bytes = &window.buffer().0[range.clone()];
        record.copies.clear();
        let (text, span) = match str::from_utf8(bytes) {
            Ok(text) => (Cow::Borrowed(text), Span::in_window(range)),
            Err(_) => {
                let text = String::from_utf8_lossy(bytes);
                let span = record.copy(text.as_bytes());
                (text, span)
            }
        };
        let fits =
            |form: &mut Form| form.expression.captures_read(&mut form.locations, &text).is_some();
        let Some(index) = self.forms.iter_mut().position(fits) else { return Ok(Found::Other) };
        if let Some(why) = self.ambiguity(index, &text) {
            return Err(BadRow::new(record.line, why).into());
        }
        let Form { position, locations, groups, .. } = &self.forms[index];
        for (value, group) in record.values.iter_mut().zip(groups) {
            let found = group.and_then(|group| locations.get(group));
            *value = found.map_or(Raw::Missing, |(start, end)| Raw::Cell(span.part(start..end)));
        }
        record.expression = Some(*position);
        Ok(Found::Record)
    }

    fn describe(&self, column: ColumnId) -> String {
        format!("group {}", self.wanted.columns[column.0].key)
    }

    fn absence(&self, _: &Window, record: &Record, column: ColumnId) -> BadRow {
        let advice = match self.wanted.variant == Some(column) {
            true => "--variant-field names the group that holds the variant".to_owned(),
            false => format!(
                "declare `{}?` if it may be absent",
                self.wanted.columns[column.0].declaration
            ),
        };
        BadRow::new(record.line, format!("this line has none; {advice}")).at(self.describe(column))
    }

    fn can_skip(&self) -> bool {
        true
    }

    fn fork(&self) -> Option<Box<dyn Records + Send + '_>> {
        Some(Box::new(self.clone()))
    }

    fn numerals(&self) -> Numerals {
        Numerals::Free
    }
}
