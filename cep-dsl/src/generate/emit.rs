//! The struct of a pattern's `emit`, and its owned twin.

use proc_macro2::TokenStream;
use quote::quote;

use super::Machine;
use super::expr::Site;
use super::names::{Layer, alias};
use crate::model::{Emit, EmitEntry, Scalar};

fn is_text(entry: &EmitEntry) -> bool {
    entry.value.ty.scalar == Scalar::Text
}

impl Machine<'_> {
    pub(super) fn emit_types(&self) -> TokenStream {
        let Some(emit) = &self.pattern.emit else { return TokenStream::new() };
        let (borrowed, owned, runtime) =
            (self.borrowed_type(emit), self.owned_type(emit), self.of.runtime);
        if emit.entries.iter().any(is_text) {
            quote!(#borrowed #runtime::__if_alloc! { #owned })
        } else {
            quote!(#borrowed #owned)
        }
    }

    fn traits(&self, emit: &Emit, all: &'static [&'static str]) -> &'static [&'static str] {
        if self.of.has_own_enum(emit.entries.iter().map(|entry| entry.value.ty)) {
            &[]
        } else {
            all
        }
    }

    fn emit_field(&self, entry: &EmitEntry, text: &TokenStream) -> TokenStream {
        let docs = self.of.docs(&entry.attributes, &format!("The value of `{}`.", entry.name));
        let (name, ty) =
            (self.of.ident(&entry.name), self.of.user_type(entry.value.ty, text, Layer::Public));
        quote!(#docs pub #name: #ty)
    }

    fn borrowed_type(&self, emit: &Emit) -> TokenStream {
        let (of, header) = (self.of, &self.pattern.header);
        let (cfg, visibility, name) = (of.cfg(header), of.visibility(header), of.ident(&emit.name));
        let docs =
            of.docs(&emit.attributes, &format!("What a match of [`{}`] emits.", header.name));
        let derives = of.derives(&[], self.traits(emit, &["Clone", "Copy", "PartialEq"]));
        let fields = emit
            .entries
            .iter()
            .map(|entry| self.emit_field(entry, &quote!(&'a ::core::primitive::str)));
        let (title, labels) = (&emit.name.text, emit.entries.iter().map(|entry| &entry.name.text));
        let names = emit.entries.iter().map(|entry| of.ident(&entry.name));
        quote! {
            #cfg
            #docs
            #derives
            #[allow(dead_code, non_camel_case_types, clippy::derive_partial_eq_without_eq)]
            #visibility struct #name<'a> {
                #(#fields,)*
                __borrows: ::core::marker::PhantomData<&'a ()>,
            }

            #cfg
            impl ::core::fmt::Debug for #name<'_> {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    let mut fields = f.debug_struct(#title);
                    #(fields.field(#labels, &self.#names);)*
                    fields.finish()
                }
            }
        }
    }

    /// Attributes such as `#[derive(Serialize)]` go to this one.
    fn owned_type(&self, emit: &Emit) -> TokenStream {
        let (of, header, runtime) = (self.of, &self.pattern.header, self.of.runtime);
        let (cfg, visibility) = (of.cfg(header), of.visibility(header));
        let (borrowed, name) = (of.ident(&emit.name), of.ident(&emit.name.owned_twin()));
        let docs = format!(" [`{}`] with its own copy of each text.", emit.name);
        let derives = of.derives(
            &emit.attributes,
            &[&["Debug"], self.traits(emit, &["Clone", "PartialEq"])].concat(),
        );
        let is_not_doc = |attribute: &crate::syntax::ast::Attribute| !attribute.is("doc");
        let attributes = of.attributes_where(&emit.attributes, is_not_doc);
        let fields = emit.entries.iter().map(|entry| {
            let field = self.emit_field(entry, &quote!(#runtime::__private::String));
            let attributes = of.attributes_where(&entry.attributes, is_not_doc);
            quote!(#attributes #field)
        });
        let values = emit.entries.iter().map(|entry| {
            let (name, own) = (of.ident(&entry.name), quote!(::core::convert::From::from));
            match (is_text(entry), entry.value.ty.optional) {
                (true, false) => quote!(#name: #own(self.#name)),
                (true, true) => quote!(#name: self.#name.map(#own)),
                (false, _) => quote!(#name: self.#name),
            }
        });
        quote! {
            #cfg
            #[doc = #docs]
            #derives
            #attributes
            #[allow(dead_code, non_camel_case_types, clippy::derive_partial_eq_without_eq)]
            #visibility struct #name { #(#fields),* }

            #cfg
            #[allow(dead_code)]
            impl #borrowed<'_> {
                /// Copies the texts, so that the result can be kept or fed to another pattern.
                #[must_use]
                pub fn into_owned(self) -> #name { #name { #(#values),* } }
            }
        }
    }

    pub(super) fn emit_method(&self) -> Option<TokenStream> {
        let emit = self.pattern.emit.as_ref()?;
        let (view, name) = (alias(&self.pattern.header.name.match_view()), alias(&emit.name));
        let fields = emit.entries.iter().map(|entry| {
            let value = self.of.outwards(self.expr(&entry.value, Site::Trace), entry.value.ty);
            let name = self.of.ident(&entry.name);
            quote!(#name: #value)
        });
        Some(quote! {
            impl<'a> #view<'a> {
                /// Works out the pattern's `emit`. It allocates nothing.
                pub fn emit(&self) -> #name<'a> {
                    let trace = &self.trace;
                    let (pattern, event) = (trace.pattern, trace.last_event());
                    #name { #(#fields,)* __borrows: ::core::marker::PhantomData }
                }
            }
        })
    }
}
