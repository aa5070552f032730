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
";

impl Pattern {
    /// Whether a limit names `pause`. Only then is it declared.
    pub fn has_pause(&self) -> bool {
        let mut limits = flatten(&self.nodes).into_iter().flat_map(|it| [it.first_limit, it.gap]);
        self.within == Some(Limit::Pause) || limits.any(|limit| limit == Some(Limit::Pause))
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "pattern {} on Ev {{", self.name)?;
        write!(f, "    param bound: i64 = 1; time at; skip {};", self.skip)?;
        word(f, self.has_pause(), "param pause: duration = 4ms;")?;
        word(f, self.keyed, "key key;")?;
        word(f, self.out_of_order > 0, &format!("out_of_order {}ms;", self.out_of_order))?;
        clause(f, " ties by ", &self.ties_by, ";")?;
        clause(f, " within ", &self.within, ";")?;
        clause(f, "\n    unless ", &self.unless, ";")?;
        writeln!(f)?;
        self.nodes.iter().try_for_each(|node| write_node(f, node, 4))?;
        clause(f, "    having ", &self.having, ";\n")?;
        let fields = self.emit.iter().enumerate().map(|(at, value)| format!("e{at}: {value}"));
        writeln!(f, "    emit {{ {} }};\n}}", list(fields))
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
    word(f, node.optional && node.least > 1, "optional")?;
    word(f, node.repeat_link == Link::Next, "consecutive")?;
    word(f, node.repeat_link == Link::FollowedByAny, "combinations")?;
    word(f, node.greedy, "greedy")?;
    clause(f, if node.repeats() { " starts_within " } else { " within " }, &node.first_limit, "")?;
    clause(f, " gap ", &node.gap, "")?;
    if let Body::Stage { condition, .. } = &node.body {
        clause(f, " where ", condition, "")?;
    }
    clause(f, " until ", &node.until, "")?;
    writeln!(f, ";")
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
            Expr::Is(variant) => write!(f, "(is {variant})"),
            Expr::IsRed => write!(f, "(colour is Red)"),
            Expr::StageField(stage, field) => write!(f, "{stage}.{field}"),
            Expr::StageIs(stage, variant) => write!(f, "({stage} is {variant})"),
            Expr::Count(stage) => write!(f, "count({stage})"),
            Expr::Aggregate(function, _, each) => {
                let name = match function {
                    Aggregate::First => "first",
                    Aggregate::Last => "last",
                    Aggregate::Min => "min",
                    Aggregate::Max => "max",
                    Aggregate::Avg => "avg",
                    Aggregate::Distinct => "distinct",
                    Aggregate::Sum(_) => "sum",
                };
                write!(f, "{name}({each})")
            }
            Expr::InStage(value, stage, field) => write!(f, "({value} in {stage}.{field})"),
            Expr::InList(value, items) => write!(f, "({value} in [{}])", list(items)),
            Expr::If(parts) => {
                let [test, yes, no] = &**parts;
                write!(f, "(if {test} {{ {yes} }} else {{ {no} }})")
            }
            Expr::Unary(operator, operand) => match operator {
                Unary::Not => write!(f, "!{operand}"),
                Unary::Len => write!(f, "len({operand})"),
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
