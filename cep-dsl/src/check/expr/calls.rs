//! Calls, and all that reads the run so far.

use super::Typer;
use super::typed::Typed;
use crate::diagnostic::{Reported, all, nearest, suggest};
use crate::model::{
    Aggregate, Builtin, Expr, ExprKind, Fold, FunctionId, IntRange, IntType, NodeId, Scalar, Type,
};
use crate::span::Span;
use crate::syntax::ast::{self, Name};

/// The runtime stores no more events than this, which bounds counts and sums.
const MOST_EVENTS: u64 = 1 << 30;

const BUILT_IN: [(&str, &str); 13] = [
    ("first", "first(stage.field)"),
    ("last", "last(stage.field)"),
    ("min", "min(stage.field)"),
    ("max", "max(stage.field)"),
    ("avg", "avg(stage.field)"),
    ("sum", "sum(stage.field)"),
    ("count", "count(stage)"),
    ("prev", "prev(field)"),
    ("abs", "abs(number)"),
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
        use ast::ExprKind::{Member, Name};
        let functions = &self.cx.schema.functions;
        if let Some(function) = functions.find(|function| function.header.name.text == name.text) {
            return self.call_out(function, arguments, span);
        }
        let kinds: Vec<_> = arguments.iter().map(|argument| &argument.kind).collect();
        match (&name.text[..], &kinds[..]) {
            ("first", [Member(stage, field)]) => self.pick(Fold::First, stage, field),
            ("last", [Member(stage, field)]) => self.pick(Fold::Last, stage, field),
            ("min", [Member(stage, field)]) => self.pick(Fold::Min, stage, field),
            ("max", [Member(stage, field)]) => self.pick(Fold::Max, stage, field),
            ("sum", [Member(stage, field)]) => self.sum(stage, field),
            ("avg", [Member(stage, field)]) => self.mean(stage, field),
            ("count", [Name(stage)]) => {
                self.earlier_stage(stage).map(|stage| self.count(stage, Expr::truth(true)))
            }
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
                    format!("write `{form}`"),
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

    fn previous(&mut self, name: &Name, span: Span) -> Result<Typed, Reported> {
        let places = &self.vantage.places;
        let known = places
            .iter()
            .flatten()
            .filter(|place| !self.stages.unknown_variants.contains_key(place));
        let variants: Vec<_> = known.map(|&place| self.stages.outline.variant(place)).collect();
        let field = self.cx.field(name, if self.stages.is_exact { &variants } else { &[] }, &[])?;
        if places[..] == [None] {
            return Err(self.error(
                span,
                "no event comes before the first of a run",
                "read `prev` in a later stage",
            ));
        }
        let value = self.field_value(ExprKind::Previous(field), field);
        Ok(match places.contains(&None) {
            _ if value.expr.ty.optional => value,
            true => value.or_absent("this event may be the first of the run".to_owned()),
            false => value.or_absent(String::new()).sure(),
        })
    }

    /// A stage that can have taken an event by now.
    fn earlier_stage(&mut self, name: &Name) -> Result<NodeId, Reported> {
        let (stage, places) = (self.stages.taker(name, self.cx)?, &self.vantage.places);
        let is_possible =
            places.iter().flatten().any(|&place| self.stages.outline.is_possible(stage, place));
        if is_possible
            || places.is_empty()
            || (!self.stages.is_exact && self.vantage.node == Some(stage))
        {
            return Ok(stage);
        }
        let help = if self.vantage.node == Some(stage) {
            "a field's name alone reads the event being tried"
        } else {
            "a condition sees only earlier events; move it to the later stage"
        };
        Err(self.error(name.span, format!("`{name}` cannot have taken an event yet"), help))
    }

    /// A stage, and one of its fields as read from each of its events.
    fn stage_field(&mut self, stage: &Name, field: &Name) -> Result<(NodeId, Typed), Reported> {
        let id = self.earlier_stage(stage)?;
        self.stages.unknown_variants.get(&id).map_or(Ok(()), |&reported| Err(reported))?;
        let field = self.cx.field(field, &[self.stages.outline.variant(id)], &[])?;
        Ok((id, self.field_value(ExprKind::Field(field), field)))
    }

    /// Why a stage may have taken no event, if it may.
    fn emptiness(&self, stage: NodeId) -> Option<String> {
        let (outline, name) = (&self.stages.outline, self.stages.outline.name(stage));
        let place = *self
            .vantage
            .places
            .iter()
            .find(|place| !place.is_some_and(|it| outline.is_sure(stage, it)))?;
        let optional = outline.outwards(stage).find(|&id| outline.nodes[id].optional);
        let is_earlier = self.vantage.node.is_none_or(|node| stage < node);
        Some(
            match place
                .and_then(|place| outline.bypass(stage, place))
                .or(optional)
                .filter(|_| is_earlier)
            {
                Some(optional) if optional == stage => format!("the stage `{name}` is optional"),
                Some(_) => format!("`{name}` is in an optional group"),
                None => format!("`{name}` has taken no event yet when this is first tried"),
            },
        )
    }

    /// Gives an aggregate that is absent without events the type `T` where there surely is one.
    fn over_events(&self, kind: ExprKind, scalar: Scalar, stage: NodeId, field: Typed) -> Typed {
        let value = Typed::new(kind, scalar.plain());
        match field.absence.or_else(|| self.emptiness(stage)) {
            Some(reason) => value.or_absent(reason),
            None => value.or_absent(String::new()).sure(),
        }
    }

    pub(super) fn member(
        &mut self,
        stage: &Name,
        field: &Name,
        span: Span,
    ) -> Result<Typed, Reported> {
        let is_field = self.cx.event.fields.values().iter().any(|known| known.name == stage.text);
        if is_field && !self.stages.outline.takers().any(|(_, known)| known.name.text == stage.text)
        {
            let help = format!(
                "declare a nested field in the event, as in `{field}: T = {stage}.{field}`"
            );
            return Err(self.cx.unknown(stage, format!("`{stage}` is a field, not a stage"), help));
        }
        if self.stages.outline.takes_many(self.stages.taker(stage, self.cx)?) {
            let help =
                format!("say which, as in `first({stage}.{field})` or `last({stage}.{field})`");
            return Err(self.error(span, format!("`{stage}` can take several events"), help));
        }
        self.pick(Fold::Last, stage, field)
    }

    /// An aggregate whose value is that of one of the events.
    fn pick(&mut self, fold: Fold, stage: &Name, field: &Name) -> Result<Typed, Reported> {
        let (stage, value) = self.stage_field(stage, field)?;
        if matches!(fold, Fold::Min | Fold::Max) && !value.scalar().is_ordered() {
            return Err(self.error(field.span, "an enum has no order", "use `first` or `last`"));
        }
        let kind =
            ExprKind::Aggregate(Aggregate { fold, stage, value: Box::new(value.expr.clone()) });
        Ok(self.over_events(kind, value.scalar(), stage, value))
    }

    fn event_counts(&self, stage: NodeId) -> IntRange {
        let most = self.stages.outline.most_events(stage).unwrap_or(MOST_EVENTS).min(MOST_EVENTS);
        IntRange { least: 0, greatest: most.into() }
    }

    fn count(&self, stage: NodeId, value: Expr) -> Typed {
        let kind =
            ExprKind::Aggregate(Aggregate { fold: Fold::Count, stage, value: Box::new(value) });
        Typed::computed(kind, IntType::I64, self.event_counts(stage))
    }

    fn total(&self, stage: NodeId, value: Typed) -> Typed {
        let range = value.range.combine(self.event_counts(stage), i128::saturating_mul);
        let is_float = matches!(value.scalar(), Scalar::Float(_));
        let scalar = if is_float { value.scalar() } else { Scalar::Int(range.working_type()) };
        let value = Box::new(value.converted(scalar).expr);
        let kind = ExprKind::Aggregate(Aggregate { fold: Fold::Sum, stage, value });
        Typed { range, is_computed: !is_float, ..Typed::new(kind, scalar.plain()) }
    }

    fn not_summable(&mut self, function: &str, field: &Name, ty: Type) -> Reported {
        let message = format!("`{function}` cannot take `{}`", ty.name(self.cx.schema));
        self.error(field.span, message, "use a field that is a number, or `count(stage)`")
    }

    fn sum(&mut self, stage: &Name, field: &Name) -> Result<Typed, Reported> {
        let (stage, value) = self.stage_field(stage, field)?;
        match value.scalar() {
            Scalar::Int(_) | Scalar::Float(_) => Ok(self.total(stage, value)),
            Scalar::Duration => Ok(Typed {
                is_computed: false,
                ..self.total(stage, value).converted(Scalar::Duration)
            }),
            _ => Err(self.not_summable("sum", field, value.expr.ty)),
        }
    }

    fn mean(&mut self, stage: &Name, field: &Name) -> Result<Typed, Reported> {
        let (stage, value) = self.stage_field(stage, field)?;
        let summed = match value.scalar() {
            Scalar::Int(_) => value.clone(),
            Scalar::Float(_) => value.clone().converted(Scalar::F64),
            _ => return Err(self.not_summable("avg", field, value.expr.ty)),
        };
        let counted = if value.expr.ty.optional { value.expr.clone() } else { Expr::truth(true) };
        let kind = ExprKind::Mean(
            Box::new(self.total(stage, summed).expr),
            Box::new(self.count(stage, counted).expr),
        );
        Ok(self.over_events(kind, Scalar::F64, stage, value))
    }
}
