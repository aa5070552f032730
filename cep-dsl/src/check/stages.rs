//! Builds the outline of a pattern's stages, and checks their names and links.

use std::collections::BTreeMap;

use super::names::Namespace;
use super::nesting::Nesting;
use super::params::DeclaredParam;
use super::{Context, modifiers, order};
use crate::diagnostic::{Reported, suggest};
use crate::limits;
use crate::model::{Group, Id, Node, NodeId, Outline, Role, Stage, Veto};
use crate::span::Span;
use crate::syntax::ast::{self, Clause, ClauseKind, Element, ElementKind, Setting};
use crate::vocabulary::{GroupKind, Link, Name};

/// The methods that every view has.
const VIEW_METHODS: [&str; 4] = ["key", "time", "events", "emit"];

pub struct Stages<'a> {
    pub outline: Outline,
    /// What was written for each node. A stand-in for a clause that did not parse has no entry.
    pub elements: BTreeMap<NodeId, &'a Element>,
    /// Stages whose variant is unknown, so that their fields are too.
    pub unknown_variants: BTreeMap<NodeId, Reported>,
    /// The outline is as it was written, with nothing guessed.
    pub is_exact: bool,
}

impl Stages<'_> {
    /// A stage that takes events.
    pub(super) fn taker(&self, name: &Name, cx: &mut Context<'_>) -> Result<NodeId, Reported> {
        let nodes = &self.outline.nodes;
        let Some(id) =
            nodes.find(|node| node.stage().is_some_and(|stage| stage.name.text == name.text))
        else {
            cx.explained(name).map_or(Ok(()), Err)?;
            let known = self
                .outline
                .takers()
                .map(|(_, stage)| &stage.name.text[..])
                .filter(|name| !name.is_empty());
            return Err(cx.unknown(
                name,
                format!("unknown stage `{name}`"),
                suggest(&name.text, "stages", known),
            ));
        };
        if nodes[id].link.is_negation() {
            let message = format!("`{name}` is a negation, which takes no event");
            return Err(cx.diagnostics.error(name.span, message, "name a stage that takes events"));
        }
        Ok(id)
    }
}

pub(super) fn outline<'a>(
    pattern: &'a ast::Pattern,
    params: &[DeclaredParam<'_>],
    cx: &mut Context<'_>,
) -> Result<Stages<'a>, Reported> {
    let mut outline = Outline::default();
    for clause in &pattern.body {
        match clause.kind {
            ClauseKind::Setting(Setting::Unless(_)) => outline.veto = Some(Veto::Unless),
            ClauseKind::Setting(Setting::Until { .. }) => outline.veto = Some(Veto::Until),
            ClauseKind::Setting(Setting::Choose(choice)) => outline.choice = Some(choice),
            _ => {}
        }
    }
    let prefers = outline.prefers();
    let stages = Stages {
        outline,
        elements: BTreeMap::new(),
        unknown_variants: BTreeMap::new(),
        is_exact: true,
    };
    let mut builder = Builder { stages, names: Namespace::default(), groups: 0, params, cx };
    if builder.body(&pattern.body, Nesting::top(prefers))?.is_none() {
        let name = &pattern.header.name;
        let help = "add one, as in `begin first where ..;`";
        return Err(builder.cx.diagnostics.error(
            name.span,
            format!("the pattern `{name}` has no stage"),
            help,
        ));
    }
    Ok(builder.stages)
}

struct Builder<'a, 'b, 'c> {
    stages: Stages<'a>,
    names: Namespace,
    groups: usize,
    params: &'b [DeclaredParam<'b>],
    cx: &'b mut Context<'c>,
}

impl<'a> Builder<'a, '_, '_> {
    /// Adds the stages of a pattern or group, and gives the first.
    fn body(
        &mut self,
        clauses: &'a [Clause],
        nesting: Nesting,
    ) -> Result<Option<NodeId>, Reported> {
        let (mut first, mut previous) = (None, None);
        for (number, clause) in clauses.iter().enumerate() {
            self.check_attributes(clause);
            let id = match &clause.kind {
                ClauseKind::Element(element) => {
                    let before = previous.filter(|_| nesting.kind == GroupKind::Sequence);
                    self.element(clause, element, nesting, before)?
                }
                ClauseKind::Damaged(reported) => {
                    self.stand_in(clause.keyword.span, nesting.parent, *reported)?
                }
                ClauseKind::Setting(_) | ClauseKind::Emit(_) => {
                    if nesting.parent.is_some() {
                        self.stages.is_exact = false;
                        order::refuse_in_group(clause, self.cx.diagnostics);
                    }
                    continue;
                }
            };
            let nodes = &mut self.stages.outline.nodes;
            nodes[id].flag = nesting.flag(number);
            if let Some(previous) = previous.replace(id) {
                nodes[previous].next = Some(id);
            }
            first.get_or_insert(id);
        }
        Ok(first)
    }

    /// A stage or setting is no Rust item, so `#[cfg]` on it would be passed over in silence.
    fn check_attributes(&mut self, clause: &Clause) {
        if matches!(clause.kind, ClauseKind::Emit(_)) {
            return;
        }
        for attribute in clause.attributes.iter().filter(|attribute| attribute.is("cfg")) {
            let help = "put it on the whole pattern";
            self.cx.diagnostics.error(
                attribute.span,
                "`#[cfg]` cannot leave out a stage or setting",
                help,
            );
        }
    }

    fn add(&mut self, node: Node) -> Result<NodeId, Reported> {
        let is_group = node.group().is_some();
        let (count, what) = if is_group {
            (self.groups, "groups")
        } else {
            (self.stages.outline.nodes.values().len() - self.groups, "stages")
        };
        if count == limits::STAGES {
            let message =
                format!("the pattern has more {what} than the limit of {}", limits::STAGES);
            return Err(self.cx.diagnostics.error(
                node.span,
                message,
                "use a count for stages that repeat",
            ));
        }
        self.groups += usize::from(is_group);
        Ok(self.stages.outline.nodes.push(node))
    }

    /// A plain stage, which makes as few of its neighbours look wrong as any can.
    fn stand_in(
        &mut self,
        span: Span,
        parent: Option<NodeId>,
        reported: Reported,
    ) -> Result<NodeId, Reported> {
        self.stages.is_exact = false;
        let role = Role::Stage(Stage {
            attributes: Vec::new(),
            name: Name { text: String::new(), span },
            variant: None,
        });
        let id = self.add(plain_node(role, span, parent, Link::Next))?;
        self.stages.unknown_variants.insert(id, reported);
        Ok(id)
    }

    fn element(
        &mut self,
        clause: &Clause,
        element: &'a Element,
        nesting: Nesting,
        previous: Option<NodeId>,
    ) -> Result<NodeId, Reported> {
        let (link, parent) = (self.link(clause.keyword.span, element, previous), nesting.parent);
        let (mut node, unknown_variant) = match &element.kind {
            ElementKind::Stage { name, variant } => {
                self.declare(name);
                let variant = variant.as_ref().map(|variant| self.cx.variant(variant)).transpose();
                let stage = Stage {
                    attributes: clause.attributes.clone(),
                    name: name.clone(),
                    variant: variant.unwrap_or(None),
                };
                (plain_node(Role::Stage(stage), name.span, parent, link), variant.err())
            }
            &ElementKind::Group { kind, opening, .. } => {
                let first = NodeId::new(self.stages.outline.nodes.values().len() + 1);
                let group = Group { kind, first, between: Link::FollowedBy };
                (plain_node(Role::Group(group), opening, parent, link), None)
            }
        };
        let errors_before = self.cx.diagnostics.error_count();
        let id = NodeId::new(self.stages.outline.nodes.values().len());
        modifiers::apply(element, (id, &mut node), &nesting, self.params, self.cx);
        self.stages.is_exact &=
            self.cx.diagnostics.error_count() == errors_before && !self.cx.diagnostics.is_full();

        let id = self.add(node)?;
        self.stages.elements.insert(id, element);
        self.stages.unknown_variants.extend(unknown_variant.map(|reported| (id, reported)));
        let body = match &element.kind {
            ElementKind::Group { body, .. } => Some(body),
            ElementKind::Stage { .. } => None,
        };
        let (node, members) = (&self.stages.outline.nodes[id], body.map_or(0, Vec::len));
        let inside = nesting.inside((id, node), members, self.cx.diagnostics)?;
        body.map_or(Ok(()), |body| self.group(id, body, inside))?;
        Ok(id)
    }

    fn group(&mut self, id: NodeId, body: &'a [Clause], nesting: Nesting) -> Result<(), Reported> {
        let opening = self.stages.outline.nodes[id].span;
        let Some(first) = self.body(body, nesting)? else {
            let (message, help) = match nesting.kind.keyword() {
                "" => (
                    "this group has no stage".to_owned(),
                    "add one, as in `( begin first; )`".to_owned(),
                ),
                word => (
                    format!("this `{word}` has no member"),
                    format!("add some, as in `{word} ( a where ..; b where ..; )`"),
                ),
            };
            let reported = self.cx.diagnostics.error(opening, message, help);
            return self.stand_in(opening, Some(id), reported).map(drop);
        };
        let outline = &mut self.stages.outline;
        if outline.prefers() {
            let is_member = outline.kind_around(id) == GroupKind::AllOf;
            if outline.has_empty_body(id) && (is_member || outline.nodes[id].repeat.is_some()) {
                let what = if is_member { "is a member of an `all_of`" } else { "repeats" };
                let message = format!("this group {what}, but can do without any event");
                self.cx.diagnostics.error(opening, message, "make a stage in it required");
                self.stages.is_exact = false;
            }
        } else if outline.has_empty_body(id) {
            let help = "make one of them required, and the group optional";
            self.cx.diagnostics.error(opening, "every stage of this group is optional", help);
            outline.nodes[first].optional = false;
            self.stages.is_exact = false;
        }
        Ok(())
    }

    /// The link to go on with, which is the written one if that can stand here.
    fn link(&mut self, span: Span, element: &Element, previous: Option<NodeId>) -> Link {
        let (link, nodes) = (element.link, &self.stages.outline.nodes);
        let is_group = matches!(element.kind, ElementKind::Group { .. });
        let (message, help, instead) = match previous {
            None if link == Link::Begin => return link,
            None if link.is_negation() => (
                format!("a pattern or group cannot start with `{link}`"),
                "to require that nothing came before, look back: `window earlier 5m where ..;`, and then `begin first where count(earlier) == 0`",
                Link::Begin,
            ),
            None => (
                format!("the first stage of a pattern or group cannot start with `{link}`"),
                "start with `begin`",
                Link::Begin,
            ),
            Some(previous)
                if link == Link::Begin && !self.stages.elements.contains_key(&previous) =>
            {
                return link;
            }
            Some(_) if link == Link::Begin => (
                "only the first stage of a pattern or group starts with `begin`".to_owned(),
                "link this one by `next` or `followed_by`",
                Link::Next,
            ),
            Some(_) if link.is_negation() && is_group => {
                ("a group cannot be negated".to_owned(), "negate a single stage", Link::Next)
            }
            Some(previous) if link.is_negation() && nodes[previous].optional => (
                "a negation cannot come directly after what is optional".to_owned(),
                "put the negation before it, or make it required",
                link,
            ),
            Some(_) => return link,
        };
        self.cx.diagnostics.error(span, message, help);
        self.stages.is_exact = false;
        instead
    }

    fn declare(&mut self, name: &Name) {
        if VIEW_METHODS.contains(&&name.text[..]) {
            let message = format!(
                "a stage cannot be called `{name}`, because every match has a method `{name}()`"
            );
            self.cx.diagnostics.error(name.span, message, "choose another name");
        }
        self.names.declare(name, "a stage", self.cx.diagnostics).ok();
    }
}

fn plain_node(role: Role, span: Span, parent: Option<NodeId>, link: Link) -> Node {
    Node {
        role,
        span,
        parent,
        next: None,
        link,
        optional: false,
        greedy: false,
        reluctant: false,
        repeat: None,
        timer: None,
        has_until: false,
        flag: None,
    }
}
