//! A pattern's implementations of `Keyed` and `Timed`: key, time and skip strategy.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::int_literal;
use super::looping::by_index;
use super::names::Layer;
use super::params::field_name;
use crate::model::{Duration, FieldId};
use crate::plan::{EventTime, KeyPart};
use crate::vocabulary::{Nanos, Skip};

fn time_delta(nanos: Nanos) -> TokenStream {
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

    /// Code for a duration, which reads `self` if that is a parameter.
    pub(super) fn duration(&self, duration: Duration) -> TokenStream {
        match duration {
            Duration::Literal(nanos) => time_delta(nanos),
            Duration::Param(param) => {
                let name = field_name(&self.pattern.params[param]);
                quote!(self.#name)
            }
        }
    }

    fn timer_method(&self) -> Option<TokenStream> {
        let durations =
            Vec::from_iter(self.plan.timers.values().iter().map(|&it| self.duration(it)));
        let duration = by_index(durations)?;
        Some(quote! {
            #[inline(always)]
            fn timer(&self, index: usize) -> TimeDelta { #duration }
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

    /// The key of the local `event`, as users see it.
    pub(super) fn key_value(&self) -> TokenStream {
        let outwards =
            |&field: &FieldId| self.of.outwards(self.read(field), self.event.fields[field].ty);
        tuple(self.pattern.settings.key.iter().map(outwards))
    }

    pub(super) fn settings(&self) -> TokenStream {
        let identity = tuple(self.pattern.settings.key.iter().map(|&field| self.read(field)));
        let (constants, packed, time) =
            (self.constants(), option(self.packed_key()), option(self.time()));
        let timers = self.timer_method();
        let ties = self.pattern.settings.ties.map(|field| self.read(field)).into_iter();
        quote! {
            impl Keyed for This {
                #[inline]
                fn identity<'a>(&'a self, event: &'a Self::Input) -> impl Hash + ::core::cmp::Eq { #identity }

                #[inline]
                fn packed_key(&self, event: &Self::Input) -> Option<u64> { #packed }
            }

            impl Timed for This {
                #[inline(always)]
                fn settings(&self) -> Settings { #constants }

                #timers

                #[inline]
                fn time(&self, event: &Self::Input) -> Option<Timestamp> { #time }

                #(
                    #[inline]
                    fn tie_order(&self, one: &Self::Input, other: &Self::Input) -> Ordering {
                        let [one, other] = [one, other].map(|event| #ties);
                        tie_order(one, other)
                    }
                )*
            }
        }
    }

    fn constants(&self) -> TokenStream {
        let (settings, plan) = (&self.pattern.settings, self.plan);
        let (keyed, has_ties) = (!settings.key.is_empty(), settings.ties.is_some());
        let (window, out_of_order) = (
            option(settings.window.map(|it| self.duration(it))),
            time_delta(settings.out_of_order),
        );
        let timers = Literal::usize_unsuffixed(plan.timers.values().len());
        let fan_out = Literal::usize_unsuffixed(plan.fan_out);
        let (lengths_vary, begins_with_loop) = (plan.lengths_vary, plan.begins_with_loop);
        let to = |strategy: TokenStream, stage| {
            let stage = self.stage_constant(Some(plan.stages.nodes[stage]));
            quote!(Skip::#strategy(#stage))
        };
        let skip = option(match plan.skip {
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
                timers: #timers,
                out_of_order: #out_of_order,
                has_ties: #has_ties,
                skip: #skip,
                fan_out: #fan_out,
                lengths_vary: #lengths_vary,
                begins_with_loop: #begins_with_loop,
            }
        }
    }

    fn packed_key(&self) -> Option<TokenStream> {
        let parts = self.plan.packed_key.as_ref()?.iter().map(|&KeyPart { field, bits, shift }| {
            let (value, unsigned) = (self.read(field), format_ident!("u{bits}"));
            let shift = (shift > 0).then(|| Literal::u32_unsuffixed(shift)).into_iter();
            quote!(u64::from(#value as #unsigned) #(<< #shift)*)
        });
        Some(quote!(#(#parts)|*))
    }

    fn time(&self) -> Option<TokenStream> {
        let EventTime { field, unit } = self.plan.time?;
        let value = self.read(field);
        Some(match unit.map(|unit| int_literal(unit.0, "")) {
            Some(unit) => quote!(Timestamp::from_nanos(i128::from(#value) * #unit)),
            None => value,
        })
    }
}
