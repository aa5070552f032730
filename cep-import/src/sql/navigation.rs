//! Columns of other rows: `A.x`, FIRST, LAST and PREV.
//!
//! In a condition, SQL counts the row that is being tried among those of its variable. The language does
//! not, so that row is put in by hand.

use std::ops::ControlFlow;

use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::Refused;
use super::literals;
use super::scope::{Pick, Row, Scope};
use super::stages::Rows;
use super::value::Value;
use crate::output::expr::{Expr, Operator};

const LAST: Pick = Pick { from_last: true, number: 0 };

/// A call of FIRST, LAST or PREV.
struct Call<'e> {
    /// `None` for PREV.
    from_last: Option<bool>,
    argument: &'e ast::Expr,
    offset: Option<&'e ast::Expr>,
}

impl<'e> Call<'e> {
    fn of(expr: &'e ast::Expr) -> Option<Self> {
        let function = match expr {
            ast::Expr::Function(function) => function,
            ast::Expr::Nested(inner) | ast::Expr::Prefixed { value: inner, .. } => {
                return Self::of(inner);
            }
            _ => return None,
        };
        let from_last = match &function.name.to_string().to_uppercase()[..] {
            "FIRST" | "FIRST_VALUE" => Some(false),
            "LAST" | "LAST_VALUE" => Some(true),
            "PREV" | "LAG" => None,
            _ => return None,
        };
        let FunctionArguments::List(list) = &function.args else { return None };
        let mut arguments = list.args.iter().filter_map(|it| match it {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
            _ => None,
        });
        Some(Self { from_last, argument: arguments.next()?, offset: arguments.next() })
    }
}

fn is_column(expr: &ast::Expr) -> bool {
    matches!(expr, ast::Expr::Identifier(_) | ast::Expr::CompoundIdentifier(_))
}

/// The call, without an offset that is its default.
fn with_offset(function: &str, argument: Expr, offset: u32, default: u32) -> Expr {
    Expr::call(
        function,
        [argument].into_iter().chain((offset != default).then(|| Expr::integer(offset.into()))),
    )
}

impl Scope<'_> {
    pub fn rows(&self, variable: Option<&ast::Ident>) -> Refused<Rows> {
        let Some(variable) = variable else { return Ok(self.stages.whole_match.clone()) };
        self.stages
            .find(&variable.value, self.span(&ast::Expr::Identifier(variable.clone())))
            .cloned()
    }

    /// The rows that the columns in the argument of a function belong to.
    pub fn rows_in(&self, argument: &ast::Expr, whole: &ast::Expr) -> Refused<Rows> {
        if !matches!(self.row, Row::Named) {
            return self.error(
                whole,
                "this cannot stand inside another function of rows",
                "only PREV can hold FIRST or LAST",
            );
        }
        let mut variables = Vec::new();
        let _ = ast::visit_expressions(argument, |part| {
            match part {
                ast::Expr::Identifier(name) if self.find_column(name).is_ok() => {
                    variables.push(None)
                }
                ast::Expr::CompoundIdentifier(parts) => variables.push(parts.first().cloned()),
                _ => {}
            }
            ControlFlow::<()>::Continue(())
        });
        let all = variables.iter().map(|it| self.rows(it.as_ref())).collect::<Refused<Vec<_>>>()?;
        if all.iter().any(|it| it.name != all[0].name) {
            return self.error(
                argument,
                "the columns in here belong to different variables",
                "write one variable before them all",
            );
        }
        all.into_iter().next().map_or_else(|| self.rows(None), Ok)
    }

    /// Whether the row that is being tried is one of them.
    pub fn includes_current(&self, rows: &Rows) -> bool {
        self.stage.is_some_and(|stage| rows.stages.contains(&stage))
    }

    pub fn column(
        &mut self,
        variable: Option<&ast::Ident>,
        name: &ast::Ident,
        whole: &ast::Expr,
    ) -> Refused<Value> {
        let (rows, column) = (self.rows(variable)?, self.find_column(name)?);
        let (field, name) = (self.field(column, self.span(whole))?, self.fields[column].clone());
        Ok(match self.row.clone() {
            Row::Current => field,
            Row::Named => return self.picked(&rows, LAST, whole),
            Row::Each(rows) => field
                .like(Expr::atom(format!("{}.{name}", self.name_of(&rows))), field.is_nullable()),
            Row::Before(1, None)
                if self.stage.is_some_and(|it| !self.stages.all[it].may_be_first()) =>
            {
                field.like(Expr::call("prev", [Expr::atom(name)]), field.is_nullable())
            }
            Row::Before(offset, from) => {
                self.reads_lag = true;
                let from = match from {
                    Some((rows, pick)) => {
                        let each = Expr::atom(format!("{}.{name}", self.name_of(&rows)));
                        self.pick(&rows, pick, each, true)
                    }
                    None => Expr::atom(name),
                };
                field.like(with_offset("lag", from, offset, 1), true)
            }
        })
    }

    fn pick(
        &self,
        rows: &Rows,
        Pick { from_last, number }: Pick,
        each: Expr,
        is_column: bool,
    ) -> Expr {
        if is_column && number == 0 && self.stages.is_single(rows) {
            return each;
        }
        with_offset(if from_last { "last" } else { "first" }, each, number, 0)
    }

    fn offset(&self, written: Option<&ast::Expr>, default: u32) -> Refused<u32> {
        let Some(written) = written else { return Ok(default) };
        let number = literals::digits(written).and_then(|it| it.parse::<u16>().ok());
        number.map_or_else(
            || self.error(written, "expected a whole number up to 65535", "write it in digits"),
            |it| Ok(it.into()),
        )
    }

    pub fn navigation(&mut self, whole: &ast::Expr) -> Refused<Value> {
        let Some(outer) = Call::of(whole) else {
            return self.error(whole, "this needs a column", "write it as in `LAST(A.price)`");
        };
        let (back, inner) = match outer.from_last {
            None => (
                self.offset(outer.offset, 1)?,
                Call::of(outer.argument).filter(|it| it.from_last.is_some()),
            ),
            Some(_) => (0, Call::of(whole)),
        };
        let (pick, argument) = match inner {
            Some(call) => (
                Pick {
                    from_last: call.from_last == Some(true),
                    number: self.offset(call.offset, 0)?,
                },
                call.argument,
            ),
            None => (LAST, outer.argument),
        };
        let rows = self.rows_in(argument, whole)?;
        if back == 0 {
            return self.picked(&rows, pick, argument);
        }
        self.split(&rows, pick, |scope, from| {
            let row = Row::Before(back, from.map(|pick| (rows.clone(), pick)));
            let value = scope.at(row.clone(), |scope| scope.value(argument))?;
            if is_column(argument) {
                return Ok(value);
            }
            // Without that row it is NULL, even where the expression would make something of NULLs.
            let time = ast::Ident::new(&scope.table.columns[scope.time].name.text);
            let exists = scope.at(row, |scope| scope.column(None, &time, whole))?.is_present();
            Ok(Value::chosen(vec![exists], vec![value, Value::null()]))
        })
    }

    /// An expression on one of some rows.
    fn picked(&mut self, rows: &Rows, pick: Pick, argument: &ast::Expr) -> Refused<Value> {
        self.split(rows, pick, |scope, from| {
            let Some(pick) = from else {
                return scope.at(Row::Current, |scope| scope.value(argument));
            };
            let each = scope.each(rows, argument)?;
            let may_lack = each.is_nullable()
                || pick.number > 0
                || !scope.stages.surely_exist(rows, scope.stage);
            Ok(if each.is_null() {
                each
            } else {
                each.like(scope.pick(rows, pick, each.whole(), is_column(argument)), may_lack)
            })
        })
    }

    /// An expression as a function of rows reads it.
    pub fn each(&mut self, rows: &Rows, argument: &ast::Expr) -> Refused<Value> {
        self.at(Row::Each(rows.clone()), |scope| scope.value(argument))
    }

    /// Tells the row in hand from those that were taken before. `read` gets `None` for the former.
    fn split(
        &mut self,
        rows: &Rows,
        pick: Pick,
        mut read: impl FnMut(&mut Self, Option<Pick>) -> Refused<Value>,
    ) -> Refused<Value> {
        let is_last_row = self.stage.is_none() && rows.name == self.stages.whole_match.name;
        let (is_own, has_earlier) =
            (self.includes_current(rows), self.stages.may_exist(rows, self.stage));
        match (pick.from_last, pick.number) {
            (true, 0) if is_own || is_last_row => read(self, None),
            (false, 0) if is_own && !has_earlier => read(self, None),
            _ if !has_earlier => Ok(Value::null()),
            (true, number) => read(self, Some(Pick { number: number - u32::from(is_own), ..pick })),
            (false, number)
                if !is_own || (number == 0 && self.stages.surely_exist(rows, self.stage)) =>
            {
                read(self, Some(pick))
            }
            (false, number) => {
                let count = Expr::call("count", [Expr::atom(self.name_of(rows))]);
                let results = vec![read(self, None)?, read(self, Some(pick))?];
                let value = Value::chosen(
                    vec![count.binary(Operator::Equal, Expr::integer(number.into()))],
                    results,
                );
                Ok(self.shortened(&format!("first {}", rows.name), value))
            }
        }
    }

    /// Gives a value of a condition a name, which reads like `words`.
    pub fn shortened(&mut self, words: &str, value: Value) -> Value {
        if value.is_null() || self.stage.is_none() {
            return value;
        }
        // Each `?` is inside a branch or a side of `??`, so none reaches out of the `let`.
        value.like(self.named(words, value.whole()), value.is_nullable())
    }
}
