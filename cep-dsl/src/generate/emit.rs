//! The struct of a pattern's `emit`, and its owned twin.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::Reading;
use super::names::{Layer, alias};
use super::traits::{Member, Record, Trait, Traits};
use crate::model::{Emit, EmitEntry, Scalar};
use crate::vocabulary::{Attribute, Name};

fn is_text(entry: &EmitEntry) -> bool {
    entry.value.ty.scalar == Scalar::Text
}

/// The private field that gives the struct its lifetime, whether or not it has text.
fn marker(emit: &Emit) -> Ident {
    let mut name = "__borrows".to_owned();
    while emit.entries.iter().any(|entry| entry.name.text == name) {
        name.push('_');
    }
    format_ident!("{name}")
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

    fn record<'a>(&self, title: &'a Name, emit: &'a Emit) -> Record<'a> {
        let members = emit.entries.iter().map(|entry| Member {
            cfg: TokenStream::new(),
            name: self.of.ident(&entry.name),
            shown: Some((&entry.name.text, entry.value.ty)),
        });
        Record {
            cfg: TokenStream::new(),
            path: quote!(Self),
            title: &title.text,
            members: members.collect(),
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
        let (marker, mut record) = (marker(emit), self.record(&emit.name, emit));
        record.members.push(Member { cfg: TokenStream::new(), name: marker.clone(), shown: None });
        let wanted = [Trait::Debug, Trait::Clone, Trait::Copy, Trait::PartialEq];
        let Traits { derives, impls } =
            of.traits(&wanted, &[], &cfg, &quote!(#name<'_>), &[record]);
        let fields = emit
            .entries
            .iter()
            .map(|entry| self.emit_field(entry, &quote!(&'a ::core::primitive::str)));
        quote! {
            #cfg
            #docs
            #derives
            #[allow(dead_code, non_camel_case_types, clippy::pedantic, clippy::nursery)]
            #visibility struct #name<'a> {
                #(#fields,)*
                #marker: ::core::marker::PhantomData<&'a ()>,
            }
            #impls
        }
    }

    /// Attributes such as `#[derive(Serialize)]` go to this one.
    fn owned_type(&self, emit: &Emit) -> TokenStream {
        let (of, header, runtime) = (self.of, &self.pattern.header, self.of.runtime);
        let (cfg, visibility) = (of.cfg(header), of.visibility(header));
        let twin = emit.name.owned_twin();
        let (borrowed, name) = (of.ident(&emit.name), of.ident(&twin));
        let docs = format!(" [`{}`] with its own copy of each text.", emit.name);
        let (wanted, record) =
            ([Trait::Debug, Trait::Clone, Trait::PartialEq], self.record(&twin, emit));
        let Traits { derives, impls } =
            of.traits(&wanted, &emit.attributes, &cfg, &quote!(#name), &[record]);
        let is_not_doc = |attribute: &Attribute| !attribute.is("doc");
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
            #[allow(dead_code, non_camel_case_types, clippy::pedantic, clippy::nursery)]
            #visibility struct #name { #(#fields),* }
            #impls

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
            let value = self.of.outwards(self.expr(&entry.value, Reading::Events), entry.value.ty);
            let name = self.of.ident(&entry.name);
            quote!(#name: #value)
        });
        let marker = marker(emit);
        Some(quote! {
            impl<'a> #view<'a> {
                /// Works out the pattern's `emit`. It allocates nothing.
                pub fn emit(&self) -> #name<'a> {
                    let (pattern, event, past) = (self.trace.pattern, self.trace.last_event(), self.trace.past());
                    #name { #(#fields,)* #marker: ::core::marker::PhantomData }
                }
            }
        })
    }
}
