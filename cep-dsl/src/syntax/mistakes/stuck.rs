//! Where parsing got stuck, and what would have let it go on.

use super::is_doc;
use crate::diagnostic::alternatives;
use crate::span::Span;
use crate::syntax::{Rule, keywords};

/// What a list of expected words ends with, in the order in which they would be written.
const LAST_MENTIONED: [&str; 7] = ["`where`", "`until`", "`,`", "`;`", "`)`", "`]`", "`}`"];

/// What was being parsed.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Item,
    /// A field or a variant of an event.
    Member,
    /// A field of a variant.
    Field,
    Clause,
    /// Of a test.
    Step,
}

impl Part {
    pub fn rule(self) -> Rule {
        match self {
            Self::Item => Rule::item,
            Self::Member => Rule::lone_member,
            Self::Field => Rule::lone_field,
            Self::Clause => Rule::clause,
            Self::Step => Rule::step,
        }
    }
}

pub struct Stuck<'a> {
    pub text: &'a str,
    pub tokens: &'a [Span],
    /// The index of the token that does not fit.
    pub found: usize,
    /// The index of the part's first word.
    pub head: usize,
    pub part: Part,
    /// The clause is a member of an `any_of` or `all_of`.
    pub is_unlinked: bool,
    pub rules: &'a [Rule],
}

impl<'a> Stuck<'a> {
    fn token(&self, index: Option<usize>) -> &'a str {
        index.and_then(|index| self.tokens.get(index)).map_or("", |it| &self.text[it.range()])
    }

    /// The token so many after the one that does not fit; empty outside the text.
    pub fn at(&self, offset: isize) -> &'a str {
        self.token(self.found.checked_add_signed(offset))
    }

    /// The span of the token that [`at`](Self::at) gives. The last one stands for the end of the text.
    pub fn span(&self, offset: isize) -> Span {
        let token = self.tokens.get(self.found.saturating_add_signed(offset));
        token.or(self.tokens.last()).copied().unwrap_or_default()
    }

    pub fn keyword(&self) -> &'a str {
        self.token(Some(self.head))
    }

    /// How many of the part's tokens did fit. A member counts as if it had a link.
    pub fn progress(&self) -> usize {
        self.found.saturating_sub(self.head) + usize::from(self.is_unlinked)
    }

    pub fn wants(&self, rule: Rule) -> bool {
        self.rules.contains(&rule)
    }

    pub fn wants_value(&self) -> bool {
        [Rule::operand, Rule::expression, Rule::test, Rule::datum]
            .into_iter()
            .any(|rule| self.wants(rule))
    }

    pub fn wants_type(&self) -> bool {
        let is_declaration = self.part != Part::Clause || self.keyword() == "param";
        let after_mark = match self.at(-1) {
            "as" | "->" => true,
            ":" => is_declaration,
            _ => false,
        };
        self.wants(Rule::parameter)
            || self.wants(Rule::type_name)
            || (self.wants(Rule::name) && after_mark)
    }

    pub fn follows_value(&self) -> bool {
        self.wants(Rule::operator)
    }

    pub fn is_at_attribute(&self) -> bool {
        is_doc(self.at(0)) || (self.at(0) == "#" && matches!(self.at(1), "[" | "!"))
    }

    pub fn is_in_stage(&self) -> bool {
        self.is_unlinked || (self.part == Part::Clause && keywords::LINKS.contains(&self.keyword()))
    }

    /// The keywords that would have fitted.
    pub fn keywords(&self) -> Vec<String> {
        match self.part {
            Part::Item if self.progress() == 0 => keywords::ITEMS.map(str::to_owned).into(),
            Part::Step if self.progress() == 0 => keywords::STEPS.map(str::to_owned).into(),
            Part::Clause if self.progress() == 0 => {
                keywords::clauses().map(str::to_owned).collect()
            }
            _ => {
                let timers = keywords::MODIFIERS.iter().filter(|_| self.wants(Rule::timer));
                let others = self.rules.iter().filter_map(|&rule| keyword(rule));
                others.chain(timers.map(|&word| word.to_owned())).collect()
            }
        }
    }

    pub fn message(&self) -> String {
        // A macro gets a doc comment as an attribute.
        let found = if self.is_at_attribute() {
            "a doc comment or attribute".to_owned()
        } else {
            shown(self.at(0))
        };
        match self.expected() {
            Some(expected) => format!("expected {expected}, found {found}"),
            None => format!("did not expect {found} here"),
        }
    }

    fn expected(&self) -> Option<String> {
        let summary = match (self.part, self.progress()) {
            (Part::Item, 0) => "an item such as `event` or `pattern`",
            (Part::Member, 0) => "a field or a variant",
            (Part::Field, 0) => "a field",
            (Part::Clause, 0) => "a setting, a stage or `emit`",
            (Part::Step, 0) => "`given`, `expect`, `advance`, `set` or `finish`",
            _ if self.wants_value() => "a value",
            _ if self.wants_type() => "a type",
            _ => {
                // Where a field could end, the way to read it is seldom what is missing.
                let is_likely = |rule: &&Rule| match rule {
                    Rule::equals => !self.wants(Rule::comma),
                    Rule::kw_by => self.keyword() == "ties",
                    _ => true,
                };
                let mut words: Vec<_> = self
                    .rules
                    .iter()
                    .filter(is_likely)
                    .filter_map(|&rule| describe(rule))
                    .collect();
                words.sort_by_key(|word| {
                    (
                        LAST_MENTIONED.iter().position(|it| it == word),
                        !word.starts_with('a'),
                        word.clone(),
                    )
                });
                words.dedup();
                return (!words.is_empty()).then(|| alternatives(&words));
            }
        };
        Some(summary.to_owned())
    }
}

pub fn shown(token: &str) -> String {
    const LONGEST: usize = 40;
    match token {
        "" => "the end of the text".to_owned(),

        _ if token.len() > LONGEST || token.contains('\n') => "a long word or text".to_owned(),
        _ => format!("`{token}`"),
    }
}

fn keyword(rule: Rule) -> Option<String> {
    format!("{rule:?}").strip_prefix("kw_").map(str::to_owned)
}

/// `None` for what is allowed but seldom what the author meant.
fn describe(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::name
        | Rule::unlinked
        | Rule::tie
        | Rule::alternative
        | Rule::constant
        | Rule::entry
        | Rule::field_value
        | Rule::accessor
        | Rule::access => "a name",

        Rule::path => "a Rust path",
        Rule::operator | Rule::kw_as => "an operator",
        Rule::duration => "a duration",
        Rule::number => "a number",
        Rule::string => "a text in double quotes",
        Rule::count => "a count",
        Rule::timer
        | Rule::kw_optional
        | Rule::kw_consecutive
        | Rule::kw_combinations
        | Rule::kw_reluctant
        | Rule::kw_greedy => "a modifier",
        Rule::rust_value => "a call of Rust's",
        Rule::lbrace | Rule::values => "`{`",
        Rule::rbrace => "`}`",
        Rule::lparen => "`(`",
        Rule::rparen => "`)`",
        Rule::lbracket => "`[`",
        Rule::rbracket => "`]`",
        Rule::comma => "`,`",
        Rule::semicolon => "`;`",
        Rule::colon => "`:`",
        Rule::equals => "`=`",
        Rule::arrow => "`->`",
        Rule::less => "`<`",
        Rule::greater => "`>`",
        // Only generic arguments can end in the middle of their tokens.
        Rule::tree => "`>`",

        Rule::kw_in
        | Rule::kw_if
        | Rule::kw_pub
        | Rule::tried
        | Rule::kw_desc
        | Rule::kw_or
        | Rule::kw_from
        | Rule::kw_matching
        | Rule::matching => return None,
        _ => return keyword(rule).map(|keyword| format!("`{keyword}`")),
    };
    Some(words.to_owned())
}
