//! Generated events and enums, and the bridges to the user's types and functions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Generator;
use super::names::{Layer, alias, located};
use crate::model::{Enum, Event, Function, VariantId};

impl Generator<'_> {
    pub(super) fn definitions(&self) -> TokenStream {
        let enums = self
            .schema
            .enums
            .values()
            .iter()
            .filter(|it| it.path.is_none() && !self.is_imported(&it.header));
        let events = self
            .schema
            .events
            .values()
            .iter()
            .filter(|it| it.path.is_none() && !self.is_imported(&it.header));
        enums
            .map(|it| self.enum_definition(it))
            .chain(events.map(|it| self.event_definition(it)))
            .collect()
    }

    fn enum_definition(&self, Enum { header, variants, .. }: &Enum) -> TokenStream {
        let derives = self
            .derives(&header.attributes, &["Debug", "Clone", "Copy", "PartialEq", "Eq", "Hash"]);
        let (attributes, visibility) =
            (self.attributes(&header.attributes), self.visibility(header));
        let name = self.ident(&header.name);
        let variants = variants.values().iter().map(|(attributes, name)| {
            let (attributes, name) = (self.attributes(attributes), self.ident(name));
            quote!(#attributes #name)
        });
        quote! {
            #derives
            #attributes
            #[allow(dead_code)]
            #visibility enum #name { #(#variants),* }
        }
    }

    fn event_definition(&self, event: &Event) -> TokenStream {
        let header = &event.header;
        let has_own_enum = self.has_own_enum(event.fields.values().iter().map(|field| field.ty));
        let derives = self.derives(
            &header.attributes,
            if has_own_enum { &["Debug"] } else { &["Debug", "Clone", "PartialEq"] },
        );
        let (attributes, visibility) =
            (self.attributes(&header.attributes), self.visibility(header));
        let name = self.ident(&header.name);
        let variants = event.variants.iter().map(|(id, variant)| {
            let (attributes, name) =
                (self.attributes(&variant.attributes), self.ident(&variant.name));
            let fields = variant.has_braces.then(|| self.field_definitions(event, Some(id)));
            quote!(#attributes #name #fields)
        });
        let body = if event.variants.values().is_empty() {
            let fields = self.field_definitions(event, None);
            quote!(struct #name #fields)
        } else {
            quote!(enum #name { #(#variants),* })
        };
        quote! {
            #derives
            #attributes
            #[allow(dead_code, clippy::derive_partial_eq_without_eq)]
            #visibility #body
        }
    }

    fn field_definitions(&self, event: &Event, variant: Option<VariantId>) -> TokenStream {
        let sources = event
            .fields
            .values()
            .iter()
            .flat_map(|field| field.sources.iter().map(|it| (field.ty, it)));
        let mut sources: Vec<_> = sources.filter(|(_, source)| source.variant == variant).collect();
        sources.sort_by_key(|(_, source)| source.name.span);
        let (runtime, public) = (self.runtime, variant.is_none().then(|| quote!(pub)));
        let fields = sources.into_iter().map(|(ty, source)| {
            let (attributes, name) =
                (self.attributes(&source.attributes), self.ident(&source.name));
            let ty = self.user_type(ty, &quote!(#runtime::__private::String), Layer::Public);
            quote!(#attributes #public #name: #ty)
        });
        quote!({ #(#fields),* })
    }

    pub(super) fn bridges(&self) -> TokenStream {
        let enums = self.schema.enums.values().iter().map(|it| (&it.header, it.path));
        let events = self.schema.events.values().iter().map(|it| (&it.header, it.path));
        let aliases = enums.chain(events).map(|(header, path)| {
            let (cfg, alias, path) =
                (self.cfg(header), alias(&header.name), self.type_path(&header.name, path));
            quote!(#cfg type #alias = #path;)
        });
        aliases
            .chain(self.schema.functions.values().iter().map(|function| self.wrapper(function)))
            .collect()
    }

    /// Calls the user's function with the declared signature, which rustc so checks at the path.
    fn wrapper(&self, function: &Function) -> TokenStream {
        let rust_type = |ty| self.user_type(ty, &quote!(&'a ::core::primitive::str), Layer::Public);
        let (cfg, name) = (self.cfg(&function.header), alias(&function.header.name));
        let arguments: Vec<_> = (0..function.parameters.len())
            .map(|index| format_ident!("__argument{index}"))
            .collect();
        let types: Vec<_> = function.parameters.iter().map(|&ty| rust_type(ty)).collect();
        let (result, path) = (rust_type(function.result), self.origin.tokens(function.path));
        let declared = located(
            quote!(fn(#(#types),*) -> #result),
            self.origin.span(function.header.name.span),
        );
        quote! {
            #cfg
            #[inline(always)]
            fn #name<'a>(#(#arguments: #types),*) -> #result {
                let __function: #declared = #path;
                __function(#(#arguments),*)
            }
        }
    }
}
