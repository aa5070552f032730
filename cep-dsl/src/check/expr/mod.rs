//! Types expressions.
//!
//! An expression is typed from a [`Scope`], because what a run is sure to have taken depends on
//! where it is read. A `let` is so typed anew at each use.
//!
//! `dispatch` hands each form to [`literals`], [`names`], [`operators`], [`branches`], [`calls`], [`builtins`],
//! [`aggregates`], [`picks`], [`lists`], [`texts`], [`tries`] or [`tables`], which gives it back [`typed`]. [`advice`] words the help of their errors.

mod advice;
mod aggregates;
mod branches;
mod builtins;
mod calls;
mod lists;
mod literals;
mod names;
mod operators;
mod picks;
mod scope;
mod tables;
mod texts;
mod tries;
mod typed;

use super::Context;
use super::settings::Declared;
use super::stages::Stages;
use crate::diagnostic::{Reported, Warning, all};
use crate::limits;
use crate::model::{
    AggregateId, Binding, Expr, Fold, IntType, Over, Param, ParamId, Scalar, Search, SearchId,
    Shown, Table, Zone, ZoneId,
};
use crate::span::Span;
use crate::syntax::ast;
use crate::syntax::too_deep;
use aggregates::Inside;
use names::LetState;
pub use scope::{Reader, Scope};
pub use texts::address_bits;
pub use typed::{Typed, common_type};
#[cfg(feature = "build")]
pub use {builtins::form_of, calls::FORMS};

pub struct Typer<'a, 'b> {
    pub(super) cx: &'a mut Context<'b>,
    pub(super) stages: &'a Stages<'a>,
    declared: &'a Declared<'a>,
    lets: Vec<LetState>,
    /// For each `let`, its different uses.
    bindings: Vec<Vec<Binding>>,
    /// The different aggregates so far, each as its fold, its stage and what it reads.
    aggregates: Table<AggregateId, (Fold, Over, Expr)>,
    searches: Table<SearchId, Search>,
    zones: Table<ZoneId, Zone>,
    kept_lags: std::collections::BTreeSet<u32>,
    /// What the names before `=>` stand for, the outermost first.
    variables: Vec<(String, Typed)>,
    /// How many of those a `let` or an aggregate hides.
    hidden_variables: usize,
    /// For each `?` whose test or value is still being typed, the condition that it finds a value.
    presences: Vec<Expr>,
    scope: Scope,
    inside: Option<Inside>,
    /// The variants that earlier tests have shown. Inside an aggregate, the event in hand is each of
    /// the stage's.
    shown: Vec<Shown>,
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
        let (lets, scope) = (vec![LetState::Unused; declared.lets.len()], Scope::default());
        Self {
            cx,
            stages,
            declared,
            bindings: Vec::from_iter(lets.iter().map(|_| Vec::new())),
            lets,
            aggregates: Table::default(),
            searches: Table::default(),
            zones: Table::default(),
            kept_lags: Default::default(),
            variables: Vec::new(),
            hidden_variables: 0,
            presences: Vec::new(),
            scope,
            inside: None,
            shown: Vec::new(),
            wanted: None,
            depth: 0,
            size: 0,
            refusal: None,
        }
    }

    pub fn condition(&mut self, expr: &ast::Expr, scope: Scope) -> Result<Expr, Reported> {
        self.scope = scope;
        self.boolean(expr)
    }

    pub fn value(&mut self, expr: &ast::Expr, scope: Scope) -> Result<Typed, Reported> {
        self.scope = scope;
        self.enclosed(|typer| typer.check(expr))
    }

    pub fn duration(&mut self, expr: &ast::Expr, scope: Scope) -> Result<Expr, Reported> {
        self.scope = scope;
        let value = self.enclosed(|typer| typer.fit(expr, Scalar::Duration.plain()))?;
        Ok(self.require_present(value, expr)?.expr)
    }

    pub fn emitted(&mut self, expr: &ast::Expr, scope: Scope) -> Result<Expr, Reported> {
        self.scope = scope;
        let typed = self.enclosed(|typer| typer.check_value_or_list(expr))?;
        if typed.is_none() {
            return Err(self.error(
                expr.span,
                "the type of this `none` is unknown",
                "remove this field",
            ));
        }
        Ok(typed.for_output())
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

    /// Gives the uses of the `let`s, and what expressions name by an id. A `let` that nothing uses can still
    /// be wrong.
    pub fn finish(mut self) -> (Vec<Binding>, Table<SearchId, Search>, Table<ZoneId, Zone>) {
        let (searches, zones) =
            (std::mem::take(&mut self.searches), std::mem::take(&mut self.zones));
        let used = self.bindings.iter_mut().flat_map(std::mem::take).collect();
        self.scope = Scope::default();
        for (index, (name, value)) in self.declared.lets.iter().enumerate() {
            if matches!(self.lets[index], LetState::Unused) && self.written_list(value).is_none() {
                self.binding(index, name).ok();
            }
        }
        (used, searches, zones)
    }

    fn error(
        &mut self,
        span: Span,
        message: impl std::fmt::Display,
        help: impl std::fmt::Display,
    ) -> Reported {
        self.cx.diagnostics.error(span, message, help)
    }

    fn warn(&mut self, warning: Warning, span: Span, message: &str, help: &str) {
        if !self.declared.allowed.contains(&warning) {
            self.cx.diagnostics.warn(warning, span, message, help);
        }
    }

    /// Types what has to be a single value.
    fn check(&mut self, expr: &ast::Expr) -> Result<Typed, Reported> {
        let typed = self.check_value_or_list(expr)?;
        if typed.expr.ty.is_list { Err(self.misplaced_list(expr.span)) } else { Ok(typed) }
    }

    fn check_value_or_list(&mut self, expr: &ast::Expr) -> Result<Typed, Reported> {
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
        let known = self.presences.len();
        let mut typed = self.dispatch(expr);
        self.depth -= 1;
        // `!flag?` is false without a flag, so the `?` itself is no test yet.
        let is_test =
            !matches!(expr.kind, ast::ExprKind::Tried(_) | ast::ExprKind::Parenthesized(_));
        if is_test && typed.as_ref().is_ok_and(|it| it.expr.ty == Scalar::Bool.plain()) {
            typed = typed.map(|it| Typed { expr: self.false_if_absent(known, it.expr), ..it });
        }
        typed.inspect(|it| self.cx.types.note(expr.span, it.expr.ty, self.cx.schema))
    }

    fn dispatch(&mut self, expr: &ast::Expr) -> Result<Typed, Reported> {
        use ast::ExprKind::*;
        match &expr.kind {
            Literal(literal) => self.literal(literal, false, expr.span),
            Name(name) => self.name(name),
            Member(stage, field) => self.member(stage, field, expr.span),
            Variant(enumeration, variant) => self.variant(enumeration, variant),
            Call(function, arguments) => self.call(function, arguments, expr.span),
            Parenthesized(inner) => self.check_value_or_list(inner),
            List(_) => Err(self.misplaced_list(expr.span)),
            Lambda(..) => Err(self.error(
                expr.span,
                "only `any` and `all` take `=>`",
                "write it as in `any(list, v => v > 0)`, or compare with `>=`",
            )),
            Subscript(name, keys) => self.subscript(name, keys, expr.span),
            Search(kind, value, texts) => self.search(*kind, value, texts),
            Not(inner) => self.not(inner),
            Tried(inner) => self.tried(inner),
            Negate(inner) => self.negate(inner, expr.span),
            Cast(inner, ty) => self.cast(inner, ty),
            Arithmetic(operator, left, right) => self.arithmetic(*operator, left, right),
            Compare(comparison, left, right) => self.compare(*comparison, left, right),
            In(value, list) => self.membership(value, &self.spliced(list)),
            Among(value, collection) => self.within_collection(value, collection),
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

    /// The field that a window or `lag` is asked for, if the event in hand is sure to have it.
    fn own_field(&self, expr: &Expr) -> Option<&str> {
        let (_, value) = expr.elsewhere().filter(|_| expr.reads_key())?;
        let crate::model::ExprKind::Field(field) = value.kind else { return None };
        (!value.ty.optional && self.cx.event.has(field, None))
            .then(|| &self.cx.event.fields[field].name[..])
    }

    fn require_present(&mut self, typed: Typed, expr: &ast::Expr) -> Result<Typed, Reported> {
        let Some(reason) = &typed.absence else { return Ok(typed) };
        if typed.is_none() {
            return Err(self.error(expr.span, "`none` cannot stand here", "test with `x == none`"));
        }
        let spelling = advice::spelling(expr);
        let subject = spelling.as_ref().map_or("this".to_owned(), |it| format!("`{it}`"));
        let help = advice::for_absence(
            spelling.as_deref().unwrap_or("x"),
            typed.scalar(),
            self.own_field(&typed.expr),
        );
        Err(self.error(expr.span, format!("{subject} may be absent, because {reason}"), help))
    }

    fn boolean(&mut self, expr: &ast::Expr) -> Result<Expr, Reported> {
        let known = self.presences.len();
        let typed = self.check(expr)?;
        if typed.scalar() != Scalar::Bool {
            let message = format!("expected a condition, found {}", self.describe(&typed));
            return Err(self.error(
                expr.span,
                message,
                "compare it with something, as in `x == y` or `x > y`",
            ));
        }
        let condition = self.require_present(typed, expr)?.expr;
        Ok(self.false_if_absent(known, condition))
    }

    fn describe(&self, typed: &Typed) -> String {
        match typed.scalar() {
            _ if typed.is_none() => "`none`".to_owned(),
            Scalar::Int(int) if typed.is_computed || int == IntType::I128 => {
                "an integer".to_owned()
            }
            _ if typed.expr.ty.is_list => {
                format!("the list `{}`", typed.expr.ty.name(self.cx.schema))
            }
            Scalar::Float(_) if typed.adapts => "a float".to_owned(),
            _ => format!("`{}`", typed.expr.ty.name(self.cx.schema)),
        }
    }
}
