//! A pattern's implementation of `Looping`: its shared loop, and `having` over the runtime's totals.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Machine;
use super::expr::Reading;

use crate::model::{Aggregate, End, Expr, Fold, Id, IntType, Scalar};
use crate::plan::{AtClose, SharedLoop};

/// A `match` on the local `index`, whose last arm takes all others.
pub(super) fn by_index(arms: Vec<TokenStream>) -> Option<TokenStream> {
    let (last, others) = arms.split_last()?;
    let indices = (0..others.len()).map(Literal::usize_unsuffixed);
    Some(if others.is_empty() {
        last.clone()
    } else {
        quote!(match index { #(#indices => { #others })* _ => { #last } })
    })
}

impl Machine<'_> {
    pub(super) fn looping(&self) -> TokenStream {
        let params = self.kept_params();
        let Some(shared) = self.plan.shared_loop() else {
            return quote!(impl Looping for This { #params });
        };
        let (description, positions) = (self.description(shared), self.positions(shared));
        let (values, having) = (self.distinct_values(shared), self.measured_having(shared));
        quote! {
            impl Looping for This {
                #params

                #[inline(always)]
                fn shared_loop(&self) -> Option<Loop> { let pattern = self; Some(#description) }

                #[inline(always)]
                fn loop_position(&self, count: Count) -> Position<Set> { #positions }

                #values
                #having
            }
        }
    }

    fn kept_params(&self) -> TokenStream {
        let kept = &self.plan.kept;
        let (ty, copy) = if kept.is_empty() {
            (quote!(()), TokenStream::new())
        } else {
            (quote!(Self), self.copy(kept))
        };
        let for_emit = kept
            .is_for_emit
            .then(|| quote!(#[inline] fn params_for_emit(&self) -> Option<Self> { Some(#copy) }));
        quote! {
            type Params = #ty;

            #[inline(always)]
            fn kept_params(&self) -> impl Borrow<#ty> { #copy }

            #for_emit
        }
    }

    fn description(&self, shared: &SharedLoop) -> TokenStream {
        let (stage, least) = (self.stage_constant(Some(shared.stage)), self.count(shared.least));
        let most = shared
            .most
            .map(|it| self.count(it))
            .map_or(quote!(None), |it| quote!(Some(#it as u32)));
        let at_close = match shared.at_close {
            AtClose::TimeOut => quote!(TimeOut),
            AtClose::LongestWins => quote!(LongestWins),
            AtClose::Mixed => quote!(Mixed),
        };
        let (is_alone, has_having, distincts) = (
            !shared.has_bundles,
            shared.may_accept.is_some(),
            Literal::usize_unsuffixed(shared.distincts.values().len()),
        );
        quote!(Loop {
            stage: #stage,
            least: #least as u32,
            most: #most,
            is_alone: #is_alone,
            at_close: AtClose::#at_close,
            has_having: #has_having,
            distincts: #distincts,
        })
    }

    fn positions(&self, shared: &SharedLoop) -> TokenStream {
        let region =
            &self.plan.regions[self.plan.place(Some(self.plan.stages.number(shared.stage))).region];
        let (repeat, exits) =
            (self.wait_set(region, &[shared.repeat]), self.wait_set(region, &shared.exits));
        let (place, marks) =
            (self.stage_constant(Some(shared.stage)), self.mark_set(region, &shared.marks));
        quote! {
            match count {
                Count::Short => Position { place: #place, open: #repeat, marks: Set::NONE },
                Count::Enough => Position { place: #place, open: #repeat | #exits, marks: #marks },
                Count::Full => Position { place: #place, open: #exits, marks: #marks },
            }
        }
    }

    fn distinct_values(&self, shared: &SharedLoop) -> Option<TokenStream> {
        let hash = |value: &Expr| {
            let (present, hashed) =
                (self.present(value), self.hashable(quote!(value), value.ty.scalar));
            quote!(#present.filter(|value| !is_nan(value)).map(|value| #hashed.hash(hasher)).is_some())
        };
        let compare = |value: &Expr| {
            let value = self.expr(value, Reading::Events);
            quote!(let [one, other] = [one, other].map(|event| #value); one == other)
        };
        let all = shared.distincts.values();
        let (hashes, comparisons) = (
            by_index(all.iter().map(hash).collect())?,
            by_index(all.iter().map(compare).collect())?,
        );
        Some(quote! {
            #[inline]
            fn hash_value(&self, index: usize, event: &Self::Input, hasher: &mut impl Hasher) -> bool { #hashes }

            #[inline]
            fn has_same_value(&self, index: usize, one: &Self::Input, other: &Self::Input) -> bool { #comparisons }
        })
    }

    /// A value of the local `event` as an `Option`.
    pub(super) fn present(&self, value: &Expr) -> TokenStream {
        let code = self.operand(value, Reading::Events);
        if value.ty.optional { code } else { quote!(Some(#code)) }
    }

    fn measure(&self, shared: &SharedLoop, aggregate: &Aggregate) -> TokenStream {
        let (is_float, distinct) = (aggregate.gives_float(), shared.distinct_of(aggregate));
        match (aggregate.fold, distinct.map(|id| Literal::usize_unsuffixed(id.index()))) {
            (_, Some(distinct)) => quote!(Measure::Distinct(#distinct)),
            (Fold::Min, _) => quote!(Measure::Min { is_float: #is_float }),
            (Fold::Max, _) => quote!(Measure::Max { is_float: #is_float }),
            (Fold::First, _) => quote!(Measure::First { is_float: #is_float }),
            _ => quote!(Measure::Sum { is_float: #is_float }),
        }
    }

    fn measured_having(&self, shared: &SharedLoop) -> Option<TokenStream> {
        let exact = self.expr(self.pattern.having.as_ref()?, Reading::Measures);
        let bounded = self.expr(shared.may_accept.as_ref()?, Reading::Measures);
        let measures = shared.measures.values().iter().map(|it| self.measure(shared, it));
        let readings = shared.measures.values().iter().map(|it| {
            let reading = match it.value.ty.scalar {
                _ if it.fold == Fold::Distinct => return quote!(Reading::Absent),
                _ if it.fold == Fold::Count => quote!(Reading::Int(1)),
                Scalar::Float(_) => quote!(Reading::Float(value as f64)),
                Scalar::Int(_) => quote!(Reading::Int(value as i128)),
                _ => quote!(Reading::Int(value.as_nanos())),
            };
            let present = self.present(&it.value);
            quote!(#present.map_or(Reading::Absent, |value| #reading))
        });
        let readings = by_index(readings.collect()).into_iter();
        Some(quote! {
            #[inline(always)]
            fn measures(&self) -> &[Measure] { &[#(#measures),*] }

            #(
                #[inline(always)]
                fn reading(&self, index: usize, event: &Self::Input) -> Reading { #readings }
            )*

            #[inline]
            fn judge(&self, pattern: &Self::Params, memory: &RunMemory, past: Past<'_, Self>, most: Totals<'_>) -> bool {
                let event = sure(past.previous());
                #exact
            }

            #[inline(always)]
            fn may_accept(&self, pattern: &Self::Params, memory: &RunMemory, past: Past<'_, Self>, [least, most]: [Totals<'_>; 2]) -> bool {
                let event = sure(past.previous());
                #bounded
            }
        })
    }

    /// An aggregate that the runtime has worked out, or a bound on it. A run's own totals are `most`.
    pub(super) fn measured(&self, aggregate: &Aggregate, end: End) -> TokenStream {
        let (shared, totals) =
            (self.plan.shared_loop(), if end == End::Least { quote!(least) } else { quote!(most) });
        let Some((shared, id)) = shared.and_then(|it| Some((it, it.measure_of(aggregate)?))) else {
            return quote!(#totals.count);
        };
        let is_count = matches!(aggregate.fold, Fold::Count | Fold::Distinct);
        let scalar = if is_count { Scalar::I64 } else { aggregate.value.ty.scalar };
        let (index, measure) =
            (Literal::usize_unsuffixed(id.index()), self.measure(shared, aggregate));
        let ty = self.of.value_type(scalar.plain());
        let value = match scalar {
            Scalar::Float(_) => quote!(#totals.float(#index, #measure).map(|value| value as #ty)),
            Scalar::Int(IntType::I128) => quote!(#totals.int(#index, #measure)),
            Scalar::Int(_) => {
                quote!(#totals.int(#index, #measure).map(|value| value.clamp(#ty::MIN as i128, #ty::MAX as i128) as #ty))
            }
            _ => quote!(#totals.int(#index, #measure).map(#ty::from_nanos)),
        };
        if is_count || aggregate.fold == Fold::Sum { quote!(sure(#value)) } else { value }
    }
}
