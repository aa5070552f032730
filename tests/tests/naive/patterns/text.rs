//! Writes a pattern in the language.

use std::fmt::{Display, Formatter, Result};

use super::tree::*;

/// What every pattern needs before it.
pub const DECLARATIONS: &str = "
#[derive(serde::Serialize, serde::Deserialize)]
enum Colour { Red, Green }

#[derive(serde::Serialize, serde::Deserialize)]
event Ev {
    Idle {
        id: u32, key: u8, at: timestamp, kind: str, colour: Colour, took: duration, size: i32,
        rank: u8?, score: f64, name: str, note: str?,
    },
    Paid {
        id: u32, key: u8, at: timestamp, kind: str, colour: Colour, took: duration, size: i32,
        rank: u8?, score: f64, name: str, note: str?, cents: u32,
    },
    Sent {
        id: u32, key: u8, at: timestamp, kind: str, colour: Colour, took: duration, size: i32,
        rank: u8?, score: f64, name: str, note: str?, to: str,
    },
}

extern fn halve(i64) -> i64 = halve;

table names: set<str>;
table quotas: map<i32, i64>;
";

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "pattern {} on Ev {{", self.name)?;
        write!(f, "    param bound: i64 = 1; time at;")?;
        let is_implied = self.is_preferred() && self.skip == Skip::ToNext;
        word(f, !is_implied, &format!("skip {};", self.skip))?;
        clause(f, " choose ", &self.choose, ";")?;
        word(f, self.has_pause(), "param pause: duration = 4ms;")?;
        word(f, self.has_times(), "param times: u32 = 2;")?;
        let key = self.keyed.then(|| "key".to_owned()).into_iter();
        let key = list(key.chain(self.key_parts.iter().map(Expr::to_string)));
        word(f, !key.is_empty(), &format!("key {key};"))?;
        word(f, self.out_of_order > 0, &format!("out_of_order {}ms;", self.out_of_order))?;
        word(f, !self.ties_by.is_empty(), &format!("ties by {};", list(&self.ties_by)))?;
        clause(f, " within ", &self.within, ";")?;
        clause(f, " mute ", &self.mute, ";")?;
        for (index, window) in self.windows.iter().enumerate() {
            write!(f, "\n    window {}{window};", Over::Window(index))?;
        }
        clause(f, "\n    unless ", &self.unless, ";")?;
        clause(f, "\n    until ", &self.until, ";")?;
        for (index, stages) in self.subsets.iter().enumerate() {
            write!(f, "\n    subset {} = {};", Over::Subset(index), list(stages))?;
        }
        writeln!(f)?;
        self.nodes.iter().try_for_each(|node| write_node(f, node, 4))?;
        clause(f, "    having ", &self.having, ";\n")?;
        write_emit(f, "emit", &self.emit)?;
        write_emit(f, "emit on timeout", &self.timeout_emit)?;
        writeln!(f, "}}")
    }
}

fn write_emit(f: &mut Formatter, words: &str, values: &[Expr]) -> Result {
    let fields = values.iter().enumerate().map(|(at, value)| format!("e{at}: {value}"));
    if values.is_empty() { Ok(()) } else { writeln!(f, "    {words} {{ {} }};", list(fields)) }
}

impl Display for Tie {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}", self.field)?;
        word(f, self.descending, "desc")
    }
}

impl Display for Choose {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(if *self == Choose::Preferred { "preferred" } else { "newest" })
    }
}

impl Display for Until {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if !self.by.is_empty() {
            write!(f, "by {} where ", list(&self.by))?;
        }
        write!(f, "{}", self.condition)
    }
}

impl Display for Mute {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}", self.length)?;
        word(f, self.renewed, "renewed")
    }
}

/// All that follows its name.
impl Display for Window {
    fn fmt(&self, f: &mut Formatter) -> Result {
        clause(f, ": ", &self.variant, "")?;
        write!(f, " {}", self.length)?;
        word(f, !self.by.is_empty(), &format!("by {}", list(&self.by)))?;
        clause(f, " where ", &self.condition, "")?;
        clause(f, " until ", &self.until, "")
    }
}

fn write_node(f: &mut Formatter, node: &Node, indent: usize) -> Result {
    let link = match node.link {
        Link::Member => "",
        Link::Begin => "begin ",
        Link::Next => "next ",
        Link::FollowedBy => "followed_by ",
        Link::FollowedByAny => "followed_by_any ",
        Link::NotNext => "not_next ",
        Link::NotFollowedBy => "not_followed_by ",
    };
    write!(f, "{:indent$}{link}", "")?;
    match &node.body {
        Body::Stage { id, variant, .. } => {
            write!(f, "{id}")?;
            clause(f, ": ", variant, "")?;
        }
        Body::Group(order, inside) => {
            f.write_str(match order {
                Order::Sequence => "(\n",
                Order::AnyOf => "any_of (\n",
                Order::AllOf => "all_of (\n",
            })?;
            inside.iter().try_for_each(|node| write_node(f, node, indent + 4))?;
            write!(f, "{:indent$})", "")?;
        }
    }
    write_count(f, node)?;
    word(f, node.repeat_link == Link::Next, "consecutive")?;
    word(f, node.repeat_link == Link::FollowedByAny, "combinations")?;
    word(f, node.greedy, "greedy")?;
    word(f, node.reluctant, "reluctant")?;
    clause(f, if node.repeats() { " starts_within " } else { " within " }, &node.first_limit, "")?;
    clause(f, " gap ", &node.gap, "")?;
    word(f, !node.by.is_empty(), &format!("by {}", list(&node.by)))?;
    if let Body::Stage { condition, .. } = &node.body {
        clause(f, " where ", condition, "")?;
    }
    clause(f, " until ", &node.until, "")?;
    writeln!(f, ";")
}

fn write_count(f: &mut Formatter, node: &Node) -> Result {
    if let Some(bounds) = node.times_for {
        match (bounds, node.most) {
            (Bounds::Both, _) => write!(f, "{{times}}")?,
            (Bounds::Least, None) => write!(f, "{{times,}}")?,
            (Bounds::Least, Some(most)) => write!(f, "{{times,{most}}}")?,
            (Bounds::Most, _) => write!(f, "{{{},times}}", node.least)?,
        }
        return word(f, node.optional, "optional");
    }
    match (node.least, node.most, node.optional) {
        (1, Some(1), false) => {}
        (1, Some(1), true) => write!(f, "?")?,
        (1, None, false) => write!(f, "+")?,
        (1, None, true) => write!(f, "*")?,
        (1, Some(most), true) => write!(f, "{{0,{most}}}")?,
        (least, None, _) => write!(f, "{{{least},}}")?,
        (least, Some(most), _) if least == most => write!(f, "{{{least}}}")?,
        (least, Some(most), _) => write!(f, "{{{least},{most}}}")?,
    }
    word(f, node.optional && node.least > 1, "optional")
}

fn word(f: &mut Formatter, present: bool, word: &str) -> Result {
    if present { write!(f, " {word}") } else { Ok(()) }
}

fn clause(f: &mut Formatter, before: &str, value: &Option<impl Display>, after: &str) -> Result {
    value.iter().try_for_each(|value| write!(f, "{before}{value}{after}"))
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Expr::Literal(value) => write!(f, "{value}"),
            Expr::Pause => write!(f, "pause"),
            Expr::Bound => write!(f, "bound"),
            Expr::Field(field) => write!(f, "{field}"),
            Expr::Prev(field) => write!(f, "prev({field})"),
            Expr::Lag(field, 1) => write!(f, "lag({field})"),
            Expr::Lag(field, offset) => write!(f, "lag({field}, {offset})"),
            Expr::InNames(value) => write!(f, "({value} in names)"),
            Expr::Quota(key) => write!(f, "quotas[{key}]"),
            Expr::Is(variant) => write!(f, "(is {variant})"),
            Expr::IsRed => write!(f, "(colour is Red)"),
            Expr::FieldOf(stage, field) => write!(f, "{stage}.{field}"),
            Expr::VariantOf(stage, variant) => write!(f, "({stage} is {variant})"),
            Expr::Count(stage) => write!(f, "count({stage})"),
            Expr::Aggregate(function, _, each) => {
                let name = match function {
                    Aggregate::First => "first",
                    Aggregate::Last => "last",
                    Aggregate::AfterFirst(offset) => return write!(f, "first({each}, {offset})"),
                    Aggregate::BeforeLast(offset) => return write!(f, "last({each}, {offset})"),
                    Aggregate::Collect => "collect",
                    Aggregate::Present => "count",
                    Aggregate::Min => "min",
                    Aggregate::Max => "max",
                    Aggregate::Avg => "avg",
                    Aggregate::Distinct => "distinct",
                    Aggregate::Sum(_) => "sum",
                };
                write!(f, "{name}({each})")
            }
            Expr::Among(value, stage, field) => write!(f, "({value} in {stage}.{field})"),
            Expr::InList(value, items) => write!(f, "({value} in [{}])", list(items)),
            Expr::Try(value) => write!(f, "{value}?"),
            Expr::If(parts) => {
                let [test, yes, no] = &**parts;
                write!(f, "(if {test} {{ {yes} }} else {{ {no} }})")
            }
            Expr::Unary(operator, operand) => match operator {
                Unary::Not => write!(f, "!{operand}"),
                Unary::Len => write!(f, "len({operand})"),
                Unary::Lower => write!(f, "lower({operand})"),
                Unary::Seconds => write!(f, "seconds({operand})"),
                Unary::Millis => write!(f, "millis({operand})"),
                Unary::Halve => write!(f, "halve({operand})"),
            },
            Expr::Binary(operator, operands) => {
                let sign = match operator {
                    Binary::Add => "+",
                    Binary::Subtract => "-",
                    Binary::Multiply => "*",
                    Binary::Divide => "/",
                    Binary::OrElse => "??",
                    Binary::Equal => "==",
                    Binary::Unequal => "!=",
                    Binary::Less => "<",
                    Binary::AtMost => "<=",
                    Binary::AtLeast => ">=",
                    Binary::Greater => ">",
                    Binary::And => "&&",
                    Binary::Or => "||",
                };
                write!(f, "({} {sign} {})", operands[0], operands[1])
            }
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Value::Absent => write!(f, "none"),
            Value::Bool(value) => write!(f, "{value}"),
            Value::Int(value) => write!(f, "{value}"),
            // The rules leave the sign of a zero open, as in the `min` of 0.0 and -0.0.
            Value::Float(value) => write!(f, "{:?}", value + 0.0),
            Value::Text(value) => write!(f, "{value:?}"),
            Value::Duration(value) => write!(f, "{value}ms"),
            Value::List(values) => write!(f, "[{}]", list(values)),
        }
    }
}

impl Display for Skip {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Skip::None => write!(f, "none"),
            Skip::ToNext => write!(f, "to_next"),
            Skip::PastLast => write!(f, "past_last"),
            Skip::ToFirst(stage) => write!(f, "to_first({stage})"),
            Skip::ToLast(stage) => write!(f, "to_last({stage})"),
        }
    }
}

impl Display for Limit {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Limit::Literal(millis) => write!(f, "{millis}ms"),
            Limit::Pause => write!(f, "pause"),
            Limit::Read { length, .. } => write!(f, "{length}"),
        }
    }
}

impl Display for Over {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Over::Stage(stage) => write!(f, "{stage}"),
            Over::Window(index) => write!(f, "w{index}"),
            Over::Subset(index) => write!(f, "u{index}"),
            Over::Run => write!(f, "run"),
        }
    }
}

impl Display for StageId {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "s{}", self.0)
    }
}

impl Display for Variant {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{self:?}")
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
