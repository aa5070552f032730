//! Values of one earlier event: `first` and `last` with their offsets, `lag`, and a whole event.

use super::Typer;
use super::aggregates::Each;
use super::scope::{Readable, Reader};
use super::typed::Typed;
use crate::diagnostic::Reported;
use crate::limits;
use crate::model::{EventId, Expr, ExprKind, Fold, NodeId, Over, Pick, Scalar, Value, VariantId};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::{Logic, Name};

impl Typer<'_, '_> {
    /// Its type is optional unless it is a list, and the caller says why.
    pub(super) fn at(pick: Pick, value: Typed) -> Typed {
        let ty = crate::model::Type { optional: !value.expr.ty.is_list, ..value.expr.ty };
        let Typed { range, is_computed, .. } = value;
        Typed { range, is_computed, ..Typed::new(ExprKind::At(pick, value.expr.into()), ty) }
    }

    fn offset(&mut self, expr: &ast::Expr, least: u32) -> Result<u32, Reported> {
        let number = match self.check(expr)?.expr {
            Expr { kind: ExprKind::Literal(Value::Int(number)), ty }
                if matches!(ty.scalar, Scalar::Int(_)) =>
            {
                number.try_into().ok()
            }
            _ => None,
        };
        number.filter(|it| (least..=limits::OFFSET).contains(it)).ok_or_else(|| {
            let message = format!("expected a whole number from {least} to {}", limits::OFFSET);
            self.error(expr.span, message, "write it in digits, or as a `const`; `first` and `last` count from 0, and `lag` from 1")
        })
    }

    /// `first` or `last`.
    pub(super) fn end(
        &mut self,
        fold: Fold,
        argument: &ast::Expr,
        offset: Option<&ast::Expr>,
    ) -> Result<Typed, Reported> {
        let each = self.each_value_or_list(fold.name(), argument);
        match (offset.map_or(Ok(0), |it| self.offset(it, 0))?, each?) {
            (0, each) => Ok(self.picked(fold, each)),
            (number, each) => Ok(self.nth(each, fold == Fold::Last, number)),
        }
    }

    pub(super) fn nth(&mut self, each: Each, from_last: bool, number: u32) -> Typed {
        let value = Self::at(Pick::Nth { over: each.over, from_last, number }, each.value.clone());
        match each.over {
            _ if value.expr.ty.is_list => value,
            Over::Subset(subset) if number > 0 => value.or_absent(format!(
                "`{}` may have too few events",
                self.stages.outline.subsets[subset].name
            )),
            Over::Stage(stage) if number > 0 && !self.has_more_than(stage, number) => value
                .or_absent(format!(
                    "`{}` may have taken too few events",
                    self.stages.outline.name(stage)
                )),
            _ => self.absent_without_events(value, each),
        }
    }

    /// Whether a stage that has taken any event has surely taken more than so many.
    fn has_more_than(&self, stage: NodeId, number: u32) -> bool {
        let nodes = &self.stages.outline.nodes;
        let is_left = match (self.scope.reader, self.scope.node) {
            (Reader::Condition, Some(node)) => node > stage && !nodes[node].link.is_negation(),
            (reader, _) => reader == Reader::Match,
        };
        is_left
            && nodes[stage].parent.is_none()
            && nodes[stage].repeat.is_some_and(|it| u32::from(it.least.literal) > number)
    }

    pub(super) fn lag(
        &mut self,
        field: &Name,
        offset: Option<&ast::Expr>,
        span: Span,
    ) -> Result<Typed, Reported> {
        self.refuse_in_aggregate("`lag`", span)?;
        self.require(Readable::Recent, span)?;
        let (id, number) =
            (self.field_in_hand(field, &[])?, offset.map_or(Ok(1), |it| self.offset(it, 1))?);
        let mut value = self.field_value(ExprKind::Field(id), id);
        // The earlier event can be of any variant.
        if let Some(test) = self.has_fields(std::slice::from_ref(&value.expr), None) {
            if value.expr.ty.is_list {
                let message =
                    format!("not every event that can be read here has the field `{field}`");
                return Err(self.error(
                    field.span,
                    message,
                    "keep those that have in a window, and read its `last`",
                ));
            }
            let present = value.clone().lifted(true).expr;
            let (ty, absent) =
                (present.ty, Expr { kind: ExprKind::Literal(Value::Absent), ty: present.ty });
            value.expr = Expr { kind: ExprKind::If([test, present, absent].into()), ty };
        }
        // A run that is put off tries its conditions when the key has had further events.
        let is_kept = matches!(self.scope.reader, Reader::Match | Reader::Timeout)
            || self.stages.outline.prefers();
        if is_kept {
            self.keep_lag(number, span)?;
        }
        let value =
            Self::at(if is_kept { Pick::KeptLag(number) } else { Pick::Lag(number) }, value);
        Ok(value.absent_because(|| "the key may have had no such event".to_owned()))
    }

    fn keep_lag(&mut self, offset: u32, span: Span) -> Result<(), Reported> {
        if self.kept_lags.insert(offset) && self.kept_lags.len() > limits::KEPT_LAGS {
            let message = format!(
                "the runs have to keep more different `lag`s than the limit of {}",
                limits::KEPT_LAGS
            );
            return Err(self.error(span, message, "use a window and `collect`"));
        }
        Ok(())
    }

    /// `lag` from an event that the run has taken.
    pub(super) fn lag_of(
        &mut self,
        argument: &ast::Expr,
        offset: Option<&ast::Expr>,
        span: Span,
    ) -> Result<Typed, Reported> {
        self.refuse_in_aggregate("`lag`", span)?;
        self.require(Readable::Recent, span)?;
        let (from, offset) =
            (self.check(argument)?.expr, offset.map_or(Ok(1), |it| self.offset(it, 1))?);
        let from = if let ExprKind::Sure(inner) = from.kind { *inner } else { from };
        let picked = match &from.kind {
            ExprKind::Aggregate(it) if matches!(it.fold, Fold::First | Fold::Last) => {
                Some((it.over, it.fold == Fold::Last, 0, &it.value))
            }
            ExprKind::At(Pick::Nth { over, from_last, number }, value)
                if from.of_stages().is_some() =>
            {
                Some((*over, *from_last, *number, value))
            }
            _ => None,
        };
        let Some((over, from_last, number, &ExprKind::Field(field))) =
            picked.map(|it| (it.0, it.1, it.2, &it.3.kind))
        else {
            let help =
                "write `lag(field)`, or as in `lag(stage.field)` or `lag(first(stage.field), 2)`";
            return Err(self.error(argument.span, "`lag` takes one field of one event", help));
        };
        if !self.cx.event.has(field, None) {
            let message = "the earlier event can be of a variant that lacks this field";
            return Err(self.error(argument.span, message, "read a field that all variants have"));
        }
        self.keep_lag(offset, span)?;
        let value = Self::at(
            Pick::LagOf { over, from_last, number, offset },
            self.field_value(ExprKind::Field(field), field),
        );
        Ok(value.absent_because(|| "the key may have had no such event".to_owned()))
    }

    /// The test that an event's variant has the fields that some values read, unless all have. `known`
    /// is a variant for which the values have been typed.
    pub(in crate::check) fn has_fields(
        &self,
        values: &[Expr],
        known: Option<VariantId>,
    ) -> Option<Expr> {
        let event = self.cx.event;
        let has_all = |variant| {
            let mut parts = values.iter().flat_map(Expr::parts);
            parts.all(|part| !matches!(part.kind, ExprKind::Field(id) if !event.has(id, variant)))
        };
        let variants = event
            .variants
            .iter()
            .map(|(id, _)| id)
            .filter(|&id| Some(id) == known || has_all(Some(id)));
        let tests = variants.map(|id| Typed::condition(ExprKind::IsVariant(id)).expr);
        Expr::join(Logic::Or, tests.collect()).filter(|_| !has_all(None))
    }

    /// The argument of an `extern fn` that takes an event: `event`, or the name of a stage.
    pub(super) fn whole_event(&mut self, expr: &ast::Expr, id: EventId) -> Result<Typed, Reported> {
        let whole = Typed::new(ExprKind::WholeEvent, Scalar::Event(id).plain());
        let (wanted, own) = (&self.cx.schema.events[id].header.name, &self.cx.event.header.name);
        match &expr.kind {
            _ if wanted.text != own.text => Err(self.error(
                expr.span,
                format!("expected `{wanted}`, but the pattern is on `{own}`"),
                "declare the function for that event",
            )),
            ast::ExprKind::Name(name) if self.names_events(name) => {
                let over = self.over(name)?;
                let value = self.of_stage((name, over), ("", expr.span), |_| Ok(whole))?;
                self.require_present(value, expr)
            }
            ast::ExprKind::Name(name) if ["event", "self"].contains(&&name.text[..]) => {
                self.refuse_in_aggregate("the event in hand", expr.span)?;
                self.require(Readable::EventInHand, expr.span).map(|()| whole)
            }
            _ => Err(self.error(
                expr.span,
                format!("expected a whole `{wanted}`"),
                "write `event` for the one in hand, or the name of a stage",
            )),
        }
    }
}
