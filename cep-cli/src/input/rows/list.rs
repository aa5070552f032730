//! The elements of a list, from a format that has lists or from the text of a cell.

use std::borrow::Cow;

use cep_dynamic::Value;

use super::value::{Context, Kind, ValueType, text_of};
use crate::input::pieces::{self, Escape, Piece};
use crate::input::records::Raw;
use crate::text::quoted;

/// Gives `take` each element that a raw value holds. Absent ones are passed over.
pub fn read(
    ty: &ValueType,
    raw: Raw<&[u8]>,
    context: &mut Context,
    take: &mut impl FnMut(Value<'_>),
) -> Result<(), String> {
    match raw {
        Raw::Missing | Raw::Null => Ok(()),
        Raw::Cell(_) => read_cell(ty, &text_of(raw)?, context, take),
        Raw::Text([]) if !matches!(ty.kind, Kind::Text) => Ok(()),
        Raw::Nested(bytes) => Err(format!(
            "{} is not a single value, so no list can hold it",
            quoted(&String::from_utf8_lossy(bytes))
        )),
        _ => ty.read(raw, context, take).map(drop),
    }
}

fn read_cell(
    ty: &ValueType,
    cell: &str,
    context: &mut Context,
    take: &mut impl FnMut(Value<'_>),
) -> Result<(), String> {
    let mut add = |text: &str| ty.read(Raw::Text(text.as_bytes()), context, &mut *take).map(drop);
    if let Some(inner) = cell.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        let unreadable = |why| format!("cannot read {} as a list: {why}", quoted(cell));
        for piece in pieces::split(inner, Some(','), Escape::Backslash).map_err(unreadable)? {
            element(piece).map_err(unreadable)?.map_or(Ok(()), |text| add(&text))?;
        }
        return Ok(());
    }
    match ty.kind {
        _ if ty.stands_for_nothing(cell) => Ok(()),
        // No such value has one of these inside it.
        Kind::Address | Kind::Int(_) | Kind::Enum { .. } | Kind::Bool => {
            let has_spaces = matches!(ty.kind, Kind::Enum { .. });
            let separates = |c: char| [',', ';', '|'].contains(&c) || (c == ' ' && !has_spaces);
            cell.split(separates)
                .filter(|part| !ty.stands_for_nothing(part.trim()))
                .try_for_each(add)
        }
        _ => add(cell),
    }
}

/// One element between brackets, as JSON, Python or a database writes it. `None` if it is null.
fn element(piece: Piece<'_>) -> Result<Option<Cow<'_, str>>, &'static str> {
    let Piece { text, quote } = piece;
    match quote {
        None if ["", "null", "NULL", "None"].contains(&text) => Ok(None),
        None if text.starts_with(['[', '{']) => Err("an element is not a single value"),
        None if text.starts_with(['"', '\'']) => Err("a comma or a quote is missing"),
        Some(_) if text.contains('\\') => {
            let json = match quote {
                Some('"') => format!("\"{text}\""),
                _ => format!("\"{}\"", text.replace("\\'", "'").replace('"', "\\\"")),
            };
            let text = serde_json::from_str::<String>(&json);
            text.map(|it| Some(it.into())).map_err(|_| r"a backslash has to be written as \\")
        }
        _ => Ok(Some(text.into())),
    }
}
