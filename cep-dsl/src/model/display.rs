//! Writes parts of the model back in the language, for people.

use super::{
    Aggregate, Duration, End, Expr, ExprKind, FieldId, Fold, FunctionId, NodeId, Pattern, Scalar,
    Schema, Time, Value,
};
use crate::vocabulary::{Level, Logic, Nanos, Skip};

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
        Printer { schema, pattern: self, stage: None }.expr(expr, Level::Any)
    }

    pub fn show_aggregate(&self, schema: &Schema, aggregate: &Aggregate) -> String {
        Printer { schema, pattern: self, stage: None }.aggregate(aggregate, Level::Any)
    }

    /// The settings that differ from their defaults, but for `unless` and `having`.
    pub fn show_settings(&self, schema: &Schema) -> Vec<String> {
        let settings = &self.settings;
        let name = |field: FieldId| &schema.events[self.event].fields[field].name[..];
        let key = Vec::from_iter(settings.key.iter().copied().map(name)).join(", ");
        let time = match settings.time {
            Time::Processing => "processing_time".to_owned(),
            Time::Timestamp(field) => format!("time {}", name(field)),
            Time::Integer { field, unit } => format!("time {} in units of {unit}", name(field)),
        };
        let all = [
            (!key.is_empty()).then(|| format!("key {key}")),
            Some(time),
            settings.ties.map(|field| format!("ties by {}", name(field))),
            (settings.out_of_order.0 != 0)
                .then(|| format!("out_of_order {}", settings.out_of_order)),
            settings.window.map(|window| format!("within {}", self.show_duration(window))),
            self.show_skip(),
        ];
        all.into_iter().flatten().collect()
    }

    /// The `skip` setting, unless it is the default.
    pub fn show_skip(&self) -> Option<String> {
        Some(match self.settings.skip.map(|stage| self.outline.name(stage)) {
            Skip::None => return None,
            Skip::ToNext => "skip to_next".to_owned(),
            Skip::PastLast => "skip past_last".to_owned(),
            Skip::ToFirst(stage) => format!("skip to_first({stage})"),
            Skip::ToLast(stage) => format!("skip to_last({stage})"),
        })
    }

    /// The `let` that an expression stands for. `stage` is that of the aggregate around it.
    pub fn name_of(&self, expr: &Expr, stage: Option<NodeId>) -> Option<&str> {
        let found = self.bindings.iter().find(|it| it.stage == stage && it.value == *expr);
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
        }
    }
}

struct Printer<'a> {
    schema: &'a Schema,
    pattern: &'a Pattern,
    /// The stage whose events are read, inside an aggregate.
    stage: Option<NodeId>,
}

impl Printer<'_> {
    fn over(&self, stage: NodeId) -> Self {
        Self { stage: Some(stage), ..*self }
    }

    /// `beside` is the level of the operator that it is an operand of.
    fn expr(&self, expr: &Expr, beside: Level) -> String {
        if let Some(name) = self.pattern.name_of(expr, self.stage) {
            return name.to_owned();
        }
        let event = &self.schema.events[self.pattern.event];
        let stage = self.stage.map(|stage| self.pattern.outline.name(stage));
        let enclosed = |text: String, own: Level| {
            let is_plain = beside == Level::Any || own > beside;
            if is_plain { text } else { format!("({text})") }
        };
        let infix = |operands: Vec<&Expr>, symbol: &str, level: Level| {
            let operands = operands.into_iter().enumerate().map(|(index, operand)| {
                let continues =
                    matches!(operand.kind, ExprKind::Arithmetic(it, ..) if it.level() == level);
                self.expr(operand, if index == 0 && continues { Level::Any } else { level })
            });
            Vec::from_iter(operands).join(&format!(" {symbol} "))
        };
        match &expr.kind {
            ExprKind::Literal(value) => self.value(value, expr.ty.scalar),
            ExprKind::Field(field) => match (stage, &event.fields[*field].name) {
                (Some(stage), field) => format!("{stage}.{field}"),
                (None, field) => field.clone(),
            },
            ExprKind::IsVariant(variant) => match (stage, &event.variants[*variant].name) {
                (Some(stage), variant) => enclosed(format!("{stage} is {variant}"), Level::Compare),
                (None, variant) => format!("is {variant}"),
            },
            ExprKind::Param(param) => self.pattern.params[*param].name.text.clone(),
            ExprKind::Previous(field) => format!("prev({})", event.fields[*field].name),
            ExprKind::Aggregate(aggregate) => self.aggregate(aggregate, beside),
            ExprKind::Bound(end, aggregate) => {
                let end = if *end == End::Least { "least" } else { "most" };
                format!("{end}({})", self.aggregate(aggregate, Level::Any))
            }
            ExprKind::Among(value, stage, each) => {
                let (value, each) = (
                    self.expr(value, Level::Compare),
                    self.over(*stage).expr(each, Level::Compare),
                );
                enclosed(format!("{value} in {each}"), Level::Compare)
            }
            ExprKind::If(parts) => {
                let [test, then, otherwise] =
                    parts.each_ref().map(|part| self.expr(part, Level::Any));
                enclosed(format!("if {test} {{ {then} }} else {{ {otherwise} }}"), Level::Any)
            }
            ExprKind::Mean(sum, _) => self.expr(sum, Level::Any).replacen("sum", "avg", 1),
            ExprKind::Cast(inner) => {
                format!(
                    "({} as {})",
                    self.expr(inner, Level::Cast),
                    expr.ty.scalar.name(self.schema)
                )
            }
            ExprKind::Sure(inner)
            | ExprKind::Present(inner)
            | ExprKind::Convert(inner)
            | ExprKind::Saturate(inner) => self.expr(inner, beside),
            ExprKind::Not(inner) => format!("!{}", self.expr(inner, Level::Prefix)),
            ExprKind::Negate(inner) => format!("-{}", self.expr(inner, Level::Prefix)),
            ExprKind::Arithmetic(operator, ..) => enclosed(
                infix(expr.operands(), operator.symbol(), operator.level()),
                operator.level(),
            ),
            ExprKind::Compare(comparison, ..) => enclosed(
                infix(expr.operands(), comparison.symbol(), Level::Compare),
                Level::Compare,
            ),
            // Few readers know how tightly `??` binds, so it keeps its parentheses.
            ExprKind::OrElse(..) => enclosed(infix(expr.operands(), "??", Level::Cast), Level::Any),
            ExprKind::Logic(logic, _) => {
                enclosed(infix(terms(*logic, expr), logic.symbol(), logic.level()), logic.level())
            }
            ExprKind::In(value, list) => {
                let value = self.expr(value, Level::Compare);
                enclosed(format!("{value} in [{}]", self.list(list)), Level::Compare)
            }
            ExprKind::Builtin(builtin, arguments) => {
                format!("{}({})", builtin.name(), self.list(arguments))
            }
            ExprKind::Call(function, arguments) => {
                format!(
                    "{}({})",
                    self.schema.functions[*function].header.name,
                    self.list(arguments)
                )
            }
        }
    }

    fn aggregate(&self, aggregate: &Aggregate, beside: Level) -> String {
        let (outline, Aggregate { fold, stage, value, .. }) = (&self.pattern.outline, aggregate);
        match (fold, &value.kind) {
            (Fold::Count, ExprKind::Literal(_)) => format!("count({})", outline.name(*stage)),
            (Fold::Last, ExprKind::Field(_) | ExprKind::IsVariant(_))
                if !outline.takes_many(*stage) =>
            {
                self.over(*stage).expr(value, beside)
            }
            _ => format!("{}({})", fold.name(), self.over(*stage).expr(value, Level::Any)),
        }
    }

    fn list(&self, list: &[Expr]) -> String {
        list.iter().map(|expr| self.expr(expr, Level::Any)).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: &Value, scalar: Scalar) -> String {
        match (value, scalar) {
            (Value::Int(nanos), Scalar::Duration) => Nanos(*nanos).to_string(),
            (Value::Variant(variant), Scalar::Enum(id)) => {
                format!(
                    "{}::{}",
                    scalar.name(self.schema),
                    self.schema.enums[id].variants[*variant].1
                )
            }
            (Value::Bool(value), _) => value.to_string(),
            (Value::Char(value), _) => quoted([*value], '\''),
            (Value::Int(value), _) => value.to_string(),
            (Value::Float(value), _) if *value != 0.0 && !(1e-5..1e16).contains(&value.abs()) => {
                format!("{value:e}")
            }
            (Value::Float(value), _) if value.fract() == 0.0 => format!("{value}.0"),
            (Value::Float(value), _) => value.to_string(),
            (Value::Text(value), _) => quoted(value.chars(), '"'),
            (Value::Absent | Value::Variant(_), _) => "none".to_owned(),
        }
    }
}

/// The terms of a chain of `&&` or `||`, however it is nested.
fn terms(logic: Logic, expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Logic(own, inner) if *own == logic => {
            inner.iter().flat_map(|term| terms(logic, term)).collect()
        }
        _ => vec![expr],
    }
}

/// `Debug` would also escape marks that a reader expects to see as they were written.
fn quoted(text: impl IntoIterator<Item = char>, quote: char) -> String {
    let escaped = text.into_iter().map(|letter| match letter {
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        _ if letter.is_control() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    });
    format!("{quote}{}{quote}", String::from_iter(escaped))
}
