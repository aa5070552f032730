//! A pattern's implementation of `Joins`.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Machine;
use super::expr::Reading;
use super::looping::by_index;
use crate::model::{Expr, Id, Scalar};
use crate::plan::{Join, Region};

impl Machine<'_> {
    pub(super) fn joins(&self) -> Option<TokenStream> {
        let joins = self.plan.conditions.joins.values();
        let side = |values: fn(&Join) -> &[Expr]| {
            by_index(
                joins
                    .iter()
                    .map(|join| values(join).iter().map(|it| self.hashed(it)).collect())
                    .collect(),
            )
        };
        let (of_event, of_run) = (side(|join| &join.of_event)?, side(|join| &join.of_run)?);
        let needed =
            self.by_place(quote!(run.place), quote!(None), |region| self.needed_joins(region));
        let (count, inline) = (Literal::usize_unsuffixed(joins.len()), self.inline());
        Some(quote! {
            #[inline(always)]
            fn join_count(&self) -> usize { #count }

            #inline
            fn joins_at(&self, run: &Position<Set>, facts: &Facts) -> Option<u8> { #needed }

            #[inline]
            fn hash_event_side(&self, index: usize, event: &Self::Input, hasher: &mut impl Hasher) {
                let pattern = self;
                #of_event
            }

            #[inline]
            fn hash_run_side(&self, index: usize, memory: &RunMemory, past: Past<'_, Self>, hasher: &mut impl Hasher) {
                #of_run
            }
        })
    }

    fn needed_joins(&self, region: &Region) -> TokenStream {
        let rules = region.rules.on_event.iter().map(|rule| (rule, self.plan.join_for(rule)));
        if rules.clone().all(|(_, join)| join.is_none()) {
            return TokenStream::new();
        }
        let tests = rules.map(|(rule, join)| {
            let when = self.may_apply(region, rule);
            match join.map(|id| Literal::u8_unsuffixed(1 << id.index())) {
                Some(bit) => quote!(if #when { joins |= #bit; }),
                None => quote!(if #when { return None; }),
            }
        });
        quote!(let mut joins = 0; #(#tests)* Some(joins))
    }

    pub(super) fn hashed(&self, value: &Expr) -> TokenStream {
        let (code, hashable) =
            (self.expr(value, Reading::Totals), self.hashable(quote!(value), value.ty.scalar));
        match value.ty.optional {
            true => quote!(Option::map(#code, |value| #hashable).hash(hasher);),
            false => quote!(let value = #code; #hashable.hash(hasher);),
        }
    }

    /// Adding 0 turns -0 into the 0 that it equals.
    pub(super) fn hashable(&self, value: TokenStream, scalar: Scalar) -> TokenStream {
        if let Scalar::Float(_) = scalar { quote!((#value + 0.0).to_bits()) } else { value }
    }
}
