//! A pattern's implementation of `Timed`: its time, its timers and its skip strategy.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Machine;
use super::expr::int_literal;
use super::looping::by_index;

use super::params::field_name;
use crate::model::{Duration, FieldId};
use crate::plan::EventTime;
use crate::vocabulary::{Choice, Nanos, Skip};

fn time_delta(nanos: Nanos) -> TokenStream {
    let nanos = int_literal(nanos.0, "");
    quote!(TimeDelta::from_nanos(#nanos))
}

pub(super) fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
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
                let name = field_name(&self.pattern.params[param].name);
                quote!(self.#name)
            }
            Duration::Read { .. } => unreachable!("each run has its own"),
        }
    }

    fn timer_method(&self) -> Option<TokenStream> {
        let durations = Vec::from_iter(
            self.plan
                .timers
                .values()
                .iter()
                .filter(|it| !matches!(it, Duration::Read { .. }))
                .map(|&it| self.duration(it)),
        );
        let duration = by_index(durations)?;
        Some(quote! {
            #[inline(always)]
            fn timer(&self, index: usize) -> TimeDelta { #duration }
        })
    }

    pub(super) fn settings(&self) -> TokenStream {
        let (constants, time) = (self.constants(), option(self.time()));
        let timers = self.timer_method();
        let ties = self.tie_order();
        quote! {
            impl Timed for This {
                #[inline(always)]
                fn settings(&self) -> Settings { #constants }

                #timers

                #[inline]
                fn time(&self, event: &Self::Input) -> Option<Timestamp> { #time }

                                #ties
            }
        }
    }

    fn tie_order(&self) -> Option<TokenStream> {
        let orders = self.pattern.settings.ties.iter().map(|tie| {
            let (value, reverse) =
                (self.read(tie.field), tie.is_descending.then(|| quote!(.reverse())));
            quote!({
                let [one, other] = [one, other].map(|event| #value);
                tie_order(one, other)#reverse
            })
        });
        let order =
            orders.reduce(|earlier, later| quote!(Ordering::then_with(#earlier, || #later)))?;
        Some(quote! {
            #[inline]
            fn tie_order(&self, one: &Self::Input, other: &Self::Input) -> Ordering { #order }
        })
    }

    fn constants(&self) -> TokenStream {
        let (settings, plan) = (&self.pattern.settings, self.plan);
        let (keyed, has_ties) = (!self.pattern.key.is_empty(), !settings.ties.is_empty());
        let (within, out_of_order) = (
            option(settings.within.map(|it| self.duration(it))),
            time_delta(settings.out_of_order),
        );
        let timers = Literal::usize_unsuffixed(plan.timers.values().len());
        let (read_timers, visits) = (Literal::usize_unsuffixed(plan.read_timers()), plan.visits);
        let sifts = plan.sifts;
        let fan_out = Literal::usize_unsuffixed(plan.fan_out);
        let (lengths_vary, begins_with_loop) = (plan.lengths_vary, plan.begins_with_loop);
        let to = |strategy: TokenStream, over| {
            let stages = self.subset(over);
            quote!(Skip::#strategy(#stages))
        };
        let skip = option(match plan.skip {
            Skip::None => None,
            Skip::ToNext => Some(quote!(Skip::ToNext)),
            Skip::PastLast => Some(quote!(Skip::PastLast)),
            Skip::ToFirst(stage) => Some(to(quote!(ToFirst), stage)),
            Skip::ToLast(stage) => Some(to(quote!(ToLast), stage)),
        });
        let may_put_off = plan.choosing.as_ref().is_some_and(|it| it.may_put_off);
        let choice = option(self.pattern.outline.choice.map(|choice| match choice {
            Choice::Preferred => quote!(Choice::Preferred { may_put_off: #may_put_off }),
            Choice::Newest => quote!(Choice::Newest),
        }));
        quote! {
            Settings {
                keyed: #keyed,
                within: #within,
                timers: #timers,
                read_timers: #read_timers,
                visits: #visits,
                sifts: #sifts,
                out_of_order: #out_of_order,
                has_ties: #has_ties,
                skip: #skip,
                choice: #choice,
                fan_out: #fan_out,
                lengths_vary: #lengths_vary,
                begins_with_loop: #begins_with_loop,
            }
        }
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
