//! How a set orders its events, and takes them and its rules' results to the rules.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::{Feed, Rule, Set};
use crate::generate::expr::int_literal;
use crate::generate::settings::option;
use crate::model::{Emit, Expr, ExprKind, Id, Source};
use crate::plan::{Dispatch, Interest, Probe, Trigger};

fn trigger(dispatch: &Dispatch, trigger: &Trigger) -> TokenStream {
    let probe = Literal::usize_unsuffixed(dispatch.probe_of(trigger));
    match trigger {
        Trigger::Between(_, least, most) => {
            let [least, most] = [least, most].map(|it| int_literal(*it, ""));
            quote!(Trigger::Between(#probe, #least, #most))
        }
        Trigger::BetweenFloats(_, least, most) => {
            quote!(Trigger::BetweenFloats(#probe, f64::from_bits(#least), f64::from_bits(#most)))
        }
        Trigger::Equals(_, text) => quote!(Trigger::Equals(#probe, #text)),
        Trigger::Contains(_, text, [start, end]) => {
            quote!(Trigger::Contains(#probe, #text, [#start, #end]))
        }
    }
}

fn index(dispatch: &Dispatch) -> TokenStream {
    let interests = dispatch.interests.iter().map(|Interest { rule, triggers, is_watchful }| {
        let triggers = option(triggers.as_ref().map(|triggers| {
            let each = triggers.iter().map(|it| trigger(dispatch, it));
            quote!(const { &[#(#each),*] })
        }));
        quote!(Interest { rule: #rule, triggers: #triggers, is_watchful: #is_watchful })
    });
    quote!(Index::new(&[#(#interests),*]))
}

impl Set<'_> {
    /// The methods of `Ordered`.
    pub(super) fn timing(&self) -> TokenStream {
        let roots =
            || self.rules.iter().filter(|rule| rule.source.is_none()).map(|rule| &rule.machine);
        let lag = roots().map(|it| it.pattern.settings.out_of_order.0).max().unwrap_or(0);
        let (lag, is_processing) = (int_literal(lag, ""), roots().all(|it| it.plan.time.is_none()));
        let has_ties = roots().any(|it| !it.pattern.settings.ties.is_empty());
        let leader = |feed: &Feed<'_>| {
            let field = &self.rules[feed.leader].field;
            quote!(self.#field.pattern())
        };
        let time = self.by_feed(|feed| {
            let leader = leader(feed);
            quote!(#leader.time(event))
        });
        let ties = self.feeds.iter().filter_map(|feed| {
            let field =
                &self.roots(feed).find(|it| !it.machine.pattern.settings.ties.is_empty())?.field;
            let [one, other] = [quote!(one), quote!(other)].map(|it| self.wrapped(feed, it));
            Some(quote!((#one, #other) => self.#field.pattern().tie_order(one, other),))
        });
        let key = self.by_feed(|feed| {
            let (leader, places) = (leader(feed), &self.rules[feed.leader].key);
            quote!(save_parts(#leader, event, &[#(#places),*], save))
        });
        quote! {
            #[inline(always)]
            fn timing(&self) -> Timing {
                Timing { out_of_order: TimeDelta::from_nanos(#lag), has_ties: #has_ties, is_processing: #is_processing }
            }

            #[inline(always)]
            fn time_of(&self, event: &SetEvent) -> Option<Timestamp> { #time }

            /// Events of different types go to different rules, so any fixed order of the types will do.
            #[inline]
            #[allow(unreachable_patterns)]
            fn order_of(&self, one: &SetEvent, other: &SetEvent) -> Ordering {
                match (one, other) { #(#ties)* _ => Ord::cmp(&self.type_of(one), &self.type_of(other)) }
            }

            fn save_shared_key(&self, event: &SetEvent, save: impl FnMut(Saved<'_>)) { #key }
        }
    }

    fn probes(&self, feed: &Feed<'_>) -> TokenStream {
        let is = |variant| {
            let test = self.of.variant_test_name(feed.id, variant);
            quote!(#test(event))
        };
        let probes = feed.dispatch.probes.iter().enumerate().map(|(number, probe)| match *probe {
            Probe::Variant => {
                let tests = feed.event.variants.iter().map(|(id, it)| {
                    let (cfg, test, value) =
                        (self.of.cfg_in(&it.attributes), is(id), id.index() as i128);
                    quote!(#cfg () if #test => Saved::Int(#value),)
                });
                quote!(visit(#number, match () { #(#tests)* () => Saved::Absent });)
            }
            Probe::Field(id) => {
                let field = &feed.event.fields[id];
                let value = self.rules[feed.leader]
                    .machine
                    .saved(&Expr { kind: ExprKind::Field(id), ty: field.ty });
                let guarded = |source: &Source| {
                    let Some(variant) = source.variant else {
                        return quote!(visit(#number, #value););
                    };
                    let (cfg, test) =
                        (self.of.cfg_in(&feed.event.variants[variant].attributes), is(variant));
                    quote!(#cfg if #test { visit(#number, #value); })
                };
                field.sources.iter().map(guarded).collect()
            }
        });
        probes.collect()
    }

    /// The sink of a rule. It also fills the inboxes of the rules on its `emit`s.
    fn relay(&self, number: usize) -> TokenStream {
        let machine = &self.rules[number].machine;
        let fed = self.rules.iter().filter(|it| it.source == Some(number)).map(
            |Rule { machine: fed, field, .. }| {
                let on_timeout = fed.event.emitter.is_some_and(|it| it.is_on_timeout);
                let kind = if on_timeout { quote!(Timeout) } else { quote!(Match) };
                let entries = machine
                    .pattern
                    .emit_for(on_timeout)
                    .into_iter()
                    .flat_map(|it: &Emit| &it.entries);
                let names = entries.map(|entry| self.of.ident(&entry.name));
                let time =
                    fed.event.fields.values().last().map(|it| self.of.ident(&it.sources[0].name));
                let pattern = super::alias(&fed.pattern.header.name);
                quote! {
                    if let Output::#kind(run) = &output {
                        type Fed = <#pattern as Pattern>::Event;
                        let parts = run.emit().into_owned();
                        self.#field.inbox.push(Fed { #(#names: parts.#names,)* #time: run.time() });
                    }
                }
            },
        );
        let variant = self.of.ident(&machine.pattern.header.name);
        quote!(&mut |output| { #(#fed)* sink(SetOutput::#variant(output)) })
    }

    /// The methods of `RuleSet`.
    pub(super) fn dealing(&self) -> TokenStream {
        let (count, fields) =
            (self.rules.len(), Vec::from_iter(self.rules.iter().map(|it| &it.field)));
        let numbers = Vec::from_iter(self.rules.iter().map(|it| it.number));
        let sources = self.rules.iter().map(|rule| option(rule.source.map(|it| quote!(#it))));
        let on_timeouts =
            self.rules.iter().map(|it| it.machine.event.emitter.is_some_and(|it| it.is_on_timeout));
        let indexes = self.feeds.iter().map(|feed| index(&feed.dispatch));
        let costly: usize = self
            .rules
            .iter()
            .map(|it| it.machine.pattern.costly_tests(self.of.schema, it.machine.plan))
            .sum();
        let type_of = self.by_feed(|Feed { number, .. }| quote!(#number));
        let probes = self.by_feed(|feed| self.probes(feed));
        let hand = self.by_feed(|Feed { dealer, .. }| quote!(self.#dealer.hand(event, dealing)));
        let offer = self.by_rule(self.rules.iter().filter(|it| it.source.is_none()), |rule| {
            let (field, dealer, relay) =
                (&rule.field, &self.feeds[rule.feed].dealer, self.relay(rule.number));
            quote!(self.#field.offer(self.#dealer.deal(memo.is_some()), time, memo, #relay))
        });
        let call = self.by_rule(self.rules.iter(), |rule| {
            let method = if rule.source.is_some() { quote!(call_fed) } else { quote!(call) };
            let (field, relay) = (&rule.field, self.relay(rule.number));
            quote!(self.#field.#method(call, #relay))
        });
        let (feeds, dealers): (Vec<_>, Vec<_>) =
            self.feeds.iter().map(|it| (&it.number, &it.dealer)).unzip();
        let firsts = self.feeds.iter().map(|feed| self.wrapped(feed, quote!(event)));
        let awaits = self.by_feed(|feed| {
            let fields = self.roots(feed).map(|it| &it.field);
            quote!([#(self.#fields.awaits(event, pause)),*].contains(&true))
        });
        quote! {
            fn rule_count(&self) -> usize { #count }

            fn any_rule(&self, index: usize) -> &dyn AnyRule {
                match index { #(#numbers => &*self.#fields,)* _ => ::core::unreachable!() }
            }

            fn any_rule_mut(&mut self, index: usize) -> &mut dyn AnyRule {
                match index { #(#numbers => &mut *self.#fields,)* _ => ::core::unreachable!() }
            }

            fn source_of(&self, index: usize) -> Option<usize> { (const { &[#(#sources),*] })[index] }

            fn is_on_timeout(&self, index: usize) -> bool { (const { &[#(#on_timeouts),*] })[index] }

            fn indexes(&mut self) -> Vec<Index> { Vec::from([#(#indexes),*]) }

            fn costly_tests(&self) -> usize { #costly }

            #[inline(always)]
            fn type_of(&self, event: &SetEvent) -> usize { #type_of }

            #[inline(always)]
            fn probe(&self, event: &SetEvent, mut visit: impl FnMut(usize, Saved<'_>)) { #probes }

            #[inline(always)]
            fn hand(&mut self, event: SetEvent, dealing: Dealing) { #hand }

            #[inline]
            fn offer(&mut self, index: usize, time: Timestamp, memo: Option<&mut Memo>, sink: &mut SetSink<'_, Self>) -> bool { #offer }

            #[inline]
            fn end_deal(&mut self, index: usize) {
                match index { #(#feeds => self.#dealers.end_deal(),)* _ => {} }
            }

            fn take_first(&mut self) -> Option<SetEvent> {
                None #(.or(self.#dealers.take_first().map(|event| #firsts)))*
            }

            fn call(&mut self, index: usize, call: Call, sink: &mut SetSink<'_, Self>) -> Status { #call }

            fn refuse(&self, event: SetEvent, verdict: Option<Rejection>, sink: &mut SetSink<'_, Self>) {
                sink(match verdict {
                    Some(verdict) => SetOutput::RejectedEvent(event, verdict),
                    None => SetOutput::LateEvent(event),
                })
            }

            fn awaits(&self, event: &SetEvent, pause: TimeDelta) -> bool { #awaits }
        }
    }
}
