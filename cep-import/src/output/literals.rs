//! Texts and lengths of time, as the language writes them.

use std::fmt::Write;

use cep_dsl::internal::vocabulary::Nanos;

/// Whether a character can be seen, and leaves the layout and the direction of a line alone.
pub fn is_printable(letter: char) -> bool {
    matches!(letter, '"' | '\'' | '\\') || letter.escape_debug().len() == 1
}

/// In quotes, and raw if that saves an escape.
pub fn text(value: &str) -> String {
    let can_be_raw = value.chars().all(is_printable) && !value.contains("\"#");
    match (can_be_raw, value.contains('"'), value.contains('\\')) {
        (true, true, _) => format!("r#\"{value}\"#"),
        (true, false, true) => format!("r\"{value}\""),
        _ => format!("{value:?}"),
    }
}

/// As in `1h30m`. It must not be negative.
pub fn duration(Nanos(mut rest): Nanos) -> String {
    let mut written = String::new();
    for (unit, nanos) in Nanos::UNITS {
        if rest >= nanos {
            let _ = write!(written, "{}{unit}", rest / nanos);
            rest %= nanos;
        }
    }
    if written.is_empty() { "0s".to_owned() } else { written }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_raw_where_that_reads_better() {
        assert_eq!(text("it's"), r#""it's""#);
        assert_eq!(text(r"C:\net"), r#"r"C:\net""#);
        assert_eq!(text(r#"a "b""#), r##"r#"a "b""#"##);
        assert_eq!(text("\"#; begin"), r##""\"#; begin""##);
        assert_eq!(text("a\\\r\u{202e}"), r#""a\\\r\u{202e}""#);
    }

    #[test]
    fn a_duration_has_the_longest_unit_first() {
        assert_eq!(duration(Nanos(90_000_000_001)), "1m30s1ns");
        assert_eq!(duration(Nanos(0)), "0s");
    }
}
