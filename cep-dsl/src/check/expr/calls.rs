//! Calls of built-in functions and of `extern fn`s.

use super::Typer;
use super::typed::Typed;
use crate::diagnostic::{Reported, all, nearest, suggest};
use crate::model::{Builtin, ExprKind, Fold, FunctionId, IntRange, IntType, Scalar};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::Name;

const BUILT_IN: [(&str, &str); 16] = [
    ("first", "first(stage.field)"),
    ("last", "last(stage.field)"),
    ("min", "min(stage.field)"),
    ("max", "max(stage.field)"),
    ("avg", "avg(stage.field)"),
    ("sum", "sum(stage.field)"),
    ("count", "count(stage)"),
    ("distinct", "distinct(stage.field)"),
    ("prev", "prev(field)"),
    ("abs", "abs(number)"),
    ("seconds", "seconds(duration)"),
    ("millis", "millis(duration)"),
    ("len", "len(text)"),
    ("contains", "contains(text, part)"),
    ("starts_with", "starts_with(text, part)"),
    ("ends_with", "ends_with(text, part)"),
];

impl Typer<'_, '_> {
    pub(super) fn call(
        &mut self,
        name: &Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Typed, Reported> {
        use ast::ExprKind::Name;
        let functions = &self.cx.schema.functions;
        if let Some(function) = functions.find(|function| function.header.name.text == name.text) {
            return self.call_out(function, arguments, span);
        }
        let kinds: Vec<_> = arguments.iter().map(|argument| &argument.kind).collect();
        match (&name.text[..], &kinds[..]) {
            ("first", [_]) => self.pick(Fold::First, &arguments[0]),
            ("last", [_]) => self.pick(Fold::Last, &arguments[0]),
            ("min", [_]) => self.pick(Fold::Min, &arguments[0]),
            ("max", [_]) => self.pick(Fold::Max, &arguments[0]),
            ("sum", [_]) => self.sum(&arguments[0]),
            ("avg", [_]) => self.mean(&arguments[0]),
            ("distinct", [_]) => self.distinct(&arguments[0]),
            ("count", [Name(stage)]) => self.count(stage, span),
            ("seconds", [_]) => self.in_units(Builtin::Seconds, &arguments[0]),
            ("millis", [_]) => self.in_units(Builtin::Millis, &arguments[0]),
            ("prev", [Name(field)]) => self.previous(field, span),
            ("abs", [_]) => self.abs(&arguments[0]),
            ("len", [_]) => self.on_texts(Builtin::Len, arguments),
            ("contains", [_, _]) => self.on_texts(Builtin::Contains, arguments),
            ("starts_with", [_, _]) => self.on_texts(Builtin::StartsWith, arguments),
            ("ends_with", [_, _]) => self.on_texts(Builtin::EndsWith, arguments),
            (word, _) => Err(match BUILT_IN.iter().find(|(known, _)| *known == word) {
                Some((_, form)) => self.error(
                    span,
                    format!("`{name}` cannot take these arguments"),
                    match word {
                        "count" => format!("write `{form}`, or for some of its events `sum(if c {{ 1 }} else {{ 0 }})`"),
                        _ => format!("write `{form}`"),
                    },
                ),
                None => {
                    let own =
                        functions.values().iter().map(|function| &function.header.name.text[..]);
                    let known = own.chain(BUILT_IN.map(|(name, _)| name));
                    let mut help = suggest(word, "functions", known.clone());
                    if nearest(word, known).is_none() {
                        help += "; or declare one of Rust's with `extern fn`";
                    }
                    self.cx.unknown(name, format!("unknown function `{name}`"), help)
                }
            }),
        }
    }

    fn call_out(
        &mut self,
        id: FunctionId,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Typed, Reported> {
        let function = &self.cx.schema.functions[id];
        let (name, parameters) = (&function.header.name, &function.parameters);
        if arguments.len() != parameters.len() {
            let types: Vec<String> = parameters.iter().map(|ty| ty.name(self.cx.schema)).collect();
            let plural = if parameters.len() == 1 { "" } else { "s" };
            let message = format!(
                "`{name}` takes {} argument{plural}, not {}",
                parameters.len(),
                arguments.len()
            );
            return Err(self.error(
                span,
                message,
                format!("it is declared as `{name}({})`", types.join(", ")),
            ));
        }
        let fitted = arguments
            .iter()
            .zip(parameters)
            .map(|(it, &ty)| Ok(self.fit(it, ty)?.lifted(ty.optional).expr));
        let call = Typed::new(ExprKind::Call(id, all(fitted)?), function.result);
        Ok(call.absent_because(|| format!("the result of `{name}` is optional")))
    }

    fn abs(&mut self, argument: &ast::Expr) -> Result<Typed, Reported> {
        let value = self.present(argument)?;
        let range = IntRange { least: 0, ..value.range.union(value.range.negated()) };
        self.signed(value, argument.span, "abs", range, |value| {
            ExprKind::Builtin(Builtin::Abs, vec![*value])
        })
    }

    fn on_texts(&mut self, builtin: Builtin, arguments: &[ast::Expr]) -> Result<Typed, Reported> {
        let texts = all(arguments
            .iter()
            .map(|argument| Ok(self.fit(argument, Scalar::Text.plain())?.expr)))?;
        let kind = ExprKind::Builtin(builtin, texts);
        Ok(match builtin {
            Builtin::Len => Typed::computed(
                kind,
                IntType::I64,
                IntRange { least: 0, greatest: i64::MAX.into() },
            ),
            _ => Typed::condition(kind),
        })
    }

    fn in_units(&mut self, unit: Builtin, argument: &ast::Expr) -> Result<Typed, Reported> {
        let value = self.present(argument)?;
        let help = match value.scalar() {
            Scalar::Duration => {
                return Ok(Typed::new(
                    ExprKind::Builtin(unit, vec![value.expr]),
                    Scalar::F64.plain(),
                ));
            }
            Scalar::Timestamp => "subtract another timestamp to get one",
            _ => "a time field that is an integer is a number already; convert it with `as f64`",
        };
        let message =
            format!("`{}` takes a `duration`, not {}", unit.name(), self.describe(&value));
        Err(self.error(argument.span, message, help))
    }
}
