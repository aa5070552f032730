//! Lists: those that are written out, fields that are lists, and `collect`.

use super::Typer;
use super::names::LetState;
use super::scope::Reader;
use super::typed::Typed;
use crate::diagnostic::{Reported, all};
use crate::model::{Expr, ExprKind, IntRange, IntType, Quantifier, Variable};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::Logic;

impl<'a, 'b> Typer<'a, 'b> {
    pub(super) fn misplaced_list(&mut self, span: Span) -> Reported {
        self.error(
            span,
            "expected one value, found a list",
            "write `x in list`, `len(list)`, or as in `any(list, v => v > 0)`",
        )
    }

    /// What an expression is written as, behind the name of a constant or of a `let`.
    pub(super) fn written<'x>(&self, expr: &'x ast::Expr) -> &'x ast::Expr
    where
        'a: 'x,
    {
        let ast::ExprKind::Name(name) = &expr.kind else { return expr };
        let binding = self.declared.lets.iter().find(|it| it.0.text == name.text).map(|it| it.1);
        binding.or(self.cx.constant(name)).filter(|_| self.variable(name).is_none()).unwrap_or(expr)
    }

    /// The members of a list that is written out, here or under a name.
    pub(super) fn written_list<'x>(&self, expr: &'x ast::Expr) -> Option<Vec<&'x ast::Expr>>
    where
        'a: 'x,
    {
        let ast::ExprKind::List(members) = &self.written(expr).kind else { return None };
        Some(self.spliced(members))
    }

    /// Members, with those of each named list among them in its place.
    pub(super) fn spliced<'x>(&self, members: &'x [ast::Expr]) -> Vec<&'x ast::Expr>
    where
        'a: 'x,
    {
        let splice = |member| match &self.written(member).kind {
            ast::ExprKind::List(inner) => &inner[..],
            _ => std::slice::from_ref(member),
        };
        members.iter().flat_map(splice).collect()
    }

    /// `value in collection`, for all but a list in brackets.
    pub(super) fn within_collection(
        &mut self,
        value: &ast::Expr,
        collection: &ast::Expr,
    ) -> Result<Typed, Reported> {
        if let Some(members) = self.written_list(collection) {
            return self.membership(value, &members);
        }
        match &self.written(collection).kind {
            ast::ExprKind::Subscript(name, networks) if self.is_cidr(name) => {
                self.in_networks(value, networks)
            }
            ast::ExprKind::Name(name) if self.table(name).is_some() => self.in_table(value, name),
            _ if self.goes_over_events(collection) => self.among(value, collection),
            _ => {
                let (sought, list) = (self.check(value), self.list(collection));
                self.quantified(Quantifier::Any, list?, None, |typer, element| {
                    typer.equals(value, sought?, element, collection.span)
                })
            }
        }
    }

    /// Whether what stands after `in` is read from each event of a stage or window.
    fn goes_over_events(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            ast::ExprKind::Member(_, field) => !self
                .cx
                .event
                .fields
                .values()
                .iter()
                .any(|it| it.name == field.text && it.ty.is_list),
            ast::ExprKind::Call(name, _) => {
                !["first", "last", "prev", "lag", "collect"].contains(&&name.text[..])
            }
            ast::ExprKind::Name(name) => {
                let binding = self
                    .declared
                    .lets
                    .iter()
                    .zip(&self.lets)
                    .find(|(it, _)| it.0.text == name.text);
                binding.is_some_and(|((_, value), state)| {
                    !matches!(
                        (&value.kind, state),
                        (ast::ExprKind::Name(_), _) | (_, LetState::Circular(_))
                    ) && self.goes_over_events(value)
                })
            }
            _ => true,
        }
    }

    /// Types a field that is a list.
    pub(super) fn list(&mut self, expr: &ast::Expr) -> Result<Typed, Reported> {
        let typed = self.check_value_or_list(expr)?;
        self.require_list(typed, expr.span)
    }

    pub(super) fn require_list(&mut self, typed: Typed, span: Span) -> Result<Typed, Reported> {
        if matches!(typed.expr.kind, ExprKind::Collect(..)) {
            Err(self.error(
                span,
                "`collect` can only be a whole field of `emit`",
                "write `x in stage.field` or `count(stage)`",
            ))
        } else if typed.expr.ty.is_list {
            Ok(typed)
        } else {
            let message = format!("expected a list, found {}", self.describe(&typed));
            Err(self.error(span, message, "write the values as in `[1, 2]`, or name a list or a table; for a part of a text, use `contains`"))
        }
    }

    /// `test` is given what stands for each element.
    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        list: Typed,
        name: Option<&str>,
        test: impl FnOnce(&mut Self, Typed) -> Result<Expr, Reported>,
    ) -> Result<Typed, Reported> {
        let variable = Variable { name: name.map(str::to_owned), depth: self.variables.len() };
        let test =
            test(self, Typed::new(ExprKind::Variable(variable.clone()), list.scalar().plain()))?;
        Ok(Typed::condition(ExprKind::Quantified(
            quantifier,
            list.expr.into(),
            variable,
            test.into(),
        )))
    }

    /// `any(list, name => test)` or `all`. Over a written list it is a chain of `||` or `&&`.
    pub(super) fn for_elements(
        &mut self,
        quantifier: Quantifier,
        list: &ast::Expr,
        (name, test): (&str, &ast::Expr),
    ) -> Result<Typed, Reported> {
        let bound = |typer: &mut Self, element| {
            typer.variables.push((name.to_owned(), element));
            let test = typer.boolean(test);
            typer.variables.pop();
            test
        };
        let Some(members) = self.written_list(list) else {
            let list = self.list(list)?;
            return self.quantified(quantifier, list, Some(name), bound);
        };
        let terms = all(members
            .into_iter()
            .map(|member| self.check(member).and_then(|it| bound(self, it))))?;
        let logic = if quantifier == Quantifier::Any { Logic::Or } else { Logic::And };
        Ok(Typed::condition(
            Expr::join(logic, terms).unwrap_or(Expr::truth(logic == Logic::And)).kind,
        ))
    }

    pub(super) fn length(&mut self, list: Typed, span: Span) -> Result<Typed, Reported> {
        let (list, range) =
            (self.require_list(list, span)?, IntRange { least: 0, greatest: i64::MAX.into() });
        Ok(Typed::computed(ExprKind::Length(list.expr.into()), IntType::I64, range))
    }

    pub(super) fn collect(&mut self, argument: &ast::Expr, span: Span) -> Result<Typed, Reported> {
        let each = self.each("collect", argument)?;
        if !matches!(self.scope.reader, Reader::Match | Reader::Timeout)
            && !self.scope.variants.is_empty()
        {
            return Err(self.error(
                span,
                "`collect` can only be a whole field of `emit`",
                "write `x in stage.field` or `count(stage)`",
            ));
        }
        let value = each.value.for_output();
        let ty = value.ty.scalar.list();
        Ok(Typed::new(ExprKind::Collect(each.over, value.into()), ty))
    }
}
