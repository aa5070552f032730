//! Writes an expression back in the language, for people.

use super::{
    Aggregate, End, Expr, ExprKind, Fold, Over, Pattern, Pick, Quantifier, Scalar, Schema, Value,
    Variable,
};
use crate::vocabulary::{Level, Logic, Nanos};

pub(super) struct Printer<'a> {
    pub(super) schema: &'a Schema,
    pub(super) pattern: &'a Pattern,
    /// Whose events are read, inside an aggregate.
    pub(super) over: Option<Over>,
}

impl Printer<'_> {
    fn over(&self, over: Over) -> Self {
        Self { over: Some(over), ..*self }
    }

    /// `beside` is the level of the operator that it is an operand of.
    pub(super) fn expr(&self, expr: &Expr, beside: Level) -> String {
        if let Some(name) = self.pattern.name_of(expr, self.over) {
            return name.to_owned();
        }
        let event = &self.schema.events[self.pattern.event];
        let stage = self.over.map(|over| self.pattern.name_over(over));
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
            ExprKind::Tried(inner) => format!("{}?", self.expr(inner, Level::Prefix)),
            ExprKind::Trying(parts) => self.expr(&parts[1], beside),
            ExprKind::If(parts) => {
                let [test, then, otherwise] =
                    parts.each_ref().map(|part| self.expr(part, Level::Any));
                enclosed(format!("if {test} {{ {then} }} else {{ {otherwise} }}"), Level::Any)
            }
            ExprKind::Windowed(it) if it.counts_events() => {
                format!("count({})", self.pattern.windows[it.window].name)
            }
            ExprKind::Windowed(it) => format!(
                "{}({})",
                it.fold.name(),
                self.over(Over::Window(it.window)).expr(&it.value, Level::Any)
            ),
            ExprKind::At(pick, value) => self.picked(*pick, value),
            ExprKind::Collect(over, each) => {
                format!("collect({})", self.over(*over).expr(each, Level::Any))
            }
            ExprKind::WholeEvent => stage.unwrap_or("event").to_owned(),
            ExprKind::OnRoute(route) => {
                format!("({})", self.pattern.show_route(self.schema, *route))
            }
            ExprKind::Abs(inner) => format!("abs({})", self.expr(inner, Level::Any)),
            ExprKind::Length(list) => format!("len({})", self.expr(list, Level::Any)),
            ExprKind::Found(value, search) => {
                let (value, search) =
                    (self.expr(value, Level::Compare), &self.pattern.searches[*search]);
                let texts = if let [only] = &search.texts[..] {
                    quoted(only.chars(), '"')
                } else {
                    texts(&search.texts)
                };
                enclosed(format!("{value} {} {texts}", search.kind.keyword()), Level::Compare)
            }
            ExprKind::InNetworks(value, networks) => enclosed(
                format!("{} in cidr{}", self.expr(value, Level::Compare), texts(&networks.written)),
                Level::Compare,
            ),
            ExprKind::InTable(value, table) => enclosed(
                format!(
                    "{} in {}",
                    self.expr(value, Level::Compare),
                    self.schema.lookups[*table].header.name
                ),
                Level::Compare,
            ),
            ExprKind::Entry(table, key) => format!(
                "{}[{}]",
                self.schema.lookups[*table].header.name,
                self.expr(key, Level::Any)
            ),
            ExprKind::InZone(time, zone) => {
                format!("{}, {:?}", self.expr(time, Level::Any), self.pattern.zones[*zone].name)
            }
            ExprKind::Quantified(_, list, Variable { name: None, .. }, test) => {
                let list = self.expr(list, Level::Compare);
                let text = match &test.kind {
                    ExprKind::Compare(_, sought, _) => {
                        format!("{} in {list}", self.expr(sought, Level::Compare))
                    }
                    // The variable comes first, and is shown as nothing.
                    _ => list + &self.expr(test, Level::Any),
                };
                enclosed(text, Level::Compare)
            }
            ExprKind::Quantified(quantifier, list, Variable { name: Some(name), .. }, test) => {
                let word = if *quantifier == Quantifier::Any { "any" } else { "all" };
                format!(
                    "{word}({}, {} => {})",
                    self.expr(list, Level::Any),
                    name,
                    self.expr(test, Level::Any)
                )
            }
            ExprKind::Variable(variable) => variable.name.clone().unwrap_or_default(),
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
                enclosed(
                    format!(
                        "{value} in {}",
                        shortened(list.iter().map(|it| self.expr(it, Level::Any)))
                    ),
                    Level::Compare,
                )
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

    pub(super) fn aggregate(&self, aggregate: &Aggregate, beside: Level) -> String {
        let &Aggregate { fold, over, ref value, .. } = aggregate;
        let is_single =
            matches!(over, Over::Stage(stage) if !self.pattern.outline.takes_many(stage));
        match (fold, &value.kind) {
            (Fold::Count, ExprKind::Literal(_)) => {
                format!("count({})", self.pattern.name_over(over))
            }
            (Fold::Last, ExprKind::Field(_) | ExprKind::IsVariant(_)) if is_single => {
                self.over(over).expr(value, beside)
            }
            _ => format!("{}({})", fold.name(), self.over(over).expr(value, Level::Any)),
        }
    }

    fn picked(&self, pick: Pick, value: &Expr) -> String {
        let value = Self { over: pick.over(), ..*self }.expr(value, Level::Any);
        let (word, number) = match pick {
            Pick::Nth { over: Over::Stage(stage), number: 0, .. }
                if !self.pattern.outline.takes_many(stage) =>
            {
                return value;
            }
            Pick::Nth { from_last, number, .. } => {
                (if from_last { "last" } else { "first" }, Some(number).filter(|&it| it > 0))
            }
            Pick::LagOf { from_last, number, offset, .. } => {
                let (word, offset) = (
                    if from_last { "last" } else { "first" },
                    if offset > 1 { format!(", {offset}") } else { String::new() },
                );
                let number = if number > 0 { format!(", {number}") } else { String::new() };
                return format!("lag({word}({value}{number}){offset})");
            }
            Pick::Previous => ("prev", None),
            Pick::Lag(number) | Pick::KeptLag(number) => ("lag", Some(number).filter(|&it| it > 1)),
        };
        number.map_or(format!("{word}({value})"), |number| format!("{word}({value}, {number})"))
    }

    pub(super) fn list(&self, list: &[Expr]) -> String {
        list.iter().map(|expr| self.expr(expr, Level::Any)).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: &Value, scalar: Scalar) -> String {
        match (value, scalar) {
            (Value::Int(nanos), Scalar::Duration) => Nanos(*nanos).to_string(),
            (Value::Int(bits), Scalar::Address) => {
                format!("\"{}\"", std::net::Ipv6Addr::from_bits(*bits as u128).to_canonical())
            }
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

fn texts(texts: &[String]) -> String {
    shortened(texts.iter().map(|it| quoted(it.chars(), '"')))
}

/// A list, of which a long one is shown by its first members.
fn shortened(members: impl ExactSizeIterator<Item = String>) -> String {
    const MOST_SHOWN: usize = 12;
    let more =
        members.len().checked_sub(MOST_SHOWN).filter(|&it| it > 0).map(|it| format!("… {it} more"));
    format!("[{}]", Vec::from_iter(members.take(MOST_SHOWN).chain(more)).join(", "))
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
