//! The words for bad syntax, and for the forms that are parsed only to be refused.

use cep_dsl::internal::Diagnostic;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Pair, Rule, span};

/// What a text that does not parse may start with, and the advice for it.
const HABITS: [(&str, &str); 12] = [
    ("'", "write a text between double quotes"),
    ("?\"", "write a raw text between `\"\"\"`"),
    ("?'", "write a raw text between `\"\"\"`"),
    ("\"", "close the text on its line, and put an operator or a comma before it"),
    ("/*", "close the comment with `*/`"),
    ("=", "compare with `==`, or with `:` in any letter case"),
    ("&&", "write `and`"),
    ("||", "write `or`"),
    ("!", "write `not`, or `![..]` for a missing event"),
    ("AND", "write `and`"),
    ("OR", "write `or`"),
    ("NOT", "write `not`"),
];

pub fn syntax(error: &Error<Rule>, text: &str) -> Diagnostic {
    let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
    let rest = &text[start..];
    let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
    let length = word.max(rest.chars().next().map_or(0, char::len_utf8));
    let found = match &rest[..length] {
        "" => "the end of the query".to_owned(),
        token => format!("`{}`", String::from_iter(token.chars().take(40).flat_map(shown))),
    };
    let mut expected = Vec::new();
    if let ErrorVariant::ParsingError { positives, .. } = &error.variant {
        for name in positives.iter().map(|&rule| name(rule)) {
            expected.extend(name.filter(|name| !expected.contains(name)));
        }
    }
    let message = match expected.split_last() {
        None => format!("did not expect {found}"),
        Some((only, [])) => format!("expected {only}, found {found}"),
        Some((last, most)) => format!("expected {} or {last}, found {found}", most.join(", ")),
    };
    let habit = HABITS.into_iter().find(|(habit, _)| rest.starts_with(habit));
    let form = "a query is `category where condition`, or `sequence` and several of those in `[ ]`";
    Diagnostic::error((start..start + length).into(), message, habit.map_or(form, |it| it.1))
}

fn shown(letter: char) -> Vec<char> {
    if letter.is_control() { letter.escape_debug().collect() } else { vec![letter] }
}

fn name(rule: Rule) -> Option<&'static str> {
    use Rule::*;
    Some(match rule {
        query | sequence | kw_sequence => "a query",
        filter | category => "an event category",
        step | missing | lbracket => "`[`",
        condition | conjunction | negation | test | sum | product | operand | field => "a value",
        comparison | search | sign | factor | kw_in | kw_and | kw_or => "an operator",
        identifier | backticked => "a name",
        string => "a text",
        number | span => "a number",
        members | lparen => "`(`",
        rparen => "`)`",
        rbracket => "`]`",
        comma => "`,`",
        equals => "`=`",
        kw_by => "`by`",
        kw_maxspan => "`maxspan`",
        kw_runs => "`runs`",
        kw_until => "`until`",
        kw_where => "`where`",
        kw_with => "`with`",
        _ => return None,
    })
}

pub fn pipe(pair: &Pair<'_>) -> Diagnostic {
    let after_bar = pair.as_str()[1..].trim_start();
    let name = after_bar.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or("");
    let end = span(pair).end - after_bar.len() + name.len();
    Diagnostic::error(
        (span(pair).start..end).into(),
        format!("the pipe `{name}` has no form in a pattern"),
        "remove it, and pass the output of `cep run` to another program",
    )
}

pub fn join(word: &Pair<'_>) -> Diagnostic {
    let help = "write `sample` for events in any order, or `sequence`";
    Diagnostic::error(span(word), "`join` is not in the EQL of Elasticsearch", help)
}

pub fn lineage(pair: Pair<'_>) -> Diagnostic {
    let words = pair.into_inner().next().expect("it starts with its words");
    let name = Vec::from_iter(words.as_str().split_whitespace()).join(" ");
    Diagnostic::error(
        span(&words),
        format!("`{name}` is not in the EQL of Elasticsearch"),
        "write a sequence that joins a process to its parent with `by`",
    )
}

/// For `fork` and `as` after a step.
pub fn endgame_option(pair: &Pair<'_>) -> Diagnostic {
    let name = if pair.as_rule() == Rule::kw_fork { "fork" } else { "as" };
    Diagnostic::error(
        span(pair),
        format!("`{name}` is not in the EQL of Elasticsearch"),
        "remove it",
    )
}

pub fn refuse_order_in_sample(sample: &Pair<'_>) -> Result<(), Diagnostic> {
    for part in sample.clone().into_inner().flatten() {
        let name = match part.as_rule() {
            Rule::kw_maxspan | Rule::kw_runs | Rule::kw_until => format!("`{}`", part.as_str()),
            Rule::missing => "a missing event".to_owned(),
            _ => continue,
        };
        let help = "a sample has no order in time; write a `sequence`";
        return Err(Diagnostic::error(span(&part), format!("a `sample` cannot have {name}"), help));
    }
    Ok(())
}
