//! From the text of a query to its [`syntax`](super::syntax). Only this module sees pest.

mod conditions;
mod literals;
mod mistakes;
mod remarks;

use cep_dsl::internal::{Diagnostic, Span};
use pest::Parser as _;

use super::syntax::{Form, Node, Query, Step};
use remarks::Remarks;

/// The parser's stack grows with it.
const MOST_BRACKETS: usize = 40;
const MOST_RUNS: u8 = 100;

#[derive(pest_derive::Parser)]
#[grammar = "eql/parser/grammar.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

struct Parser<'a> {
    remarks: Remarks<'a>,
}

pub fn parse(text: &str) -> Result<Query, Diagnostic> {
    let mut parser = Parser { remarks: outline(text)? };
    let mut parts = whole(Rule::query, text)?.into_inner();
    let first = parts.next().expect("a query has a body");
    if let Some(pipe) = parts.find(|it| it.as_rule() == Rule::pipe) {
        return Err(mistakes::pipe(&pipe));
    }
    let mut query = parser.query(first)?;
    query.remarks.extend(parser.remarks.before(text.len()));
    Ok(query)
}

fn whole(rule: Rule, text: &str) -> Result<Pair<'_>, Diagnostic> {
    let mut pairs = Grammar::parse(rule, text).map_err(|error| mistakes::syntax(&error, text))?;
    Ok(pairs.next().expect("the rule makes a pair"))
}

/// Finds the comments, and refuses brackets that are too deep.
fn outline(text: &str) -> Result<Remarks<'_>, Diagnostic> {
    let (mut comments, mut depth) = (Vec::new(), 0usize);
    for token in whole(Rule::outline, text)?.into_inner() {
        match token.as_rule() {
            Rule::remark => comments.push(span(&token)),
            Rule::opening if depth == MOST_BRACKETS => {
                let message = format!("brackets are nested deeper than the limit of {depth}");
                return Err(Diagnostic::error(span(&token), message, "simplify the condition"));
            }
            Rule::opening => depth += 1,
            Rule::closing => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(Remarks::new(text, comments))
}

/// That of a rule with an optional end takes in the layout after it, so this is for tokens.
fn span(pair: &Pair<'_>) -> Span {
    (pair.as_span().start()..pair.as_span().end()).into()
}

fn last(pair: Pair<'_>) -> Pair<'_> {
    pair.into_inner().next_back().expect("the rule has parts")
}

impl Parser<'_> {
    fn query(&mut self, pair: Pair<'_>) -> Result<Query, Diagnostic> {
        let word = pair.clone().into_inner().next().expect("a query starts with a word");
        let mut query = Query {
            form: match word.as_rule() {
                Rule::kw_sequence => Form::Sequence,
                Rule::kw_sample => Form::Sample,
                Rule::kw_join => return Err(mistakes::join(&word)),
                _ => Form::Event,
            },
            span: span(&word),
            remarks: self.remarks.before(span(&word).start),
            keys: Vec::new(),
            maxspan: None,
            steps: Vec::new(),
            until: None,
        };
        if query.form == Form::Event {
            query.steps.push(self.filter(span(&word), pair)?);
            return Ok(query);
        }
        if query.form == Form::Sample {
            mistakes::refuse_order_in_sample(&pair)?;
        }
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::keys => query.keys = self.keys(part)?,
                Rule::maxspan => query.maxspan = Some(literals::duration(last(part))?),
                Rule::step => query.steps.push(self.step(part)?),
                Rule::until => query.until = Some(self.step(last(part))?),
                _ => {}
            }
        }
        Ok(query)
    }

    fn step(&mut self, pair: Pair<'_>) -> Result<Step, Diagnostic> {
        let mut parts = pair.into_inner();
        let (bracket, filter) = parts.next().zip(parts.next()).expect("a step has both");
        let mut step = self.filter(span(&bracket), filter)?;
        step.is_missing = bracket.as_rule() == Rule::missing;
        let mut end = step.condition.span.end;
        for part in parts {
            match part.as_rule() {
                Rule::rbracket => end = span(&part).end,
                Rule::keys => {
                    step.keys = self.keys(part)?;
                    end = step.keys.last().map_or(end, |key| key.span.end);
                }
                Rule::runs => {
                    end = span(&part).end;
                    step.runs = runs(&last(part))?;
                }
                _ => return Err(mistakes::endgame_option(&part)),
            }
        }
        step.remarks.extend(self.remarks.up_to_line_end(end));
        Ok(step)
    }

    fn filter(&mut self, start: Span, pair: Pair<'_>) -> Result<Step, Diagnostic> {
        let remarks = self.remarks.before(span(&pair).start);
        let [category, word, condition] =
            Vec::from_iter(pair.into_inner()).try_into().expect("a filter has three parts");
        let category = match last(category) {
            quoted if quoted.as_rule() == Rule::string => Some(literals::string(&quoted)?),
            name => Some(name.as_str().to_owned()).filter(|name| name != "any"),
        };
        Ok(Step {
            span: start.to(span(&word)),
            remarks,
            is_missing: false,
            category,
            condition: self.remarked(condition)?,
            keys: Vec::new(),
            runs: 1,
        })
    }

    fn keys(&mut self, pair: Pair<'_>) -> Result<Vec<Node>, Diagnostic> {
        let keys = pair.into_inner().filter(|it| it.as_rule() == Rule::condition);
        keys.map(|key| self.node(key)).collect()
    }
}

fn runs(number: &Pair<'_>) -> Result<u8, Diagnostic> {
    let count = number.as_str().parse().ok().filter(|count| (1..=MOST_RUNS).contains(count));
    count.ok_or_else(|| {
        let help = format!("write a whole number from 1 to {MOST_RUNS}");
        Diagnostic::error(span(number), "`runs` cannot be this", help)
    })
}
