//! The `.toml` files in which Elastic keeps its detection rules.

use cep_dsl::internal::{Diagnostic, Span};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Options;

/// The settings that change which alerts a rule gives, and have no form here. Each has its advice.
const REFUSED: [(&str, &str); 3] = [
    ("filters", "write them as conditions of the query"),
    ("exceptions_list", "write the exceptions as conditions of the query"),
    ("alert_suppression", "remove it, and give the pattern a `mute`"),
];

pub struct RuleFile {
    pub query: String,
    pub options: Options,
    /// That of the query with its quotes.
    place: Span,
}

struct Table<'a>(&'a DeTable<'a>);

impl<'a> Table<'a> {
    fn text(&self, key: &str) -> Result<Option<(&'a str, Span)>, Diagnostic> {
        let read = |value: &'a Spanned<DeValue<'a>>| match value.get_ref().as_str() {
            Some(text) => Ok((text, value.span().into())),
            None => Err(Diagnostic::error(
                value.span().into(),
                format!("`{key}` is not a text"),
                "put it in quotes",
            )),
        };
        self.0.get(key).map(read).transpose()
    }

    fn owned(&self, key: &str) -> Result<Option<String>, Diagnostic> {
        Ok(self.text(key)?.map(|(text, _)| text.to_owned()).filter(|text| !text.is_empty()))
    }

    fn refuse_other_kinds(&self) -> Result<(), Diagnostic> {
        for key in ["language", "type"] {
            if let Some((kind, span)) = self.text(key)?.filter(|it| it.0 != "eql") {
                let name = match kind {
                    "kuery" => "KQL",
                    "esql" => "ES|QL",
                    other => other,
                };
                let message =
                    format!("a rule of the {key} `{}` cannot be imported", name.escape_debug());
                return Err(Diagnostic::error(span, message, "only rules in EQL can"));
            }
        }
        for (name, help) in REFUSED {
            if let Some((key, value)) = self.0.get_key_value(name)
                && !value.get_ref().as_array().is_some_and(|list| list.is_empty())
            {
                let message = format!("`{name}` has no form in a pattern");
                return Err(Diagnostic::error(key.span().into(), message, help));
            }
        }
        Ok(())
    }
}

impl RuleFile {
    pub fn read(text: &str) -> Result<Self, Diagnostic> {
        let document = DeTable::parse(text).map_err(|error| {
            let span = error.span().filter(|span| text.get(span.clone()).is_some());
            let message = format!("this is not TOML: {}", error.message());
            Diagnostic::error(
                span.unwrap_or_default().into(),
                message,
                "a bare query goes in a .eql file",
            )
        })?;
        let lacks = |what| {
            let help = "a rule file has a table `[rule]`, with `type = \"eql\"` and a `query`";
            Diagnostic::error(Span::default(), format!("the file has no {what}"), help)
        };
        let rule = document.get_ref().get("rule").and_then(|rule| rule.get_ref().as_table());
        let rule = Table(rule.ok_or_else(|| lacks("`[rule]`"))?);
        rule.refuse_other_kinds()?;
        let (query, place) = rule.text("query")?.ok_or_else(|| lacks("`query`"))?;
        let usual = Options::default();
        let about = [rule.owned("name")?, rule.owned("description")?];
        let options = Options {
            about: Vec::from_iter(about.into_iter().flatten()).join("\n\n"),
            time_field: rule.owned("timestamp_field")?.unwrap_or(usual.time_field),
            category_field: rule.owned("event_category_override")?.unwrap_or(usual.category_field),
            tiebreaker_field: rule.owned("tiebreaker_field")?,
        };
        Ok(Self { query: query.to_owned(), options, place })
    }

    /// From a place in the query to the same in the file, where it may have escapes.
    pub fn locate(&self, span: Span, file: &str) -> Span {
        let written = &file[self.place.range()];
        let has_escapes = written.starts_with('"');
        let body = match written.get(..3) {
            Some("'''" | "\"\"\"") => written[3..].strip_prefix('\n').unwrap_or(&written[3..]),
            _ => &written[1..],
        };
        let find = |offset: usize| {
            let mut rest = body;
            for letter in self.query[..offset].chars() {
                rest = if has_escapes {
                    past_letter(rest, letter)
                } else {
                    &rest[letter.len_utf8()..]
                };
            }
            self.place.end - if has_escapes { past_joints(rest) } else { rest }.len()
        };
        (find(span.start)..find(span.end)).into()
    }
}

/// A backslash at the end of a line stands for nothing, nor does the white space after it.
fn past_joints(mut written: &str) -> &str {
    while let Some(rest) = written.strip_prefix('\\').filter(|it| it.starts_with([' ', '\t', '\n']))
    {
        written = rest.trim_start_matches([' ', '\t', '\n']);
    }
    written
}

fn past_letter(written: &str, letter: char) -> &str {
    let written = past_joints(written);
    let length = match written.as_bytes() {
        [b'\\', b'x', ..] => 4,
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        [b'\\', ..] => 2,
        _ => letter.len_utf8(),
    };
    written.get(length..).unwrap_or_default()
}
