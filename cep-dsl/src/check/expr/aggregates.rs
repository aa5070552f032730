//! Values over the events that a stage has taken, or that are in a window.

use super::Typer;
use super::scope::{Readable, Reader};
use super::typed::Typed;
use crate::diagnostic::{Reported, all, suggest};
use crate::model::{
    Aggregate, Expr, ExprKind, Fold, Id, IntRange, IntType, NodeId, Over, Pick, Scalar, SubsetId,
    Value, VariantId, WindowAggregate, WindowId,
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
    pub(super) over: Option<Over>,
}

/// A value as it is read from each event of a stage or window.
pub(super) struct Each {
    pub(super) over: Over,
    pub(super) value: Typed,
}

impl Typer<'_, '_> {
    /// Equal aggregates get the same id, so that a run keeps one total for them all.
    fn aggregate(&mut self, fold: Fold, over: Over, value: &Expr) -> ExprKind {
        if let Over::Window(window) = over {
            return ExprKind::Windowed(WindowAggregate {
                window,
                fold,
                value: value.clone().into(),
            });
        }
        let known = self.aggregates.find(|it| (it.0, it.1, &it.2) == (fold, over, value));
        let id = known.unwrap_or_else(|| self.aggregates.push((fold, over, value.clone())));
        ExprKind::Aggregate(Aggregate { id, fold, over, value: Box::new(value.clone()) })
    }

    pub(super) fn window(&self, name: &Name) -> Option<WindowId> {
        self.declared
            .windows
            .iter()
            .position(|it| it.written.name.text == name.text)
            .map(WindowId::new)
    }

    /// A stage or a window of the name `run` hides that subset.
    pub(super) fn subset(&self, name: &Name) -> Option<SubsetId> {
        let is_hidden = self.is_stage(name) || self.window(name).is_some();
        self.stages.outline.subsets.find(|it| it.name == name.text).filter(|_| !is_hidden)
    }

    /// Whether a name stands for some events.
    pub(super) fn names_events(&self, name: &Name) -> bool {
        self.is_stage(name)
            || self.window(name).is_some()
            || (self.subset(name).is_some() && !self.is_value(name))
    }

    /// A window, a subset, or a stage that takes events.
    pub(super) fn over(&mut self, name: &Name) -> Result<Over, Reported> {
        if let Some(subset) = self.subset(name) {
            return Ok(Over::Subset(subset));
        }
        let windows = self.declared.windows.iter().map(|it| &it.written.name.text[..]);
        let (message, help) = match self.window(name) {
            Some(window) => return Ok(Over::Window(window)),
            None if self.is_stage(name) => {
                return self.stages.taker(name, self.cx).map(Over::Stage);
            }
            None if self.scope.reader == Reader::Key => (
                format!("a key cannot look inside `{name}`"),
                format!("declare a nested field in the event, as in `f: T = {name}.f`"),
            ),
            None if windows.len() == 0 => return self.stages.taker(name, self.cx).map(Over::Stage),
            None => {
                let stages = self.stages.outline.takers().map(|(_, stage)| &stage.name.text[..]);
                (
                    format!("unknown stage or window `{name}`"),
                    suggest(&name.text, "names", stages.chain(windows)),
                )
            }
        };
        self.cx.explained(name).map_or(Ok(()), Err)?;
        Err(self.cx.unknown(name, message, help))
    }

    /// The same, if it can be read here.
    fn readable(&mut self, name: &Name) -> Result<Over, Reported> {
        if let Some(subset) = self.subset(name) {
            return self.require(Readable::Run, name.span).map(|()| Over::Subset(subset));
        }
        match self.window(name) {
            Some(window) => {
                self.require(Readable::Recent, name.span).map(|()| Over::Window(window))
            }
            None => self.earlier_stage(name).map(Over::Stage),
        }
    }

    /// Types the argument of `function`, in which `stage.field` reads each of the stage's events.
    pub(super) fn each(&mut self, function: &str, argument: &ast::Expr) -> Result<Each, Reported> {
        let each = self.each_value_or_list(function, argument)?;
        if each.value.expr.ty.is_list { Err(self.misplaced_list(argument.span)) } else { Ok(each) }
    }

    pub(super) fn each_value_or_list(
        &mut self,
        function: &str,
        argument: &ast::Expr,
    ) -> Result<Each, Reported> {
        self.refuse_in_aggregate(&format!("`{function}`"), argument.span)?;
        self.inside = Some(Inside { function: function.to_owned(), over: None });
        let outer = (std::mem::take(&mut self.shown), self.wanted.take());
        let value = self
            .without_variables(|typer| typer.enclosed(|typer| typer.check_value_or_list(argument)));
        (self.shown, self.wanted) = outer;
        let (over, value) = (self.inside.take().and_then(|inside| inside.over), value?);
        let over = over.ok_or_else(|| {
            let message = format!("`{function}` needs a stage or a window to go over");
            self.error(argument.span, message, format!("write `{function}(stage.field)`"))
        })?;
        Ok(Each { over, value })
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
        (name, over): (&Name, Over),
        (spelling, span): (&str, Span),
        read: impl FnOnce(&mut Self) -> Result<Typed, Reported>,
    ) -> Result<Typed, Reported> {
        let Some(inside) = &mut self.inside else {
            // A `let` that nothing uses may be meant for an aggregate.
            if self.holds_many(over) && !self.scope.variants.is_empty() {
                let help = format!(
                    "say which, as in `first({name}{spelling})` or `last({name}{spelling})`"
                );
                let verb = if let Over::Window(_) = over { "hold" } else { "take" };
                return Err(self.error(span, format!("`{name}` can {verb} several events"), help));
            }
            self.readable(name)?;
            let value = read(self)?;
            return Ok(self.picked(Fold::Last, Each { over, value }));
        };
        if *inside.over.get_or_insert(over) != over {
            self.refuse_in_aggregate(&format!("the second stage `{name}`"), name.span)?;
        }
        self.readable(name)?;
        read(self)
    }

    pub(super) fn holds_many(&self, over: Over) -> bool {
        !matches!(over, Over::Stage(stage) if !self.stages.outline.takes_many(stage))
    }

    pub(super) fn member(
        &mut self,
        stage: &Name,
        field: &Name,
        span: Span,
    ) -> Result<Typed, Reported> {
        if self.is_field(stage) && !self.names_events(stage) {
            let help = format!(
                "declare a nested field in the event, as in `{field}: T = {stage}.{field}`"
            );
            return Err(self.cx.unknown(stage, format!("`{stage}` is a field, not a stage"), help));
        }
        let over = self.over(stage)?;
        if let Over::Stage(id) = over
            && !self.holds_many(over)
            && let Some(variant) = self.shown_variant(Some(id))
        {
            return self.field_of_shown(id, variant, field);
        }
        self.of_stage((stage, over), (&format!(".{field}"), span), |typer| {
            let (stages, outline) = (typer.stages, &typer.stages.outline);
            let variant_of = |id| {
                stages.unknown_variants.get(id).map_or(Ok(outline.variant(*id)), |&it| Err(it))
            };
            let own = match over {
                Over::Window(id) => vec![typer.declared.windows[id.index()].variant?],
                _ => all(outline.stages_of(&over).iter().map(variant_of))?,
            };
            let shown = typer.shown_variant(None).filter(|_| typer.inside.is_some());
            let field = typer.cx.field(field, &shown.map_or(own, |it| vec![Some(it)]), &[])?;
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
        if field.expr.ty.is_list {
            return Ok(Self::at(
                Pick::Nth { over: Over::Stage(stage), from_last: true, number: 0 },
                field,
            ));
        }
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
        let kind = self.aggregate(Fold::Last, Over::Stage(stage), &value);
        let kept = Typed { absence: field.absence, ..Typed::new(kind, ty) };
        Ok(if field.expr.ty.optional { kept } else { kept.sure() })
    }

    /// `min` or `max`.
    pub(super) fn extreme(&mut self, fold: Fold, argument: &ast::Expr) -> Result<Typed, Reported> {
        let each = self.each(fold.name(), argument)?;
        if !each.value.scalar().is_ordered() {
            return Err(self.unordered(
                argument.span,
                each.value.scalar(),
                "use `first` or `last`",
            ));
        }
        Ok(self.picked(fold, each))
    }

    /// An aggregate whose value is that of one of the events.
    pub(super) fn picked(&mut self, fold: Fold, each: Each) -> Typed {
        let is_kept = !matches!(each.over, Over::Window(_))
            && !each.value.expr.ty.is_list
            && !matches!(each.value.scalar(), Scalar::Event(_));
        if !is_kept && matches!(fold, Fold::First | Fold::Last) {
            return self.nth(each, fold == Fold::Last, 0);
        }
        let Typed { range, is_computed, .. } = each.value;
        let value = Typed::new(
            self.aggregate(fold, each.over, &each.value.expr),
            each.value.scalar().plain(),
        );
        self.absent_without_events(Typed { range, is_computed, ..value }, each)
    }

    /// Leaves it the type `T` where there surely is a value.
    pub(super) fn absent_without_events(&self, aggregate: Typed, each: Each) -> Typed {
        match each.value.absence.or_else(|| self.emptiness_of(each.over)) {
            Some(reason) => aggregate.or_absent(reason),
            None => aggregate.or_absent(String::new()).sure(),
        }
    }

    fn emptiness_of(&self, over: Over) -> Option<String> {
        match over {
            Over::Stage(stage) => self.emptiness(stage),
            Over::Subset(subset) => self.emptiness_of_subset(subset),
            Over::Window(id) => Some(format!(
                "the window `{}` may be empty",
                self.declared.windows[id.index()].written.name
            )),
        }
    }

    fn event_counts(&self, over: Over) -> IntRange {
        let most = if let Over::Stage(stage) = over {
            self.stages.outline.most_events(stage)
        } else {
            None
        };
        let most = most.unwrap_or(MOST_EVENTS).min(MOST_EVENTS);
        IntRange { least: 0, greatest: most.into() }
    }

    fn counted(&mut self, fold: Fold, each: &Each) -> Typed {
        Typed::computed(
            self.aggregate(fold, each.over, &each.value.expr),
            IntType::I64,
            self.event_counts(each.over),
        )
    }

    fn events(&mut self, over: Over) -> Typed {
        let value = Typed::condition(ExprKind::Literal(Value::Bool(true)));
        self.counted(Fold::Count, &Each { over, value })
    }

    pub(super) fn count(&mut self, stage: &Name, span: Span) -> Result<Typed, Reported> {
        self.refuse_in_aggregate("`count`", span)?;
        self.readable(stage).map(|over| self.events(over))
    }

    /// The values that are present.
    pub(super) fn count_values(&mut self, argument: &ast::Expr) -> Result<Typed, Reported> {
        let each = self.each("count", argument)?;
        if each.value.scalar() == Scalar::Bool && !each.value.expr.ty.optional {
            let help =
                "write `count(stage)`, or for some of its events `sum(if c { 1 } else { 0 })`";
            return Err(self.error(
                argument.span,
                "`count` would count this whether or not it holds",
                help,
            ));
        }
        Ok(if each.value.expr.ty.optional {
            self.counted(Fold::Count, &each)
        } else {
            self.events(each.over)
        })
    }

    pub(super) fn distinct(&mut self, argument: &ast::Expr) -> Result<Typed, Reported> {
        self.each("distinct", argument).map(|each| self.counted(Fold::Distinct, &each))
    }

    fn total(&mut self, over: Over, value: Typed) -> Typed {
        let range = value.range.combine(self.event_counts(over), i128::saturating_mul);
        let is_float = matches!(value.scalar(), Scalar::Float(_));
        let scalar = if is_float { value.scalar() } else { Scalar::Int(range.working_type()) };
        let kind = self.aggregate(Fold::Sum, over, &value.converted(scalar).expr);
        Typed { range, is_computed: !is_float, ..Typed::new(kind, scalar.plain()) }
    }

    fn not_summable(&mut self, function: &str, span: Span, value: &Typed) -> Reported {
        let message = format!("`{function}` cannot take {}", self.describe(value));
        let help = match value.scalar() {
            Scalar::Bool => "turn a condition into a number with `if c { 1 } else { 0 }`",
            Scalar::Own(own) if !own.is_addable => {
                "declare its type with `: Add`, as in `type Money = Decimal: Ord + Add;`"
            }
            Scalar::Own(_) => "use `sum` and `count`, and divide in Rust",
            Scalar::Duration => "turn a duration into a number with `seconds` or `millis`",
            _ => "use a field that is a number, or `count(stage)`",
        };
        self.error(span, message, help)
    }

    pub(super) fn sum(&mut self, argument: &ast::Expr) -> Result<Typed, Reported> {
        let Each { over, value } = self.each("sum", argument)?;
        match value.scalar() {
            Scalar::Int(_) | Scalar::Float(_) => Ok(self.total(over, value)),
            Scalar::Duration => Ok(Typed {
                is_computed: false,
                ..self.total(over, value).converted(Scalar::Duration)
            }),
            Scalar::Own(own) if own.is_addable => Ok(self.own_total(over, value)),
            _ => Err(self.not_summable("sum", argument.span, &value)),
        }
    }

    /// The type needs a 0, its `Default`, only where there may be nothing to add.
    fn own_total(&mut self, over: Over, value: Typed) -> Typed {
        let ty = value.scalar().plain();
        let sum = Typed::new(self.aggregate(Fold::Sum, over, &value.expr), ty);
        let sum = self.absent_without_events(sum, Each { over, value });
        let zero = Expr { kind: ExprKind::Literal(Value::Int(0)), ty };
        if sum.expr.ty.optional {
            Typed::new(ExprKind::OrElse(sum.expr.into(), zero.into()), ty)
        } else {
            sum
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
            false => self.events(each.over),
        };
        let [sum, count]: [Box<Expr>; 2] =
            [self.total(each.over, summed), count].map(|it| Box::new(it.expr));
        let mean = Typed::new(ExprKind::Mean(sum, count), Scalar::F64.plain());
        Ok(self.absent_without_events(mean, each))
    }
}
