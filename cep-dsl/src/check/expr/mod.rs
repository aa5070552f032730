//! Types expressions.
//!
//! An expression is typed from a [`Vantage`], because what a run is sure to have taken depends on
//! where it is read. A `let` is so typed anew at each use.

mod advice;
mod aggregates;
mod branches;
mod calls;
mod literals;
mod operators;
mod typed;
mod vantage;

use super::Context;
use super::settings::Declared;
use super::stages::Stages;
use crate::diagnostic::{Reported, all, suggest};
use crate::limits;
use crate::model::{
    Binding, EnumId, Expr, ExprKind, Id, IntType, Param, ParamId, Scalar, Table, Value, VariantId,
};
use crate::span::Span;
use crate::syntax::ast::{self, Name};
use crate::syntax::too_deep;
use aggregates::Inside;
use typed::Typed;
pub use vantage::Vantage;

#[derive(Clone, Copy)]
enum LetState {
    Unused,
    Used,
    Open,
    Circular(Reported),
}

pub struct Typer<'a, 'b> {
    pub(super) cx: &'a mut Context<'b>,
    pub(super) stages: &'a Stages<'a>,
    declared: &'a Declared<'a>,
    lets: Vec<LetState>,
    /// For each `let`, its different uses.
    bindings: Vec<Vec<Binding>>,
    vantage: Vantage,
    inside: Option<Inside>,
    /// The variant that an `is` has shown the event in hand to have, or inside an aggregate each event.
    shown: Option<VariantId>,
    /// The type that literals take, while an expression of literals alone is typed to fit its context.
    wanted: Option<Scalar>,
    depth: usize,
    size: usize,
    /// A limit has been passed, and nothing more is typed.
    refusal: Option<Reported>,
}

impl<'a, 'b> Typer<'a, 'b> {
    pub(super) fn new(
        stages: &'a Stages<'a>,
        declared: &'a Declared<'a>,
        cx: &'a mut Context<'b>,
    ) -> Self {
        let (lets, vantage) = (vec![LetState::Unused; declared.lets.len()], Vantage::default());
        Self {
            cx,
            stages,
            declared,
            bindings: Vec::from_iter(lets.iter().map(|_| Vec::new())),
            lets,
            vantage,
            inside: None,
            shown: None,
            wanted: None,
            depth: 0,
            size: 0,
            refusal: None,
        }
    }

    pub fn condition(&mut self, expr: &ast::Expr, vantage: Vantage) -> Result<Expr, Reported> {
        self.vantage = vantage;
        self.boolean(expr)
    }

    pub fn emitted(&mut self, expr: &ast::Expr, vantage: Vantage) -> Result<Expr, Reported> {
        self.vantage = vantage;
        let typed = self.check(expr)?;
        if typed.is_none() {
            return Err(self.error(
                expr.span,
                "the type of this `none` is unknown",
                "remove this field",
            ));
        }
        let is_computed = typed.is_computed || typed.scalar() == Scalar::I128;
        Ok(if is_computed { typed.saturated(IntType::I64).expr } else { typed.expr })
    }

    pub fn params(&mut self) -> Result<Table<ParamId, Param>, Reported> {
        let mut params = Table::default();
        all(self.declared.params.iter().map(|param| {
            let (ty, default) = (param.ty?, self.default(param.default, param.ty?)?);
            Ok(params.push(Param {
                attributes: param.attributes.to_vec(),
                name: param.name.clone(),
                ty,
                default,
            }))
        }))?;
        Ok(params)
    }

    /// Gives the uses of the `let`s. One that nothing uses can still be wrong.
    pub fn finish(mut self) -> Vec<Binding> {
        let used = self.bindings.iter_mut().flat_map(std::mem::take).collect();
        self.vantage = Vantage::default();
        for (index, (name, _)) in self.declared.lets.iter().enumerate() {
            if matches!(self.lets[index], LetState::Unused) {
                self.binding(index, name).ok();
            }
        }
        used
    }

    fn error(
        &mut self,
        span: Span,
        message: impl std::fmt::Display,
        help: impl std::fmt::Display,
    ) -> Reported {
        self.cx.diagnostics.error(span, message, help)
    }

    fn check(&mut self, expr: &ast::Expr) -> Result<Typed, Reported> {
        self.size += 1;
        if self.refusal.is_none() && self.size > limits::EXPRESSION_SIZE {
            let message = format!(
                "the pattern's expressions are larger than the limit of {}",
                limits::EXPRESSION_SIZE
            );
            self.refusal = Some(self.error(
                expr.span,
                message,
                "a `let` counts at each use; try an `extern fn`",
            ));
        }
        if self.refusal.is_none() && self.depth > limits::EXPRESSION_DEPTH {
            self.refusal = Some(too_deep(expr.span, self.cx.diagnostics));
        }
        self.refusal.map_or(Ok(()), Err)?;
        self.depth += 1;
        let typed = self.dispatch(expr);
        self.depth -= 1;
        typed
    }

    fn dispatch(&mut self, expr: &ast::Expr) -> Result<Typed, Reported> {
        use ast::ExprKind::*;
        match &expr.kind {
            Literal(literal) => self.literal(literal, false, expr.span),
            Name(name) => self.name(name),
            Member(stage, field) => self.member(stage, field, expr.span),
            Variant(enumeration, variant) => self.variant(enumeration, variant),
            Call(function, arguments) => self.call(function, arguments, expr.span),
            Parenthesized(inner) => self.check(inner),
            Not(inner) => self.not(inner),
            Negate(inner) => self.negate(inner, expr.span),
            Cast(inner, ty) => self.cast(inner, ty),
            Arithmetic(operator, left, right) => self.arithmetic(*operator, left, right),
            Compare(comparison, left, right) => self.compare(*comparison, left, right),
            In(value, list) => self.membership(value, list),
            Among(value, field) => self.among(value, field),
            Is(subject, variant) => self.is(subject.as_deref(), variant, expr.span),
            If(parts) => self.conditional(parts),
            OrElse(value, default) => self.or_else(value, default),
            Logic(logic, terms) => self.logic(*logic, terms),
        }
    }

    /// Types an expression that must not be absent.
    fn present(&mut self, expr: &ast::Expr) -> Result<Typed, Reported> {
        let typed = self.check(expr)?;
        self.require_present(typed, expr)
    }

    fn require_present(&mut self, typed: Typed, expr: &ast::Expr) -> Result<Typed, Reported> {
        let Some(reason) = &typed.absence else { return Ok(typed) };
        if typed.is_none() {
            return Err(self.error(expr.span, "`none` cannot stand here", "test with `x == none`"));
        }
        let spelling = advice::spelling(expr);
        let subject = spelling.as_ref().map_or("this".to_owned(), |it| format!("`{it}`"));
        let help = advice::for_absence(spelling.as_deref().unwrap_or("x"), typed.scalar());
        Err(self.error(expr.span, format!("{subject} may be absent, because {reason}"), help))
    }

    fn boolean(&mut self, expr: &ast::Expr) -> Result<Expr, Reported> {
        let typed = self.check(expr)?;
        if typed.scalar() != Scalar::Bool {
            let message = format!("expected a condition, found {}", self.describe(&typed));
            return Err(self.error(
                expr.span,
                message,
                "compare it with something, as in `x == y` or `x > y`",
            ));
        }
        Ok(self.require_present(typed, expr)?.expr)
    }

    fn describe(&self, typed: &Typed) -> String {
        match typed.scalar() {
            _ if typed.is_none() => "`none`".to_owned(),
            Scalar::Int(int) if typed.is_computed || int == IntType::I128 => {
                "an integer".to_owned()
            }
            Scalar::Float(_) if typed.adapts => "a float".to_owned(),
            _ => format!("`{}`", typed.expr.ty.name(self.cx.schema)),
        }
    }

    fn name(&mut self, name: &Name) -> Result<Typed, Reported> {
        let Declared { params, lets, .. } = self.declared;
        if let Some(index) = lets.iter().position(|(known, _)| known.text == name.text) {
            return self.binding(index, name);
        }
        if let Some(index) = params.iter().position(|known| known.name.text == name.text) {
            let param = Typed::new(ExprKind::Param(ParamId::new(index)), params[index].ty?);
            return Ok(param.absent_because(|| format!("the parameter `{name}` is optional")));
        }
        if !self.is_field(name)
            && let Some(reported) = self.misplaced_name(name)
        {
            return Err(reported);
        }
        self.refuse_in_aggregate(&format!("`{name}` without a stage"), name.span)?;
        let mut others: Vec<&str> = lets.iter().map(|(name, _)| &name.text[..]).collect();
        others.extend(params.iter().map(|param| &param.name.text[..]));
        let unknown_variant = match self.vantage.node {
            Some(node) => self.stages.unknown_variants.get(&node),
            None => self.stages.unknown_variants.values().next(),
        };
        let variants = match self.shown {
            Some(_) => &[self.shown][..],
            None if unknown_variant.is_some() => &[],
            None => &self.vantage.variants,
        };
        let field = self.cx.field(name, variants, &others)?;
        Ok(self.field_value(ExprKind::Field(field), field))
    }

    fn is_field(&self, name: &Name) -> bool {
        self.cx.event.fields.values().iter().any(|field| field.name == name.text)
    }

    fn is_stage(&self, name: &Name) -> bool {
        self.stages.outline.takers().any(|(_, stage)| stage.name.text == name.text)
    }

    fn is_value(&self, name: &Name) -> bool {
        let Declared { params, lets, .. } = self.declared;
        let mut declared = params.iter().map(|param| param.name).chain(lets.iter().map(|it| it.0));
        self.is_field(name) || declared.any(|known| known.text == name.text)
    }

    /// Reports a name that means something, but not a value.
    fn misplaced_name(&mut self, name: &Name) -> Option<Reported> {
        let mut enums = self.cx.schema.enums.values().iter();
        let owner = enums
            .find(|it| it.variants.values().iter().any(|(_, variant)| variant.text == name.text));
        let (message, help) = if self.is_stage(name) {
            (
                "is a stage, not a value",
                format!("read one of its fields, as in `{name}.field`, or `count({name})`"),
            )
        } else if let Some(owner) = owner {
            ("is a variant of an enum", format!("write `{}::{name}`", owner.header.name))
        } else if ["None", "null", "NULL", "nil"].contains(&&name.text[..]) {
            ("is not a value here", "the absent value is `none`".to_owned())
        } else {
            return None;
        };
        Some(self.cx.unknown(name, format!("`{name}` {message}"), help))
    }

    fn field_value(&self, kind: ExprKind, field: crate::model::FieldId) -> Typed {
        let field = &self.cx.event.fields[field];
        Typed::new(kind, field.ty)
            .absent_because(|| format!("the field `{}` is optional", field.name))
    }

    fn binding(&mut self, index: usize, name: &Name) -> Result<Typed, Reported> {
        match self.lets[index] {
            LetState::Circular(reported) => Err(reported),
            LetState::Open => {
                let message = format!("`{name}` is defined in terms of itself");
                let reported = self.error(
                    name.span,
                    message,
                    "use `prev(field)` or `last(stage.field)` to look back",
                );
                self.lets[index] = LetState::Circular(reported);
                Err(reported)
            }
            LetState::Unused | LetState::Used => {
                self.lets[index] = LetState::Open;
                let typed = self.check(self.declared.lets[index].1);
                if matches!(self.lets[index], LetState::Open) {
                    self.lets[index] = LetState::Used;
                }
                typed.inspect(|typed| self.note_binding(index, name, &typed.expr))
            }
        }
    }

    /// A condition explains itself better by its terms, and a lone value by itself.
    fn note_binding(&mut self, index: usize, name: &Name, value: &Expr) {
        let is_computed = value.operands().len() > 1
            || matches!(value.kind, ExprKind::Builtin(..) | ExprKind::Call(..));
        if is_computed && value.ty.scalar != Scalar::Bool {
            let stage = self.inside.as_ref().and_then(|inside| inside.stage);
            let binding = Binding { name: name.text.clone(), value: value.clone(), stage };
            if !self.bindings[index].contains(&binding) {
                self.bindings[index].push(binding);
            }
        }
    }

    fn variant(&mut self, name: &Name, variant: &Name) -> Result<Typed, Reported> {
        let enums = &self.cx.schema.enums;
        let Some(id) = enums.find(|known| known.header.name.text == name.text) else {
            let help = if name.text == self.cx.event.header.name.text {
                format!(
                    "write `is {variant}`, or pick it in the stage, as in `begin name: {variant}`"
                )
            } else {
                suggest(
                    &name.text,
                    "enums",
                    enums.values().iter().map(|known| &known.header.name.text[..]),
                )
            };
            return Err(self.cx.unknown(name, format!("unknown enum `{name}`"), help));
        };
        self.variant_of(id, variant)
    }

    fn variant_of(&mut self, id: EnumId, variant: &Name) -> Result<Typed, Reported> {
        let enumeration = &self.cx.schema.enums[id];
        let (name, variants) = (&enumeration.header.name, &enumeration.variants);
        let Some(found) = variants.find(|(_, known)| known.text == variant.text) else {
            let help = suggest(
                &variant.text,
                "variants",
                variants.values().iter().map(|(_, known)| &known.text[..]),
            );
            return Err(self.error(
                variant.span,
                format!("`{name}` has no variant `{variant}`"),
                help,
            ));
        };
        Ok(Typed::new(ExprKind::Literal(Value::Variant(found)), Scalar::Enum(id).plain()))
    }
}
