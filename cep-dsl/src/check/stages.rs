//! Builds the outline of a pattern's stages, and checks their names, links and order.

use std::collections::{BTreeMap, BTreeSet};

use super::names::Namespace;
use super::{Context, modifiers};
use crate::diagnostic::{Reported, suggest};
use crate::limits;
use crate::model::{Counter, Id, Node, NodeId, Outline, Role, Stage, VariantId};
use crate::span::Span;
use crate::syntax::ast::{self, Clause, ClauseKind, Element, ElementKind, Link, Name};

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
    cx: &mut Context<'_>,
) -> Result<Stages<'a>, Reported> {
    let stages = Stages {
        outline: Outline::default(),
        elements: BTreeMap::new(),
        unknown_variants: BTreeMap::new(),
        is_exact: true,
    };
    let mut builder = Builder { stages, names: Namespace::default(), groups: BTreeSet::new(), cx };
    if builder.sequence(&pattern.body, None)?.is_none() {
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
    groups: BTreeSet<NodeId>,
    cx: &'b mut Context<'c>,
}

impl<'a> Builder<'a, '_, '_> {
    /// Adds the stages of a pattern or group, and gives the first.
    fn sequence(
        &mut self,
        clauses: &'a [Clause],
        parent: Option<NodeId>,
    ) -> Result<Option<NodeId>, Reported> {
        let (mut first, mut previous) = (None, None);
        // Settings side by side are in the wrong place together.
        let mut follows_setting = false;
        for (index, clause) in clauses.iter().enumerate() {
            self.check_attributes(clause);
            let id = match &clause.kind {
                ClauseKind::Element(element) => self.element(clause, element, parent, previous)?,
                ClauseKind::Damaged(reported) => {
                    self.stand_in(clause.keyword.span, parent, *reported)?
                }
                ClauseKind::Setting(_) => {
                    if !std::mem::replace(&mut follows_setting, true) {
                        self.check_setting_place(clause, parent, previous);
                    }
                    continue;
                }
                ClauseKind::Emit(_) => {
                    self.check_emit_place(clause, parent, &clauses[index + 1..]);
                    continue;
                }
            };
            follows_setting = false;
            if let Some(previous) = previous.replace(id) {
                self.stages.outline.nodes[previous].next = Some(id);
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

    fn check_setting_place(
        &mut self,
        clause: &Clause,
        parent: Option<NodeId>,
        previous: Option<NodeId>,
    ) {
        let keyword = &clause.keyword;
        if parent.is_some() {
            self.refuse_in_group(keyword, "move it out of the group, above the pattern's `begin`");
        } else if previous.is_some() && !self.stages.elements.is_empty() {
            let message = format!("`{keyword}` is a setting, and settings come before the stages");
            self.cx.diagnostics.error(keyword.span, message, "move the settings above `begin`");
        }
    }

    fn check_emit_place(&mut self, clause: &Clause, parent: Option<NodeId>, rest: &[Clause]) {
        let (keyword, to_the_end) = (&clause.keyword, "move it to the end of the pattern");
        let next = rest
            .iter()
            .find(|next| matches!(next.kind, ClauseKind::Element(_) | ClauseKind::Emit(_)));
        let (span, message, help) = match next {
            _ if parent.is_some() => return self.refuse_in_group(keyword, to_the_end),
            Some(Clause { kind: ClauseKind::Emit(_), keyword: second, .. }) => {
                (second.span, "a pattern has only one `emit`", "list all the fields in one")
            }
            Some(_) => (keyword.span, "`emit` comes after the stages", to_the_end),
            None => return,
        };
        self.cx.diagnostics.error(span, message, help);
    }

    fn refuse_in_group(&mut self, keyword: &Name, help: &str) {
        self.stages.is_exact = false;
        self.cx.diagnostics.error(
            keyword.span,
            format!("`{keyword}` cannot stand in a group"),
            help,
        );
    }

    fn add(&mut self, node: Node, is_group: bool) -> Result<NodeId, Reported> {
        let groups = self.groups.len();
        let (count, what) = if is_group {
            (groups, "groups")
        } else {
            (self.stages.outline.nodes.values().len() - groups, "stages")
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
        let id = self.stages.outline.nodes.push(node);
        self.groups.extend(is_group.then_some(id));
        Ok(id)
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
        let id = self.add(plain_node(role, span, parent, Link::Next), false)?;
        self.stages.unknown_variants.insert(id, reported);
        Ok(id)
    }

    fn element(
        &mut self,
        clause: &Clause,
        element: &'a Element,
        parent: Option<NodeId>,
        previous: Option<NodeId>,
    ) -> Result<NodeId, Reported> {
        let link = self.link(clause.keyword.span, element, previous);
        let (mut node, unknown_variant) = match &element.kind {
            ElementKind::Stage { name, variant } => {
                self.declare(name);
                let variant = variant.as_ref().map(|variant| self.variant(variant)).transpose();
                let stage = Stage {
                    attributes: clause.attributes.clone(),
                    name: name.clone(),
                    variant: variant.unwrap_or(None),
                };
                (plain_node(Role::Stage(stage), name.span, parent, link), variant.err())
            }
            ElementKind::Group { opening, .. } => {
                let first = NodeId::new(self.stages.outline.nodes.values().len() + 1);
                (plain_node(Role::Group { first }, *opening, parent, link), None)
            }
        };
        let outline = &self.stages.outline;
        let around = || parent.into_iter().flat_map(|parent| outline.outwards(parent));
        let counter = Counter::new(around().filter_map(|id| outline.nodes[id].counter()).count());
        let depth = around().count();
        let errors_before = self.cx.diagnostics.error_count();
        modifiers::apply(element, &mut node, counter, self.cx.diagnostics);
        self.stages.is_exact &=
            self.cx.diagnostics.error_count() == errors_before && !self.cx.diagnostics.is_full();

        let id = self.add(node, matches!(element.kind, ElementKind::Group { .. }))?;
        self.stages.elements.insert(id, element);
        self.stages.unknown_variants.extend(unknown_variant.map(|reported| (id, reported)));
        if let ElementKind::Group { opening, body } = &element.kind {
            self.group(id, *opening, body, depth)?;
        }
        Ok(id)
    }

    fn group(
        &mut self,
        id: NodeId,
        opening: Span,
        body: &'a [Clause],
        depth: usize,
    ) -> Result<(), Reported> {
        if depth == limits::GROUP_DEPTH {
            let message =
                format!("groups are nested deeper than the limit of {}", limits::GROUP_DEPTH);
            return Err(self.cx.diagnostics.error(
                opening,
                message,
                "remove groups that have no count",
            ));
        }
        let Some(first) = self.sequence(body, Some(id))? else {
            let reported = self.cx.diagnostics.error(
                opening,
                "this group has no stage",
                "add one, as in `( begin first; )`",
            );
            return self.stand_in(opening, Some(id), reported).map(drop);
        };
        let outline = &mut self.stages.outline;
        if outline
            .onwards(Some(first))
            .all(|it| outline.nodes[it].optional || outline.nodes[it].link.is_negation())
        {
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

    fn variant(&mut self, name: &Name) -> Result<VariantId, Reported> {
        let event = self.cx.event;
        event.variants.find(|variant| variant.name.text == name.text).ok_or_else(|| {
            let help = match event.variants.values() {
                [] => "it has no variants; tell its events apart with `where`".to_owned(),
                known => suggest(
                    &name.text,
                    "variants",
                    known.iter().map(|variant| &variant.name.text[..]),
                ),
            };
            self.cx.unknown(name, format!("`{}` has no variant `{name}`", event.header.name), help)
        })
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
        repeat: None,
        limit: None,
        has_until: false,
    }
}
