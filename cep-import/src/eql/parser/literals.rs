//! The values of strings, numbers, field names and lengths of time.

use std::str::CharIndices;

use cep_dsl::internal::Diagnostic;
use cep_dsl::internal::vocabulary::Nanos;

use super::{Pair, Rule, span};
use crate::eql::syntax::Term;

pub fn string(pair: &Pair<'_>) -> Result<String, Diagnostic> {
    let written = pair.as_str();
    if let Some(raw) = written.strip_prefix(r#"""""#) {
        return Ok(raw[..raw.len() - 3].to_owned());
    }
    let (mut letters, mut value) = (written[1..written.len() - 1].char_indices(), String::new());
    while let Some((at, letter)) = letters.next() {
        let meant = if letter == '\\' { escape(&mut letters) } else { Some(letter) };
        value.push(meant.ok_or_else(|| {
            let start = span(pair).start + 1;
            Diagnostic::error(
                (start + at..start + letters.offset()).into(),
                "this is not an escape of EQL",
                r#"write a backslash as `\\`, or put the text between `"""`"#,
            )
        })?);
    }
    Ok(value)
}

/// Reads what follows a backslash.
fn escape(letters: &mut CharIndices<'_>) -> Option<char> {
    Some(match letters.next()?.1 {
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' => {
            let (digits, _) = letters.as_str().strip_prefix('{')?.split_once('}')?;
            let letter = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
            letters.nth(digits.len() + 1);
            letter
        }
        letter @ ('"' | '\'' | '\\') => letter,
        _ => return None,
    })
}

pub fn number(pair: &Pair<'_>) -> Result<Term, Diagnostic> {
    let written = pair.as_str();
    let term = match written.bytes().all(|byte| byte.is_ascii_digit()) {
        true => written.parse::<u64>().ok().map(|whole| Term::Integer(whole.into())),
        false => written.parse().ok().filter(|it: &f64| it.is_finite()).map(Term::Float),
    };
    term.ok_or_else(|| Diagnostic::error(span(pair), "this number is too large", "it has 64 bits"))
}

/// `a[0]` is `a.0`, as the paths of `from` have it.
pub fn field(pair: Pair<'_>) -> Term {
    let is_optional = pair.as_str().starts_with('?');
    let parts = pair.into_inner().filter_map(|part| match (part.as_rule(), part.as_str()) {
        (Rule::optional, _) => None,
        (Rule::backticked, name) => Some(name[1..name.len() - 1].replace("``", "`")),
        (_, name) => Some(name.to_owned()),
    });
    Term::Field { path: Vec::from_iter(parts).join("."), is_optional }
}

pub fn duration(pair: Pair<'_>) -> Result<Nanos, Diagnostic> {
    let parts = Vec::from_iter(pair.into_inner());
    let unit = parts.get(1).and_then(|unit| {
        let name = match unit.as_str() {
            "micros" => "us",
            "nanos" => "ns",
            name => name,
        };
        Nanos::UNITS.into_iter().find(|known| known.0 == name)
    });
    let length = parts[0].as_str().parse::<u64>().ok().zip(unit);
    length.map(|(count, (_, nanos))| Nanos(i128::from(count) * nanos)).ok_or_else(|| {
        Diagnostic::error(
            span(&parts[0]).to(span(&parts[parts.len() - 1])),
            "`maxspan` needs a whole number and a unit",
            "the units are `ms`, `s`, `m`, `h` and `d`, as in `maxspan=90s`",
        )
    })
}
