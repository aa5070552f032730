//! sqlparser's tokens and expressions, with their places as byte ranges.
//!
//! Its own rule for MATCH_RECOGNIZE lacks WITHIN, SUBSET, a bare SKIP TO and patterns inside PERMUTE, and that
//! for tables lacks WATERMARK. So those clauses are read word by word through this.

use cep_dsl::internal::{Diagnostic, Span};
use sqlparser::ast::{self, Spanned};
use sqlparser::dialect::Dialect;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{self, Location, Token, TokenWithSpan, Tokenizer, Whitespace};

use super::Refused;

/// sqlparser builds a chain of operators without recursion, but walks and drops it with one.
const MOST_TOKENS: usize = 2_000;
const MOST_DEPTH: usize = 60;

/// What Flink, Trino, Snowflake and Oracle have in common.
#[derive(Debug)]
struct RowPatternSql;

impl Dialect for RowPatternSql {
    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_alphabetic() || letter == '_'
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        letter.is_alphanumeric() || letter == '_'
    }

    fn supports_filter_during_aggregation(&self) -> bool {
        true
    }

    /// `RUNNING` and `FINAL` stand before a call.
    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<ast::Expr, ParserError>> {
        let [Token::Word(word), Token::Word(_), Token::LParen] = parser.peek_tokens() else {
            return None;
        };
        let is_call = !is_word(&parser.peek_nth_token_ref(1).token, "IN");
        (is_call && ["RUNNING", "FINAL"].iter().any(|it| is_word(&Token::Word(word.clone()), it)))
            .then(|| {
                let prefix = parser.parse_identifier()?;
                Ok(ast::Expr::Prefixed { prefix, value: parser.parse_prefix()?.into() })
            })
    }
}

fn is_word(token: &Token, wanted: &str) -> bool {
    matches!(token, Token::Word(it) if it.quote_style.is_none() && it.value.eq_ignore_ascii_case(wanted))
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    /// Engines differ on the case of quoted names, and no rule that runs on one tells two apart by it.
    pub fn is(&self, other: &str) -> bool {
        self.text.to_lowercase() == other.to_lowercase()
    }
}

/// An expression with the whole of its place.
pub struct Written {
    pub expr: ast::Expr,
    pub span: Span,
}

pub struct Comment {
    pub text: String,
    pub span: Span,
}

/// Turns sqlparser's lines and columns into offsets.
pub struct Places {
    /// For each line, the offset of each character and of its end.
    lines: Vec<Vec<usize>>,
    end: usize,
}

impl Places {
    pub fn new(text: &str) -> Self {
        let mut lines = vec![Vec::new()];
        for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
            lines.last_mut().into_iter().for_each(|line| line.push(at));
            lines.extend((letter == '\n').then(Vec::new));
        }
        Self { lines, end: text.len() }
    }

    fn offset(&self, Location { line, column }: Location) -> Option<usize> {
        let line = self.lines.get(line.checked_sub(1)? as usize)?;
        line.get(column.checked_sub(1)? as usize).copied()
    }

    fn span(&self, span: tokenizer::Span) -> Option<Span> {
        Some((self.offset(span.start)?..self.offset(span.end)?).into())
    }

    /// sqlparser does not know the place of every part, and leaves out closing brackets.
    pub fn of(&self, part: &impl Spanned) -> Option<Span> {
        self.span(part.span())
    }

    fn of_token(&self, token: &TokenWithSpan) -> Span {
        self.span(token.span).unwrap_or((self.end..self.end).into())
    }
}

pub struct Reader<'a> {
    parser: Parser<'a>,
    places: &'a Places,
    pub comments: Vec<Comment>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &str, places: &'a Places) -> Refused<Self> {
        let tokens =
            Tokenizer::new(&RowPatternSql, text).tokenize_with_location().map_err(|error| {
                let at = places.offset(error.location).unwrap_or(places.end);
                Diagnostic::error((at..at).into(), lowered(&error.message), "mend the SQL")
            })?;
        check_sizes(&tokens, places)?;
        let comment = |token: &TokenWithSpan| match &token.token {
            Token::Whitespace(
                Whitespace::SingleLineComment { comment: text, .. }
                | Whitespace::MultiLineComment(text),
            ) => Some(Comment { text: text.clone(), span: places.of_token(token) }),
            _ => None,
        };
        let comments = tokens.iter().filter_map(comment).collect();
        let parser = Parser::new(&RowPatternSql)
            .with_recursion_limit(3 * MOST_DEPTH)
            .with_tokens_with_locations(tokens);
        Ok(Self { parser, places, comments })
    }

    pub fn peek(&self) -> &Token {
        &self.parser.peek_token_ref().token
    }

    /// The place of the next token.
    pub fn here(&self) -> Span {
        self.places.of_token(self.parser.peek_token_ref())
    }

    /// From a place up to the last token that was read.
    pub fn since(&self, start: Span) -> Span {
        let mut read = (0..self.parser.index()).rev().map(|at| self.parser.token_at(at));
        let last = read.find(|it| !matches!(it.token, Token::Whitespace(_) | Token::EOF));
        (start.start..last.map_or(start.end, |it| self.places.of_token(it).end).max(start.start))
            .into()
    }

    pub fn skip(&mut self) {
        self.parser.advance_token();
    }

    pub fn takes(&mut self, token: &Token) -> bool {
        self.parser.consume_token(token)
    }

    /// Whether these words, with spaces between them, come next.
    pub fn sees(&self, words: &str) -> bool {
        words
            .split(' ')
            .enumerate()
            .all(|(at, word)| is_word(&self.parser.peek_nth_token_ref(at).token, word))
    }

    pub fn sees_second(&self, token: &Token) -> bool {
        self.parser.peek_nth_token_ref(1).token == *token
    }

    pub fn takes_words(&mut self, words: &str) -> bool {
        let sees = self.sees(words);
        words.split(' ').filter(|_| sees).for_each(|_| self.skip());
        sees
    }

    pub fn expected<T>(&self, what: &str) -> Refused<T> {
        let found = match self.peek() {
            Token::EOF => "the end of the file".to_owned(),
            token => format!("`{}`", token.to_string().escape_debug()),
        };
        let help = "a file has a CREATE TABLE, and a SELECT from it with MATCH_RECOGNIZE";
        Err(Diagnostic::error(self.here(), format!("expected {what}, found {found}"), help))
    }

    pub fn expect(&mut self, token: &Token) -> Refused<()> {
        if self.takes(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub fn expect_words(&mut self, words: &str) -> Refused<()> {
        if self.takes_words(words) { Ok(()) } else { self.expected(words) }
    }

    pub fn name(&mut self) -> Refused<Name> {
        let Token::Word(word) = self.peek() else { return self.expected("a name") };
        let name = Name { text: word.value.clone(), span: self.here() };
        self.skip();
        Ok(name)
    }

    /// The last part of a name with dots.
    pub fn last_name(&mut self) -> Refused<Name> {
        let mut name = self.name()?;
        while self.takes(&Token::Period) {
            name = self.name()?;
        }
        Ok(name)
    }

    pub fn separated<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Refused<T>,
    ) -> Refused<Vec<T>> {
        let mut all = vec![read(self)?];
        while self.takes(&Token::Comma) {
            all.push(read(self)?);
        }
        Ok(all)
    }

    /// Passes over a token, or over brackets with all that is in them.
    pub fn skip_tree(&mut self) {
        let mut depth = 0usize;
        loop {
            match self.parser.next_token().token {
                Token::LParen => depth += 1,
                Token::RParen => depth = depth.saturating_sub(1),
                Token::EOF => return,
                _ => {}
            }
            if depth == 0 {
                return;
            }
        }
    }

    pub fn expr(&mut self) -> Refused<Written> {
        let start = self.here();
        let expr = self.parse(Parser::parse_expr)?;
        Ok(Written { expr, span: self.since(start) })
    }

    /// Runs one of sqlparser's own rules.
    pub fn parse<T>(
        &mut self,
        rule: impl FnOnce(&mut Parser<'a>) -> Result<T, ParserError>,
    ) -> Refused<T> {
        let start = self.here();
        rule(&mut self.parser).map_err(|error| {
            let (ParserError::ParserError(text) | ParserError::TokenizerError(text)) = error else {
                return too_deep(start);
            };
            let (message, place) = text.rsplit_once(" at Line: ").unwrap_or((&text, ""));
            let at = place.split_once(", Column: ").and_then(|(line, column)| {
                self.places.offset(Location::new(line.parse().ok()?, column.parse().ok()?))
            });
            let message = lowered(message).replace("ted: ", "ted ").replace("found: ", "found ");
            Diagnostic::error(at.map_or(self.here(), |at| (at..at).into()), message, "mend the SQL")
        })
    }
}

fn lowered(message: &str) -> String {
    let mut letters = message.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("this is nested deeper than the limit of {MOST_DEPTH}"),
        "simplify it",
    )
}

fn check_sizes(tokens: &[TokenWithSpan], places: &Places) -> Refused<()> {
    // For each open bracket, the tokens since its last comma.
    let mut lengths = vec![0];
    for token in tokens.iter().filter(|it| !matches!(it.token, Token::Whitespace(_))) {
        match token.token {
            Token::LParen => lengths.push(0),
            Token::RParen if lengths.len() > 1 => drop(lengths.pop()),
            Token::Comma | Token::SemiColon => {
                lengths.last_mut().into_iter().for_each(|it| *it = 0)
            }
            _ => lengths.last_mut().into_iter().for_each(|it| *it += 1),
        }
        if lengths.len() > MOST_DEPTH {
            return Err(too_deep(places.of_token(token)));
        } else if lengths.iter().sum::<usize>() > MOST_TOKENS {
            let message =
                format!("this has more than the limit of {} words and signs", MOST_TOKENS);
            return Err(Diagnostic::error(
                places.of_token(token),
                message,
                "put a long chain of OR into IN (..)",
            ));
        }
    }
    Ok(())
}
