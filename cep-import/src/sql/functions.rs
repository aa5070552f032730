//! Calls, and the functions of one row's values.

use sqlparser::ast::{self, DuplicateTreatment, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::Refused;
use super::aggregates::Fold;
use super::literals;
use super::scope::Scope;
use super::value::{Truth, Type, Value};
use super::values::{ROUNDING, interval};
use crate::output::expr::{Expr, Operator};

impl Scope<'_> {
    pub fn call(&mut self, function: &ast::Function) -> Refused<Value> {
        let (name, whole) =
            (function.name.to_string().to_uppercase(), &ast::Expr::Function(function.clone()));
        let has_clauses = function.over.is_some()
            || function.filter.is_some()
            || function.null_treatment.is_some()
            || !function.within_group.is_empty();
        let list = match &function.args {
            FunctionArguments::List(list) if list.clauses.is_empty() && !has_clauses => list,
            FunctionArguments::List(_) => {
                return self.no_form(
                    whole,
                    "a clause such as OVER, FILTER or IGNORE NULLS",
                    "remove it; CASE in the argument can leave rows out",
                );
            }
            _ => return self.no_form(whole, &name, "compute it in the input, as a column"),
        };
        let is_distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
        let mut arguments = Vec::new();
        for argument in &list.args {
            match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => arguments.push(expr),
                FunctionArg::Unnamed(FunctionArgExpr::Wildcard) if name == "COUNT" => {}
                FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(variable))
                    if name == "COUNT" =>
                {
                    return self.count_rows(variable.0.last().and_then(|it| it.as_ident()), whole);
                }
                _ => {
                    return self.error(
                        whole,
                        format!("{name} cannot take these arguments"),
                        "give it plain values",
                    );
                }
            }
        }
        match (&name[..], &arguments[..], Fold::named(&name, is_distinct)) {
            ("COUNT", [], _) => self.count_rows(None, whole),
            (_, [argument], Some(fold)) => self.aggregate(fold, argument, whole),
            _ if is_distinct => self.no_form(whole, &format!("{name} with DISTINCT"), "only COUNT, MIN and MAX take it"),
            ("FIRST" | "LAST" | "FIRST_VALUE" | "LAST_VALUE" | "PREV" | "LAG", [_] | [_, _], _) => self.navigation(whole),
            ("NEXT" | "LEAD", ..) => self.no_form(whole, &name, "a row is matched before the next has come; compare with PREV in the variable that follows"),
            ("CLASSIFIER" | "MATCH_NUMBER" | "MATCH_SEQUENCE_NUMBER" | "MATCH_PROCTIME", ..) => {
                self.no_form(whole, &name, "`cep run` prints each match with its time, and each row with its stage")
            }
            ("MATCH_ROWTIME", [], _) => self.field(self.time, self.span(whole)),
            _ => self.function(&name, &arguments, whole),
        }
    }

    pub fn function(
        &mut self,
        name: &str,
        arguments: &[&ast::Expr],
        whole: &ast::Expr,
    ) -> Refused<Value> {
        let lower = name.to_lowercase();
        match (name, arguments) {
            ("COALESCE", [_, ..]) | ("NVL" | "IFNULL", [_, _]) => {
                Ok(self.alike(arguments)?.into_iter().fold(Value::null(), Value::or))
            }
            ("NULLIF", &[value, other]) => {
                let is_equal = self.compare(value, Operator::Equal, other)?.holds;
                Ok(Value::chosen(vec![is_equal], vec![Value::null(), self.value(value)?]))
            }
            ("IF" | "IFF", &[test, then]) => self.case(None, &[(test, then)], None),
            ("IF" | "IFF", &[test, then, otherwise]) => {
                self.case(None, &[(test, then)], Some(otherwise))
            }
            ("GREATEST", [_, _]) => self.extreme(Operator::Greater, arguments),
            ("LEAST", [_, _]) => self.extreme(Operator::Less, arguments),
            ("MOD", &[left, right]) => {
                let sides = [self.value(left)?, self.value(right)?];
                self.arithmetic(whole, Operator::Remainder, sides)
            }
            ("ABS" | "FLOOR" | "CEIL" | "CEILING" | "ROUND", &[number]) => {
                self.of_any_number(lower.trim_end_matches("ing"), number)
            }
            ("SQRT" | "LN" | "SIN" | "COS" | "ASIN", &[x]) => {
                self.builtin(&lower, [x], Type::Double, Type::Double)
            }
            ("POWER" | "POW", &[base, exponent]) => {
                self.builtin("pow", [base, exponent], Type::Double, Type::Double)
            }
            ("ATAN2", &[y, x]) => self.builtin(&lower, [y, x], Type::Double, Type::Double),
            ("LOWER" | "UPPER" | "TRIM", &[text]) => {
                self.builtin(&lower, [text], Type::Text, Type::Text)
            }
            ("LENGTH" | "CHAR_LENGTH" | "CHARACTER_LENGTH", &[text]) => {
                self.builtin("char_count", [text], Type::Text, Type::Integer)
            }
            ("HOUR", &[time]) => self.builtin(&lower, [time], Type::Timestamp, Type::Integer),
            ("STARTS_WITH" | "STARTSWITH", &[text, part]) => {
                let test = self.builtin("starts_with", [text, part], Type::Text, Type::Boolean)?;
                Ok(Truth::of_test(&test, test.present.clone()).into_value())
            }
            ("TIMESTAMPDIFF" | "DATE_DIFF", &[unit, from, to]) => self.difference(unit, from, to),
            _ => self.no_form(
                whole,
                &format!("the function {}", name.escape_debug()),
                "compute it in the input, as a column",
            ),
        }
    }

    fn builtin<const N: usize>(
        &mut self,
        name: &str,
        arguments: [&ast::Expr; N],
        takes: Type,
        gives: Type,
    ) -> Refused<Value> {
        let mut values = [(); N].map(|()| Value::null());
        for (value, argument) in values.iter_mut().zip(arguments) {
            *value = self.typed(argument, takes)?;
        }
        Ok(Value::computed(gives, values, |values| Expr::call(name, values)))
    }

    /// Its result has the type of its argument.
    fn of_any_number(&mut self, name: &str, number: &ast::Expr) -> Refused<Value> {
        let value = self.value(number)?;
        match value.ty {
            ty if name == "abs" && ty.is_number() => Ok(value.mapped(|it| Expr::call(name, [it]))),
            Type::Null | Type::Integer | Type::Decimal { scale: 0 } => Ok(value),
            Type::Decimal { .. } => self.no_form(number, "rounding a decimal", ROUNDING),
            ty => Ok(self.builtin(name, [number], Type::Double, Type::Double)?.converted(ty)),
        }
    }

    fn extreme(&mut self, operator: Operator, arguments: &[&ast::Expr]) -> Refused<Value> {
        let sides = self.alike(arguments)?;
        let test = Truth::of_comparison(&sides[0], operator, &sides[1]);
        let (tests, null) = (vec![test.holds, test.fails], test.may_be_unknown.then(Value::null));
        Ok(Value::chosen(tests, sides.into_iter().chain(null).collect()))
    }

    /// In whole units.
    fn difference(&mut self, unit: &ast::Expr, from: &ast::Expr, to: &ast::Expr) -> Refused<Value> {
        let Some(nanos) =
            literals::unit(&literals::text(unit).map_or(unit.to_string(), str::to_owned))
        else {
            return self.no_form(
                unit,
                "a difference in this unit",
                "use a unit from MICROSECOND to WEEK",
            );
        };
        let parts =
            [self.typed(to, Type::Timestamp)?, self.typed(from, Type::Timestamp)?, interval(nanos)];
        Ok(Value::computed(Type::Integer, parts, |[to, from, unit]| {
            to.binary(Operator::Subtract, from).binary(Operator::Divide, unit)
        }))
    }

    pub fn substring(
        &mut self,
        text: &ast::Expr,
        from: &ast::Expr,
        length: Option<&ast::Expr>,
    ) -> Refused<Value> {
        let number = |expr| {
            let number =
                literals::digits(expr).and_then(|it| it.parse::<u32>().ok()).filter(|&it| it > 0);
            number.map_or_else(
                || {
                    self.no_form(
                        expr,
                        "SUBSTRING with anything but a written number from 1",
                        "engines differ on the others",
                    )
                },
                |it| Ok(i128::from(it)),
            )
        };
        let (start, length) = (number(from)? - 1, length.map(number).transpose()?);
        Ok(self.typed(text, Type::Text)?.mapped(|text| {
            let end = length.map_or_else(
                || Expr::call("char_count", [text.clone()]),
                |it| Expr::integer(start + it),
            );
            Expr::call("substring", [text, Expr::integer(start), end])
        }))
    }
}
