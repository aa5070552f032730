//! A pattern's implementation of `Pattern`, and its conditions.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::Reading;
use super::names::{alias, located};
use crate::model::{Condition, Id};
use crate::plan::Split;
use crate::vocabulary::{Choice, Skip};

impl Machine<'_> {
    pub(super) fn aliases(&self) -> TokenStream {
        let (cfg, name) = (self.of.cfg(&self.pattern.header), &self.pattern.header.name);
        let emit = self.pattern.emits().map(|emit| emit.name.clone());
        let borrowing =
            [name.match_view(), name.partial_view()].into_iter().chain(emit).map(|name| {
                let (alias, name) = (alias(&name), self.of.ident(&name));
                quote!(#cfg type #alias<'a> = #name<'a>;)
            });
        let (alias, name) = (alias(name), self.of.ident(name));
        quote!(#cfg type #alias = #name; #(#borrowing)*)
    }

    /// The runtime calls each method in several places, where constant arguments fold most of it
    /// away. For a large pattern, that would only multiply its code.
    pub(super) fn inline(&self) -> TokenStream {
        const MOST_WAITS: usize = 32;
        if self.plan.automaton.waits.values().len() <= MOST_WAITS {
            quote!(#[inline(always)])
        } else {
            quote!(#[inline])
        }
    }

    pub(super) fn condition_name(&self, condition: Condition) -> Ident {
        match condition {
            Condition::Unless => format_ident!("unless_holds"),
            Condition::Where(node) => self.node_ident("where", node),
            Condition::Until(node) => self.node_ident("until", node),
        }
    }

    pub(super) fn body(&self) -> TokenStream {
        let (pattern, plan) = (self.pattern, self.plan);
        let name = &pattern.header.name;
        let (cfg, this) = (self.of.cfg(&pattern.header), alias(name));
        let (match_view, partial_view) = (alias(&name.match_view()), alias(&name.partial_view()));

        let nodes = plan.stages.nodes.values();
        let stages: Vec<_> = nodes.iter().map(|&id| self.stage_constant(Some(id))).collect();
        let numbers = plan.stages.nodes.iter().map(|(it, _)| Literal::usize_unsuffixed(it.index()));
        let stage_names = nodes.iter().map(|&id| pattern.outline.name(id));
        let counters = Literal::usize_unsuffixed(plan.slots.counters);

        let facts = plan.conditions.facts.values();
        let fact_values = facts.iter().map(|fact| self.shared_test(&fact.value));
        let facts: Vec<_> = facts.iter().map(|fact| self.condition_name(fact.owner)).collect();
        let has_cheap_facts = plan.has_cheap_facts;
        let bit_constants = plan.regions.values().iter().map(|region| self.bit_constants(region));
        let (bits, (totals, totals_definition), key) =
            (self.bits_type(), self.totals(), self.key_type());
        let (conditions, entrances, transitions) =
            (self.conditions(), self.entrances(), self.transitions());
        let (settings, setters, layout) = (self.settings(), self.setters(), self.layout());
        let (having, joins, looping) = (self.having(), self.joins(), self.looping());
        let (keyed, key_value, loaded_key) = (self.keyed(), self.key_value(), self.loaded_key());
        let (shown, memo) = (&name.text, self.memo_method());
        let choosing = self.choosing();
        let runtime = self.of.runtime;
        let (windows, prepared) = (self.windows(), self.prepared());
        let (views, emit, saving) = (self.view_methods(), self.emit_methods(), self.saving());
        quote! {
            #cfg
            const _: () = {
                type This = #this;
                type Set = #bits;
                type RunMemory = Memory<#counters, #totals>;

                #(const #stages: StageId = StageId(#numbers);)*
                #(#bit_constants)*

                pub struct Facts { #(#facts: bool),* }
                #totals_definition
                #prepared
                #conditions
                #entrances

                #layout
                #keyed
                #settings
                #windows

                impl Transitions for This {
                    const HAS_CHEAP_FACTS: bool = #has_cheap_facts;

                    #[inline(always)]
                    fn facts(&self, event: &Self::Input, recent: Recent<'_, Self>) -> Facts {
                        let pattern = self;
                        Facts { #(#facts: #fact_values),* }
                    }

                    #transitions
                    #having
                }

                impl Joins for This { #joins }

                impl Choosing for This { #choosing }

                #looping

                impl Saving for This { #saving }

                impl Pattern for This {
                    const NAME: &'static str = #shown;

                    type Event = <Self as Layout>::Input;
                    type Key<'a> = #key;
                    type Match<'a> = #match_view<'a>;
                    type Partial<'a> = #partial_view<'a>;

                    #memo

                    #runtime::__if_alloc! { const __MIRROR: Option<Mirror> = Some(MIRROR); }

                    #[inline]
                    fn stage_name(&self, stage: StageId) -> &str {
                        match stage { #(#stages => #stage_names,)* _ => "" }
                    }

                    #[inline]
                    fn key<'a>(&self, event: &'a Self::Event, route: Route) -> Self::Key<'a> { #key_value }

                    #[inline]
                    fn load_key<'a>(parts: &[Saved<'a>]) -> Option<Self::Key<'a>> { #loaded_key }

                    #[inline(always)]
                    fn view_match(trace: Trace<'_, Self>) -> Self::Match<'_> { #match_view { trace } }

                    #[inline(always)]
                    fn view_partial(trace: Trace<'_, Self>) -> Self::Partial<'_> { #partial_view { trace } }
                }

                #setters
                #views
                #emit
            };
        }
    }

    fn layout(&self) -> TokenStream {
        let (plan, shared) = (self.plan, self.plan.shared_loop());
        // If the user's own type is too private for the pattern, rustc says so at the pattern's name.
        let event = alias(&self.event.rust_name);
        let event = located(
            quote!(type Input = #event;),
            self.of.origin.span(self.pattern.header.name.span),
        );
        let choice = self.pattern.outline.choice;
        let [skips, timers, arrivals, general, log, prefers, replaces, bundles, visits] = [
            !matches!(plan.skip, Skip::None) || choice.is_some(),
            !plan.timers.values().is_empty(),
            plan.time.is_none(),
            shared.is_none() && choice != Some(Choice::Preferred),
            shared.is_some(),
            choice == Some(Choice::Preferred),
            choice == Some(Choice::Newest),
            shared.is_some_and(|it| it.has_bundles),
            plan.visits,
        ]
        .map(|is_on| if is_on { quote!(On) } else { quote!(Off) });
        let [per_timer, per_join, per_measure, per_distinct, per_window, per_value_set] = [
            plan.timers.values().len(),
            plan.conditions.joins.values().len(),
            shared.map_or(0, |it| it.measures.values().len()),
            shared.map_or(0, |it| it.distincts.values().len()),
            plan.recall.windows.values().len(),
            plan.recall.value_sets.values().len(),
        ]
        .map(Literal::usize_unsuffixed);
        let held =
            if self.shares_events() { quote!(Shared<Self::Input>) } else { quote!(Self::Input) };
        let summary =
            if plan.recall.tallies.values().is_empty() { quote!(()) } else { quote!(Tallies) };
        quote! {
            impl Layout for This {
                #event
                type Held = #held;
                type Bits = Set;
                type Memory = RunMemory;
                type Facts = Facts;
                type Skips = #skips;
                type Timers = #timers;
                type Arrivals = #arrivals;
                type General = #general;
                type Log = #log;
                type Prefers = #prefers;
                type Replaces = #replaces;
                type Bundles = #bundles;
                type Visits = #visits;
                type Summary = #summary;
                type PerWindow<T: Vacant> = [T; #per_window];
                type PerValueSet<T: Vacant> = [T; #per_value_set];
                type PerTimer<T: Vacant> = [T; #per_timer];
                type PerJoin<T: Vacant> = [T; #per_join];
                type PerMeasure<T: Vacant> = [T; #per_measure];
                type PerDistinct<T: Vacant> = [T; #per_distinct];
            }
        }
    }

    /// `having` under the general strategy.
    fn having(&self) -> Option<TokenStream> {
        let having = self.pattern.having.as_ref().filter(|_| self.plan.shared_loop().is_none())?;
        let value = self.expr(having, Reading::Totals);
        Some(quote! {
            #[inline]
            fn accepts(&self, memory: &Self::Memory, past: Past<'_, Self>, recent: Recent<'_, Self>) -> bool {
                let (pattern, event) = (self, sure(past.previous()));
                #value
            }
        })
    }

    /// A function for the part of each condition that reads the run.
    fn conditions(&self) -> TokenStream {
        let function = |split: &Split| {
            let (name, value) = (
                self.condition_name(split.condition),
                self.expr(split.rest.as_ref()?, Reading::Totals),
            );
            Some(quote! {
                #[inline]
                fn #name(pattern: &This, offer: &Offer<'_, This>) -> bool {
                    let Offer { event, memory, past, recent, .. } = *offer;
                    #value
                }
            })
        };
        self.plan.conditions.splits.values().iter().filter_map(function).collect()
    }
}
