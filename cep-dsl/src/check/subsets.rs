//! A pattern's `subset` settings, and the subset `run` of all its stages.

use std::collections::BTreeSet;

use super::Context;
use super::names::{Namespace, check_count};
use super::stages::Stages;
use crate::model::{Subset, SubsetId, Table};
use crate::syntax::ast::{self, ClauseKind, Setting};

pub(super) const WHOLE_RUN: &str = "run";

pub(super) fn declare(
    pattern: &ast::Pattern,
    stages: &Stages<'_>,
    cx: &mut Context<'_>,
) -> Table<SubsetId, Subset> {
    let (mut names, mut written) = (Namespace::default(), Vec::new());
    let nodes = stages.outline.nodes.values().iter();
    nodes
        .filter_map(|node| node.stage())
        .for_each(|stage| names.assume(&stage.name.text, "a stage"));
    for clause in &pattern.body {
        match &clause.kind {
            ClauseKind::Setting(Setting::Window(window)) => {
                names.assume(&window.name.text, "a window")
            }
            ClauseKind::Setting(Setting::Subset { name, stages }) => written.push((name, stages)),
            _ => {}
        }
    }
    if check_count(written.iter().map(|it| it.0), "subsets", cx.diagnostics).is_err() {
        written.truncate(crate::limits::MEMBERS);
    }
    let mut subsets = Table::default();
    for (name, members) in written {
        names.declare(name, "a subset", cx.diagnostics).ok();
        let members =
            BTreeSet::from_iter(members.iter().filter_map(|it| stages.taker(it, cx).ok()));
        subsets.push(Subset { name: name.text.clone(), stages: members.into_iter().collect() });
    }
    subsets.push(Subset {
        name: WHOLE_RUN.to_owned(),
        stages: stages.outline.takers().map(|(id, _)| id).collect(),
    });
    subsets
}
