//! The values of numbers, durations, texts and characters.

use super::ast::Literal;
use super::{Pair, Parser, Rule};
use crate::diagnostic::Reported;
use crate::span::Spanned;
use crate::vocabulary::Nanos;

const INTEGER_SUFFIXES: [&str; 8] = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];
const FLOAT_SUFFIXES: [&str; 2] = ["f32", "f64"];
const UNITS_HELP: &str = "the units are `ns`, `us`, `ms`, `s`, `m`, `h` and `d`, the longest first, as in `90s`, `1.5m` or `1h30m`";

/// What is wrong with a literal, and what to do.
struct Flaw(&'static str, &'static str);

const TOO_LARGE: Flaw = Flaw("is too large", "use a smaller value");
const MALFORMED: Flaw = Flaw("is not a number or a duration", UNITS_HELP);

impl Parser<'_> {
    fn flawed(&mut self, pair: &Pair<'_>, Flaw(what, help): Flaw) -> Reported {
        self.diagnostics.error(self.span(pair), format!("`{}` {what}", pair.as_str()), help)
    }

    pub(super) fn literal(&mut self, pair: &Pair<'_>) -> Result<Literal, Reported> {
        Ok(match pair.as_rule() {
            Rule::number => self.number(pair)?,
            Rule::string => Literal::Text(self.string(pair)?),
            Rule::character => Literal::Char(self.character(pair)?),
            Rule::kw_none => Literal::None,
            truth => Literal::Bool(truth == Rule::kw_true),
        })
    }

    fn number(&mut self, pair: &Pair<'_>) -> Result<Literal, Reported> {
        let written = pair.as_str();
        number(written).map_err(|flaw| {
            let (amount, word) = written.split_at(written.find(char::is_alphabetic).unwrap_or(0));
            match unit_meant_by(word).filter(|&unit| unit != word) {
                Some(unit) => {
                    let message = format!("`{word}` is not a unit of time");
                    self.diagnostics.error(
                        self.span(pair),
                        message,
                        format!("write `{amount}{unit}`"),
                    )
                }
                None => self.flawed(pair, flaw),
            }
        })
    }

    pub(super) fn duration(&mut self, pair: &Pair<'_>) -> Result<Spanned<Nanos>, Reported> {
        match self.number(pair)? {
            Literal::Duration(value) => Ok(Spanned { value, span: self.span(pair) }),
            _ => Err(self.flawed(pair, Flaw("needs a unit of time", UNITS_HELP))),
        }
    }

    pub(super) fn small_number(&mut self, pair: &Pair<'_>) -> Result<u16, Reported> {
        let Literal::Int(value, None) = self.number(pair)? else {
            return Err(self.flawed(
                pair,
                Flaw("is not a whole number", "write a count as in `{3}` or `{2,5}`"),
            ));
        };
        let too_many = Flaw(
            "is above the limit of 65535 for a count",
            "use `+`, with `count(..)` in a condition",
        );
        value.try_into().map_err(|_| self.flawed(pair, too_many))
    }

    pub(super) fn index(&mut self, pair: &Pair<'_>) -> Result<u16, Reported> {
        let flaw = Flaw("is not the number of a field", "count a tuple's fields from 0");
        pair.as_str().parse().map_err(|_| self.flawed(pair, flaw))
    }

    pub(super) fn column_number(&mut self, pair: &Pair<'_>) -> Result<u16, Reported> {
        let flaw = Flaw("is not the number of a column", "count the columns from 1");
        pair.as_str().parse().ok().filter(|&it| it > 0).ok_or_else(|| self.flawed(pair, flaw))
    }

    pub(super) fn string(&mut self, pair: &Pair<'_>) -> Result<String, Reported> {
        // rustc reads CRLF as LF, also between quotes.
        let literal = syn::parse_str::<syn::LitStr>(&pair.as_str().replace("\r\n", "\n"));
        literal.map(|literal| literal.value()).map_err(|_| self.bad_escape(pair))
    }

    fn character(&mut self, pair: &Pair<'_>) -> Result<char, Reported> {
        let is_control = pair.as_str().contains(['\n', '\r', '\t']);
        let literal = syn::parse_str::<syn::LitChar>(pair.as_str()).ok().filter(|_| !is_control);
        literal.map(|literal| literal.value()).ok_or_else(|| self.bad_escape(pair))
    }

    fn bad_escape(&mut self, pair: &Pair<'_>) -> Reported {
        let help = r#"the escapes are Rust's, such as `\n` and `\u{e9}`; write a backslash as `\\`, or use r"..""#;
        self.diagnostics.error(self.span(pair), "this has an unknown or missing escape", help)
    }
}

/// The unit for a word such as `minutes`.
pub(super) fn unit_meant_by(word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    Some(match word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&word) {
        "ns" | "nano" | "nanosecond" => "ns",
        "us" | "µs" | "μs" | "micro" | "microsecond" => "us",
        "ms" | "milli" | "millisecond" => "ms",
        "s" | "sec" | "second" => "s",
        "m" | "min" | "minute" => "m",
        "h" | "hr" | "hrs" | "hour" => "h",
        "d" | "day" => "d",
        _ => return None,
    })
}

fn number(written: &str) -> Result<Literal, Flaw> {
    let text = written.replace('_', "");
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find(|(prefix, _)| written.starts_with(prefix));
    let (radix, text) =
        radix.map_or((10, &text[..]), |(prefix, radix)| (radix, &text[prefix.len()..]));
    let without = |suffixes: &[&'static str]| {
        let found =
            suffixes.iter().find_map(|&suffix| Some((text.strip_suffix(suffix)?, Some(suffix))));
        found.unwrap_or((text, None))
    };

    let (digits, suffix) = without(&INTEGER_SUFFIXES);
    if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        return i128::from_str_radix(digits, radix)
            .map(|value| Literal::Int(value, suffix))
            .map_err(|_| TOO_LARGE);
    }
    if ["usize", "isize", "u128", "i128"].iter().any(|suffix| text.ends_with(suffix)) {
        return Err(Flaw(
            "has a type that patterns do not have",
            "remove the suffix; integers of any type mix",
        ));
    }
    if radix != 10 {
        return Err(MALFORMED);
    }
    let (digits, suffix) = without(&FLOAT_SUFFIXES);
    match digits.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(Literal::Float(value, suffix)),
        Ok(_) => Err(TOO_LARGE),
        Err(_) => duration(text).map(Literal::Duration),
    }
}

/// Reads `1.5s` or `1h30m`, exactly.
fn duration(mut text: &str) -> Result<Nanos, Flaw> {
    // Beyond this a deadline could overflow. It is far more than the age of the universe.
    const LONGEST: i128 = 1 << 96;
    let mut units = Nanos::UNITS.iter();
    let mut total = 0i128;
    while !text.is_empty() {
        let (amount, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').ok_or(MALFORMED)?);
        let (unit, rest) =
            rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let &(_, nanos) = units.find(|(name, _)| *name == unit).ok_or(MALFORMED)?;

        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        let scale =
            u32::try_from(fraction.len()).ok().and_then(|digits| 10i128.checked_pow(digits));
        let scaled = format!("{whole}{fraction}")
            .parse::<i128>()
            .ok()
            .and_then(|digits| digits.checked_mul(nanos));
        let (scaled, scale) = scaled.zip(scale).ok_or(TOO_LARGE)?;
        if scaled % scale != 0 {
            return Err(Flaw("is finer than a nanosecond", "round it to whole nanoseconds"));
        }
        total =
            total.checked_add(scaled / scale).filter(|&total| total <= LONGEST).ok_or(TOO_LARGE)?;
        text = rest;
    }
    Ok(Nanos(total))
}
