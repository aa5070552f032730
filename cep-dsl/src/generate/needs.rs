//! Errors that stand only if `cep-runtime` lacks a feature, which a macro cannot ask.

use proc_macro2::TokenStream;
use quote::quote;

use super::Generator;
use super::names::located;
use crate::model::Scalar;
use crate::span::Span;
use crate::vocabulary::Header;

impl Generator<'_> {
    pub(super) fn needs(&self) -> TokenStream {
        let mut code = TokenStream::new();
        let mut need = |header: &Header, span: Span, feature: &str, message: &str| {
            let (cfg, runtime) = (self.cfg(header), self.runtime);
            let gate = quote::format_ident!("__needs_{feature}");
            let error = located(quote!(::core::compile_error!(#message);), self.origin.span(span));
            code.extend(quote!(#cfg #runtime::#gate! { #error }));
        };
        for event in self
            .schema
            .events
            .values()
            .iter()
            .filter(|it| it.path.is_none() && !self.is_imported(&it.header))
        {
            if let Some(field) = event
                .fields
                .values()
                .iter()
                .find(|it| it.ty.is_list || it.ty.scalar == Scalar::Text)
            {
                let message = "a generated event needs an allocator for this field\nhelp: turn on cep-runtime's feature `alloc`, or use a type of your own, as in `event E = path::To { .. }`";
                need(&event.header, field.sources[0].type_span, "alloc", message);
            }
        }
        for set in self.own_sets() {
            let message = "a `ruleset` needs an allocator\nhelp: turn on cep-runtime's feature `alloc`, or give each pattern a matcher of its own";
            need(&set.header, set.header.name.span, "alloc", message);
        }
        for test in &self.program.tests {
            let message = "a test needs an allocator\nhelp: turn on cep-runtime's feature `alloc` under `[dev-dependencies]`";
            need(&test.header, test.header.name.span, "alloc_in_tests", message);
        }
        for pattern in self.program.patterns.iter().filter(|it| !self.is_imported(&it.header)) {
            if let Some(&table) = pattern.lookups().first() {
                let message = "a table needs an allocator\nhelp: turn on cep-runtime's feature `alloc`, or use a `const` list or an `extern fn`";
                need(
                    &pattern.header,
                    self.schema.lookups[table].header.name.span,
                    "alloc",
                    message,
                );
            }
            if let Some(search) = pattern.searches.values().first() {
                let message = format!(
                    "`{}` needs an allocator\nhelp: turn on cep-runtime's feature `search`, or use `starts_with`, `ends_with` and `contains`",
                    search.kind.keyword()
                );
                need(&pattern.header, search.span, "search", &message);
            }
        }
        code
    }
}
