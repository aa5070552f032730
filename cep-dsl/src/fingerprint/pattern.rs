//! The normal form of a pattern's settings, stages and `emit`.

use std::collections::BTreeSet;

use super::expr::Writer;
use super::words::{self, list};
use crate::model::{
    Condition, Count, Duration, Emit, Expr, FieldId, NodeId, Pattern, Role, Schema, Time, Veto,
};
use crate::vocabulary::{Choice, Link, Skip, Tie};

impl Pattern {
    /// The normal form, which leaves out the names of the pattern, its event and its `emit`.
    pub fn normal_form(&self, schema: &Schema) -> String {
        let mut lines = vec![format!("on {}", schema.normal_event(self.event))];
        lines.extend(self.normal_settings(schema).into_iter().filter_map(|(_, text)| text));
        lines.extend(self.normal_recall(schema));
        lines.extend(self.normal_subsets());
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
        lines.extend(self.emit.iter().map(|emit| self.normal_emit(schema, "emit", emit)));
        lines.extend(
            self.timeout_emit.iter().map(|emit| self.normal_emit(schema, "emit on timeout", emit)),
        );
        lines.join("\n")
    }

    /// Those that are declared.
    pub(super) fn normal_subsets(&self) -> BTreeSet<String> {
        let declared = self.outline.subsets.values().split_last().into_iter().flat_map(|it| it.1);
        let names =
            |stages: &[NodeId]| list(stages.iter().map(|&id| self.outline.name(id).to_owned()));
        declared.map(|it| format!("subset {} = {}", it.name, names(&it.stages))).collect()
    }

    fn normal_emit(&self, schema: &Schema, words: &str, emit: &Emit) -> String {
        let entries = emit
            .entries
            .iter()
            .map(|it| format!("{}: {}", it.name.text, self.normal_expr(schema, &it.value)));
        format!("{words} {{ {} }}", list(entries))
    }

    pub(super) fn normal_count(&self, count: Count) -> String {
        let params = count.params().map(|param| format!("|{}", self.params[param].name.text));
        count.literal.to_string() + &String::from_iter(params)
    }

    /// The routes, the windows and the mute. A snapshot names the first two by their order.
    fn normal_recall(&self, schema: &Schema) -> Vec<String> {
        let expr = |it: &Expr| self.normal_expr(schema, it);
        let routes = self.key.routes.values().iter().map(|it| {
            format!("by {} if {}", list(it.parts.iter().map(expr)), list(it.guard.iter().map(expr)))
        });
        let mute = self.settings.mute.map(|it| {
            format!(
                "mute {}{}",
                self.normal_duration(schema, it.length),
                if it.is_renewed { " renewed" } else { "" }
            )
        });
        routes.chain(self.normal_windows(schema)).chain(mute).collect()
    }

    pub(super) fn normal_windows(&self, schema: &Schema) -> Vec<String> {
        let expr = |it: &Expr| self.normal_expr(schema, it);
        let windows = self.windows.values().iter().map(|it| {
            let (length, until) =
                (self.normal_duration(schema, it.length), list(it.until.iter().map(expr)));
            format!("window {} {length} where {} until {until}", it.name.text, expr(&it.condition))
        });
        windows.collect()
    }

    /// Text that is the same for expressions on one event that mean the same, in whichever pattern.
    pub fn normal_expr(&self, schema: &Schema, expr: &Expr) -> String {
        Writer::new(schema, self).whole(expr)
    }

    pub(super) fn normal_duration(&self, schema: &Schema, duration: Duration) -> String {
        match duration {
            Duration::Literal(nanos) => words::nanos(nanos),
            Duration::Param(param) => self.params[param].name.text.clone(),
            Duration::Read { .. } => {
                self.normal_expr(schema, &self.read_durations[&duration].value)
            }
        }
    }

    /// Each setting by its name, with its text unless it has the default.
    pub(super) fn normal_settings(&self, schema: &Schema) -> Vec<(&'static str, Option<String>)> {
        let (settings, stage) = (&self.settings, |over| self.name_over(over));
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
        let tie = |it: &Tie<FieldId>| name(it.field) + if it.is_descending { " desc" } else { "" };
        let veto = if self.outline.veto == Some(Veto::Until) { "until" } else { "unless" };
        let all = [
            (!self.key.shared.is_empty()).then(|| {
                format!(
                    "key {}{}",
                    list(self.key.shared.iter().map(|it| self.normal_expr(schema, it))),
                    if self.key.keeps_absent { " or none" } else { "" }
                )
            }),
            Some(time),
            (!settings.ties.is_empty())
                .then(|| format!("ties by {}", list(settings.ties.iter().map(tie)))),
            (settings.out_of_order.0 != 0)
                .then(|| format!("out_of_order {}", words::nanos(settings.out_of_order))),
            settings
                .within
                .map(|within| format!("within {}", self.normal_duration(schema, within))),
            skip,
            self.conditions
                .get(&Condition::Unless)
                .map(|it| format!("{veto} {}", self.normal_expr(schema, it))),
            self.outline.choice.map(|choice| match choice {
                Choice::Preferred => "choose preferred".to_owned(),
                Choice::Newest => "choose newest".to_owned(),
            }),
        ];
        ["key", "time", "ties", "out_of_order", "within", "skip", "unless", "choose"]
            .into_iter()
            .zip(all)
            .collect()
    }

    pub(super) fn normal_stages(&self, schema: &Schema, first: Option<NodeId>) -> String {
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
                        self.normal_count(it.least),
                        list(it.most.map(|most| self.normal_count(most))),
                        words::link(it.link)
                    )
                }),
                node.repeat
                    .and_then(|it| it.gap)
                    .map(|gap| format!(" gap {}", self.normal_duration(schema, gap))),
                node.optional.then(|| " optional".to_owned()),
                node.greedy.then(|| " greedy".to_owned()),
                node.reluctant.then(|| " reluctant".to_owned()),
                node.timer.map(|timer| format!(" within {}", self.normal_duration(schema, timer))),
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
