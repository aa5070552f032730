//! Writing the stages and `emit`, with the comments that stood beside their parts.

use cep_dsl::internal::{Diagnostic, Span, suggest};

use super::Refused;
use super::query::Query;
use super::query::Selected;
use super::reader::Comment;
use super::row_pattern::{Count, Kind, Node};
use super::scope::Scope;
use crate::output::comments;
use crate::output::draft::Part;
use crate::output::expr::Expr;
use crate::output::names::Names;

/// Those that have not been given to a part yet.
pub struct Comments<'a> {
    pub text: &'a str,
    pub left: Vec<Comment>,
}

impl Comments<'_> {
    /// Takes those that stand inside a part, on the lines right above it, or after it on its line.
    pub fn of(&mut self, part: Span) -> String {
        let (text, mut reach) = (self.text, part);
        let starts_line = |at: usize| text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
        for comment in self.left.iter().rev().filter(|it| it.span.end <= part.start) {
            if starts_line(comment.span.start)
                && text[comment.span.end..reach.start].trim().is_empty()
            {
                reach.start = comment.span.start;
            }
        }
        let is_near = |it: &mut Comment| match text.get(reach.end..it.span.start) {
            Some(between) => between.chars().all(|letter| ", \t".contains(letter)),
            None => it.span.start >= reach.start,
        };
        self.left.extract_if(.., is_near).map(|it| comments::plain(&it.text)).collect()
    }
}

/// The condition of a stage.
pub struct Condition {
    pub remarks: String,
    pub test: Expr,
    pub origin: Span,
}

/// A part for each stage and each bracket. `conditions` has one for each stage, with its name.
pub fn stages<'n>(
    root: &Node,
    conditions: &mut impl Iterator<Item = (&'n str, Condition)>,
) -> Vec<Part> {
    let mut parts = Vec::new();
    match &root.kind {
        Kind::Sequence(members) if root.count == Count::ONCE => {
            sequence(members, conditions, &mut parts)
        }
        _ => element("begin ", root, conditions, &mut parts),
    }
    parts
}

fn sequence<'n>(
    members: &[Node],
    conditions: &mut impl Iterator<Item = (&'n str, Condition)>,
    parts: &mut Vec<Part>,
) {
    for (at, member) in members.iter().enumerate() {
        element(if at == 0 { "begin " } else { "next " }, member, conditions, parts);
    }
}

fn element<'n>(
    link: &str,
    node: &Node,
    conditions: &mut impl Iterator<Item = (&'n str, Condition)>,
    parts: &mut Vec<Part>,
) {
    let count = count_and_modifiers(node);
    let opening = match node.kind {
        Kind::Variable(_) => {
            let (name, Condition { remarks, test, origin }) =
                conditions.next().expect("each stage has a condition");
            let test = if test.as_truth() == Some(true) {
                String::new()
            } else {
                format!(" where {test}")
            };
            return parts.push(Part::new(format!("{remarks}{link}{name}{count}{test};"), origin));
        }
        Kind::Sequence(_) => "(",
        Kind::Alternatives(_) => "any_of (",
        Kind::Permutation(_) => "all_of (",
    };
    parts.push(Part::new(format!("{link}{opening}"), node.span));
    match &node.kind {
        Kind::Sequence(members) => sequence(members, conditions, parts),
        _ => node.members().iter().for_each(|member| element("", member, conditions, parts)),
    }
    parts.push(Part::new(format!("){count};"), node.span));
}

fn count_and_modifiers(node: &Node) -> String {
    let count = match (node.count.least, node.count.most) {
        (1, Some(1)) => String::new(),
        (0, Some(1)) => "?".to_owned(),
        (0, None) => "*".to_owned(),
        (1, None) => "+".to_owned(),
        (least, None) => format!("{{{least},}}"),
        (least, Some(most)) if least == most => format!("{{{least}}}"),
        (least, Some(most)) => format!("{{{least},{most}}}"),
    };
    let is_consecutive = node.count.repeats() || matches!(node.kind, Kind::Permutation(_));
    let modifiers = [(is_consecutive, " consecutive"), (node.count.is_reluctant, " reluctant")];
    modifiers.into_iter().filter(|it| it.0).fold(count, |text, it| text + it.1)
}

impl Scope<'_> {
    /// One for each stage. A variable with several has its condition in a `let`, where that is the same for all.
    pub fn conditions(
        &mut self,
        query: &Query,
        comments: &mut Comments<'_>,
    ) -> Refused<Vec<Condition>> {
        let always = |_| Condition {
            remarks: String::new(),
            test: Expr::truth(true),
            origin: query.pattern.1,
        };
        let mut all = Vec::from_iter(self.stages.all.iter().map(always));
        for (at, (variable, written)) in query.definitions.iter().enumerate() {
            let rows = self.stages.find(&variable.text, variable.span)?;
            if !self.stages.all[rows.stages[0]].variable.is(&variable.text)
                || query.subsets.iter().any(|it| it.0.is(&variable.text))
            {
                return Err(Diagnostic::error(
                    variable.span,
                    "a SUBSET has no condition of its own",
                    "define its variables",
                ));
            } else if query.definitions[..at].iter().any(|it| it.0.is(&variable.text)) {
                return Err(Diagnostic::error(
                    variable.span,
                    "this variable is defined twice",
                    "join the conditions with AND",
                ));
            }
            self.origin = written.span;
            let mut tests = Vec::new();
            for &stage in &rows.stages {
                self.stage = Some(stage);
                tests.push(self.condition(&written.expr)?.holds);
            }
            if tests.len() > 1 && tests.iter().all(|it| *it == tests[0] && it.as_truth().is_none())
            {
                let name = self.named(&format!("is {}", rows.name), tests[0].clone());
                tests.fill(name);
            }
            let mut remarks = comments.of(variable.span.to(written.span));
            for (&stage, test) in rows.stages.iter().zip(tests) {
                all[stage] =
                    Condition { remarks: std::mem::take(&mut remarks), test, origin: written.span };
            }
        }
        self.stage = None;
        Ok(all)
    }

    /// The measures that the select list has, in their own order.
    pub fn emit(&mut self, query: &Query, comments: &mut Comments<'_>) -> Refused<Vec<Part>> {
        let partition = query.partition.iter().filter_map(|it| self.plain_column(it, "").ok());
        let known = Vec::from_iter(
            partition
                .map(|it| &self.table.columns[it].name)
                .chain(query.measures.iter().map(|it| &it.0)),
        );
        if let Some(Selected { name, .. }) = query
            .selected
            .iter()
            .flatten()
            .find(|it| !known.iter().any(|known| known.is(&it.name.text)))
        {
            let help = suggest(&name.text, "names", known.iter().map(|it| &it.text[..]));
            return Err(Diagnostic::error(
                name.span,
                "this is neither a measure nor a column of PARTITION BY",
                help,
            ));
        }
        let (mut names, mut parts) = (Names::default(), Vec::new());
        for (own, written) in &query.measures {
            let chosen = query.selected.iter().flatten().filter(|it| it.name.is(&own.text));
            let aliases = chosen
                .map(|it| it.alias.as_ref().unwrap_or(own))
                .chain(query.selected.is_none().then_some(own));
            for name in aliases {
                self.origin = written.span;
                let (name, value) = (
                    names.value(&name.text, "measure"),
                    self.value(&written.expr)?.for_output().whole(),
                );
                let entry =
                    if value == Expr::atom(&name) { name } else { format!("{name}: {value}") };
                parts.push(Part::new(
                    format!("{}{entry},", comments.of(written.span.to(own.span))),
                    written.span,
                ));
            }
        }
        let brackets = ["emit {", "};"]
            .map(|it| parts.first().map(|first: &Part| Part::new(it, first.origin)));
        let [opening, closing] = brackets;
        Ok(opening.into_iter().chain(parts).chain(closing).collect())
    }
}
