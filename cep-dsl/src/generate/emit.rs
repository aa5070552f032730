//! The struct of each of a pattern's `emit`s, and its owned twin.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::Reading;
use super::names::{Holding, Layer, alias};
use super::traits::{Member, Record, Trait, Traits};
use crate::model::{Emit, EmitEntry, Scalar};
use crate::vocabulary::{Attribute, Name};

fn allocates(entry: &EmitEntry) -> bool {
    entry.value.ty.scalar.is_text() || entry.value.ty.is_list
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
        self.pattern.emits().map(|emit| self.types_of(emit)).collect()
    }

    fn types_of(&self, emit: &Emit) -> TokenStream {
        let (borrowed, owned, runtime) =
            (self.borrowed_type(emit), self.owned_type(emit), self.of.runtime);
        if emit.entries.iter().any(allocates) {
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

    fn emit_field(&self, entry: &EmitEntry, holding: Holding) -> TokenStream {
        let docs = self.of.docs(&entry.attributes, &format!("The value of `{}`.", entry.name));
        let (name, ty) =
            (self.of.ident(&entry.name), self.of.user_type(entry.value.ty, holding, Layer::Public));
        let (runtime, pattern) = (self.of.runtime, self.of.ident(&self.pattern.header.name));
        let ty = if entry.value.ty.is_list && holding != Holding::Owned {
            quote!(#runtime::List<'a, #pattern, #ty>)
        } else {
            ty
        };
        quote!(#docs pub #name: #ty)
    }

    fn borrowed_type(&self, emit: &Emit) -> TokenStream {
        let (of, header) = (self.of, &self.pattern.header);
        let (cfg, visibility, name) = (of.cfg(header), of.visibility(header), of.ident(&emit.name));
        let is_of_match = self.pattern.emit.as_ref().is_some_and(|it| std::ptr::eq(it, emit));
        let what = if is_of_match { "match" } else { "timeout" };
        let docs =
            of.docs(&emit.attributes, &format!("What a {what} of [`{}`] emits.", header.name));
        let (marker, mut record) = (marker(emit), self.record(&emit.name, emit));
        record.members.push(Member { cfg: TokenStream::new(), name: marker.clone(), shown: None });
        let wanted = [Trait::Debug, Trait::Clone, Trait::Copy, Trait::PartialEq];
        let Traits { derives, impls } =
            of.traits(&wanted, &[], &cfg, &quote!(#name<'_>), &[record]);
        let fields = emit.entries.iter().map(|entry| self.emit_field(entry, Holding::Borrowed));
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
        let (of, header) = (self.of, &self.pattern.header);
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
            let field = self.emit_field(entry, Holding::Owned);
            let attributes = of.attributes_where(&entry.attributes, is_not_doc);
            quote!(#attributes #field)
        });
        let values = emit.entries.iter().map(|entry| {
            let (name, ty) = (of.ident(&entry.name), entry.value.ty);
            let own = match ty.scalar {
                Scalar::Own(_) if ty.scalar.borrows() => quote!(::core::clone::Clone::clone),
                _ if ty.scalar.is_text() || ty.is_list => quote!(::core::convert::From::from),
                _ => return quote!(#name: self.#name),
            };
            match (ty.is_list, ty.optional) {
                (true, _) => quote!(#name: ::core::iter::Iterator::collect(::core::iter::Iterator::map(self.#name.iter(), #own))),
                (_, true) => quote!(#name: self.#name.map(#own)),
                _ => quote!(#name: #own(self.#name)),
            }
        });
        let cloned = emit
            .entries
            .iter()
            .map(|it| it.value.ty.scalar)
            .filter(|it| it.borrows() && !it.is_text());
        let cloned =
            cloned.map(|scalar| of.user_type(scalar.plain(), Holding::Owned, Layer::Public));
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
                pub fn into_owned(self) -> #name where #(for<'any> #cloned: ::core::clone::Clone),* { #name { #(#values),* } }
            }
        }
    }

    pub(super) fn emit_methods(&self) -> TokenStream {
        let (pattern, name) = (self.pattern, &self.pattern.header.name);
        let of_match =
            pattern.emit.iter().map(|emit| self.emit_method(emit, &name.match_view(), "emit"));
        of_match
            .chain(
                pattern
                    .timeout_emit
                    .iter()
                    .map(|emit| self.emit_method(emit, &name.partial_view(), "emit on timeout")),
            )
            .collect()
    }

    fn emit_method(&self, emit: &Emit, view: &Name, words: &str) -> TokenStream {
        let is_kept = self.plan.kept.is_for_emit
            && self.pattern.emit.as_ref().is_some_and(|it| std::ptr::eq(it, emit));
        let pattern = if is_kept {
            quote!(trace.kept.unwrap_or(trace.pattern))
        } else {
            quote!(trace.pattern)
        };
        let fields = emit.entries.iter().map(|EmitEntry { name, value, .. }| {
            let value = match value.ty.is_list {
                true => self.emitted_list(value, &pattern),
                false => self.of.outwards(self.expr(value, Reading::Events), value.ty),
            };
            let name = self.of.ident(name);
            quote!(#name: #value)
        });
        let (view, name, marker) = (alias(view), alias(&emit.name), marker(emit));
        let doc = format!(" Works out the pattern's `{words}`. It allocates nothing.");
        quote! {
            impl<'a> #view<'a> {
                #[doc = #doc]
                pub fn emit(&self) -> #name<'a> {
                    let trace = self.trace;
                    let (pattern, event, past, recent) = (#pattern, trace.last_event(), trace.past(), trace.recent);
                    #name { #(#fields,)* #marker: ::core::marker::PhantomData }
                }
            }
        }
    }
}
