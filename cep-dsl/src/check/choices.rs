//! What `choose preferred` allows. Its matches have no gaps, as those of SQL have none.

use super::Context;
use super::stages::Stages;
use crate::syntax::ast::{self, ClauseKind};
use crate::vocabulary::{Link, Modifier};

const NO_GAPS: &str = "under `choose preferred` a match has no gaps";

pub(super) fn check(pattern: &ast::Pattern, stages: &Stages<'_>, cx: &mut Context<'_>) {
    let outline = &stages.outline;
    for (&id, element) in stages.elements.iter().filter(|_| outline.prefers()) {
        let node = &outline.nodes[id];
        let mut refuse = |span, message: String, help| cx.diagnostics.error(span, message, help);
        match node.link {
            Link::Begin | Link::Next => {}
            link if link.is_negation() => drop(refuse(
                node.span,
                format!("`{link}` does not go with `choose preferred`"),
                "every event of a match is taken by a stage, so rule it out in that one's `where`",
            )),
            link => drop(refuse(
                node.span,
                format!("{NO_GAPS}, so it cannot have `{link}`"),
                "write `next`, and let a stage take what may come between: `next others* consecutive reluctant;`",
            )),
        }
        let between = node.group().filter(|_| node.is_all_of()).map(|it| it.between);
        if node.repeat.map(|it| it.link).into_iter().chain(between).any(|link| link != Link::Next) {
            let span = element.count.as_ref().map_or(node.span, |count| count.span);
            refuse(
                span,
                format!("{NO_GAPS}, so this has to be `consecutive`"),
                "add that modifier",
            );
        }
        for written in &element.modifiers {
            let help = match written.modifier {
                Modifier::Greedy => {
                    "remove it: a count prefers more events, unless it is `reluctant`"
                }
                Modifier::Within | Modifier::StartsWithin | Modifier::Gap => {
                    "compare times in its `where`, as in `at - prev(at) < 1m`, or use the setting `within`"
                }
                _ => continue,
            };
            refuse(
                written.span,
                format!("`{}` on a stage does not go with `choose preferred`", written.modifier),
                help,
            );
        }
    }
    for clause in pattern.body.iter().filter(|_| outline.prefers()) {
        if matches!(&clause.kind, ClauseKind::Emit(emit) if emit.is_on_timeout) {
            cx.diagnostics.error(
                clause.keyword.span,
                "under `choose preferred` no run times out",
                "remove one of the two",
            );
        }
    }
}
