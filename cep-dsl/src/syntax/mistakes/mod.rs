//! Words a syntax error. pest says where parsing got [`stuck`] and which rules it tried there.
//! [`habits`] knows the slips that people make, and [`forms`] shows how each part is written.

mod forms;
mod habits;
mod stuck;

use pest::Parser as _;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::ast::Damage;
use super::{Grammar, Pair, Parser, Rule, plain_name};
use crate::diagnostic::Reported;
use crate::span::Span;
use crate::vocabulary::Name;
pub(super) use stuck::Part;
use stuck::{Stuck, shown};

/// The contents of an error.
struct Slip {
    span: Span,
    message: String,
    help: String,
}

impl Slip {
    fn missing_semicolon(after: Span, text: &str) -> Self {
        let message = format!("expected `;` after {}", shown(&text[after.range()]));
        Self { span: after, message, help: "add `;` here".to_owned() }
    }
}

impl Parser<'_> {
    /// Reports why a skipped part does not parse.
    pub(super) fn explain(&mut self, skipped: &Pair<'_>, part: Part) -> Reported {
        let span = self.span(skipped);
        if let Some(reported) = self.tokens.flaw_within(span) {
            return reported;
        }
        let is_unlinked = skipped.as_rule() == Rule::bad_alternative;
        let rule = if is_unlinked { Rule::alternative } else { part.rule() };
        if !self.diagnostics.is_full()
            && let Err(error) = Grammar::parse(rule, &self.text[span.start..])
        {
            return self.report(&error, span, part, is_unlinked);
        }
        self.diagnostics.error(span, "this cannot stand here", "remove it")
    }

    pub(super) fn note_damage(&self, skipped: &Pair<'_>, reported: Reported, damage: &mut Damage) {
        damage.words.extend(self.words(self.span(skipped)));
        damage.reported = Some(reported);
    }

    /// The names within a span.
    pub(super) fn words(&self, span: Span) -> Vec<String> {
        let texts = self.tokens.within(span).iter().map(|token| &self.text[token.range()]);
        texts.filter(|text| is_word(text)).map(plain_name).collect()
    }

    /// What a skipped clause starts with.
    pub(super) fn first_word(&self, skipped: &Pair<'_>) -> Name {
        let span = self.span(skipped);
        let head = self.tokens.spans.get(self.head(span));
        Name { text: head.map_or("", |head| &self.text[head.range()]).to_owned(), span }
    }

    /// The index of a part's first token after its attributes and visibility.
    fn head(&self, part: Span) -> usize {
        let lead =
            Grammar::parse(Rule::lead, &self.text[part.range()]).ok().and_then(|mut it| it.next());
        self.tokens.index_at(part.start + lead.map_or(0, |lead| lead.as_span().end()))
    }

    pub(super) fn missing_semicolon(&mut self, clause: &Pair<'_>) {
        let last = self.tokens.within(self.span(clause)).last().copied().unwrap_or_default();
        self.slip(Slip::missing_semicolon(last, self.text));
    }

    pub(super) fn report(
        &mut self,
        error: &Error<Rule>,
        span: Span,
        part: Part,
        is_unlinked: bool,
    ) -> Reported {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let rules = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => &positives[..],
            ErrorVariant::CustomError { .. } => &[],
        };
        let (found, head) = (self.tokens.index_at(span.start + offset), self.head(span));
        let stuck = Stuck {
            text: self.text,
            tokens: &self.tokens.spans,
            found,
            head,
            part,
            is_unlinked,
            rules,
        };
        let slip = habits::recognize(&stuck).unwrap_or_else(|| stuck.slip(forms::advice(&stuck)));
        self.slip(slip)
    }

    fn slip(&mut self, Slip { span, message, help }: Slip) -> Reported {
        self.diagnostics.error(span, message, help)
    }
}

impl Stuck<'_> {
    /// A slip at the token that does not fit.
    fn slip(&self, help: impl Into<String>) -> Slip {
        Slip { span: self.span(0), message: self.message(), help: help.into() }
    }
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first| first == '_' || pest::unicode::XID_START(first))
        && !token.contains('"')
}

fn is_doc(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}
