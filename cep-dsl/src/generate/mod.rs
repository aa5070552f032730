//! A program and its plans to Rust tokens. Only this folder and the macro's front end see `quote`.
//!
//! The output has three layers:
//!
//! ```text
//! the public types, which name everything by its absolute path
//! const _: () = {
//!     aliases of the user's types and wrappers of the user's functions, all starting with `__`
//!     const _: () = {
//!         the runtime's prelude, and a function to read each field
//!         const _: () = { one pattern's state machine };
//!     };
//! };
//! ```
//!
//! So the user's paths resolve where the user wrote them, and the machine has short names that
//! nothing of the user's can shadow.
//!
//! [`items`], [`enums`], [`fields`] and [`access`] write what the declarations need, and [`needs`] the
//! errors for a runtime that lacks a feature. For a pattern, [`params`],
//! [`views`] and [`emit`] write its types, and [`machine`] puts its state machine together from
//! [`keys`], [`settings`], [`windows`], [`texts`], [`lists`], [`bits`], [`transitions`], [`expr`], [`aggregates`], [`joins`],
//! [`looping`] and [`saving`]. [`rule_set`] puts patterns together. The [`mirror`] lets the interpreter
//! explain them, and [`tests`] tries them.

mod access;
mod aggregates;
mod bits;
mod choosing;
mod emit;
mod enums;
mod expr;
mod fields;
mod items;
mod joins;
mod keys;
mod lists;
mod looping;
mod machine;
mod mirror;
mod names;
mod needs;
mod params;
mod rule_set;
mod saving;
mod settings;
mod tests;
mod texts;
mod traits;
mod transitions;
mod views;
mod windows;

use proc_macro2::TokenStream;
use quote::quote;

pub use names::identifier;
pub use tests::generate_tests;

use crate::model::{Event, EventId, Pattern, RuleSet, Schema};
use crate::plan::Plan;
use crate::program::Program;
use crate::span::Span;
use crate::vocabulary::Header;

/// The way back from byte ranges to what the user wrote.
pub trait Origin {
    /// The span of the range's first token.
    fn span(&self, range: Span) -> proc_macro2::Span;

    fn tokens(&self, range: Span) -> TokenStream;

    /// The whole text that the ranges are of.
    fn text(&self) -> &str;
}

impl Origin for &str {
    fn span(&self, _: Span) -> proc_macro2::Span {
        proc_macro2::Span::call_site()
    }

    fn tokens(&self, range: Span) -> TokenStream {
        self[range.range()].parse().expect("the parser has checked these tokens")
    }

    fn text(&self) -> &str {
        self
    }
}

struct Generator<'a> {
    program: &'a Program,
    schema: &'a Schema,
    origin: &'a dyn Origin,
    /// The path of the runtime crate.
    runtime: &'a TokenStream,
    peers: &'a Peers,
}

/// What a file's code depends on of the files that are compiled with it.
pub struct Peers {
    /// Items from this offset on belong to other files, which define them.
    pub imported_from: usize,
    /// The patterns that a set in some file lists.
    pub listed: Vec<String>,
}

impl Peers {
    pub const NONE: Self = Self { imported_from: usize::MAX, listed: Vec::new() };
}

/// Generates the code of one pattern.
struct Machine<'a> {
    of: &'a Generator<'a>,
    pattern: &'a Pattern,
    event: &'a Event,
    plan: &'a Plan,
    /// Whether it is in a `ruleset`.
    is_listed: bool,
}

/// The code of a program that was compiled from `text`, for a crate that depends on `cep_runtime`.
pub fn generate_from_text(program: &Program, text: &str) -> TokenStream {
    generate(program, &text, &quote!(::cep_runtime), &Peers::NONE)
}

pub fn generate(
    program: &Program,
    origin: &dyn Origin,
    runtime: &TokenStream,
    peers: &Peers,
) -> TokenStream {
    let of = Generator { program, schema: &program.schema, origin, runtime, peers };
    let (code, tests) = (of.code(&TokenStream::new()), of.test_functions());
    quote!(#code #tests)
}

impl Generator<'_> {
    /// `innermost` goes beside the state machines.
    fn code(&self, innermost: &TokenStream) -> TokenStream {
        let (of, program, runtime) = (self, self.program, self.runtime);
        let own =
            (0..program.patterns.len()).filter(|&it| !of.is_imported(&program.patterns[it].header));
        let machines = Vec::from_iter(own.map(|index| of.machine(index)));
        let sets = Vec::from_iter(of.own_sets().map(|set| rule_set::Set::new(of, set)));
        let (set_types, set_bodies) =
            (sets.iter().map(|it| it.types()), sets.iter().map(|it| it.body()));
        let set_aliases = rule_set::aliases(of);

        let (definitions, bridges, readers) = (of.definitions(), of.bridges(), of.readers());
        let (needs, mirror) = (of.needs(), of.mirror());
        let types =
            machines.iter().flat_map(|it| [it.pattern_type(), it.view_types(), it.emit_types()]);
        let (aliases, bodies) =
            (machines.iter().map(Machine::aliases), machines.iter().map(Machine::body));
        quote! {
            #needs
            #definitions
            #(#types)*
            #(#set_types)*

            #[allow(unused, unused_comparisons, nonstandard_style, non_local_definitions)]
            #[allow(non_shorthand_field_patterns, unused_lifetimes, single_use_lifetimes)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
            const _: () = {
                #bridges
                #(#aliases)*
                #set_aliases

                const _: () = {
                    use #runtime::__private::prelude::*;

                    #readers
                    #(#bodies)*
                    #(#set_bodies)*
                    #mirror
                    #innermost
                };
            };
        }
    }

    fn own_sets(&self) -> impl Iterator<Item = &RuleSet> + Clone {
        self.program.rule_sets.iter().filter(|it| !self.is_imported(&it.header))
    }

    fn is_imported(&self, header: &Header) -> bool {
        header.span.start >= self.peers.imported_from
    }

    /// But for those of other files' patterns on an `emit`, which no code here reads.
    fn events(&self) -> impl Iterator<Item = (EventId, &Event)> {
        self.schema
            .events
            .iter()
            .filter(|(_, it)| it.emitter.is_none() || !self.is_imported(&it.header))
    }

    fn machine(&self, index: usize) -> Machine<'_> {
        let (pattern, plan) = (&self.program.patterns[index], &self.program.plans[index]);
        let is_listed = self.peers.listed.contains(&pattern.header.name.text)
            || self.program.rule_sets.iter().any(|set| set.members.contains(&index));
        Machine { of: self, pattern, event: &self.schema.events[pattern.event], plan, is_listed }
    }
}
