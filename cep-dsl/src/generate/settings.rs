//! The methods of `Pattern` that come from its settings: key, time and skip strategy.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::int_literal;
use super::names::Layer;
use super::params::field_name;
use crate::model::{FieldId, Scalar, Time, TimeLimit};
use crate::syntax::ast::{Nanos, Skip};

fn duration(nanos: Nanos) -> TokenStream {
    let nanos = int_literal(nanos.0, "");
    quote!(TimeDelta::from_nanos(#nanos))
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

/// One value stands for itself.
pub(super) fn tuple(parts: impl Iterator<Item = TokenStream>) -> TokenStream {
    match &parts.collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        parts => quote!((#(#parts),*)),
    }
}

impl Machine<'_> {
    fn read(&self, field: FieldId) -> TokenStream {
        self.of.read(self.pattern.event, field)
    }

    /// It may read `self`.
    pub(super) fn time_limit(&self, limit: TimeLimit) -> TokenStream {
        match limit {
            TimeLimit::Literal(nanos) => duration(nanos),
            TimeLimit::Param(param) => {
                let name = field_name(&self.pattern.params[param]);
                quote!(self.#name)
            }
        }
    }

    fn limit_method(&self) -> Option<TokenStream> {
        let limits = self.pattern.automaton.limits().into_iter().map(|it| self.time_limit(it));
        let limits: Vec<_> = limits.collect();
        let (last, others) = limits.split_last()?;
        let indices = (0..others.len()).map(Literal::usize_unsuffixed);
        Some(quote! {
            #[inline(always)]
            fn limit(&self, index: usize) -> TimeDelta {
                match index { #(#indices => #others,)* _ => #last }
            }
        })
    }

    pub(super) fn key_type(&self, layer: Layer) -> TokenStream {
        let text = if layer == Layer::Inner {
            quote!(&'a str)
        } else {
            quote!(&'a ::core::primitive::str)
        };
        tuple(
            self.pattern
                .settings
                .key
                .iter()
                .map(|&field| self.of.user_type(self.event.fields[field].ty, &text, layer)),
        )
    }

    pub(super) fn settings(&self) -> TokenStream {
        let key = &self.pattern.settings.key;
        let values = tuple(
            key.iter()
                .map(|&field| self.of.outwards(self.read(field), self.event.fields[field].ty)),
        );
        let identity = tuple(key.iter().map(|&field| self.read(field)));
        let (constants, packed, time) =
            (self.constants(), option(self.packed_key()), option(self.time()));
        let limit = self.limit_method();
        let ties = self.pattern.settings.ties.map(|field| self.read(field)).into_iter();
        quote! {
            #[inline(always)]
            fn settings(&self) -> Settings { #constants }

            #limit

            #[inline]
            fn key<'a>(&self, event: &'a Self::Event) -> Self::Key<'a> { #values }

            #[inline]
            fn identity<'a>(&'a self, event: &'a Self::Event) -> impl Hash + ::core::cmp::Eq { #identity }

            #[inline]
            fn packed_key(&self, event: &Self::Event) -> Option<u64> { #packed }

            #[inline]
            fn time(&self, event: &Self::Event) -> Option<Timestamp> { #time }

            #(
                #[inline]
                fn tie_order(&self, one: &Self::Event, other: &Self::Event) -> Ordering {
                    let [one, other] = [one, other].map(|event| #ties);
                    tie_order(one, other)
                }
            )*
        }
    }

    fn constants(&self) -> TokenStream {
        let (settings, automaton) = (&self.pattern.settings, &self.pattern.automaton);
        let (keyed, has_ties) = (!settings.key.is_empty(), settings.ties.is_some());
        let (window, out_of_order) = (
            option(settings.window.map(|it| self.time_limit(it))),
            duration(settings.out_of_order),
        );
        let limits = Literal::usize_unsuffixed(automaton.limits().len());
        let fan_out = Literal::usize_unsuffixed(automaton.fan_out());
        let to = |strategy: TokenStream, stage| {
            let stage = self.stage_constant(Some(stage));
            quote!(Skip::#strategy(#stage))
        };
        let skip = option(match settings.skip {
            Skip::None => None,
            Skip::ToNext => Some(quote!(Skip::ToNext)),
            Skip::PastLast => Some(quote!(Skip::PastLast)),
            Skip::ToFirst(stage) => Some(to(quote!(ToFirst), stage)),
            Skip::ToLast(stage) => Some(to(quote!(ToLast), stage)),
        });
        quote! {
            Settings {
                keyed: #keyed,
                window: #window,
                limits: #limits,
                out_of_order: #out_of_order,
                has_ties: #has_ties,
                skip: #skip,
                fan_out: #fan_out,
            }
        }
    }

    /// A key that fits in 64 bits is compared without a look at any stored event.
    fn packed_key(&self) -> Option<TokenStream> {
        let (mut parts, mut used) = (Vec::new(), 0);
        for &field in &self.pattern.settings.key {
            let ty = self.event.fields[field].ty;
            let bits = match ty.scalar {
                _ if ty.optional => return None,
                Scalar::Bool => 8,
                Scalar::Char => 32,
                Scalar::Int(int) => int.bits,
                _ => return None,
            };
            let (value, unsigned, shift) =
                (self.read(field), format_ident!("u{bits}"), Literal::u32_unsuffixed(used));
            let part = quote!(u64::from(#value as #unsigned));
            parts.push(if used == 0 { part } else { quote!(#part << #shift) });
            used += bits;
        }
        (1..=64).contains(&used).then(|| quote!(#(#parts)|*))
    }

    fn time(&self) -> Option<TokenStream> {
        match self.pattern.settings.time {
            Time::Processing => None,
            Time::Timestamp(field) => Some(self.read(field)),
            Time::Integer { field, unit } => {
                let (count, unit) = (self.read(field), int_literal(unit.0, ""));
                Some(quote!(Timestamp::from_nanos(i128::from(#count) * #unit)))
            }
        }
    }
}
