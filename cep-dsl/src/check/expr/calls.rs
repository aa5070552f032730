//! Calls of built-in functions and of `extern fn`s.

use super::typed::Typed;
use super::{Typer, advice};
use crate::diagnostic::{Reported, all, nearest, suggest};
use crate::model::{Builtin, ExprKind, Fold, FunctionId, IntRange, Quantifier, Scalar};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::Name;

/// The functions that read events or lists, or that take any type, and so are not in the table of
/// [`Builtin`]s.
pub const FORMS: [(&str, &str); 14] = [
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
    ("lag", "lag(field)"),
    ("collect", "collect(stage.field)"),
    ("any", "any(list, v => condition)"),
    ("all", "all(list, v => condition)"),
];

impl Typer<'_, '_> {
    pub(super) fn call(
        &mut self,
        name: &Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Typed, Reported> {
        use ast::ExprKind::{Lambda, Name};
        let functions = &self.cx.schema.functions;
        if let Some(function) = functions.find(|function| function.header.name.text == name.text) {
            return self.call_out(function, arguments, span);
        }
        if let Some(&builtin) = Builtin::ALL.iter().find(|it| it.name() == name.text) {
            return self.builtin(builtin, arguments, span);
        }
        let kinds: Vec<_> = arguments.iter().map(|argument| &argument.kind).collect();
        match (&name.text[..], &kinds[..]) {
            ("first", [_] | [_, _]) => self.end(Fold::First, &arguments[0], arguments.get(1)),
            ("last", [_] | [_, _]) => self.end(Fold::Last, &arguments[0], arguments.get(1)),
            ("min", [_]) => self.extreme(Fold::Min, &arguments[0]),
            ("max", [_]) => self.extreme(Fold::Max, &arguments[0]),
            ("sum", [_]) => self.sum(&arguments[0]),
            ("avg", [_]) => self.mean(&arguments[0]),
            ("distinct", [_]) => self.distinct(&arguments[0]),
            ("count", [Name(stage)]) => self.count(stage, span),
            ("count", [_]) => self.count_values(&arguments[0]),
            ("collect", [_]) => self.collect(&arguments[0], span),
            ("lag", [Name(field)] | [Name(field), _]) => self.lag(field, arguments.get(1), span),
            ("lag", [_] | [_, _]) => self.lag_of(&arguments[0], arguments.get(1), span),
            ("any", [_, Lambda(name, test)]) => self.for_elements(Quantifier::Any, &arguments[0], (&name.text, test)),
            ("all", [_, Lambda(name, test)]) => self.for_elements(Quantifier::All, &arguments[0], (&name.text, test)),
            ("prev", [Name(field)]) => self.previous(field, span),
            ("abs", [_]) => self.abs(&arguments[0]),
            (word, _) => Err(match FORMS.iter().find(|(known, _)| *known == word) {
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
                    let known = own.chain(FORMS.map(|(name, _)| name)).chain(Builtin::ALL.iter().map(|it| it.name()));
                    let help = match advice::for_function(word) {
                        Some(help) => help.to_owned(),
                        None if nearest(word, known.clone()).is_some() => suggest(word, "functions", known),
                        None => suggest(word, "functions", known) + "; or declare one of Rust's with `extern fn`",
                    };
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
        let fitted = arguments.iter().zip(parameters).map(|(it, &ty)| match ty.scalar {
            Scalar::Event(event) => Ok(self.whole_event(it, event)?.expr),
            _ => Ok(self.fit(it, ty)?.lifted(ty.optional).expr),
        });
        let call = Typed::new(ExprKind::Call(id, all(fitted)?), function.result);
        Ok(call.absent_because(|| format!("the result of `{name}` is optional")))
    }

    fn abs(&mut self, argument: &ast::Expr) -> Result<Typed, Reported> {
        let value = self.present(argument)?;
        let range = IntRange { least: 0, ..value.range.union(value.range.negated()) };
        self.signed(value, argument.span, "abs", range, ExprKind::Abs)
    }
}
