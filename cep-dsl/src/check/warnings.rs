//! Patterns that are valid, but seldom what their author meant.

use std::collections::BTreeSet;

use crate::automaton::{Automaton, Wait};
use crate::diagnostic::{Diagnostics, Warning};
use crate::model::{Condition, Expr, NodeId, Pattern};
use crate::span::Span;
use crate::vocabulary::{GroupKind, Link, Skip};

pub fn check(
    pattern: &Pattern,
    automaton: &Automaton,
    skip_target: Option<Span>,
    allowed: &[Warning],
    diagnostics: &mut Diagnostics,
) {
    let mut warner = Warner { pattern, automaton, allowed, diagnostics };
    // `choose` keeps the runs few.
    if pattern.outline.choice.is_none() {
        warner.endless_waits();
        warner.multiplying_runs();
        warner.like_members();
    }
    warner.negated_loops();
    warner.negations_before_optional();
    warner.useless_timers();
    if let Some(span) = skip_target {
        warner.skip_target(span);
    }
}

struct Warner<'a> {
    pattern: &'a Pattern,
    automaton: &'a Automaton,
    allowed: &'a [Warning],
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Warner<'a> {
    fn warn(&mut self, warning: Warning, span: Span, message: String, help: &str) {
        if !self.allowed.contains(&warning) {
            self.diagnostics.warn(warning, span, message, help);
        }
    }

    fn warn_at(&mut self, warning: Warning, node: NodeId, message: String, help: &str) {
        self.warn(warning, self.pattern.outline.nodes[node].span, message, help);
    }

    fn name(&self, node: NodeId) -> &'a str {
        self.pattern.outline.name(node)
    }

    fn waits_for_stages(&self) -> impl Iterator<Item = (NodeId, &'a Wait)> + use<'a> {
        self.automaton.waits.values().iter().filter_map(|wait| Some((wait.target?, wait)))
    }

    /// One warning stands for all such waits, since one `within` mends them all.
    fn endless_waits(&mut self) {
        let outline = &self.pattern.outline;
        let untimed: Vec<_> = self
            .waits_for_stages()
            .filter(|(_, wait)| wait.timer.is_none() && self.pattern.settings.within.is_none())
            .collect();
        let fits_all =
            |stage| self.pattern.conditions[&Condition::Where(stage)] == Expr::truth(true);
        let outlasts_events = |&&(stage, wait): &&(NodeId, &Wait)| match wait.link {
            Link::FollowedBy => !fits_all(stage),
            link => link == Link::FollowedByAny,
        };
        let never_done = |&&(stage, wait): &&(NodeId, &Wait)| {
            let has_until = outline.outwards(stage).any(|id| outline.nodes[id].has_until);
            let is_unbounded =
                outline.nodes[stage].repeat.is_some_and(|repeat| repeat.most.is_none());
            let can_break_off = wait.link == Link::Next && !fits_all(stage);
            wait.holds_end
                && wait.repeats == Some(stage)
                && is_unbounded
                && !has_until
                && !can_break_off
        };
        if let Some(&(stage, _)) = untimed.iter().find(never_done) {
            let message =
                format!("only the end of input can finish the greedy stage `{}`", self.name(stage));
            self.warn_at(
                Warning::EndlessGreedy,
                stage,
                message,
                "add `gap`, `until` or the setting `within`, or `consecutive` with a `where`",
            );
        } else if let Some(&(stage, _)) = untimed.iter().find(outlasts_events) {
            let message = format!(
                "the wait for `{}` can stay open for ever, and runs pile up",
                self.name(stage)
            );
            self.warn_at(
                Warning::EndlessWait,
                stage,
                message,
                "limit the whole match, as in `within 1h;`",
            );
        }
    }

    fn multiplying_runs(&mut self) {
        if let Some((stage, wait)) = self.automaton.multiplying_wait() {
            let (cause, help) = match wait.repeats {
                Some(_) => (
                    "combinations",
                    "remove it unless you need every subset, and keep `within` short",
                ),
                None => (
                    "followed_by_any",
                    "use `followed_by` unless you need every choice, and keep `within` short",
                ),
            };
            let message = format!(
                "with `{cause}`, each event that fits `{}` multiplies the runs",
                self.name(stage)
            );
            self.warn_at(Warning::MultiplyingRuns, stage, message, help);
        }
    }

    fn like_members(&mut self) {
        let Pattern { outline, conditions, .. } = self.pattern;
        let mut members = outline
            .takers()
            .map(|(id, _)| id)
            .filter(|&id| outline.kind_around(id) == GroupKind::AllOf);
        let condition = |id| conditions.get(&Condition::Where(id));
        let like = members.find_map(|id| {
            let twin =
                outline.onwards(outline.nodes[id].next).find(|&it| condition(it) == condition(id));
            Some((self.name(id), twin?))
        });
        if let Some((first, twin)) = like {
            let message = format!(
                "`{first}` and `{}` fit the same events, so each order of them is a run of its own",
                self.name(twin)
            );
            self.warn_at(
                Warning::MultiplyingRuns,
                twin,
                message,
                "use one member with a count, as in `{2}`",
            );
        }
    }

    fn negated_loops(&mut self) {
        let Pattern { outline, conditions, .. } = self.pattern;
        for (id, _) in outline.takers() {
            let Some((repeat, negation)) = outline.nodes[id].repeat.zip(outline.following(id))
            else {
                continue;
            };
            let cuts_repeats = match outline.nodes[negation].link {
                Link::NotFollowedBy => true,
                Link::NotNext => repeat.most != Some(repeat.least),
                _ => false,
            };
            if cuts_repeats
                && conditions.get(&Condition::Where(id))
                    == conditions.get(&Condition::Where(negation))
            {
                let (name, stage) = (self.name(negation), self.name(id));
                let message = format!(
                    "`{name}` forbids the very events that would repeat `{stage}`, and ends the run"
                );
                let help = "for the longest streak, use `greedy` or end with a stage for the opposite condition";
                self.warn_at(Warning::NegatedLoop, negation, message, help);
            }
        }
    }

    fn negations_before_optional(&mut self) {
        let escaped: BTreeSet<_> =
            self.automaton.places.iter().flat_map(|place| &place.escaped).collect();
        for &negation in escaped {
            let message = format!(
                "only optional stages follow `{}`, so a run matches without it",
                self.name(negation)
            );
            let help = "make a stage after it required, or end the pattern with the negation";
            self.warn_at(Warning::NegationBeforeOptional, negation, message, help);
        }
    }

    fn useless_timers(&mut self) {
        let outline = &self.pattern.outline;
        for (id, _) in outline.takers().filter(|&(id, _)| outline.nodes[id].timer.is_some()) {
            let follows_event = |wait: &Wait| wait.link != Link::Begin && wait.repeats != Some(id);
            if !self.waits_for_stages().any(|(stage, wait)| stage == id && follows_event(wait)) {
                let word = outline.nodes[id].timer_modifier();
                let message = format!(
                    "no event comes before `{}`, so `{word}` limits nothing",
                    self.name(id)
                );
                self.warn_at(
                    Warning::UselessLimit,
                    id,
                    message,
                    "use `gap` between repeats, or the setting `within`",
                );
            }
        }
    }

    fn skip_target(&mut self, span: Span) {
        let Pattern { outline, settings, .. } = self.pattern;
        let (Skip::ToFirst(over) | Skip::ToLast(over)) = settings.skip else { return };
        let stages = outline.stages_of(&over);
        let Some(&stage) = stages.first() else { return };
        let is_first = outline.takers().next().is_some_and(|(first, _)| first == stage)
            && !outline.is_in_all_of(stage);
        let is_sure = self
            .automaton
            .endings()
            .into_iter()
            .all(|ending| stages.iter().any(|&it| outline.is_sure(it, ending)));
        let only_first_event = (stages.len() == 1 && !outline.takes_many(stage))
            || (is_sure && matches!(settings.skip, Skip::ToFirst(_)));
        let name = self.pattern.name_over(over);
        if is_first && only_first_event {
            let message = format!(
                "this skips to the match's own first event in `{name}`, which drops nothing"
            );
            self.warn(
                Warning::UselessSkip,
                span,
                message,
                "use `to_next` or `past_last`, or a later stage",
            );
        } else if !is_sure {
            let message = format!("a match may have no event in `{name}`, and then drops nothing");
            self.warn(
                Warning::EmptySkipTarget,
                span,
                message,
                "name a stage that is required, or use `past_last`",
            );
        }
    }
}
