//! The join keys after `by`.

use cep_dsl::internal::Diagnostic;

use super::ecs;
use super::fields::Fields;
use super::kinds::Kind;
use super::syntax::{Node, Step, Term};
use super::values::{Purpose, Values, stand_in};
use crate::ValueKind;
use crate::output::expr::{Expr, Operator};

/// The parts of the key for each list of join keys. Those at one position in the lists are joined.
pub fn parts(fields: &mut Fields<'_>, lists: &[&[Node]]) -> Result<Vec<Vec<Expr>>, Diagnostic> {
    let mut all = vec![Vec::new(); lists.len()];
    let mut columns = Vec::new();
    for position in 0..lists[0].len() {
        let peers = Vec::from_iter(lists.iter().map(|keys| &keys[position]));
        let kind = kind(fields, &peers);
        let joins_nulls = peers.iter().any(|peer| is_optional(peer));
        let column = peers.iter().map(|peer| key(fields, peer, kind, joins_nulls));
        let column: Vec<Vec<Expr>> = column.collect::<Result<_, _>>()?;
        if !columns.contains(&column) {
            all.iter_mut().zip(&column).for_each(|(parts, more)| parts.extend_from_slice(more));
            columns.push(column);
        }
    }
    Ok(all)
}

pub fn check_counts(steps: &[&Step]) -> Result<(), Diagnostic> {
    let count = steps[0].keys.len();
    steps.iter().find(|step| step.keys.len() != count).map_or(Ok(()), |step| {
        let message =
            format!("this step's `by` has {} keys, but the first has {count}", step.keys.len());
        Err(Diagnostic::error(step.span, message, "give every step, and `until`, the same number"))
    })
}

fn is_optional(key: &Node) -> bool {
    matches!(key.term, Term::Field { is_optional: true, .. })
}

/// Any value can be read as a text, so fields are joined as texts unless the sample agrees on more.
fn kind(fields: &Fields<'_>, peers: &[&Node]) -> Kind {
    let all_are =
        |kind| peers.iter().all(|it| it.path().and_then(|it| fields.sample.get(it)) == Some(kind));
    match Kind::shared_by(peers.iter().copied()) {
        Some(Kind::Number) => Kind::Integer,
        Some(kind) => kind,
        None if all_are(ValueKind::Integer) => Kind::Integer,
        None if all_are(ValueKind::Bool) => Kind::Bool,
        None => Kind::Text,
    }
}

/// An absent part leaves an event without a key. So where nulls join, another part tells them apart.
fn key(
    fields: &mut Fields<'_>,
    node: &Node,
    kind: Kind,
    joins_nulls: bool,
) -> Result<Vec<Expr>, Diagnostic> {
    refuse_lists(fields, node)?;
    let value = match node.path() {
        Some(path) => fields.single(path, kind, node.span)?.expr(),
        None => {
            let mut values = Values::new(fields, Purpose::Key);
            let value = values.value(node, kind)?.expr;
            match values.written_guards() {
                guard if guard.as_truth() == Some(true) => value,
                guard => guard.choose(value, Expr::none()),
            }
        }
    };
    let is_null = value.clone().binary(Operator::Equal, Expr::none());
    Ok(match (joins_nulls, is_optional(node)) {
        (false, _) => vec![value],
        (true, false) => vec![value, is_null],
        (true, true) => vec![value.binary(Operator::Default, stand_in(kind)), is_null],
    })
}

fn refuse_lists(fields: &Fields<'_>, node: &Node) -> Result<(), Diagnostic> {
    if let Some(path) = node.path()
        && fields.sample.has_several_values(path).unwrap_or_else(|| ecs::has_several_values(path))
    {
        return Err(Diagnostic::error(
            node.span,
            format!("a join on `{path}`, which has several values, has no form in a pattern"),
            format!(
                "join on one of them, as in `{path}[0]`, or show with --sample that it has one"
            ),
        ));
    }
    node.term.operands().into_iter().try_for_each(|operand| refuse_lists(fields, operand))
}
