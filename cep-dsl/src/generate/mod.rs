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
//! [`looping`] and [`saving`].

mod access;
mod aggregates;
mod bits;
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
mod names;
mod needs;
mod params;
mod saving;
mod settings;
mod texts;
mod traits;
mod transitions;
mod views;
mod windows;

use proc_macro2::TokenStream;
use quote::quote;

pub use names::identifier;

use crate::model::{Event, Pattern, Schema};
use crate::plan::Plan;
use crate::program::Program;
use crate::span::Span;
use crate::vocabulary::Header;

/// The way back from byte ranges to what the user wrote.
pub trait Origin {
    /// The span of the range's first token.
    fn span(&self, range: Span) -> proc_macro2::Span;

    fn tokens(&self, range: Span) -> TokenStream;
}

impl Origin for &str {
    fn span(&self, _: Span) -> proc_macro2::Span {
        proc_macro2::Span::call_site()
    }

    fn tokens(&self, range: Span) -> TokenStream {
        self[range.range()].parse().expect("the parser has checked these tokens")
    }
}

struct Generator<'a> {
    program: &'a Program,
    schema: &'a Schema,
    origin: &'a dyn Origin,
    /// The path of the runtime crate.
    runtime: &'a TokenStream,
    /// Items from this offset on belong to other files, which define them.
    imported_from: usize,
}

/// Generates the code of one pattern.
struct Machine<'a> {
    of: &'a Generator<'a>,
    pattern: &'a Pattern,
    event: &'a Event,
    plan: &'a Plan,
}

/// The code of a program that was compiled from `text`, for a crate that depends on `cep_runtime`.
pub fn generate_from_text(program: &Program, text: &str) -> TokenStream {
    generate(program, &text, &quote!(::cep_runtime), usize::MAX)
}

pub fn generate(
    program: &Program,
    origin: &dyn Origin,
    runtime: &TokenStream,
    imported_from: usize,
) -> TokenStream {
    let of = &Generator { program, schema: &program.schema, origin, runtime, imported_from };
    let machines: Vec<Machine<'_>> = program
        .planned()
        .map(|(pattern, plan)| Machine {
            of,
            pattern,
            event: &of.schema.events[pattern.event],
            plan,
        })
        .collect();

    let (definitions, bridges, readers) = (of.definitions(), of.bridges(), of.readers());
    let needs = of.needs();
    let types =
        machines.iter().flat_map(|it| [it.pattern_type(), it.view_types(), it.emit_types()]);
    let (aliases, bodies) =
        (machines.iter().map(Machine::aliases), machines.iter().map(Machine::body));
    quote! { #needs
    #definitions
            #(#types)*

            #[allow(unused, unused_comparisons, nonstandard_style, non_local_definitions)]
            #[allow(non_shorthand_field_patterns, unused_lifetimes, single_use_lifetimes)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
            const _: () = {
                #bridges
                #(#aliases)*

                const _: () = {
                    use #runtime::__private::prelude::*;

                    #readers
                    #(#bodies)*
                };
            };
        }
}

impl Generator<'_> {
    fn is_imported(&self, header: &Header) -> bool {
        header.span.start >= self.imported_from
    }
}
