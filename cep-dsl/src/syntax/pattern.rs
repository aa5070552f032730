//! A pattern's clauses: settings, stages and `emit`.

use super::ast::{
    Bound, By, Clause, ClauseKind, Count, Damage, Duration, Element, ElementKind, Emit, Entry,
    Expr, ExprKind, Pattern, Setting, Window, WrittenModifier,
};
use super::{Pair, Parser, Part, Rule, child, children, first, required};
use crate::diagnostic::{Reported, all};
use crate::span::Spanned;
use crate::vocabulary::{Choice, GroupKind, Header, Link, Modifier, Skip, Tie};

impl Parser<'_> {
    pub(super) fn pattern(&mut self, header: Header, pair: &Pair<'_>) -> Pattern {
        let mut damage = Damage::default();
        let body = self.body(pair, &mut damage);
        Pattern { header, event: self.type_use(self.names(pair).swap_remove(1)), body, damage }
    }

    fn body(&mut self, owner: &Pair<'_>, damage: &mut Damage) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for part in owner.clone().into_inner() {
            let clause = match part.as_rule() {
                Rule::clause | Rule::alternative => self.clause(&part, damage),
                Rule::bad_clause | Rule::bad_alternative => Err(self.explain(&part, Part::Clause)),
                _ => continue,
            };
            clauses.push(clause.unwrap_or_else(|reported| {
                self.note_damage(&part, reported, damage);
                let keyword = self.first_word(&part);
                Clause { attributes: Vec::new(), keyword, kind: ClauseKind::Damaged(reported) }
            }));
        }
        clauses
    }

    fn clause(&mut self, clause: &Pair<'_>, damage: &mut Damage) -> Result<Clause, Reported> {
        let pair =
            clause.clone().into_inner().nth_back(1).expect("a clause has a body before its `;`");
        if child(clause, Rule::semicolon).is_none() {
            self.missing_semicolon(clause);
        }
        let kind = match pair.as_rule() {
            Rule::element | Rule::unlinked => {
                ClauseKind::Element(Box::new(self.element(&pair, damage)?))
            }
            Rule::emit => ClauseKind::Emit(self.emit(&pair)?),
            _ => ClauseKind::Setting(self.setting(&pair)?),
        };
        Ok(Clause { attributes: self.attributes(clause)?, keyword: self.name(&first(&pair)), kind })
    }

    fn setting(&mut self, pair: &Pair<'_>) -> Result<Setting, Reported> {
        Ok(match pair.as_rule() {
            Rule::key => Setting::Key {
                parts: self.parts_of_key(pair)?,
                keeps_absent: child(pair, Rule::or_none).is_some(),
            },
            Rule::time => Setting::Time {
                field: self.name_in(pair),
                unit: self.names(pair).into_iter().nth(1),
            },
            Rule::processing_time => Setting::ProcessingTime,
            Rule::ties => {
                let tie = |it| Tie {
                    field: self.name_in(&it),
                    is_descending: child(&it, Rule::kw_desc).is_some(),
                };
                Setting::Ties(children(pair, Rule::tie).map(tie).collect())
            }
            Rule::reset => {
                Setting::Until { by: self.by(pair)?, condition: self.expression_in(pair)? }
            }
            Rule::choose if child(pair, Rule::kw_newest).is_some() => {
                Setting::Choose(Choice::Newest)
            }
            Rule::choose => Setting::Choose(Choice::Preferred),
            Rule::subset => {
                Setting::Subset { name: self.name_in(pair), stages: self.names(pair).split_off(1) }
            }
            Rule::out_of_order => {
                Setting::OutOfOrder(self.duration(&required(pair, Rule::duration))?)
            }
            Rule::within => Setting::Within(self.duration_or_param(pair)?),
            Rule::unless => Setting::Unless(self.expression_in(pair)?),
            Rule::having => Setting::Having(self.expression_in(pair)?),
            Rule::skip => {
                Setting::Skip(match pair.clone().into_inner().nth(1).map(|word| word.as_rule()) {
                    Some(Rule::kw_to_next) => Skip::ToNext,
                    Some(Rule::kw_past_last) => Skip::PastLast,
                    Some(Rule::kw_to_first) => Skip::ToFirst(self.name_in(pair)),
                    Some(Rule::kw_to_last) => Skip::ToLast(self.name_in(pair)),
                    _ => Skip::None,
                })
            }
            Rule::param => Setting::Param {
                name: self.name_in(pair),
                ty: self.type_in(pair)?,
                default: Box::new(self.expression_in(pair)?),
            },
            Rule::binding => {
                Setting::Let { name: self.name_in(pair), value: self.expression_in(pair)? }
            }
            Rule::window => Setting::Window(Box::new(self.window(pair)?)),
            Rule::mute => Setting::Mute {
                length: self.duration_or_param(pair)?,
                is_renewed: child(pair, Rule::kw_renewed).is_some(),
            },
            _ => Setting::Allow(self.names(pair)),
        })
    }

    fn window(&mut self, pair: &Pair<'_>) -> Result<Window, Reported> {
        let [condition, until] = [Rule::condition, Rule::until]
            .map(|rule| child(pair, rule).map(|it| self.expression_in(&it)).transpose());
        Ok(Window {
            name: self.name_in(pair),
            variant: child(pair, Rule::subtype).map(|subtype| self.name_in(&subtype)),
            length: self.duration_or_param(pair)?,
            by: self.by(pair)?,
            condition: condition?,
            until: until?,
        })
    }

    fn by(&mut self, owner: &Pair<'_>) -> Result<Option<By>, Reported> {
        if let Some(second) = children(owner, Rule::by).nth(1) {
            let help = "list the parts in one, as in `by host, pid`";
            return Err(self.diagnostics.error(
                self.span(&first(&second)),
                "`by` is given twice",
                help,
            ));
        }
        let by = child(owner, Rule::by);
        by.map(|it| Ok(Spanned { value: self.parts_of_key(&it)?, span: self.span(&first(&it)) }))
            .transpose()
    }

    fn element(&mut self, pair: &Pair<'_>, damage: &mut Damage) -> Result<Element, Reported> {
        let link = match first(pair).as_rule() {
            Rule::kw_next => Link::Next,
            Rule::kw_followed_by => Link::FollowedBy,
            Rule::kw_followed_by_any => Link::FollowedByAny,
            Rule::kw_not_next => Link::NotNext,
            Rule::kw_not_followed_by => Link::NotFollowedBy,
            _ => Link::Begin,
        };
        let kind = match child(pair, Rule::group).or_else(|| child(pair, Rule::choice)) {
            Some(group) => ElementKind::Group {
                kind: match first(&group).as_rule() {
                    Rule::kw_any_of => GroupKind::AnyOf,
                    Rule::kw_all_of => GroupKind::AllOf,
                    _ => GroupKind::Sequence,
                },
                opening: self.span(&first(&group)),
                body: self.body(&group, damage),
            },
            None => {
                let variant = child(pair, Rule::subtype).map(|subtype| self.name_in(&subtype));
                ElementKind::Stage { name: self.name_in(pair), variant }
            }
        };
        let count = child(pair, Rule::count).map(|count| self.count(&count)).transpose();
        let modifiers = all(pair.clone().into_inner().filter_map(|part| self.modifier(&part)));
        let [condition, until] = [Rule::condition, Rule::until].map(|rule| {
            let clause = child(pair, rule)?;
            Some(
                self.expression_in(&clause)
                    .map(|value| Spanned { value, span: self.span(&first(&clause)) }),
            )
        });
        let (condition, until) = (condition.transpose()?, until.transpose()?);
        Ok(Element {
            link,
            kind,
            count: count?,
            modifiers: modifiers?,
            by: self.by(pair)?,
            condition,
            until,
        })
    }

    fn count(&mut self, pair: &Pair<'_>) -> Result<Spanned<Count>, Reported> {
        let bounds = all(pair.clone().into_inner().filter_map(|part| match part.as_rule() {
            Rule::number => Some(self.small_number(&part).map(Bound::Literal)),
            Rule::name => Some(Ok(Bound::Named(self.value_use(self.name(&part))))),
            _ => None,
        }))?;
        let (least, most) = match (pair.as_str(), &bounds[..]) {
            (_, [least, most]) => (least.clone(), Some(most.clone())),
            (_, [least]) => {
                (least.clone(), child(pair, Rule::comma).is_none().then(|| least.clone()))
            }
            ("?", _) => (Bound::Literal(0), Some(Bound::Literal(1))),
            ("+", _) => (Bound::Literal(1), None),
            _ => (Bound::Literal(0), None),
        };
        Ok(Spanned { value: Count { least, most }, span: self.span(pair) })
    }

    fn modifier(&mut self, pair: &Pair<'_>) -> Option<Result<WrittenModifier, Reported>> {
        let is_timer = pair.as_rule() == Rule::timer;
        let modifier = match if is_timer { first(pair).as_rule() } else { pair.as_rule() } {
            Rule::kw_optional => Modifier::Optional,
            Rule::kw_consecutive => Modifier::Consecutive,
            Rule::kw_combinations => Modifier::Combinations,
            Rule::kw_greedy => Modifier::Greedy,
            Rule::kw_reluctant => Modifier::Reluctant,
            Rule::kw_within => Modifier::Within,
            Rule::kw_starts_within => Modifier::StartsWithin,
            Rule::kw_gap => Modifier::Gap,
            _ => return None,
        };
        let duration = is_timer.then(|| Ok(self.duration_or_param(pair)?.value)).transpose();
        Some(duration.map(|duration| WrittenModifier { modifier, duration, span: self.span(pair) }))
    }

    fn duration_or_param(&mut self, owner: &Pair<'_>) -> Result<Spanned<Duration>, Reported> {
        if let Some(name) = child(owner, Rule::param_name).map(|name| self.name(&name)) {
            return Ok(Spanned { span: name.span, value: Duration::Named(self.value_use(name)) });
        } else if child(owner, Rule::expression).is_some() {
            let expr = self.expression_in(owner)?;
            return Ok(Spanned { span: expr.span, value: Duration::Computed(Box::new(expr)) });
        }
        let Spanned { value, span } = self.duration(&required(owner, Rule::duration))?;
        Ok(Spanned { value: Duration::Literal(value), span })
    }

    fn emit(&mut self, pair: &Pair<'_>) -> Result<Emit, Reported> {
        let entries = all(children(pair, Rule::entry).map(|entry| {
            let name = self.name_in(&entry);
            let value = match child(&entry, Rule::expression) {
                Some(_) => self.expression_in(&entry)?,
                None => {
                    Expr { span: name.span, kind: ExprKind::Name(self.value_use(name.clone())) }
                }
            };
            Ok(Entry { attributes: self.attributes(&entry)?, name, value })
        }));
        Ok(Emit {
            is_on_timeout: child(pair, Rule::on_timeout).is_some(),
            name: self.names(pair).pop(),
            entries: entries?,
        })
    }
}
