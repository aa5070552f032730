//! From the regular expressions of Lucene, which fit a whole text, to those of the regex crate.

use std::iter::Peekable;
use std::str::Chars;

use cep_dsl::internal::{Diagnostic, Span};

use super::syntax::Case;
use crate::output::searches::{escaped, flags};

/// What is wrong, and what to do.
type Flaw = (String, &'static str);

const ESCAPE_IT: &str = "if it is meant as text, put a backslash before it";

/// What can stand inside `[ ]`, as the regex crate writes it.
enum Member {
    Letter(String),
    Class(&'static str),
}

impl Member {
    fn written(&self) -> &str {
        match self {
            Self::Letter(written) => written,
            Self::Class(written) => written,
        }
    }
}

struct Translator<'a> {
    letters: Peekable<Chars<'a>>,
    written: String,
    /// Where each open group starts in what is written.
    groups: Vec<usize>,
    /// Where what a count would repeat starts, and whether that has a count already.
    repeatable: Option<(usize, bool)>,
    has_outer_choice: bool,
}

pub fn translate(expression: &str, case: Case, span: Span) -> Result<String, Diagnostic> {
    let mut translator = Translator {
        letters: expression.chars().peekable(),
        written: String::new(),
        groups: Vec::new(),
        repeatable: None,
        has_outer_choice: false,
    };
    translator.run().map_err(|(message, help)| Diagnostic::error(span, message, help))?;
    let (flags, body) = (flags(case == Case::Ignored), translator.written);
    Ok(if translator.has_outer_choice {
        format!("{flags}^({body})$")
    } else {
        format!("{flags}^{body}$")
    })
}

fn malformed(why: &str) -> Flaw {
    (format!("this is not a regular expression of Lucene: {why}"), ESCAPE_IT)
}

fn refused(operator: char, name: &str) -> Flaw {
    (format!("Lucene's {name} `{operator}` has no form in a pattern"), ESCAPE_IT)
}

impl Translator<'_> {
    fn run(&mut self) -> Result<(), Flaw> {
        while let Some(letter) = self.letters.next() {
            let start = self.written.len();
            let atom = match letter {
                '?' | '*' | '+' | '{' => {
                    self.count(letter)?;
                    continue;
                }
                '(' | '|' => {
                    self.groups.extend((letter == '(').then_some(start));
                    self.has_outer_choice |= self.groups.is_empty();
                    self.written.push(letter);
                    self.repeatable = None;
                    continue;
                }
                ')' => {
                    let start = self.groups.pop().ok_or_else(|| malformed("a `)` has no `(`"))?;
                    self.written.push(')');
                    self.repeatable = Some((start, false));
                    continue;
                }
                '~' => return Err(refused(letter, "complement")),
                '&' => return Err(refused(letter, "intersection")),
                '<' => return Err(refused(letter, "interval")),
                '.' => ".".to_owned(),
                '@' => "(.*)".to_owned(),
                '#' => r"[^\s\S]".to_owned(),
                '"' => format!("({})", String::from_iter(self.up_to('"')?.chars().map(escaped))),
                '[' => self.class()?,
                _ => self.member(letter)?.written().to_owned(),
            };
            self.written.push_str(&atom);
            self.repeatable = Some((start, false));
        }
        if self.groups.is_empty() { Ok(()) } else { Err(malformed("a `(` is not closed")) }
    }

    fn up_to(&mut self, end: char) -> Result<String, Flaw> {
        let text = String::from_iter(std::iter::from_fn(|| self.letters.next_if(|&it| it != end)));
        self.letters.next().map(|_| text).ok_or_else(|| malformed(&format!("a `{end}` is missing")))
    }

    /// Lucene has no lazy counts: `a+?` is `(a+)?`.
    fn count(&mut self, symbol: char) -> Result<(), Flaw> {
        let (start, has_count) =
            self.repeatable.ok_or_else(|| malformed(&format!("a `{symbol}` repeats nothing")))?;
        if has_count {
            self.written.insert(start, '(');
            self.written.push(')');
        }
        self.written.push(symbol);
        if symbol == '{' {
            let bounds = self.up_to('}')?;
            let (least, most) = bounds.split_once(',').unwrap_or((&bounds, ""));
            if least.is_empty() || !least.chars().chain(most.chars()).all(|it| it.is_ascii_digit())
            {
                return Err(malformed("a count is written as in `{2}`, `{2,}` or `{2,5}`"));
            }
            self.written.extend([&bounds, "}"]);
        }
        self.repeatable = Some((start, true));
        Ok(())
    }

    fn class(&mut self) -> Result<String, Flaw> {
        let mut class =
            String::from(if self.letters.next_if_eq(&'^').is_some() { "[^" } else { "[" });
        // The first member may be a `]`.
        loop {
            let low = self.class_member()?;
            class.push_str(low.written());
            if matches!(low, Member::Letter(_)) && self.letters.next_if_eq(&'-').is_some() {
                let Member::Letter(high) = self.class_member()? else {
                    return Err(malformed("a range ends in a class"));
                };
                class.extend(["-", &high]);
            }
            if self.letters.next_if_eq(&']').is_some() {
                return Ok(class + "]");
            }
        }
    }

    fn class_member(&mut self) -> Result<Member, Flaw> {
        let letter = self.letters.next().ok_or_else(|| malformed("a `[` is not closed"))?;
        self.member(letter)
    }

    /// A character, or else a class such as `\d`. Lucene's classes are those of ASCII.
    fn member(&mut self, letter: char) -> Result<Member, Flaw> {
        if letter != '\\' {
            return Ok(Member::Letter(escaped(letter)));
        }
        Ok(Member::Class(
            match self.letters.next().ok_or_else(|| malformed("it ends in a backslash"))? {
                'd' => "[0-9]",
                'D' => "[^0-9]",
                's' => r"[ \t\n\r]",
                'S' => r"[^ \t\n\r]",
                'w' => "[0-9A-Za-z_]",
                'W' => "[^0-9A-Za-z_]",
                other if other.is_ascii_alphabetic() => {
                    return Err(malformed(&format!("it has no class `\\{other}`")));
                }
                other => return Ok(Member::Letter(escaped(other))),
            },
        ))
    }
}
