//! `#[test]`s.
//!
//! The user's own events cannot be made from the fields that a pattern declares. So tests run on a
//! second copy of their patterns, in which each event has a generated [`stand_in`]. That copy comes from
//! a further call of the macro, which only a test build expands. A [`script`] then takes the steps.

mod script;
mod stand_in;

use std::collections::BTreeSet;
use std::iter::successors;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::names::{identifier, located};
use super::{Generator, Origin, Peers};
use crate::model::{Cast, Test};
use crate::program::Program;
use crate::vocabulary::Header;

impl Generator<'_> {
    pub(super) fn test_functions(&self) -> TokenStream {
        let mut groups = Vec::<Vec<&Test>>::new();
        for test in &self.program.tests {
            match groups.iter_mut().find(|group| group[0].cast == test.cast) {
                Some(group) => group.push(test),
                None => groups.push(vec![test]),
            }
        }
        groups.iter().map(|group| self.test_group(group)).collect()
    }

    /// Tests of one cast share one copy.
    fn test_group(&self, tests: &[&Test]) -> TokenStream {
        let (runtime, cast) = (self.runtime, &tests[0].cast);
        let function = |test: &Test| test.header.name.test_function(&test.subject);
        let runner = format_ident!("__run_{}", function(tests[0]));
        let running = cast.running.iter().map(|&it| &self.program.patterns[it].header);
        let set = cast.set.map(|it| &self.program.rule_sets[it].header);
        let cfg = TokenStream::from_iter(running.chain(set).map(|it| self.cfg(it)));
        let functions = tests.iter().enumerate().map(|(number, test)| {
            let span = self.origin.span(test.header.name.span);
            let attributes = self.attributes_where(&test.header.attributes, |_| true);
            let (name, mark) = (
                identifier(&function(test), span),
                located(quote!(#[::core::prelude::v1::test]), span),
            );
            quote!(#cfg #attributes #[allow(non_snake_case)] #mark fn #name() { #runner(#number); })
        });
        let (own, others) = self.excerpt(cast, tests);
        quote! {
            #[cfg(test)]
            #runtime::__if_alloc! {
                #(#functions)*

                #cfg
                #[allow(warnings, dead_code, non_snake_case, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
                fn #runner(__number: ::core::primitive::usize) {
                    #runtime::__private::expand_tests! { [#runtime] [__number] { #own } { #others } }
                }
            }
        }
    }

    /// The items that the copy defines anew, and those that it only knows of.
    fn excerpt(&self, cast: &Cast, tests: &[&Test]) -> (TokenStream, TokenStream) {
        let Program { schema, patterns, rule_sets, .. } = self.program;
        let running = Vec::from_iter(cast.running.iter().map(|&it| &patterns[it]));
        let called = BTreeSet::from_iter(running.iter().flat_map(|it| it.called_functions()));
        let source = |&it: &usize| Some(schema.events[patterns[it].event].emitter?.pattern);
        let sources =
            successors(source(&cast.running[0]), source).map(|it| (&patterns[it].header, false));
        let declared = schema.events.iter().filter(|(_, it)| it.emitter.is_none());
        let events = declared.map(|(id, event)| {
            let is_given = running.iter().any(|it| it.event == id);
            (&event.header, is_given && !cast.real_events.contains(&id))
        });
        let known = (schema.enums.values().iter().map(|it| &it.header))
            .chain(schema.own_types.values().iter().map(|it| &it.header))
            .chain(schema.lookups.values().iter().map(|it| &it.header))
            .chain(&schema.constants);
        let copied = (running.iter().map(|it| &it.header))
            .chain(cast.set.map(|it| &rule_sets[it].header))
            .chain(tests.iter().map(|it| &it.header));
        let items = (known.map(|it| (it, false)).chain(events).chain(sources))
            .chain(schema.functions.iter().map(|(id, it)| (&it.header, called.contains(&id))))
            .chain(copied.map(|it| (it, true)));
        let (own, others): (Vec<_>, Vec<_>) = items.partition(|it| it.1);
        let tokens = |items: Vec<(&Header, bool)>| {
            TokenStream::from_iter(items.iter().map(|it| self.origin.tokens(it.0.span)))
        };
        let names = running.iter().map(|it| self.ident(&it.header.name));
        let chain = (cast.set.is_none() && running.len() > 1).then(|| {
            let cfgs = running.iter().map(|it| self.cfg(&it.header));
            quote!(#(#cfgs)* ruleset __Chain { #(#names),* })
        });
        let own = tokens(own);
        (quote!(#own #chain), tokens(others))
    }
}

/// The statements that run the test of a `number`, from an excerpt. `explainer` is the name of cep-dynamic,
/// if the crate has it.
pub fn generate_tests(
    mut program: Program,
    (origin, imported_from): (&dyn Origin, usize),
    runtime: &TokenStream,
    (number, explainer): (&TokenStream, Option<Ident>),
) -> TokenStream {
    stand_in::substitute(&mut program, imported_from);
    let peers = &Peers { imported_from, listed: Vec::new() };
    let of = Generator { program: &program, schema: &program.schema, origin, runtime, peers };
    let (subject, tested) = of.tested();
    let (code, scripts) = (of.code(&tested), of.scripts(&subject, number, explainer));
    quote!(#code #scripts)
}
