//! Aggregates. A run keeps a total for each that a condition reads, and updates it as it takes
//! events. `emit` folds over the match instead, so that what only it reads costs a run nothing.
//! So does a condition, for a total that [cannot be kept](Aggregate::can_be_kept).

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::{Reading, arithmetic};
use crate::model::{Aggregate, End, Expr, ExprKind, Fold, Id, NodeId, Over, Scalar};
use crate::plan::TotalId;
use crate::vocabulary::Arithmetic;

/// An aggregate of a stage or of a window.
#[derive(Clone, Copy)]
pub(super) struct Folding<'e> {
    pub(super) fold: Fold,
    pub(super) over: Over,
    pub(super) value: &'e Expr,
}

impl<'e> From<&'e Aggregate> for Folding<'e> {
    fn from(aggregate: &'e Aggregate) -> Self {
        Self { fold: aggregate.fold, over: aggregate.over, value: &aggregate.value }
    }
}

/// A total is `Copy`, so of a value that borrows it keeps the id of the event.
fn keeps_id(aggregate: Folding<'_>, reading: Reading) -> bool {
    reading == Reading::Totals
        && aggregate.value.ty.scalar.borrows()
        && !matches!(aggregate.fold, Fold::Count | Fold::Distinct)
}

impl Machine<'_> {
    fn total_name(&self, id: TotalId) -> Ident {
        let Aggregate { fold, over, .. } = self.plan.slots.totals[id];
        format_ident!("{}{}_{}", fold.name(), id.index(), self.pattern.name_over(over))
    }

    /// A total in the local `memory`, in a form that can be hashed and compared.
    pub(super) fn bits_of_total(&self, id: TotalId) -> TokenStream {
        let (name, total) = (self.total_name(id), &self.plan.slots.totals[id]);
        let is_nested = matches!(total.fold, Fold::First | Fold::Last) && total.value.ty.optional;
        match total.fold {
            _ if !total.gives_float() => quote!(memory.totals.#name),
            Fold::Sum => quote!(memory.totals.#name.to_bits()),
            _ if is_nested => {
                quote!(memory.totals.#name.map(|value| value.map(|value| value.to_bits())))
            }
            _ => quote!(memory.totals.#name.map(|value| value.to_bits())),
        }
    }

    /// The type of a total, and its value before any event.
    pub(super) fn blank(
        &self,
        aggregate: Folding<'_>,
        reading: Reading,
    ) -> (TokenStream, TokenStream) {
        let ty = aggregate.value.ty;
        let scalar = self.of.value_type(ty.scalar.plain());
        match aggregate.fold {
            Fold::Count | Fold::Distinct => (quote!(i64), quote!(0)),
            Fold::Sum if matches!(ty.scalar, Scalar::Float(_)) => (scalar, quote!(0.0)),
            Fold::Sum if !matches!(ty.scalar, Scalar::Own(_)) => (scalar, quote!(0)),
            _ if keeps_id(aggregate, reading) => (quote!(Option<EventId>), quote!(None)),
            Fold::First | Fold::Last if ty.optional => {
                (quote!(Option<Option<#scalar>>), quote!(None))
            }
            _ => (quote!(Option<#scalar>), quote!(None)),
        }
    }

    /// The type of the run's totals, and its definition.
    pub(super) fn totals(&self) -> (TokenStream, TokenStream) {
        let totals = &self.plan.slots.totals;
        if totals.values().is_empty() {
            return (quote!(()), TokenStream::new());
        }
        let names: Vec<_> = totals.iter().map(|(id, _)| self.total_name(id)).collect();
        let (types, blanks): (Vec<_>, Vec<_>) =
            totals.values().iter().map(|it| self.blank(it.into(), Reading::Totals)).unzip();
        let definition = quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            pub struct Kept { #(#names: #types),* }

            impl Vacant for Kept {
                const VACANT: Self = Self { #(#names: #blanks),* };
            }
        };
        (quote!(Kept), definition)
    }

    /// Adds the local `event`, whose id is `id`, to the totals of a stage in `memory`.
    pub(super) fn updates(&self, stage: NodeId) -> TokenStream {
        let update = |(id, aggregate)| {
            let name = self.total_name(id);
            self.update(Folding::from(aggregate), &quote!(memory.totals.#name), Reading::Totals)
        };
        self.plan.slots.totals_over(stage, &self.pattern.outline).map(update).collect()
    }

    fn update(&self, aggregate: Folding<'_>, total: &TokenStream, reading: Reading) -> TokenStream {
        let (read, ty) = (self.expr(aggregate.value, reading), aggregate.value.ty);
        let keep = |value: &TokenStream| {
            if keeps_id(aggregate, reading) { quote!(id) } else { value.clone() }
        };
        let (kept_read, kept_value) = (keep(&read), keep(&quote!(value)));
        let statement = match aggregate.fold {
            Fold::First => return quote!(#total = #total.or(Some(#kept_read));),
            Fold::Last => return quote!(#total = Some(#kept_read);),
            Fold::Count if matches!(aggregate.value.kind, ExprKind::Literal(_)) => {
                return quote!(#total += 1;);
            }
            Fold::Count => quote!(#total += 1;),
            Fold::Distinct => {
                let earlier = self.values(aggregate);
                quote!(#total += i64::from(is_new_value(value, #earlier));)
            }
            Fold::Sum if matches!(ty.scalar, Scalar::Own(_)) => {
                quote!(#total = Some(#total.map_or(value, |total| total + value));)
            }
            Fold::Sum => {
                let sum = arithmetic(Arithmetic::Add, total, &quote!(value), ty.scalar);
                quote!(#total = #sum;)
            }
            Fold::Min | Fold::Max => {
                let test = if aggregate.fold == Fold::Min {
                    quote!(is_new_min)
                } else {
                    quote!(is_new_max)
                };
                let best = self.value_of(aggregate, total, reading);
                quote! {
                    if #best.is_none_or(|best| #test(value, best)) {
                        #total = Some(#kept_value);
                    }
                }
            }
        };
        if ty.optional {
            quote!(if let Some(value) = #read { #statement })
        } else {
            quote!(let value = #read; #statement)
        }
    }

    /// The events of a stage or window, in any order.
    pub(super) fn events(&self, over: Over) -> TokenStream {
        match over {
            Over::Stage(_) | Over::Subset(_) => {
                let stage = self.takers(over);
                quote!(past.taken_by(#stage))
            }
            Over::Window(window) => {
                let window = Literal::usize_unsuffixed(window.index());
                quote!(recent.events(#window))
            }
        }
    }

    /// The values that the aggregate reads, without absent ones.
    fn values(&self, aggregate: Folding<'_>) -> TokenStream {
        let (events, read) =
            (self.events(aggregate.over), self.expr(aggregate.value, Reading::Events));
        let map = if aggregate.value.ty.optional { quote!(filter_map) } else { quote!(map) };
        quote!(#events.#map(|event| #read))
    }

    fn value_of(
        &self,
        aggregate: Folding<'_>,
        total: &TokenStream,
        reading: Reading,
    ) -> TokenStream {
        let is_optional = aggregate.value.ty.optional;
        if keeps_id(aggregate, reading) {
            let (read, map) = (
                self.expr(aggregate.value, reading),
                if is_optional { quote!(and_then) } else { quote!(map) },
            );
            quote!(#total.map(|id| past.event(id)).#map(|event| #read))
        } else if is_optional && matches!(aggregate.fold, Fold::First | Fold::Last) {
            quote!(#total.flatten())
        } else {
            total.clone()
        }
    }

    pub(super) fn aggregate(&self, aggregate: &Aggregate, reading: Reading) -> TokenStream {
        let (shared, stage) = (self.plan.shared_loop(), self.takers(aggregate.over));
        if reading != Reading::Events
            && let Some(id) = self.plan.slots.total_of(aggregate.id)
        {
            let name = self.total_name(id);
            return self.value_of(aggregate.into(), &quote!(memory.totals.#name), Reading::Totals);
        } else if reading == Reading::Measures && shared.is_some_and(|it| it.is_measured(aggregate))
        {
            return self.measured(aggregate, End::Most);
        } else if let Some(id) = shared.and_then(|it| it.distinct_of(aggregate)) {
            let index = Literal::usize_unsuffixed(id.index());
            return quote!(past.distinct(#index));
        }
        let pick = |event| {
            let read = self.expr(&aggregate.value, Reading::Events);
            let map = if aggregate.value.ty.optional { quote!(and_then) } else { quote!(map) };
            quote!(#event.#map(|event| #read))
        };
        match aggregate.fold {
            Fold::Count if aggregate.counts_events() => quote!((past.count_of(#stage) as i64)),
            Fold::First => pick(quote!(past.first_of(#stage))),
            Fold::Last => pick(quote!(past.last_of(#stage))),
            _ => self.folded(aggregate.into(), &quote!(past.events_of(#stage))),
        }
    }

    /// Works an aggregate out from its `events`, which are in order.
    pub(super) fn folded(&self, aggregate: Folding<'_>, events: &TokenStream) -> TokenStream {
        if aggregate.fold == Fold::Distinct {
            let values = self.values(aggregate);
            return quote!(distinct(#values));
        }
        let (total, reading) = (quote!(total), Reading::Events);
        let ((ty, blank), update) =
            (self.blank(aggregate, reading), self.update(aggregate, &total, reading));
        let value = self.value_of(aggregate, &total, reading);
        quote!({
            let mut total: #ty = #blank;
            for event in #events { #update }
            #value
        })
    }
}
