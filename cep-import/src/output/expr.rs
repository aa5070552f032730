//! Expressions, written with only the parentheses that they need.

use std::collections::HashSet;
use std::fmt;

use super::{comments, literals};

/// How tightly an expression holds together, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Conditional,
    Or,
    And,
    Comparison,
    Default,
    Sum,
    Product,
    Cast,
    Prefix,
    Postfix,
    Atom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Like,
    Ilike,
    Matches,
    /// `??`
    Default,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    fn form(self) -> (&'static str, Level) {
        match self {
            Self::Equal => ("==", Level::Comparison),
            Self::NotEqual => ("!=", Level::Comparison),
            Self::Less => ("<", Level::Comparison),
            Self::LessOrEqual => ("<=", Level::Comparison),
            Self::Greater => (">", Level::Comparison),
            Self::GreaterOrEqual => (">=", Level::Comparison),
            Self::In => ("in", Level::Comparison),
            Self::Like => ("like", Level::Comparison),
            Self::Ilike => ("ilike", Level::Comparison),
            Self::Matches => ("matches", Level::Comparison),
            Self::Default => ("??", Level::Default),
            Self::Add => ("+", Level::Sum),
            Self::Subtract => ("-", Level::Sum),
            Self::Multiply => ("*", Level::Product),
            Self::Divide => ("/", Level::Product),
            Self::Remainder => ("%", Level::Product),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// Whole lines of comment that stand before it.
    remarks: String,
    text: String,
    level: Level,
}

impl Expr {
    fn new(level: Level, text: String) -> Self {
        Self { remarks: String::new(), text, level }
    }

    /// A name, `stage.field`, or a literal without a sign.
    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(Level::Atom, text.into())
    }

    pub fn none() -> Self {
        Self::atom("none")
    }

    pub fn truth(value: bool) -> Self {
        Self::atom(value.to_string())
    }

    pub fn text(value: &str) -> Self {
        Self::atom(literals::text(value))
    }

    pub fn integer(value: i128) -> Self {
        Self::new(if value < 0 { Level::Prefix } else { Level::Atom }, value.to_string())
    }

    /// It must be finite.
    pub fn float(value: f64) -> Self {
        let level = if value.is_sign_negative() { Level::Prefix } else { Level::Atom };
        Self::new(level, format!("{value:?}"))
    }

    pub fn list(members: impl IntoIterator<Item = Self>) -> Self {
        Self::atom(format!("[{}]", Self::separated(members)))
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::atom(format!("{function}({})", Self::separated(arguments)))
    }

    /// `variable => self`, as the last argument of `any` or `all`.
    pub fn of_each(self, variable: &str) -> Self {
        Self::new(Level::Conditional, format!("{variable} => {self}"))
    }

    /// With commas between them.
    pub fn separated(members: impl IntoIterator<Item = Self>) -> String {
        Vec::from_iter(members.into_iter().map(|it| it.to_string())).join(", ")
    }

    pub fn binary(self, operator: Operator, right: Self) -> Self {
        let (symbol, level) = operator.form();
        let left =
            if level == Level::Comparison { self.above(level) } else { self.at_least(level) };
        left.followed_by(symbol, right.above(level), level)
    }

    /// A chain of `&&`, without the terms that are `true`.
    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::chain(terms, "&&", Level::And, true)
    }

    /// A chain of `||`, without the terms that are `false`.
    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::chain(terms, "||", Level::Or, false)
    }

    /// A repeat stays only if it has a comment.
    pub fn without_repeats(mut terms: Vec<Self>) -> Vec<Self> {
        let mut seen = HashSet::new();
        terms.retain(|term| seen.insert(term.text.clone()) || !term.remarks.is_empty());
        terms
    }

    pub fn not(self) -> Self {
        match self.as_truth() {
            Some(truth) => Self { remarks: self.remarks, ..Self::truth(!truth) },
            None => self.at_least(Level::Postfix).wrapped("!", "", Level::Prefix),
        }
    }

    pub fn negated(self) -> Self {
        self.at_least(Level::Postfix).wrapped("-", "", Level::Prefix)
    }

    pub fn cast(self, ty: &str) -> Self {
        self.at_least(Level::Prefix).wrapped("", &format!(" as {ty}"), Level::Cast)
    }

    /// `self?`, which makes the nearest test around it false if it is absent.
    pub fn present(self) -> Self {
        self.at_least(Level::Atom).wrapped("", "?", Level::Postfix)
    }

    /// `if self { then } else { otherwise }`
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        let rest = match otherwise.level {
            Level::Conditional if otherwise.remarks.is_empty() => otherwise.text,
            _ => format!("{{ {otherwise} }}"),
        };
        let branches = format!(" {{ {then} }} else {rest}");
        self.at_least(Level::Or).wrapped("if ", &branches, Level::Conditional)
    }

    /// Puts comments of the rule before it.
    pub fn remarked(self, remarks: &[String]) -> Self {
        Self { remarks: comments::plain(&remarks.join("\n")) + &self.remarks, ..self }
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Its value, if it is `true` or `false`.
    pub fn as_truth(&self) -> Option<bool> {
        self.text.parse().ok()
    }

    fn chain(
        terms: impl IntoIterator<Item = Self>,
        symbol: &str,
        level: Level,
        neutral: bool,
    ) -> Self {
        let mut terms = Vec::from_iter(terms);
        terms.retain(|term| term.as_truth() != Some(neutral));
        if let Some(at) = terms.iter().position(|term| term.as_truth().is_some()) {
            return terms.swap_remove(at);
        }
        let joined = terms.into_iter().reduce(|left, right| {
            left.at_least(level).followed_by(symbol, right.at_least(level), level)
        });
        joined.unwrap_or(Self::truth(neutral))
    }

    /// A line starts with its operator, so the comments of `right` go before that.
    fn followed_by(mut self, symbol: &str, right: Self, level: Level) -> Self {
        let gap = if right.remarks.is_empty() { " " } else { "\n" };
        self.text.extend([gap, &right.remarks, symbol, " ", &right.text]);
        Self { level, ..self }
    }

    fn wrapped(self, before: &str, after: &str, level: Level) -> Self {
        Self { remarks: self.remarks, text: format!("{before}{}{after}", self.text), level }
    }

    fn at_least(self, level: Level) -> Self {
        if self.level >= level { self } else { self.wrapped("(", ")", Level::Atom) }
    }

    fn above(self, level: Level) -> Self {
        if self.level > level { self } else { self.wrapped("(", ")", Level::Atom) }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if self.remarks.is_empty() { "" } else { "\n" };
        write!(f, "{gap}{}{}", self.remarks, self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::Operator::*;
    use super::*;

    #[test]
    fn only_the_parentheses_that_matter_are_written() {
        let [a, b, c] = ["a", "b", "c"].map(|name| move || Expr::atom(name));
        let written = [
            a().binary(Subtract, b()).binary(Subtract, c()),
            a().binary(Subtract, b().binary(Subtract, c())),
            a().binary(Less, b()).binary(Equal, c()),
            Expr::all([Expr::any([a(), b()]), Expr::truth(true), c().not()]),
            Expr::any([Expr::all([a(), b()]), a().present().binary(Less, b()).not()]),
            Expr::integer(-1).negated().cast("f64"),
            a().choose(b(), c().choose(a(), b())).binary(Add, c()),
        ];
        let expected = [
            "a - b - c",
            "a - (b - c)",
            "(a < b) == c",
            "(a || b) && !c",
            "a && b || !(a? < b)",
            "-(-1) as f64",
            "(if a { b } else if c { a } else { b }) + c",
        ];
        assert_eq!(written.map(|it| it.to_string()), expected);
    }
}
