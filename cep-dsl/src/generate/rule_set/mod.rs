//! A `ruleset`: its public [`types`], the [`dealing`] of events to its rules, and their [`saving`] and
//! [`splitting`]. A [`member`] has a little more than a lone pattern.
//!
//! The code knows a rule by its number, and a type of event by that of its *feed*.

mod dealing;
mod member;
mod saving;
mod splitting;
mod types;

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::names::alias;
use super::{Generator, Machine};
use crate::model::{Event, EventId, RuleSet};
use crate::plan::{Dispatch, SetRule, shared_key};

pub(super) struct Set<'a> {
    of: &'a Generator<'a>,
    set: &'a RuleSet,
    rules: Vec<Rule<'a>>,
    feeds: Vec<Feed<'a>>,
}

struct Rule<'a> {
    machine: Machine<'a>,
    number: usize,
    /// That of the set which holds it.
    field: Ident,
    source: Option<usize>,
    feed: usize,
    /// Where the parts of its feed's key stand in its own.
    key: Vec<usize>,
}

/// A type of event, with the rules that it leads to.
struct Feed<'a> {
    id: EventId,
    event: &'a Event,
    number: Literal,
    /// The field of the set that deals such events.
    dealer: Ident,
    /// The first rule on it.
    leader: usize,
    dispatch: Dispatch,
}

/// The inner names of the sets' types, and of those members that other files define.
pub(super) fn aliases(of: &Generator<'_>) -> TokenStream {
    let sets = Vec::from_iter(of.own_sets());
    let members = BTreeSet::from_iter(sets.iter().flat_map(|set| &set.members));
    let imported = members
        .into_iter()
        .map(|&it| &of.program.patterns[it].header)
        .filter(|it| of.is_imported(it));
    let named = imported.chain(sets.iter().map(|set| &set.header)).map(|header| {
        let (cfg, alias, name) = (of.cfg(header), alias(&header.name), of.ident(&header.name));
        quote!(#cfg type #alias = #name;)
    });
    let runtime = of.runtime;
    if sets.is_empty() { TokenStream::new() } else { quote!(#runtime::__if_alloc! { #(#named)* }) }
}

impl<'a> Set<'a> {
    pub(super) fn new(of: &'a Generator<'a>, set: &'a RuleSet) -> Self {
        let rule = |(number, &index)| {
            let machine = of.machine(index);
            let source = machine
                .event
                .emitter
                .and_then(|it| set.members.iter().position(|&own| own == it.pattern));
            let field = format_ident!("rule{number}");
            Rule { machine, number, field, source, feed: 0, key: Vec::new() }
        };
        let mut this = Self {
            of,
            set,
            rules: set.members.iter().enumerate().map(rule).collect(),
            feeds: Vec::new(),
        };
        for leader in 0..this.rules.len() {
            let id = this.rules[leader].machine.pattern.event;
            if this.rules[leader].source.is_none() && this.feeds.iter().all(|feed| feed.id != id) {
                this.add_feed(id, leader);
            }
        }
        this
    }

    fn add_feed(&mut self, id: EventId, leader: usize) {
        let root = |rule| {
            std::iter::successors(Some(rule), |&it: &usize| self.rules[it].source)
                .last()
                .unwrap_or(rule)
        };
        let led = Vec::from_iter(
            (0..self.rules.len()).filter(|&it| self.rules[root(it)].machine.pattern.event == id),
        );
        let planned = Vec::from_iter(led.iter().map(|&rule| {
            let Rule { machine: Machine { pattern, plan, .. }, source, .. } = self.rules[rule];
            let source = source.and_then(|source| led.iter().position(|&it| it == source));
            SetRule { schema: self.of.schema, pattern, plan, source }
        }));
        let (mut dispatch, feed) = (Dispatch::new(&planned), self.feeds.len());
        dispatch.interests.iter_mut().for_each(|interest| interest.rule = led[interest.rule]);
        for (&rule, key) in led.iter().zip(shared_key(&planned)) {
            (self.rules[rule].feed, self.rules[rule].key) = (feed, key);
        }
        let (number, dealer) = (Literal::usize_unsuffixed(feed), format_ident!("dealer{feed}"));
        self.feeds.push(Feed {
            id,
            event: &self.of.schema.events[id],
            number,
            dealer,
            leader,
            dispatch,
        });
    }

    fn is_mixed(&self) -> bool {
        self.feeds.len() > 1
    }

    /// The rules on a feed's own events.
    fn roots(&self, feed: &Feed<'_>) -> impl Iterator<Item = &Rule<'a>> + Clone {
        self.rules.iter().filter(move |it| it.machine.pattern.event == feed.id)
    }

    /// An event of a feed as one of the set, be that as an expression or as a pattern.
    fn wrapped(&self, feed: &Feed<'_>, inner: TokenStream) -> TokenStream {
        let variant = self.of.ident(&feed.event.header.name);
        if self.is_mixed() { quote!(SetEvent::#variant(#inner)) } else { inner }
    }

    /// Code that goes by the type of the local `event`, which has that type inside.
    fn by_feed(&self, code: impl Fn(&Feed<'_>) -> TokenStream) -> TokenStream {
        let arms = self.feeds.iter().map(|feed| {
            let (pattern, code) = (self.wrapped(feed, quote!(event)), code(feed));
            quote!(#pattern => { #code })
        });
        quote!(match event { #(#arms)* })
    }

    /// Code that goes by the local `index` of a rule.
    fn by_rule<'r>(
        &self,
        rules: impl Iterator<Item = &'r Rule<'r>>,
        code: impl Fn(&Rule<'_>) -> TokenStream,
    ) -> TokenStream {
        let arms = rules.map(|rule| {
            let (number, code) = (&rule.number, code(rule));
            quote!(#number => { #code })
        });
        quote!(match index { #(#arms)* _ => ::core::unreachable!() })
    }

    pub(super) fn body(&self) -> TokenStream {
        let (runtime, cfg, this) =
            (self.of.runtime, self.of.cfg(&self.set.header), alias(&self.set.header.name));
        let (timing, dealing, saving) = (self.timing(), self.dealing(), self.saving());
        quote! {
            #cfg
            #runtime::__if_alloc! {
                const _: () = {
                    use #runtime::__private::set::*;
                    use #runtime::{Output, Rejection, Rules};

                    type This = #this;
                    type SetEvent = <This as Rules>::Event;
                    type SetOutput<'a> = <This as Rules>::Output<'a>;
                    type SetKey<'a> = <This as Rules>::Key<'a>;

                    impl Ordered for This { #timing }

                    impl RuleSet for This { #dealing }

                    #runtime::__if_serde! { #saving }
                };
            }
        }
    }
}
