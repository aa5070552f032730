//! The normal form of an expression. `let`s are spelled out, the conversions that the checker added
//! are left out, and an operand that has an operator of its own stands in parentheses.

use super::words::{self, list};
use crate::model::{
    Aggregate, Expr, ExprKind, Fold, Over, Pattern, Pick, Quantifier, Scalar, Schema, Value,
};
use crate::vocabulary::{Logic, Nanos};

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    schema: &'a Schema,
    pattern: &'a Pattern,
    /// Whose events are read, inside an aggregate.
    over: Option<Over>,
}

#[derive(Clone, Copy)]
enum Role {
    Whole,
    Operand,
}

impl<'a> Writer<'a> {
    pub fn new(schema: &'a Schema, pattern: &'a Pattern) -> Self {
        Self { schema, pattern, over: None }
    }

    pub fn whole(self, expr: &Expr) -> String {
        self.write(expr, Role::Whole)
    }

    fn operand(self, expr: &Expr) -> String {
        self.write(expr, Role::Operand)
    }

    fn over(self, over: Over) -> Self {
        Self { over: Some(over), ..self }
    }

    fn write(self, expr: &Expr, role: Role) -> String {
        let event = &self.schema.events[self.pattern.event];
        let stage = self.over.map(|over| self.pattern.name_over(over));
        let enclosed = |text: String| match role {
            Role::Whole => text,
            Role::Operand => format!("({text})"),
        };
        let infix = |symbol: &str, operands: &[&Expr]| {
            let operands = Vec::from_iter(operands.iter().map(|it| self.operand(it)));
            enclosed(operands.join(&format!(" {symbol} ")))
        };
        let texts = |texts: &[String]| list(texts.iter().map(|it| words::quoted(it.chars(), '"')));
        let all = |members: &[Expr]| list(members.iter().map(|it| self.whole(it)));
        match &expr.kind {
            ExprKind::Literal(value) => self.literal(value, expr.ty.scalar),
            ExprKind::Field(field) => match (stage, &event.fields[*field].name) {
                (Some(stage), field) => format!("{stage}.{field}"),
                (None, field) => field.clone(),
            },
            ExprKind::IsVariant(variant) => match (stage, &event.variants[*variant].name.text) {
                (Some(stage), variant) => enclosed(format!("{stage} is {variant}")),
                (None, variant) => format!("is {variant}"),
            },
            ExprKind::Param(param) => self.pattern.params[*param].name.text.clone(),
            ExprKind::Previous(field) => format!("prev({})", event.fields[*field].name),
            ExprKind::Bound(..) => unreachable!("only a plan has bounds"),
            ExprKind::Aggregate(aggregate) => self.aggregate(aggregate, role),
            ExprKind::Windowed(it) if it.counts_events() => {
                format!("count({})", self.pattern.windows[it.window].name.text)
            }
            ExprKind::Windowed(it) => format!(
                "{}({})",
                words::fold(it.fold),
                self.over(Over::Window(it.window)).whole(&it.value)
            ),
            ExprKind::At(pick, value) => {
                let value = Self { over: pick.over(), ..self }.whole(value);
                match *pick {
                    Pick::Nth { from_last: false, number, .. } => {
                        format!("first({value}, {number})")
                    }
                    Pick::Nth { from_last: true, number, .. } => format!("last({value}, {number})"),
                    Pick::Previous => format!("prev({value})"),
                    Pick::LagOf { from_last, number, offset, .. } => format!(
                        "lag({}({value}, {number}), {offset})",
                        if from_last { "last" } else { "first" }
                    ),
                    Pick::Lag(number) | Pick::KeptLag(number) => format!("lag({value}, {number})"),
                }
            }
            ExprKind::Collect(over, each) => format!("collect({})", self.over(*over).whole(each)),
            ExprKind::WholeEvent => stage.unwrap_or("event").to_owned(),
            ExprKind::OnRoute(route) => {
                format!("by({})", all(&self.pattern.key.routes[*route].parts))
            }
            ExprKind::Abs(inner) => format!("abs({})", self.whole(inner)),
            ExprKind::Length(inner) => format!("len({})", self.whole(inner)),
            ExprKind::Found(value, search) => {
                let search = &self.pattern.searches[*search];
                enclosed(format!(
                    "{} {} [{}]",
                    self.operand(value),
                    words::search(search.kind),
                    texts(&search.texts)
                ))
            }
            ExprKind::InNetworks(value, it) => {
                enclosed(format!("{} in cidr[{}]", self.operand(value), texts(&it.written)))
            }
            ExprKind::InTable(value, table) => enclosed(format!(
                "{} in {}",
                self.operand(value),
                self.schema.normal_lookup(*table)
            )),
            ExprKind::Entry(table, key) => {
                format!("{}[{}]", self.schema.normal_lookup(*table), self.whole(key))
            }
            ExprKind::InZone(time, zone) => {
                format!("{}, {}", self.whole(time), self.pattern.zones[*zone].name)
            }
            ExprKind::Quantified(quantifier, elements, _, test) => {
                let word = if *quantifier == Quantifier::Any { "any" } else { "all" };
                format!("{word}({}, {})", self.whole(elements), self.whole(test))
            }
            ExprKind::Variable(variable) => format!("${}", variable.depth),
            ExprKind::Mean(sum, _) => self.whole(sum).replacen("sum", "avg", 1),
            ExprKind::Sure(inner)
            | ExprKind::Tried(inner)
            | ExprKind::Present(inner)
            | ExprKind::Convert(inner)
            | ExprKind::Saturate(inner) => self.write(inner, role),
            ExprKind::Cast(inner) => {
                let ty = words::scalar(self.schema, expr.ty.scalar);
                format!("({} as {ty})", self.operand(inner))
            }
            ExprKind::Not(inner) => format!("!{}", self.operand(inner)),
            ExprKind::Negate(inner) => format!("-{}", self.operand(inner)),
            ExprKind::Arithmetic(it, left, right) => infix(words::arithmetic(*it), &[left, right]),
            ExprKind::Compare(it, left, right) => infix(words::comparison(*it), &[left, right]),
            ExprKind::OrElse(value, default) => infix("??", &[value, default]),
            ExprKind::Logic(logic, _) => infix(words::logic(*logic), &terms(*logic, expr)),
            ExprKind::In(value, members) => {
                enclosed(format!("{} in [{}]", self.operand(value), all(members)))
            }
            ExprKind::Among(value, stage, each) => {
                enclosed(format!("{} in {}", self.operand(value), self.over(*stage).operand(each)))
            }
            ExprKind::If(parts) | ExprKind::Trying(parts) => {
                let [test, then, otherwise] = parts.each_ref().map(|part| self.whole(part));
                enclosed(format!("if {test} {{ {then} }} else {{ {otherwise} }}"))
            }
            ExprKind::Builtin(builtin, arguments) => {
                format!("{}({})", builtin.name(), all(arguments))
            }
            ExprKind::Call(function, arguments) => {
                format!("{}({})", self.schema.functions[*function].header.name.text, all(arguments))
            }
        }
    }

    fn aggregate(self, aggregate: &Aggregate, role: Role) -> String {
        let &Aggregate { fold, over, ref value, .. } = aggregate;
        let is_single =
            matches!(over, Over::Stage(stage) if !self.pattern.outline.takes_many(stage));
        match (fold, &value.kind) {
            (Fold::Count, ExprKind::Literal(_)) => {
                format!("count({})", self.pattern.name_over(over))
            }
            (Fold::Last, ExprKind::Field(_) | ExprKind::IsVariant(_)) if is_single => {
                self.over(over).write(value, role)
            }
            _ => format!("{}({})", words::fold(fold), self.over(over).whole(value)),
        }
    }

    fn literal(self, value: &Value, scalar: Scalar) -> String {
        match (value, scalar) {
            (Value::Int(nanos), Scalar::Duration) => words::nanos(Nanos(*nanos)),
            (Value::Variant(variant), Scalar::Enum(id)) => {
                let declared = &self.schema.enums[id];
                format!("{}::{}", declared.header.name.text, declared.variants[*variant].1.text)
            }
            (Value::Bool(value), _) => value.to_string(),
            (Value::Char(value), _) => words::quoted([*value], '\''),
            (Value::Int(value), _) => value.to_string(),
            (Value::Float(value), _) => words::float(*value),
            (Value::Text(value), _) => words::quoted(value.chars(), '"'),
            (Value::Absent | Value::Variant(_), _) => "none".to_owned(),
        }
    }
}

/// The terms of a chain of `&&` or `||`, however it is nested.
pub(super) fn terms(logic: Logic, expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Logic(own, inner) if *own == logic => {
            inner.iter().flat_map(|term| terms(logic, term)).collect()
        }
        _ => vec![expr],
    }
}
