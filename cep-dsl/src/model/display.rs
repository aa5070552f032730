//! Writes parts of the model back in the language, for people.

use super::printer::Printer;
use super::{
    Aggregate, Count, Duration, Expr, FieldId, FunctionId, NodeId, Over, Pattern, RouteId, Schema,
    Time, Window,
};
use crate::vocabulary::{Choice, Level, Skip, Tie};

impl Schema {
    pub fn signature(&self, id: FunctionId) -> String {
        let function = &self.functions[id];
        let parameters = Vec::from_iter(function.parameters.iter().map(|ty| ty.name(self)));
        format!(
            "{}({}) -> {}",
            function.header.name,
            parameters.join(", "),
            function.result.name(self)
        )
    }
}

impl Pattern {
    /// An expression with the names of its `let`s, and without the conversions that the checker added
    /// or parentheses that precedence makes needless.
    pub fn show(&self, schema: &Schema, expr: &Expr) -> String {
        Printer { schema, pattern: self, over: None }.expr(expr, Level::Any)
    }

    pub fn show_aggregate(&self, schema: &Schema, aggregate: &Aggregate) -> String {
        Printer { schema, pattern: self, over: None }.aggregate(aggregate, Level::Any)
    }

    /// The settings that differ from their defaults, but for `unless` and `having`.
    pub fn show_settings(&self, schema: &Schema) -> Vec<String> {
        let settings = &self.settings;
        let name = |field: FieldId| &schema.events[self.event].fields[field].name[..];
        let tie = |it: &Tie<FieldId>| {
            format!("{}{}", name(it.field), if it.is_descending { " desc" } else { "" })
        };
        let key = self.show_list(schema, &self.key.shared);
        let time = match settings.time {
            Time::Processing => "processing_time".to_owned(),
            Time::Timestamp(field) => format!("time {}", name(field)),
            Time::Integer { field, unit } => format!("time {} in units of {unit}", name(field)),
        };
        let all = [
            (!key.is_empty()).then(|| {
                format!("key {key}{}", if self.key.keeps_absent { " or none" } else { "" })
            }),
            Some(time),
            (!settings.ties.is_empty()).then(|| {
                format!("ties by {}", Vec::from_iter(settings.ties.iter().map(tie)).join(", "))
            }),
            (settings.out_of_order.0 != 0)
                .then(|| format!("out_of_order {}", settings.out_of_order)),
            settings.within.map(|within| format!("within {}", self.show_duration(within))),
            self.show_choice().map(str::to_owned),
            self.show_skip(),
            self.show_mute(),
        ];
        let windows = self.windows.values().iter().map(|it| self.show_window(schema, it));
        all.into_iter().flatten().chain(windows).collect()
    }

    fn show_list(&self, schema: &Schema, list: &[Expr]) -> String {
        Printer { schema, pattern: self, over: None }.list(list)
    }

    /// As in "by pid".
    pub fn show_route(&self, schema: &Schema, route: RouteId) -> String {
        format!("by {}", self.show_list(schema, &self.key.routes[route].parts))
    }

    /// A name for each part of the whole key. One that differs between routes is as in "pid/ppid".
    pub fn key_names(&self, schema: &Schema) -> Vec<String> {
        let name = |index| {
            let mut all = Vec::<String>::new();
            for name in
                self.key.each_route().map(|route| self.show(schema, &self.key.parts(route)[index]))
            {
                all.extend((!all.contains(&name)).then_some(name));
            }
            all.join("/")
        };
        (0..self.key.types().len()).map(name).collect()
    }

    pub fn show_window(&self, schema: &Schema, window: &Window) -> String {
        let condition = Some(&window.condition).filter(|&it| *it != Expr::truth(true));
        let clauses = [("where", condition), ("until", window.until.as_ref())];
        let clauses = clauses
            .into_iter()
            .filter_map(|(word, it)| Some(format!(" {word} {}", self.show(schema, it?))));
        format!(
            "window {} {}{}",
            window.name,
            self.show_duration(window.length),
            String::from_iter(clauses)
        )
    }

    pub fn show_mute(&self) -> Option<String> {
        let mute = self.settings.mute?;
        Some(format!(
            "mute {}{}",
            self.show_duration(mute.length),
            if mute.is_renewed { " renewed" } else { "" }
        ))
    }

    /// A greatest count is shown without the least that it includes.
    pub fn show_count(&self, count: Count) -> String {
        count
            .params()
            .last()
            .map_or(count.literal.to_string(), |it| self.params[it].name.text.clone())
    }

    pub fn show_choice(&self) -> Option<&'static str> {
        self.outline.choice.map(|choice| match choice {
            Choice::Preferred => "choose preferred",
            Choice::Newest => "choose newest",
        })
    }

    /// The name of a stage, a subset or a window.
    pub fn name_over(&self, over: Over) -> &str {
        match over {
            Over::Stage(stage) => self.outline.name(stage),
            Over::Subset(subset) => &self.outline.subsets[subset].name,
            Over::Window(window) => &self.windows[window].name.text,
        }
    }

    /// The `skip` setting, unless it is the default.
    pub fn show_skip(&self) -> Option<String> {
        Some(match self.settings.skip.map(|over| self.name_over(over)) {
            Skip::None => return None,
            Skip::ToNext => "skip to_next".to_owned(),
            Skip::PastLast => "skip past_last".to_owned(),
            Skip::ToFirst(stage) => format!("skip to_first({stage})"),
            Skip::ToLast(stage) => format!("skip to_last({stage})"),
        })
    }

    /// The `let` that an expression stands for. `over` is that of the aggregate around it.
    pub fn name_of(&self, expr: &Expr, over: Option<Over>) -> Option<&str> {
        let found = self.bindings.iter().find(|it| it.over == over && it.value == *expr);
        found.map(|binding| &binding.name[..])
    }

    /// A stage's name, or a group as in `any_of(sms ..)`.
    pub fn node_name(&self, id: NodeId) -> String {
        let name = self.outline.name(id);
        match self.outline.nodes[id].group() {
            Some(group) => format!("{}({name} ..)", group.kind.keyword()),
            None => name.to_owned(),
        }
    }

    pub fn show_duration(&self, duration: Duration) -> String {
        match duration {
            Duration::Literal(nanos) => nanos.to_string(),
            Duration::Param(param) => self.params[param].name.text.clone(),
            Duration::Read { .. } => self.read_durations[&duration].shown.clone(),
        }
    }
}
