//! `&&`, `||`, `if` and `is`. What follows a test of an event's variant can read that one's fields.

use super::Typer;
use super::typed::{Typed, common_type};
use crate::diagnostic::{Reported, all};
use crate::model::{Expr, ExprKind, NodeId, Scalar, VariantId};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::{Comparison, Logic, Name};

impl Typer<'_, '_> {
    /// The variant that the tests before have shown, as [`Shown::stage`](crate::model::Shown) names it.
    pub(super) fn shown_variant(&self, stage: Option<NodeId>) -> Option<VariantId> {
        self.shown.iter().rfind(|shown| shown.stage == stage).map(|shown| shown.variant)
    }

    /// Types what is read only if `test` holds.
    fn given<T>(&mut self, test: &Expr, work: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.shown.len();
        self.shown.extend(test.shows());
        let result = work(self);
        self.shown.truncate(known);
        result
    }

    pub(super) fn logic(&mut self, logic: Logic, terms: &[ast::Expr]) -> Result<Typed, Reported> {
        let known = self.shown.len();
        let terms = all(terms.iter().map(|term| {
            let term = self.boolean(term)?;
            if logic == Logic::And {
                self.shown.extend(term.shows());
            }
            Ok(term)
        }));
        self.shown.truncate(known);
        Ok(Typed::condition(ExprKind::Logic(logic, terms?)))
    }

    pub(super) fn conditional(
        &mut self,
        [test, then, otherwise]: &[ast::Expr; 3],
    ) -> Result<Typed, Reported> {
        let wanted = self.wanted.take();
        let test = self.boolean(test);
        self.wanted = wanted;
        let test = test?;

        let branch = |typer: &mut Self, expr| typer.enclosed(|typer| typer.check(expr));
        let (one, other) =
            (self.given(&test, |typer| branch(typer, then)), branch(self, otherwise));
        let (one, other) = (one?, other?);
        let one = self.given(&test, |typer| typer.adapt(then, one, other.scalar()))?;
        let other = self.adapt(otherwise, other, one.scalar())?;

        let scalar = common_type(&[&one, &other]).ok_or_else(|| {
            let (types, help) = self.mismatch_of(&one, &other);
            self.error(otherwise.span, format!("the branches of this `if` give {types}"), help)
        })?;
        let values = || [&one, &other].into_iter().filter(|branch| !branch.is_none());
        let range = values().map(|it| it.range).reduce(|a, b| a.union(b)).unwrap_or(one.range);
        let is_computed = values().all(|it| it.is_computed || it.scalar() != scalar);
        let adapts = values().all(|it| it.adapts);
        let absence = [&one, &other].into_iter().find_map(|branch| match branch.is_none() {
            true => Some("a branch is `none`".to_owned()),
            false => branch.absence.clone(),
        });
        let [one, other] =
            [one, other].map(|it| it.converted(scalar).lifted(absence.is_some()).expr);
        let ty = one.ty;
        let typed = Typed::new(ExprKind::If(Box::new([test, one, other])), ty);
        Ok(Typed { range, is_computed, adapts, absence, ..typed })
    }

    pub(super) fn is(
        &mut self,
        subject: Option<&ast::Expr>,
        variant: &Name,
        span: Span,
    ) -> Result<Typed, Reported> {
        let test = |typer: &mut Self| {
            Ok(Typed::condition(ExprKind::IsVariant(typer.cx.variant(variant)?)))
        };
        let Some(subject) = subject else {
            self.refuse_in_aggregate("`is` without a stage", span)?;
            self.require(super::scope::Readable::EventInHand, span)?;
            return test(self);
        };
        let is_of_event = self.cx.event.variants.find(|it| it.name.text == variant.text).is_some();
        match &subject.kind {
            ast::ExprKind::Not(_) => {
                let message = "`!` binds more tightly than `is`";
                Err(self.error(subject.span, message, format!("write `!(x is {variant})`")))
            }
            ast::ExprKind::Name(name)
                if self.names_events(name) && (is_of_event || !self.is_value(name)) =>
            {
                let spelling = format!(" is {variant}");
                let over = self.over(name)?;
                let taken = self.of_stage((name, over), (&spelling, span), test)?;
                Ok(match taken.expr.ty.optional {
                    true => Typed::condition(ExprKind::OrElse(
                        Box::new(taken.expr),
                        Box::new(Expr::truth(false)),
                    )),
                    false => taken,
                })
            }
            _ => self.is_of_enum(subject, variant),
        }
    }

    fn is_of_enum(&mut self, subject: &ast::Expr, variant: &Name) -> Result<Typed, Reported> {
        let value = self.check(subject)?;
        let Scalar::Enum(id) = value.scalar() else {
            let message =
                format!("`is` tests an event or an enum, but this is {}", self.describe(&value));
            return Err(self.error(
                subject.span,
                message,
                "compare with `==`; the absent value is `none`",
            ));
        };
        let wanted = self.variant_of(id, variant)?.lifted(value.expr.ty.optional);
        Ok(Typed::condition(ExprKind::Compare(
            Comparison::Equal,
            Box::new(value.expr),
            Box::new(wanted.expr),
        )))
    }
}
