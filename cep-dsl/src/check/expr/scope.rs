//! Where an expression is read, and what a run has taken there.

use super::Typer;
use super::typed::Typed;
use crate::automaton::Automaton;
use crate::diagnostic::Reported;
use crate::model::{ExprKind, NodeId, Outline, Pick, Progress, SubsetId, VariantId};
use crate::span::Span;
use crate::vocabulary::{GroupKind, Name};

#[derive(Clone, Default)]
pub struct Scope {
    /// The variants that the event in hand can have; `None` stands for every variant.
    pub variants: Vec<Option<VariantId>>,
    /// The runs that it is read for; `None` is the empty run. With none, anything goes.
    pub runs: Vec<Option<Progress>>,
    /// The stage or group whose condition it is.
    pub node: Option<NodeId>,
    pub reader: Reader,
}

/// The part of a pattern that an expression stands in.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reader {
    /// The `where` or `until` of a stage or group.
    #[default]
    Condition,
    /// `having` or `emit`.
    Match,
    Timeout,
    Unless,
    Window,
    Key,
    /// A stage's `within`, `starts_within` or `gap`.
    Limit,
}

/// What only some parts of a pattern can read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Readable {
    EventInHand,
    Run,
    /// A window, or `lag`.
    Recent,
    Param,
    Table,
}

impl Scope {
    /// The scope of `having` and `emit`.
    pub fn of_match(outline: &Outline, automaton: &Automaton) -> Self {
        let endings = automaton.endings();
        Self {
            variants: endings.iter().map(|ending| outline.variant(ending.place)).collect(),
            runs: endings.into_iter().map(Some).collect(),
            node: None,
            reader: Reader::Match,
        }
    }

    /// The scope of `emit on timeout`. A run that is given up can be anywhere.
    pub fn of_timeout(outline: &Outline) -> Self {
        let (variants, runs) =
            outline.takers().map(|(id, stage)| (stage.variant, Some(Progress::at(id)))).unzip();
        Self { variants, runs, node: None, reader: Reader::Timeout }
    }

    /// The scope of what reads no run.
    pub fn of_event(variant: Option<VariantId>, reader: Reader) -> Self {
        Self { variants: vec![variant], reader, ..Self::default() }
    }
}

impl Typer<'_, '_> {
    pub(super) fn require(&mut self, what: Readable, span: Span) -> Result<(), Reported> {
        use Readable::*;
        let (message, help) = match (self.scope.reader, what) {
            (Reader::Unless, Run) => (
                "this setting ends every run of a key, so it cannot read one of them",
                "to end single runs, use `not_followed_by` or `until`",
            ),
            (Reader::Window, Run | Recent) => (
                "the conditions of a window read the event alone",
                "test this in a stage's `where`, or in `having`",
            ),
            (Reader::Key, Run | Recent) => (
                "a key is read from the event alone",
                "give each stage its own field, as in `begin parent by pid; followed_by child by ppid;`",
            ),
            (Reader::Key, Param | Table) => (
                "a key cannot depend on what may change while its runs wait",
                "use a literal or a `const`",
            ),
            (Reader::Limit, EventInHand) => (
                "a limit is read before the event that it waits for",
                "read an earlier stage, as in `within placed.sla`",
            ),
            (Reader::Limit, Recent | Table) => (
                "a limit cannot depend on what may change while its run waits",
                "read an earlier stage, as in `within placed.sla`",
            ),
            _ => return Ok(()),
        };
        Err(self.error(span, message, help))
    }

    pub(super) fn previous(&mut self, name: &Name, span: Span) -> Result<Typed, Reported> {
        self.refuse_in_aggregate("`prev`", span)?;
        self.require(Readable::Run, span)?;
        let runs = &self.scope.runs;
        let known = runs.iter().flatten().map(|from| from.place);
        let known = known.filter(|place| !self.stages.unknown_variants.contains_key(place));
        let variants: Vec<_> = known.map(|place| self.stages.outline.variant(place)).collect();
        let field = self.cx.field(name, if self.stages.is_exact { &variants } else { &[] }, &[])?;
        if runs[..] == [None] {
            return Err(self.error(
                span,
                "no event comes before the first of a run",
                "read `prev` in a later stage, or `lag` for the key's previous event",
            ));
        }
        let value = self.field_value(ExprKind::Previous(field), field);
        if value.expr.ty.is_list {
            return Ok(Self::at(Pick::Previous, self.field_value(ExprKind::Field(field), field)));
        }
        Ok(match runs.contains(&None) {
            _ if value.expr.ty.optional => value,
            true => value.or_absent("this event may be the first of the run".to_owned()),
            false => value.or_absent(String::new()).sure(),
        })
    }

    /// A stage that can have taken an event by now.
    pub(super) fn earlier_stage(&mut self, name: &Name) -> Result<NodeId, Reported> {
        let stage = self.stages.taker(name, self.cx)?;
        self.require(Readable::Run, name.span)?;
        let (outline, Scope { runs, node, .. }) = (&self.stages.outline, &self.scope);
        let is_possible = runs.iter().flatten().any(|&from| outline.is_possible(stage, from));
        if is_possible || runs.is_empty() || (!self.stages.is_exact && *node == Some(stage)) {
            return Ok(stage);
        }
        let help = match *node {
            Some(node) if node == stage => "a field's name alone reads the event being tried",
            Some(node) if stage < node => "only one member of an `any_of` happens",
            _ => "a condition sees only earlier events; move it to the later stage",
        };
        Err(self.error(name.span, format!("`{name}` cannot have taken an event yet"), help))
    }

    pub(super) fn emptiness_of_subset(&self, subset: SubsetId) -> Option<String> {
        let (outline, subset) = (&self.stages.outline, &self.stages.outline.subsets[subset]);
        let has_event =
            |from: Progress| subset.stages.iter().any(|&stage| outline.is_sure(stage, from));
        let is_sure = self.scope.runs.iter().all(|from| from.is_some_and(has_event));
        (!is_sure).then(|| format!("`{}` may have no event", subset.name))
    }

    /// Why a stage may have taken no event, if it may.
    pub(super) fn emptiness(&self, stage: NodeId) -> Option<String> {
        let (outline, name) = (&self.stages.outline, self.stages.outline.name(stage));
        let mut runs = self.scope.runs.iter();
        let from = *runs.find(|from| !from.is_some_and(|it| outline.is_sure(stage, it)))?;
        let is_earlier = self.scope.node.is_none_or(|node| stage < node);
        let left_out = from
            .and_then(|from| outline.bypass(stage, from.place))
            .or_else(|| outline.outwards(stage).find(|&id| outline.can_be_left_out(id)))
            .filter(|_| is_earlier);
        Some(match left_out {
            Some(id) if outline.kind_around(id) == GroupKind::AnyOf => {
                format!("another member of the `any_of` may have happened in place of `{name}`")
            }
            Some(id) if id == stage => format!("the stage `{name}` is optional"),
            Some(_) => format!("`{name}` is in an optional group"),
            None if is_earlier && outline.is_in_all_of(stage) => {
                format!("`{name}` is in an `all_of`, and may come later")
            }
            None if self.scope.reader == Reader::Timeout => {
                format!("a run can time out before `{name}` has taken an event")
            }
            None => format!("`{name}` has taken no event yet when this is first tried"),
        })
    }
}
