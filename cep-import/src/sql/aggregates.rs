//! COUNT, SUM, AVG, MIN, MAX and ARRAY_AGG. In a condition they include the row that is being tried.

use sqlparser::ast;

use super::Refused;
use super::literals;
use super::scope::{Row, Scope};
use super::stages::Rows;
use super::value::{Truth, Type, Value};
use crate::output::expr::{Expr, Operator};

#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Count,
    Distinct,
    Sum,
    Mean,
    Least,
    Greatest,
    List,
}

impl Fold {
    pub fn named(name: &str, is_distinct: bool) -> Option<Self> {
        Some(match (name, is_distinct) {
            ("COUNT", false) => Self::Count,
            ("COUNT", true) => Self::Distinct,
            ("SUM", false) => Self::Sum,
            ("AVG", false) => Self::Mean,
            ("MIN", _) => Self::Least,
            ("MAX", _) => Self::Greatest,
            ("ARRAY_AGG", false) => Self::List,
            _ => return None,
        })
    }
}

/// The values of an aggregate's argument.
struct Values {
    /// As a function reads it from each row that was taken before. NULL if there can be none.
    earlier: Value,
    /// That of the row in hand. NULL if that is not one of the rows.
    current: Value,
    /// How many of the earlier ones are not NULL.
    count: Expr,
    /// Whether one of them surely is not.
    has_earlier: bool,
}

fn one_if(test: Expr) -> Option<Expr> {
    match test.as_truth() {
        Some(truth) => truth.then(|| Expr::integer(1)),
        None => Some(test.choose(Expr::integer(1), Expr::integer(0))),
    }
}

fn total(terms: [Option<Expr>; 2]) -> Expr {
    terms
        .into_iter()
        .flatten()
        .reduce(|sum, it| sum.binary(Operator::Add, it))
        .unwrap_or(Expr::integer(0))
}

impl Values {
    fn of_earlier(&self, function: &str) -> Option<Expr> {
        (!self.earlier.is_null()).then(|| Expr::call(function, [self.earlier.whole()]))
    }

    fn model(&self) -> &Value {
        if self.earlier.is_null() { &self.current } else { &self.earlier }
    }

    fn count(&self) -> Expr {
        total([
            (!self.earlier.is_null()).then(|| self.count.clone()),
            one_if(self.current.is_present()),
        ])
    }

    fn distinct(&self) -> Expr {
        let is_known = match self.earlier.is_null() {
            true => Expr::truth(false),
            false => self.current.present.clone().binary(Operator::In, self.earlier.whole()),
        };
        total([
            self.of_earlier("distinct"),
            one_if(Expr::all([self.current.is_present(), is_known.not()])),
        ])
    }

    /// It is 0 for no values.
    fn sum(&self) -> Expr {
        let current = self.current.clone().or(self.current.like(Expr::integer(0), false));
        total([self.of_earlier("sum"), (!current.is_null()).then_some(current.present)])
    }

    /// A value that is NULL for no values.
    fn if_any(&self, value: Value) -> Value {
        let has_earlier = match self.has_earlier || self.earlier.is_null() {
            true => Expr::truth(self.has_earlier),
            false => self.count.clone().binary(Operator::Greater, Expr::integer(0)),
        };
        Value::chosen(
            vec![Expr::any([self.current.is_present(), has_earlier])],
            vec![value, Value::null()],
        )
    }

    fn extreme(&self, function: &str, beats: Operator) -> Value {
        let Some(best) = self.of_earlier(function) else { return self.current.clone() };
        let best = self.earlier.like(best, !self.has_earlier);
        let is_better = Truth::of_comparison(&self.current, beats, &best).holds;
        Value::chosen(vec![is_better], vec![self.current.clone(), best.or(self.current.clone())])
    }
}

impl Scope<'_> {
    pub fn count_rows(
        &mut self,
        variable: Option<&ast::Ident>,
        whole: &ast::Expr,
    ) -> Refused<Value> {
        self.rows_in(&ast::Expr::value(ast::Value::Null), whole)?;
        let rows = self.rows(variable)?;
        let earlier = self
            .stages
            .may_exist(&rows, self.stage)
            .then(|| Expr::call("count", [Expr::atom(self.name_of(&rows))]));
        Ok(Value::new(
            Type::Integer,
            total([earlier, one_if(Expr::truth(self.includes_current(&rows)))]),
        ))
    }

    /// `convert` gives the values the type in which they are added.
    fn values(
        &mut self,
        rows: &Rows,
        argument: &ast::Expr,
        convert: impl Fn(Value) -> Value,
    ) -> Refused<Values> {
        let (mut earlier, mut current, mut count) =
            (Value::null(), Value::null(), Expr::integer(0));
        if self.stages.may_exist(rows, self.stage) {
            earlier = self.each(rows, argument)?;
            let counted = if earlier.is_nullable() {
                earlier.whole()
            } else {
                Expr::atom(self.name_of(rows))
            };
            count = Expr::call("count", [counted]);
        }
        if self.includes_current(rows) {
            current = self.at(Row::Current, |scope| scope.value(argument))?;
        }
        let has_earlier = !earlier.is_nullable() && self.stages.surely_exist(rows, self.stage);
        Ok(Values { earlier: convert(earlier), current: convert(current), count, has_earlier })
    }

    pub fn aggregate(
        &mut self,
        fold: Fold,
        argument: &ast::Expr,
        whole: &ast::Expr,
    ) -> Refused<Value> {
        if fold == Fold::Count && literals::digits(argument).is_some() {
            return self.count_rows(None, whole);
        }
        let rows = self.rows_in(argument, whole)?;
        let ty = self.at(Row::Current, |scope| scope.value(argument))?.ty;
        let values = self.values(&rows, argument, |value| match (fold, ty) {
            (Fold::Sum | Fold::Mean, Type::Real) => value.converted(Type::Double),
            (Fold::Sum, _) => value.converted(ty),
            (Fold::List, _) => value.for_output(),
            _ => value,
        })?;
        let is_summable =
            ty.is_number() || ty == Type::Null || (ty == Type::Interval && fold == Fold::Sum);
        let (word, value) = match fold {
            Fold::Count => return Ok(Value::new(Type::Integer, values.count())),
            Fold::Distinct => return Ok(Value::new(Type::Integer, values.distinct())),
            Fold::List if self.stage.is_some() || !values.has_earlier => {
                return self.no_form(
                    whole,
                    "ARRAY_AGG in a condition, or of what may be NULL or no row,",
                    "declare the column NOT NULL, and use a variable that is required",
                );
            }
            Fold::List => {
                return Ok(values
                    .earlier
                    .like(Expr::call("collect", [values.earlier.whole()]), false));
            }
            Fold::Sum | Fold::Mean if !is_summable => {
                return self.error(
                    argument,
                    format!("{} cannot be added up", ty.name()),
                    "use a number",
                );
            }
            Fold::Mean if matches!(ty, Type::Decimal { .. }) => {
                return self.no_form(
                    whole,
                    "AVG of decimals",
                    "engines round it in different ways; CAST its argument to DOUBLE",
                );
            }
            _ if values.model().is_null() => return Ok(Value::null()),
            Fold::Sum => ("sum", values.if_any(values.model().like(values.sum(), false))),
            Fold::Mean if ty == Type::Integer && self.table.is_for_flink() => {
                let mean = values.sum().binary(Operator::Divide, values.count().cast("i64"));
                ("avg", values.if_any(Value::new(ty, mean)))
            }
            Fold::Mean => match values.of_earlier("avg").filter(|_| values.current.is_null()) {
                Some(mean) => {
                    ("avg", Value::new(Type::Double, mean).or_absent(!values.has_earlier))
                }
                None => {
                    let sum = if ty.is_float() { values.sum() } else { values.sum().cast("f64") };
                    (
                        "avg",
                        values.if_any(Value::new(
                            Type::Double,
                            sum.binary(Operator::Divide, values.count().cast("f64")),
                        )),
                    )
                }
            },
            Fold::Least => ("min", values.extreme("min", Operator::Less)),
            Fold::Greatest => ("max", values.extreme("max", Operator::Greater)),
        };
        let is_long = value.whole().to_string().starts_with("if ");
        let value =
            if is_long { self.shortened(&format!("{word} {argument}"), value) } else { value };
        Ok(if ty == Type::Real { value.converted(ty) } else { value })
    }
}
