//! The stages that the variables of a row pattern become, and what each can read of the others.

use cep_dsl::internal::{Diagnostic, Span, suggest};

use super::Refused;
use super::reader::Name;
use super::row_pattern::{Count, Kind, Node};
use crate::output::names::Names;

/// One place of a variable in the pattern.
pub struct Stage<'a> {
    pub variable: &'a Name,
    pub name: String,
    /// The groups around it from the outermost on, each with the member that leads to it.
    path: Vec<(&'a Node, usize)>,
    count: Count,
}

/// The rows that a name stands for: those of a variable, of a SUBSET, or of the whole match.
#[derive(Clone)]
pub struct Rows {
    /// That of its only stage, or of a subset.
    pub name: String,
    /// Indices of stages.
    pub stages: Vec<usize>,
}

pub struct Stages<'a> {
    pub all: Vec<Stage<'a>>,
    /// By their names in SQL.
    named: Vec<(&'a Name, Rows)>,
    pub whole_match: Rows,
}

impl<'a> Stages<'a> {
    /// `whole_match` is the name of the subset of all stages.
    pub fn new(
        root: &'a Node,
        subsets: &'a [(Name, Vec<Name>)],
        whole_match: String,
        names: &mut Names,
    ) -> Refused<Self> {
        let mut all = Vec::new();
        gather(root, &mut Vec::new(), &mut all);
        let mut named = Vec::<(&Name, Rows)>::new();
        for (index, stage) in all.iter().enumerate() {
            match named.iter_mut().find(|it| it.0.is(&stage.variable.text)) {
                Some((_, rows)) => rows.stages.push(index),
                None => named.push((
                    stage.variable,
                    Rows { name: names.stage(&stage.variable.text), stages: vec![index] },
                )),
            }
        }
        for (_, rows) in &named {
            for (&index, number) in rows.stages.iter().zip(1..) {
                all[index].name = if rows.stages.len() == 1 {
                    rows.name.clone()
                } else {
                    names.stage(&format!("{}_{number}", rows.name))
                };
            }
        }
        let whole_match = Rows { name: whole_match, stages: (0..all.len()).collect() };
        let mut stages = Self { all, named, whole_match };
        for (name, members) in subsets {
            if stages.find(&name.text, name.span).is_ok() {
                return Err(Diagnostic::error(
                    name.span,
                    "this name is taken by a variable or a subset",
                    "choose another",
                ));
            }
            let members = members
                .iter()
                .map(|it| stages.find(&it.text, it.span))
                .collect::<Refused<Vec<_>>>()?;
            let indices = Vec::from_iter(
                (0..stages.all.len())
                    .filter(|it| members.iter().any(|rows| rows.stages.contains(it))),
            );
            let own = match indices[..] {
                [only] => stages.all[only].name.clone(),
                _ => names.stage(&name.text),
            };
            stages.named.push((name, Rows { name: own, stages: indices }));
        }
        Ok(stages)
    }

    pub fn find(&self, name: &str, span: Span) -> Refused<&Rows> {
        let found = self.named.iter().find(|it| it.0.is(name));
        found.map(|it| &it.1).ok_or_else(|| {
            let help = suggest(name, "variables", self.named.iter().map(|it| &it.0.text[..]));
            Diagnostic::error(
                span,
                format!("`{}` takes no row in the PATTERN", name.escape_debug()),
                help,
            )
        })
    }

    /// Those that need a `subset`, if they are read.
    pub fn subsets(&self) -> impl Iterator<Item = &Rows> {
        self.named.iter().map(|it| &it.1).filter(|rows| rows.stages.len() > 1)
    }

    /// Whether they are at most one row.
    pub fn is_single(&self, rows: &Rows) -> bool {
        rows.name != self.whole_match.name
            && matches!(rows.stages[..], [only] if !self.all[only].repeats_within(usize::MAX))
    }

    /// Whether one of them can have been taken when a stage is tried. `None` is the end of the match.
    pub fn may_exist(&self, rows: &Rows, reader: Option<usize>) -> bool {
        let Some(reader) = reader.map(|it| &self.all[it]) else { return true };
        rows.stages.iter().map(|&it| &self.all[it]).any(|stage| match stage.fork(reader) {
            None => stage.repeats_within(usize::MAX),
            Some(depth) if stage.repeats_within(depth + 1) => true,
            Some(depth) => match stage.path[depth] {
                (Node { kind: Kind::Sequence(_), .. }, member) => member < reader.path[depth].1,
                (group, _) => matches!(group.kind, Kind::Permutation(_)),
            },
        })
    }

    /// Whether one of them surely has been, as far as the checker sees that too.
    pub fn surely_exist(&self, rows: &Rows, reader: Option<usize>) -> bool {
        if rows.name == self.whole_match.name {
            return reader.is_none_or(|it| !self.all[it].may_be_first());
        }
        rows.stages.iter().map(|&it| &self.all[it]).any(|stage| {
            match reader.map(|it| &self.all[it]) {
                None => stage.is_required_below(0),
                Some(reader) => stage.fork(reader).is_some_and(|depth| {
                    let (group, member) = stage.path[depth];
                    matches!(group.kind, Kind::Sequence(_))
                        && member < reader.path[depth].1
                        && stage.is_required_below(depth + 1)
                }),
            }
        })
    }

    /// Whether every match begins with a row of the stage.
    pub fn is_always_first(&self, stage: usize) -> bool {
        let is_in_order =
            self.all[stage].path.iter().all(|it| matches!(it.0.kind, Kind::Sequence(_)));
        stage == 0 && is_in_order && self.all[stage].is_required_below(0)
    }
}

fn gather<'a>(node: &'a Node, path: &mut Vec<(&'a Node, usize)>, found: &mut Vec<Stage<'a>>) {
    if let Kind::Variable(variable) = &node.kind {
        found.push(Stage { variable, name: String::new(), path: path.clone(), count: node.count });
    }
    for (at, member) in node.members().iter().enumerate() {
        path.push((node, at));
        gather(member, path, found);
        path.pop();
    }
}

impl Stage<'_> {
    /// The depth of the group in which two stages part. `None` if they are the same.
    fn fork(&self, other: &Self) -> Option<usize> {
        self.path.iter().zip(&other.path).position(|(ours, theirs)| ours.1 != theirs.1)
    }

    /// Whether one of so many outermost nodes of its path repeats. The last of those is the stage.
    fn repeats_within(&self, nodes: usize) -> bool {
        self.path.iter().map(|it| it.0.count).chain([self.count]).take(nodes).any(Count::repeats)
    }

    fn is_required_below(&self, depth: usize) -> bool {
        let is_required = |(group, _): &(&Node, usize)| {
            group.count.least > 0 && !matches!(group.kind, Kind::Alternatives(_))
        };
        self.count.least > 0 && self.path[depth..].iter().all(is_required)
    }

    pub fn may_be_first(&self) -> bool {
        self.path.iter().all(|&(group, member)| {
            !matches!(group.kind, Kind::Sequence(_))
                || group.members()[..member].iter().all(Node::can_be_empty)
        })
    }
}
