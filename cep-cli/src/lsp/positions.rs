//! Byte offsets as the protocol's lines and UTF-16 columns, and back.

use cep_dsl::internal::Span;
use cep_dsl::internal::editor::Edit;
use line_index::{LineIndex, TextSize, WideEncoding};
use lsp_types::{Position, Range, TextEdit};

pub struct Lines<'a> {
    text: &'a str,
    index: LineIndex,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, index: LineIndex::new(text) }
    }

    /// A position past the end of its line or of the text is at that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(range) = self.index.line(line) else { return self.text.len() };
        let (line, mut units) = (self.text[range].trim_end_matches(['\r', '\n']), 0);
        let before = line.chars().take_while(|letter| {
            units += letter.len_utf16();
            units <= character as usize
        });
        usize::from(range.start()) + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn position(&self, offset: usize) -> Position {
        let place = self.index.try_line_col(TextSize::new(offset.min(self.text.len()) as u32));
        let wide = place.and_then(|it| self.index.to_wide(WideEncoding::Utf16, it));
        wide.map_or_else(Position::default, |it| Position::new(it.line, it.col))
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn edit(&self, Edit { span, text }: Edit) -> TextEdit {
        TextEdit::new(self.range(span), text)
    }
}
