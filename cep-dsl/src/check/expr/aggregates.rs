//! Values over the events that a stage has taken.

use super::Typer;
use super::typed::Typed;
use crate::diagnostic::Reported;
use crate::model::{
    Aggregate, Expr, ExprKind, Fold, IntRange, IntType, NodeId, Scalar, Value, VariantId,
};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::Name;

/// The runtime stores no more events than this, which bounds counts and sums.
const MOST_EVENTS: u64 = 1 << 30;

/// The aggregate whose argument is being typed.
pub(super) struct Inside {
    function: String,
    /// The first that the argument names.
    pub(super) stage: Option<NodeId>,
}

/// A value as it is read from each event of a stage.
pub(super) struct Each {
    pub(super) stage: NodeId,
    pub(super) value: Typed,
}

impl Typer<'_, '_> {
    /// Equal aggregates get the same id, so that a run keeps one total for them all.
    fn aggregate(&mut self, fold: Fold, stage: NodeId, value: &Expr) -> ExprKind {
        let known = self.aggregates.find(|it| (it.0, it.1, &it.2) == (fold, stage, value));
        let id = known.unwrap_or_else(|| self.aggregates.push((fold, stage, value.clone())));
        ExprKind::Aggregate(Aggregate { id, fold, stage, value: Box::new(value.clone()) })
    }

    /// Types the argument of `function`, in which `stage.field` reads each of the stage's events.
    pub(super) fn each(&mut self, function: &str, argument: &ast::Expr) -> Result<Each, Reported> {
        self.refuse_in_aggregate(&format!("`{function}`"), argument.span)?;
        self.inside = Some(Inside { function: function.to_owned(), stage: None });
        let outer = (std::mem::take(&mut self.shown), self.wanted.take());
        let value = self.check(argument);
        (self.shown, self.wanted) = outer;
        let (stage, value) = (self.inside.take().and_then(|inside| inside.stage), value?);
        let stage = stage.ok_or_else(|| {
            let message = format!("`{function}` needs a stage to go over");
            self.error(argument.span, message, format!("write `{function}(stage.field)`"))
        })?;
        Ok(Each { stage, value })
    }

    /// Inside an aggregate, refuses what reads another event than those of its stage.
    pub(super) fn refuse_in_aggregate(&mut self, what: &str, span: Span) -> Result<(), Reported> {
        let Some(Inside { function, .. }) = &self.inside else { return Ok(()) };
        let message =
            format!("{what} cannot stand inside `{function}`, which reads the events of one stage");
        Err(self.error(
            span,
            message,
            "read each of them as `stage.field`, and keep all else outside",
        ))
    }

    /// Types what `read` gives for an event of a stage: each one inside an aggregate, or else its
    /// only one. `spelling` follows the stage's name.
    pub(super) fn of_stage(
        &mut self,
        (name, stage): (&Name, NodeId),
        (spelling, span): (&str, Span),
        read: impl FnOnce(&mut Self) -> Result<Typed, Reported>,
    ) -> Result<Typed, Reported> {
        let Some(inside) = &mut self.inside else {
            // A `let` that nothing uses may be meant for an aggregate.
            if self.stages.outline.takes_many(stage) && !self.scope.variants.is_empty() {
                let help = format!(
                    "say which, as in `first({name}{spelling})` or `last({name}{spelling})`"
                );
                return Err(self.error(span, format!("`{name}` can take several events"), help));
            }
            self.earlier_stage(name)?;
            let value = read(self)?;
            return Ok(self.picked(Fold::Last, Each { stage, value }));
        };
        if *inside.stage.get_or_insert(stage) != stage {
            self.refuse_in_aggregate(&format!("the second stage `{name}`"), name.span)?;
        }
        self.earlier_stage(name)?;
        read(self)
    }

    pub(super) fn member(
        &mut self,
        stage: &Name,
        field: &Name,
        span: Span,
    ) -> Result<Typed, Reported> {
        if self.is_field(stage) && !self.is_stage(stage) {
            let help = format!(
                "declare a nested field in the event, as in `{field}: T = {stage}.{field}`"
            );
            return Err(self.cx.unknown(stage, format!("`{stage}` is a field, not a stage"), help));
        }
        let id = self.stages.taker(stage, self.cx)?;
        if let Some(variant) =
            self.shown_variant(Some(id)).filter(|_| !self.stages.outline.takes_many(id))
        {
            return self.field_of_shown(id, variant, field);
        }
        self.of_stage((stage, id), (&format!(".{field}"), span), |typer| {
            typer.stages.unknown_variants.get(&id).map_or(Ok(()), |&reported| Err(reported))?;
            let variant = typer.shown_variant(None).filter(|_| typer.inside.is_some());
            let variant = variant.or(typer.stages.outline.variant(id));
            let field = typer.cx.field(field, &[variant], &[])?;
            Ok(typer.field_value(ExprKind::Field(field), field))
        })
    }

    /// A run keeps the field when the stage takes its event, which may then be of any variant.
    fn field_of_shown(
        &mut self,
        stage: NodeId,
        variant: VariantId,
        field: &Name,
    ) -> Result<Typed, Reported> {
        let id = self.cx.field(field, &[Some(variant)], &[])?;
        let field = self.field_value(ExprKind::Field(id), id);
        let ty = field.scalar().optional();
        let value = if self.cx.event.has(id, self.stages.outline.variant(stage)) {
            field.expr.clone()
        } else {
            let test = Typed::condition(ExprKind::IsVariant(variant)).expr;
            let absent = Expr { kind: ExprKind::Literal(Value::Absent), ty };
            Expr {
                kind: ExprKind::If(Box::new([test, field.clone().lifted(true).expr, absent])),
                ty,
            }
        };
        let kind = self.aggregate(Fold::Last, stage, &value);
        let kept = Typed { absence: field.absence, ..Typed::new(kind, ty) };
        Ok(if field.expr.ty.optional { kept } else { kept.sure() })
    }

    /// An aggregate whose value is that of one of the events.
    pub(super) fn pick(&mut self, fold: Fold, argument: &ast::Expr) -> Result<Typed, Reported> {
        let each = self.each(fold.name(), argument)?;
        if matches!(fold, Fold::Min | Fold::Max) && !each.value.scalar().is_ordered() {
            return Err(self.error(argument.span, "an enum has no order", "use `first` or `last`"));
        }
        Ok(self.picked(fold, each))
    }

    fn picked(&mut self, fold: Fold, each: Each) -> Typed {
        let Typed { range, is_computed, .. } = each.value;
        let value = Typed::new(
            self.aggregate(fold, each.stage, &each.value.expr),
            each.value.scalar().plain(),
        );
        self.absent_without_events(Typed { range, is_computed, ..value }, each)
    }

    /// Leaves it the type `T` where there surely is a value.
    fn absent_without_events(&self, aggregate: Typed, each: Each) -> Typed {
        match each.value.absence.or_else(|| self.emptiness(each.stage)) {
            Some(reason) => aggregate.or_absent(reason),
            None => aggregate.or_absent(String::new()).sure(),
        }
    }

    fn event_counts(&self, stage: NodeId) -> IntRange {
        let most = self.stages.outline.most_events(stage).unwrap_or(MOST_EVENTS).min(MOST_EVENTS);
        IntRange { least: 0, greatest: most.into() }
    }

    fn counted(&mut self, fold: Fold, each: &Each) -> Typed {
        Typed::computed(
            self.aggregate(fold, each.stage, &each.value.expr),
            IntType::I64,
            self.event_counts(each.stage),
        )
    }

    fn events(&mut self, stage: NodeId) -> Typed {
        let value = Typed::condition(ExprKind::Literal(Value::Bool(true)));
        self.counted(Fold::Count, &Each { stage, value })
    }

    pub(super) fn count(&mut self, stage: &Name, span: Span) -> Result<Typed, Reported> {
        self.refuse_in_aggregate("`count`", span)?;
        self.earlier_stage(stage).map(|stage| self.events(stage))
    }

    pub(super) fn distinct(&mut self, argument: &ast::Expr) -> Result<Typed, Reported> {
        self.each("distinct", argument).map(|each| self.counted(Fold::Distinct, &each))
    }

    fn total(&mut self, stage: NodeId, value: Typed) -> Typed {
        let range = value.range.combine(self.event_counts(stage), i128::saturating_mul);
        let is_float = matches!(value.scalar(), Scalar::Float(_));
        let scalar = if is_float { value.scalar() } else { Scalar::Int(range.working_type()) };
        let kind = self.aggregate(Fold::Sum, stage, &value.converted(scalar).expr);
        Typed { range, is_computed: !is_float, ..Typed::new(kind, scalar.plain()) }
    }

    fn not_summable(&mut self, function: &str, span: Span, value: &Typed) -> Reported {
        let message = format!("`{function}` cannot take {}", self.describe(value));
        let help = match value.scalar() {
            Scalar::Bool => "turn a condition into a number with `if c { 1 } else { 0 }`",
            Scalar::Duration => "turn a duration into a number with `seconds` or `millis`",
            _ => "use a field that is a number, or `count(stage)`",
        };
        self.error(span, message, help)
    }

    pub(super) fn sum(&mut self, argument: &ast::Expr) -> Result<Typed, Reported> {
        let Each { stage, value } = self.each("sum", argument)?;
        match value.scalar() {
            Scalar::Int(_) | Scalar::Float(_) => Ok(self.total(stage, value)),
            Scalar::Duration => Ok(Typed {
                is_computed: false,
                ..self.total(stage, value).converted(Scalar::Duration)
            }),
            _ => Err(self.not_summable("sum", argument.span, &value)),
        }
    }

    pub(super) fn mean(&mut self, argument: &ast::Expr) -> Result<Typed, Reported> {
        let each = self.each("avg", argument)?;
        let summed = match each.value.scalar() {
            Scalar::Int(_) => each.value.clone(),
            Scalar::Float(_) => each.value.clone().converted(Scalar::F64),
            _ => return Err(self.not_summable("avg", argument.span, &each.value)),
        };
        let count = match each.value.expr.ty.optional {
            true => self.counted(Fold::Count, &each),
            false => self.events(each.stage),
        };
        let [sum, count]: [Box<Expr>; 2] =
            [self.total(each.stage, summed), count].map(|it| Box::new(it.expr));
        let mean = Typed::new(ExprKind::Mean(sum, count), Scalar::F64.plain());
        Ok(self.absent_without_events(mean, each))
    }
}
