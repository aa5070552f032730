//! The normal form of a pattern's settings, stages and `emit`.

use std::collections::BTreeSet;

use super::expr::Writer;
use super::words::{self, list};
use crate::model::{Condition, Duration, Expr, FieldId, NodeId, Pattern, Role, Schema, Time};
use crate::vocabulary::{Link, Skip};

impl Pattern {
    /// The normal form, which leaves out the names of the pattern, its event and its `emit`.
    pub fn normal_form(&self, schema: &Schema) -> String {
        let mut lines = vec![format!("on {}", schema.normal_event(self.event))];
        lines.extend(self.normal_settings(schema));
        let params = self.params.values().iter().map(|param| {
            format!(
                "param {}: {} = {}",
                param.name.text,
                schema.normal_type(param.ty),
                self.normal_expr(schema, &param.default)
            )
        });
        lines.extend(BTreeSet::from_iter(params));
        lines.push(self.normal_stages(schema, self.outline.first()));
        lines.extend(
            self.having.iter().map(|it| format!("having {}", self.normal_expr(schema, it))),
        );
        lines.extend(self.emit.iter().map(|emit| {
            let entries = emit
                .entries
                .iter()
                .map(|it| format!("{}: {}", it.name.text, self.normal_expr(schema, &it.value)));
            format!("emit {{ {} }}", list(entries))
        }));
        lines.join("\n")
    }

    fn normal_expr(&self, schema: &Schema, expr: &Expr) -> String {
        Writer::new(schema, self).whole(expr)
    }

    fn normal_duration(&self, duration: Duration) -> String {
        match duration {
            Duration::Literal(nanos) => words::nanos(nanos),
            Duration::Param(param) => self.params[param].name.text.clone(),
        }
    }

    /// The settings that differ from their defaults.
    fn normal_settings(&self, schema: &Schema) -> Vec<String> {
        let (settings, stage) = (&self.settings, |id| self.outline.name(id));
        let name = |field: FieldId| schema.events[self.event].fields[field].name.clone();
        let time = match settings.time {
            Time::Processing => "processing_time".to_owned(),
            Time::Timestamp(field) => format!("time {}", name(field)),
            Time::Integer { field, unit } => {
                format!("time {} in units of {}", name(field), words::nanos(unit))
            }
        };
        let skip = match settings.skip {
            Skip::None => None,
            Skip::ToNext => Some("skip to_next".to_owned()),
            Skip::PastLast => Some("skip past_last".to_owned()),
            Skip::ToFirst(id) => Some(format!("skip to_first({})", stage(id))),
            Skip::ToLast(id) => Some(format!("skip to_last({})", stage(id))),
        };
        let all = [
            (!settings.key.is_empty())
                .then(|| format!("key {}", list(settings.key.iter().copied().map(name)))),
            Some(time),
            settings.ties.map(|field| format!("ties by {}", name(field))),
            (settings.out_of_order.0 != 0)
                .then(|| format!("out_of_order {}", words::nanos(settings.out_of_order))),
            settings.window.map(|window| format!("within {}", self.normal_duration(window))),
            skip,
            self.conditions
                .get(&Condition::Unless)
                .map(|it| format!("unless {}", self.normal_expr(schema, it))),
        ];
        all.into_iter().flatten().collect()
    }

    fn normal_stages(&self, schema: &Schema, first: Option<NodeId>) -> String {
        let stage = |id| {
            let node = &self.outline.nodes[id];
            let body = match &node.role {
                Role::Stage(stage) => stage.name.text.clone(),
                Role::Group(group) => {
                    let inside = self.normal_stages(schema, Some(group.first));
                    let strict = if group.between == Link::Next { " consecutive" } else { "" };
                    format!("{}({inside}){strict}", words::group(group.kind))
                }
            };
            let clause = |word, condition| {
                Some(format!(
                    " {word} {}",
                    self.normal_expr(schema, self.conditions.get(&condition)?)
                ))
            };
            let parts = [
                node.repeat.map(|it| {
                    format!(
                        "{{{},{}}} by {}",
                        it.least,
                        list(it.most.map(|most| most.to_string())),
                        words::link(it.link)
                    )
                }),
                node.repeat
                    .and_then(|it| it.gap)
                    .map(|gap| format!(" gap {}", self.normal_duration(gap))),
                node.optional.then(|| " optional".to_owned()),
                node.greedy.then(|| " greedy".to_owned()),
                node.timer.map(|timer| format!(" within {}", self.normal_duration(timer))),
                clause("where", Condition::Where(id)),
                clause("until", Condition::Until(id)),
            ];
            format!(
                "{} {body}{};",
                words::link(node.link),
                String::from_iter(parts.into_iter().flatten())
            )
        };
        self.outline.onwards(first).map(stage).collect::<Vec<_>>().join(" ")
    }
}
