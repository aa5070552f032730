//! What stands at an offset, in Markdown.

use super::{Analysis, Document, Project, Symbol, glossary};
use crate::span::Span;

const MOST_LINES: usize = 24;

impl<'a> Project<'a> {
    /// With the span that it is about.
    pub fn hover(
        &self,
        document: &'a Document,
        analysis: &Analysis,
        offset: usize,
    ) -> Option<(Span, String)> {
        let token = *document.tokens_in((offset..offset + 1).into()).first()?;
        let word = document.slice(token);
        let is_call =
            document.text().get(token.end..).is_some_and(|it| it.trim_start().starts_with('('));
        let around = analysis
            .types
            .iter()
            .map(|it| it.0)
            .filter(|it| it.start <= token.start && token.end <= it.end);
        let typed = around
            .min_by_key(|it| it.range().len())
            .and_then(|span| analysis.typed(document, span));
        let mention = self.mention_at(document, offset).filter(|it| it.span == token);
        let parts = match (mention, glossary::functions().find(|it| is_call && it.0 == word)) {
            (Some(mention), _) => {
                let symbol = mention.symbol;
                let own = symbol.value.filter(|_| std::ptr::eq(symbol.document, document));
                let of_value = own
                    .and_then(|span| Some(format!("{}: {}", symbol.name, analysis.type_at(span)?)));
                let (heading, typed) = (symbol.heading(), typed.or(of_value));
                let lines = [
                    Some(heading.clone()).filter(|it| it != symbol.name || typed.is_none()),
                    typed.filter(|it| *it != heading),
                ];
                [Some(code(lines)), symbol.docs()]
            }
            (None, Some((_, form))) => [Some(code([Some(form), typed])), None],
            (None, None) => {
                [typed.map(|it| code([Some(it), None])), glossary::meaning(word).map(str::to_owned)]
            }
        };
        let text = Vec::from_iter(parts.into_iter().flatten()).join("\n\n");
        (!text.is_empty()).then_some((token, text))
    }
}

/// The fence is longer than any in the user's text.
fn code(lines: [Option<String>; 2]) -> String {
    let text = Vec::from_iter(lines.into_iter().flatten()).join("\n");
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}cep\n{text}\n{fence}")
}

impl Analysis {
    /// A `let` may have another at each use.
    fn type_at(&self, span: Span) -> Option<String> {
        let mut types =
            Vec::from_iter(self.types.iter().filter(|it| it.0 == span).map(|it| &it.1[..]));
        types.sort();
        types.dedup();
        (!types.is_empty()).then(|| types.join(" or "))
    }

    fn typed(&self, document: &Document, span: Span) -> Option<String> {
        Some(format!("{}: {}", shortened(document.slice(span)), self.type_at(span)?))
    }
}

fn shortened(text: &str) -> String {
    let more = text.lines().nth(MOST_LINES).map(|_| "…");
    Vec::from_iter(text.lines().take(MOST_LINES).chain(more)).join("\n")
}

impl Symbol<'_> {
    pub(super) fn heading(&self) -> String {
        shortened(self.document.slice(self.heading))
    }

    pub(super) fn docs(&self) -> Option<String> {
        let comments = self.attributes.iter().map(|it| self.document.slice(it.span));
        let texts = comments.filter_map(|it| {
            it.strip_prefix("///").or_else(|| it.strip_prefix("/**")?.strip_suffix("*/"))
        });
        let lines = Vec::from_iter(texts.map(|it| it.strip_prefix(' ').unwrap_or(it).trim_end()));
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}
