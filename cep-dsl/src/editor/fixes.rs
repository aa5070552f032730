//! The advice of a diagnostic as an edit, where it says exactly what to write.

use super::{Document, Edit};
use crate::diagnostic::Diagnostic;
use crate::span::Span;

pub struct Fix {
    pub title: String,
    pub edit: Edit,
}

impl Document {
    pub fn fixes(&self, diagnostic: &Diagnostic) -> Vec<Fix> {
        self.advised(diagnostic).into_iter().chain(self.allowance(diagnostic)).collect()
    }

    fn advised(&self, &Diagnostic { span, ref help, .. }: &Diagnostic) -> Option<Fix> {
        let written = self.slice(span);
        // Advice with more than a word has placeholders.
        let is_word =
            |text: &str| !text.contains([' ', '(']) && (text.len() == 1 || !text.ends_with(';'));
        let (title, span, text) = match Vec::from_iter(help.split('`'))[..] {
            ["remove it"] => (format!("Remove `{written}`"), span, ""),
            ["add ", text, " here"] => {
                (format!("Add `{text}`"), Span { start: span.end, ..span }, text)
            }
            ["replace it with an ordinary space"] => {
                ("Use an ordinary space".to_owned(), span, " ")
            }
            ["did you mean ", text, "?"] => (format!("Write `{text}`"), span, text),
            ["write " | "the absent value is ", text, ""] if is_word(text) => {
                (format!("Write `{text}`"), span, text)
            }
            ["compare with ", text, ""] if written == "=" => {
                (format!("Write `{text}`"), span, text)
            }
            _ => return None,
        };
        Some(Fix { title, edit: Edit { span, text: text.to_owned() } })
    }

    fn allowance(&self, diagnostic: &Diagnostic) -> Option<Fix> {
        let name = diagnostic.warning?.name();
        let pattern = self
            .tree()
            .patterns
            .iter()
            .find(|it| it.header.span.range().contains(&diagnostic.span.start))?;
        let [brace, next, ..] =
            *self.tokens_in((pattern.event.span.end..pattern.header.span.end).into())
        else {
            return None;
        };
        let gap = &self.text()[brace.end..next.start];
        let line = gap.rfind('\n').map(|at| &gap[at - usize::from(gap[..at].ends_with('\r'))..]);
        let layout = line.filter(|it| it.trim().is_empty()).unwrap_or(" ");
        let edit = Edit {
            span: Span { start: brace.end, ..brace },
            text: format!("{layout}allow {name};"),
        };
        Some(Fix { title: format!("Add `allow {name};`"), edit })
    }
}
