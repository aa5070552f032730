//! A name for each step, from what it asks of its event.

use super::syntax::{Lookup, Node, Step, Term};
use crate::output::expr::Operator;

const LONGEST_WORDS: usize = 40;

/// The endings of the fields that say what happened, the most telling first.
const ACTIONS: [&str; 5] = ["action", "event_type", "operation_name", "event.type", "outcome"];

/// Words such as `process start`. `number` counts the steps from 1.
pub fn describe(step: &Step, number: usize) -> String {
    let mut required = Vec::new();
    gather(&step.condition, &mut required);
    let value_of = |ending: &str| required.iter().find(|it| it.0.ends_with(ending)).map(|it| it.1);
    let action = ACTIONS.into_iter().find_map(value_of);
    match (&step.category, action.or_else(|| value_of("name"))) {
        (Some(category), Some(word)) if !word.to_lowercase().contains(category.as_str()) => {
            format!("{category} {word}")
        }
        (_, Some(word)) => word.to_owned(),
        (Some(category), None) => category.clone(),
        (None, None) => required.first().map_or(format!("step {number}"), |it| it.1.to_owned()),
    }
}

/// The fields that have to have one value, each with that value if it can be a name.
fn gather<'a>(node: &'a Node, required: &mut Vec<(&'a str, &'a str)>) {
    let (field, value) = match &node.term {
        Term::And(terms) => return terms.iter().for_each(|term| gather(term, required)),
        Term::Compare(Operator::Equal, sides) => (&sides[0], &sides[1]),
        Term::Lookup { lookup: Lookup::In | Lookup::Wildcard, subject, members, .. }
            if members.len() == 1 =>
        {
            (&**subject, &members[0])
        }
        _ => return,
    };
    let is_name = |text: &&str| {
        text.len() <= LONGEST_WORDS
            && text.starts_with(|it: char| it.is_ascii_alphabetic())
            && !text.contains(['*', '?'])
    };
    required.extend(field.path().zip(value.text().filter(is_name)));
}
