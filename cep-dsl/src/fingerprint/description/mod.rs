//! The *description* of a pattern: its meaning in pieces, from which the runtime tells what an edit has
//! changed. `docs/formats.md` gives the format, and `cep-runtime/src/edit/description.rs` reads it.
//!
//! Stored snapshots hold descriptions, so a kind of line may be added but never changed. Expressions
//! are in their normal form, which has no tab and no line break.

mod absence;
mod conditions;
mod reads;
mod stages;

use std::collections::BTreeSet;

use super::words::{self, list};
use crate::model::{Condition, Duration, Expr, FieldId, Pattern, Scalar, Schema, Type, Veto};
use crate::plan::Plan;

struct Describer<'a> {
    schema: &'a Schema,
    pattern: &'a Pattern,
    plan: &'a Plan,
    text: String,
}

impl Pattern {
    /// It is the same under every plan of the pattern.
    pub fn description(&self, schema: &Schema, plan: &Plan) -> String {
        let mut describer = Describer { schema, pattern: self, plan, text: String::new() };
        describer.line(["name", &self.header.name.text]);
        describer.fields();
        describer.params();
        describer.settings();
        describer.preference();
        describer.windows();
        describer.stages();
        describer.reads();
        describer.text
    }
}

impl Schema {
    /// A type as a description has it. A value keeps its meaning in a wider integer, and in an enum with
    /// further variants.
    pub fn kind_of(&self, ty: Type) -> String {
        let scalar = match ty.scalar {
            Scalar::Int(_) => "integer".to_owned(),
            Scalar::Enum(_) => "enum".to_owned(),
            other => words::scalar(self, other),
        };
        if ty.is_list { format!("[{scalar}]") } else { scalar }
    }
}

impl Describer<'_> {
    fn line<'w>(&mut self, words: impl IntoIterator<Item = &'w str>) {
        self.text += &Vec::from_iter(words).join("\t");
        self.text.push('\n');
    }

    fn expr(&self, expr: &Expr) -> String {
        self.pattern.normal_expr(self.schema, expr)
    }

    fn field_name(&self, field: FieldId) -> &str {
        &self.schema.events[self.pattern.event].fields[field].name
    }

    /// Nanoseconds, or else as in the normal form.
    fn length(&self, duration: Duration) -> String {
        match duration {
            Duration::Literal(nanos) => nanos.0.to_string(),
            other => self.pattern.normal_duration(self.schema, other),
        }
    }

    fn fields(&mut self) {
        let event = &self.schema.events[self.pattern.event];
        let variants = event.variants.iter().map(|(id, it)| (Some(id), &it.name.text[..]));
        let whole = event.variants.values().is_empty().then_some((None, ""));
        for (variant, variant_name) in variants.chain(whole) {
            for (id, _) in event.fields_of(variant) {
                let field = &event.fields[id];
                let optional = if field.ty.optional { "?" } else { "" };
                self.line([
                    "field",
                    variant_name,
                    &field.name,
                    &self.schema.kind_of(field.ty),
                    optional,
                ]);
            }
        }
    }

    fn params(&mut self) {
        for param in self.pattern.params.values() {
            let (kind, default) = (self.schema.kind_of(param.ty), self.expr(&param.default));
            self.line(["param", &param.name.text, &kind, &default]);
        }
        for table in self.pattern.lookups() {
            let name = &self.schema.lookups[table].header.name.text;
            self.line(["param", name, &self.schema.normal_lookup(table), ""]);
        }
    }

    fn settings(&mut self) {
        let Self { pattern, schema, plan, .. } = *self;
        let routes = pattern.key.routes.values().iter();
        let routes =
            routes.map(|it| format!("by {}", list(it.parts.iter().map(|it| self.expr(it)))));
        let calls = BTreeSet::from_iter(pattern.key.expressions().flat_map(|it| self.inputs(it)));
        let routes = Some(list(routes)).filter(|it| !it.is_empty());
        for (name, text) in pattern.normal_settings(schema).into_iter().chain([("by", routes)]) {
            if ["key", "by", "time", "ties", "skip"].contains(&name)
                || (name == "choose" && text.is_some())
            {
                let inputs = calls.iter().map(String::as_str).filter(|_| name == "key");
                self.line(["setting", name, &text.unwrap_or_default()].into_iter().chain(inputs));
            }
        }
        if pattern.outline.veto == Some(Veto::Until) {
            self.line(["setting", "until", "until"]);
        }
        if let Some(within) = pattern.settings.within {
            self.line(["within", &self.length(within)]);
        }
        if let Some(mute) = pattern.settings.mute {
            self.line(["mute", &self.length(mute.length)]);
        }
        if let Some(depth) = plan.recall.windows.values().last().and_then(|it| it.most) {
            let numbers = [&depth].into_iter().chain(&plan.recall.kept_lags);
            let numbers = Vec::from_iter(numbers.map(u32::to_string));
            self.line(["lag"].into_iter().chain(numbers.iter().map(String::as_str)));
        }
        self.condition("unless", pattern.conditions.get(&Condition::Unless));
        self.condition("having", pattern.having.as_ref());
        let tables =
            pattern.emitted().flat_map(Expr::lookups).map(|id| &schema.lookups[id].header.name);
        let params = pattern.emitted().flat_map(Expr::params).map(|id| &pattern.params[id].name);
        for name in BTreeSet::from_iter(params.chain(tables).map(|it| &it.text)) {
            self.line(["emits", name]);
        }
        let emitted = pattern.emits().flat_map(|it| &it.entries).map(|it| &it.value);
        if emitted.chain(&pattern.having).any(Expr::reads_window) {
            self.line(["ends_on_windows"]);
        }
    }

    /// Under `choose preferred`, all that decides which runs there are.
    fn preference(&mut self) {
        let Self { pattern, schema, .. } = *self;
        if !pattern.outline.prefers() {
            return;
        }
        let mut tests = Vec::from_iter(pattern.conditions.values().chain(&pattern.having));
        // A held match cannot be given up for lack of its windows, as it has dropped other runs.
        let emits_windows = pattern.emitted().any(Expr::reads_window);
        let mut windows = Vec::from_iter(emits_windows.then(|| "emit reads windows".to_owned()));
        if emits_windows || tests.iter().any(|it| it.reads_window()) {
            windows.extend(pattern.normal_windows(schema));
            let all = pattern.windows.values().iter();
            tests.extend(all.flat_map(|it| it.until.iter().chain([&it.condition])));
        }
        let mut inputs = BTreeSet::from_iter(tests.into_iter().flat_map(|it| self.inputs(it)));
        let fixed = pattern.params.iter().filter(|&(id, _)| pattern.is_fixed(id));
        inputs.extend(fixed.map(|(_, param)| param.name.text.clone()));
        let settings = pattern
            .normal_settings(schema)
            .into_iter()
            .filter(|it| ["within", "unless"].contains(&it.0));
        let parts = (settings.filter_map(|it| it.1))
            .chain([pattern.normal_stages(schema, pattern.outline.first())])
            .chain(pattern.having.iter().map(|it| self.expr(it)));
        let text = list(parts.chain(pattern.normal_subsets()).chain(windows));
        self.line(["preferred", &text].into_iter().chain(inputs.iter().map(String::as_str)));
    }

    fn windows(&mut self) {
        let lacks = absence::windows_tested_for_absence(self.pattern);
        for (id, window) in self.pattern.windows.iter() {
            let absence = if lacks.contains(&id) { "absence" } else { "" };
            self.line(["window", &window.name.text, &self.length(window.length), absence]);
            self.condition("where", Some(&window.condition));
            self.condition("until", window.until.as_ref());
        }
    }
}
