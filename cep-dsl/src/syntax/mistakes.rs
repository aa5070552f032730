//! Words a syntax error. pest says where parsing got stuck and which rules it tried there.

use pest::Parser as _;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::ast::Damage;
use super::{Grammar, Pair, Parser, Rule, plain_name};
use crate::diagnostic::{Reported, alternatives, nearest};
use crate::span::Span;

const STAGE_FORM: &str =
    "a stage reads `link name count modifiers where condition until condition;`";

/// The token at which parsing got stuck, and those around it.
struct Neighbours<'a> {
    two_before: &'a str,
    before: &'a str,
    found: &'a str,
    after: &'a str,
}

impl Parser<'_> {
    /// Reports why a skipped part is not a `rule`.
    pub(super) fn explain(&mut self, skipped: &Pair<'_>, rule: Rule) -> Reported {
        let span = self.span(skipped);
        if !self.diagnostics.is_full()
            && let Err(error) = Grammar::parse(rule, &self.text[span.start..])
        {
            return self.report(&error, span.start);
        }
        self.diagnostics.error(span, "this cannot stand here", "remove it")
    }

    pub(super) fn note_damage(&self, skipped: &Pair<'_>, reported: Reported, damage: &mut Damage) {
        damage.words.extend(self.words(self.span(skipped)));
        damage.reported = Some(reported);
    }

    /// The names within a span.
    pub(super) fn words(&self, span: Span) -> Vec<String> {
        let from = self.tokens.partition_point(|token| token.start < span.start);
        let inside = self.tokens[from..].iter().take_while(|token| token.start < span.end);
        inside
            .map(|token| &self.text[token.range()])
            .filter(|text| is_word(text))
            .map(plain_name)
            .collect()
    }

    pub(super) fn report(&mut self, error: &Error<Rule>, offset: usize) -> Reported {
        let (InputLocation::Pos(stuck) | InputLocation::Span((stuck, _))) = error.location;
        let rules = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => &positives[..],
            ErrorVariant::CustomError { .. } => &[],
        };
        let index = self.tokens.partition_point(|token| token.end <= offset + stuck);
        let text =
            |index: Option<usize>| self.tokens.get(index?).map(|token| &self.text[token.range()]);
        let [two_before, before, found, after] =
            [-2, -1, 0, 1].map(|step| text(index.checked_add_signed(step)).unwrap_or_default());
        let near = Neighbours { two_before, before, found, after };

        let last = self.tokens.get(index.saturating_sub(1)).copied().unwrap_or_default();
        let span = self.tokens.get(index).copied().unwrap_or(last);
        let help = advice(&near, rules);
        let ends_clause = matches!(found, "}" | ")" | "")
            || is_doc(found)
            || found == "#"
            || starts_clause(&near);
        if rules.contains(&Rule::semicolon) && ends_clause && help.is_none() {
            return self.diagnostics.error(
                last,
                format!("expected `;` after {}", shown(before)),
                "add `;` here",
            );
        }
        let message =
            format!("expected {}, found {}", alternatives(&expected(rules)), shown(found));
        self.diagnostics.error(
            span,
            message,
            help.unwrap_or_else(|| general_advice(rules).to_owned()),
        )
    }
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first == '_' || first.is_alphabetic()) && !token.contains('"')
}

fn is_doc(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}

fn shown(token: &str) -> String {
    const LONGEST: usize = 40;
    match token {
        "" => "the end of the text".to_owned(),
        "#" => "an attribute or doc comment".to_owned(),
        _ if is_doc(token) => "a doc comment".to_owned(),
        _ if token.len() > LONGEST || token.contains('\n') => "a long word or text".to_owned(),
        _ => format!("`{token}`"),
    }
}

const ITEM_WORDS: [&str; 5] = ["event", "enum", "extern", "pattern", "pub"];
const LINK_WORDS: [&str; 6] =
    ["begin", "next", "followed_by", "followed_by_any", "not_next", "not_followed_by"];
const SETTING_WORDS: [&str; 11] = [
    "key",
    "time",
    "processing_time",
    "ties",
    "out_of_order",
    "within",
    "skip",
    "param",
    "let",
    "allow",
    "emit",
];
const MODIFIER_WORDS: [&str; 7] =
    ["optional", "consecutive", "combinations", "greedy", "within", "starts_within", "gap"];

fn starts_clause(near: &Neighbours<'_>) -> bool {
    [&LINK_WORDS[..], &SETTING_WORDS, &ITEM_WORDS].concat().contains(&near.found)
}

/// The keywords that would have let parsing go on.
fn keywords(rules: &[Rule]) -> Vec<String> {
    let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    let of_rule = |rule: &Rule| -> Vec<String> {
        match rule {
            Rule::item | Rule::event | Rule::pattern => owned(&ITEM_WORDS),
            Rule::clause | Rule::element => owned(&[&LINK_WORDS[..], &SETTING_WORDS].concat()),
            Rule::limit => owned(&MODIFIER_WORDS),
            _ => format!("{rule:?}").strip_prefix("kw_").map(str::to_owned).into_iter().collect(),
        }
    };
    rules.iter().flat_map(of_rule).collect()
}

fn expected(rules: &[Rule]) -> Vec<String> {
    let has = |rule| rules.contains(&rule);
    let summary = if has(Rule::item) || has(Rule::kw_pattern) {
        Some("`event`, `enum`, `extern fn` or `pattern`")
    } else if has(Rule::clause) || has(Rule::kw_processing_time) {
        Some("a setting, a stage or `emit`")
    } else {
        has(Rule::operand).then_some("a value")
    };
    let mut words: Vec<String> = summary.into_iter().map(str::to_owned).collect();
    for word in rules.iter().filter(|_| summary.is_none()).filter_map(|&rule| describe(rule)) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    if words.is_empty() {
        words.push("something else".to_owned());
    }
    words
}

/// `None` for what is allowed but seldom what the author meant.
fn describe(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::name
        | Rule::field
        | Rule::variant
        | Rule::constant
        | Rule::entry
        | Rule::step
        | Rule::access => "a name",
        Rule::type_name | Rule::parameter => "a type",
        Rule::path => "a Rust path",
        Rule::expression => "a value",
        Rule::operator | Rule::kw_as => "an operator",
        Rule::duration => "a duration such as `10s`",
        Rule::number => "a number",
        Rule::string => "a text in double quotes",
        Rule::count => "a count",
        Rule::limit
        | Rule::kw_optional
        | Rule::kw_consecutive
        | Rule::kw_combinations
        | Rule::kw_greedy => "a modifier",
        Rule::lbrace => "`{`",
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
        Rule::kw_in | Rule::kw_pub | Rule::kw_from => return None,
        _ => return keywords(&[rule]).pop().map(|keyword| format!("`{keyword}`")),
    };
    Some(words.to_owned())
}

/// Advice for the slips that people make, most of them from Flink, SQL or Rust.
fn advice(near: &Neighbours<'_>, rules: &[Rule]) -> Option<String> {
    let has = |rule| rules.contains(&rule);
    let (in_expression, wants_value) =
        (has(Rule::operator), has(Rule::operand) || has(Rule::expression));
    let is_stage_keyword =
        matches!(near.before, "where" | "until") && LINK_WORDS.contains(&near.two_before);
    let starts_with_digit = |token: &str| token.starts_with(|first: char| first.is_ascii_digit());
    let fixed = match (near.before, near.found) {
        _ if is_stage_keyword => "give the stage a name, as in `begin first where ..`",
        (_, "=") if in_expression => "compare with `==`",
        (_, "and" | "AND") if in_expression => "write `&&`",
        (_, "or" | "OR") if in_expression => "write `||`",
        ("not" | "NOT", _) if in_expression => "write `!`",
        (_, "not" | "!") if in_expression && near.after == "in" => "write `!(x in [a, b])`",
        (_, "<") if in_expression && near.after == ">" => "write `!=`",
        (_, "<" | ">" | "^") if in_expression => {
            "there is no `^`, `<<` or `>>`; use arithmetic or an `extern fn`"
        }
        (_, "where") if in_expression => {
            "a stage has one `where`, before `until`; join conditions with `&&` or `||`"
        }
        (_, "(") if in_expression && near.two_before == "." => {
            "there are no methods; write `contains(text, \"x\")`"
        }
        (_, ".") if in_expression => {
            "only a stage's name takes a dot; declare a nested field as in `f: T = meta.f`"
        }
        ("in", _) if has(Rule::lbracket) => {
            "write the list in square brackets, as in `x in [1, 2]`"
        }
        (_, word) if in_expression && (word == "{" || MODIFIER_WORDS.contains(&word)) => {
            if word == "within" {
                "counts and modifiers come before `where`; a window is a setting"
            } else {
                STAGE_FORM
            }
        }
        (_, "if" | "else" | "as" | "in") if wants_value => {
            "this word is reserved; a field of that name takes `r#`"
        }
        ("Option", "<") => "write an optional type as `T?`",
        (_, "&") if has(Rule::type_name) => "write the type without `&`; text is `str`",
        (_, "struct") => "write `event` for a struct of events",
        (_, "times" | "timesOrMore" | "times_or_more") => {
            "write the count as `{3}`, `{2,5}` or `{2,}`"
        }
        (_, "oneOrMore" | "one_or_more") => "write the count as `+`",
        (_, "allowCombinations" | "allow_combinations") => "write `combinations`",
        (_, "subtype") => "pick a variant as in `begin name: Variant`",
        (_, "keyBy" | "key_by" | "partition") => "write `key field;`",
        (_, "select" | "flatSelect") => "write `emit { .. };`",
        (_, "noSkip" | "no_skip") => "write `skip none;`",
        (_, "skipToNext" | "skip_to_next") => "write `skip to_next;`",
        (_, "skipPastLastEvent" | "skip_past_last_event" | "past_last_event") => {
            "write `skip past_last;`"
        }
        (_, "skipToFirst" | "skipToLast") => {
            "write `skip to_first(stage);` or `skip to_last(stage);`"
        }
        ("{", ",") if has(Rule::number) => "give the least count too, as in `{0,5}`",
        (_, ".") if has(Rule::comma) && starts_with_digit(near.before) => {
            "write a range as `{2,5}`"
        }
        (_, word) if has(Rule::name) && word.starts_with('"') => "write the name without quotes",
        (_, word) if starts_with_digit(near.before) && is_time_unit(word) => {
            "write the unit without a space, as in `10s`"
        }
        (_, word) => {
            let keywords = keywords(rules);
            let slip =
                nearest(word, keywords.iter().map(String::as_str)).filter(|_| is_word(word))?;
            return Some(format!("did you mean `{slip}`?"))
                .filter(|_| slip != word && !starts_clause(near));
        }
    };
    Some(fixed.to_owned())
}

fn is_time_unit(word: &str) -> bool {
    let word = word.strip_suffix('s').unwrap_or(word);
    ["", "n", "u", "m", "h", "d", "sec", "second", "min", "minute", "hour", "day"].contains(&word)
}

fn general_advice(rules: &[Rule]) -> &'static str {
    let has = |rule| rules.contains(&rule);
    if has(Rule::item) || has(Rule::kw_pattern) {
        "settings and stages go inside `pattern Name on Event { .. }`"
    } else if has(Rule::clause) || has(Rule::kw_processing_time) {
        "a stage starts with `begin`, `next`, `followed_by`, `followed_by_any`, `not_next` or `not_followed_by`"
    } else if has(Rule::kw_where) {
        STAGE_FORM
    } else if has(Rule::operand) || has(Rule::expression) {
        "write a field, a literal, `stage.field` or a call here"
    } else if has(Rule::kw_on) {
        "a pattern starts `pattern Name on Event {`"
    } else if has(Rule::kw_from) || has(Rule::colon) {
        "fields read `name: type`, with commas between them"
    } else {
        "add what is missing before this, or remove it"
    }
}
