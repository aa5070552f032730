//! Reading an event's fields. The code for the user's own types stands at the user's tokens, so that
//! rustc reports a wrong name or type there.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::Generator;
use super::access::Aspect;
use super::names::{Holding, alias, identifier, located};
use crate::model::{
    Event, EventId, Field, FieldId, Id, OwnType, Scalar, Source, Type, Variant, VariantId,
};
use crate::vocabulary::{Accessor, Header};

impl Generator<'_> {
    pub(super) fn readers(&self) -> TokenStream {
        let mut code: TokenStream =
            self.schema.enums.iter().map(|(id, it)| self.enum_support(id, it)).collect();
        code.extend(self.schema.own_types.values().iter().map(|it| self.bounds_hold(it)));
        for (id, event) in self.events() {
            for (field, Field { ty, .. }) in
                event.fields.iter().filter(|(_, it)| !is_read_directly(event, it))
            {
                code.extend(self.reader(id, field, Aspect::Value));
                code.extend(ty.is_list.then(|| self.reader(id, field, Aspect::Length)));
            }
            code.extend(self.variants_are_listed(id));
            code.extend(event.variants.iter().map(|(variant, _)| self.variant_test(id, variant)));
        }
        code
    }

    /// Has rustc check, at the type's name, that it has the traits that patterns count on.
    fn bounds_hold(&self, OwnType { header, scalar, .. }: &OwnType) -> TokenStream {
        let (cfg, ty) = (self.cfg(header), alias(&header.name));
        let checks = [
            (true, quote!(is_comparable)),
            (scalar.is_ordered(), quote!(is_ordered)),
            (!scalar.borrows(), quote!(is_addable)),
        ];
        let checks = checks.into_iter().filter(|it| it.0).map(|it| it.1);
        let calls = located(quote!(#(#checks::<#ty>();)*), self.origin.span(header.name.span));
        quote!(#cfg const _: () = { #calls };)
    }

    /// The enum inside `Box`, `Rc` or `Arc`, if the user's event with variants is such a pointer.
    pub(super) fn pointee(&self, event: &Event) -> Option<TokenStream> {
        let whole = Vec::from_iter(
            self.origin.tokens(event.path.filter(|_| !event.variants.values().is_empty())?),
        );
        let mut trees = &whole[..];
        while let Some(opening) =
            trees.iter().position(|it| matches!(it, TokenTree::Punct(it) if it.as_char() == '<'))
        {
            let name = trees[..opening].iter().rfind(|it| matches!(it, TokenTree::Ident(_)))?;
            if !["Box", "Rc", "Arc"].contains(&&name.to_string()[..]) {
                break;
            }
            trees = &trees[opening + 1..trees.len() - 1];
        }
        (trees.len() < whole.len()).then(|| trees.iter().cloned().collect())
    }

    /// The name of the type that has an event's variants.
    pub(super) fn enum_alias(&self, event: &Event) -> Ident {
        let alias = alias(&event.rust_name);
        if self.pointee(event).is_some() { format_ident!("{alias}__pointee") } else { alias }
    }

    /// A reference to an event as one to the type that has its variants.
    fn dereferenced(&self, event: &Event, local: &Ident) -> TokenStream {
        let target = self.enum_alias(event);
        if self.pointee(event).is_some() {
            quote!(::core::convert::identity::<&#target>(#local))
        } else {
            quote!(#local)
        }
    }

    /// The names of the functions that give a list's length, and its element at an index.
    pub(super) fn list_readers(&self, event: EventId, field: FieldId) -> [Ident; 2] {
        [Aspect::Length, Aspect::Value].map(|aspect| self.reader_name(event, field, aspect))
    }

    /// The value of a field of the local `event`.
    pub(super) fn read(&self, id: EventId, field: FieldId) -> TokenStream {
        let event = &self.schema.events[id];
        if !is_read_directly(event, &event.fields[field]) {
            let reader = self.reader_name(id, field, Aspect::Value);
            return quote!(#reader(event));
        }
        let Field { name, ty, .. } = &event.fields[field];
        let name = identifier(name, proc_macro2::Span::call_site());
        match (ty.scalar, ty.optional) {
            (Scalar::Text, false) => quote!(event.#name.as_str()),
            (Scalar::Text, true) => quote!(event.#name.as_deref()),
            (Scalar::Enum(_), false) => quote!(discriminant(&event.#name)),
            (Scalar::Enum(_), true) => quote!(event.#name.as_ref().map(discriminant)),
            _ => quote!(event.#name),
        }
    }

    fn reader_name(&self, event: EventId, field: FieldId, aspect: Aspect) -> Ident {
        format_ident!(
            "{}{}_{}_{}",
            if aspect == Aspect::Length { "len" } else { "read" },
            event.index(),
            field.index(),
            self.schema.events[event].fields[field].name
        )
    }

    pub(super) fn variant_test_name(&self, event: EventId, variant: VariantId) -> Ident {
        format_ident!(
            "is{}_{}",
            event.index(),
            self.schema.events[event].variants[variant].name.text
        )
    }

    fn variant_path(&self, event: &Event, variant: VariantId) -> TokenStream {
        let (owner, name) = (self.enum_alias(event), &event.variants[variant].name);
        let ident = self.ident(name);
        located(quote!(#owner::#ident), ident.span())
    }

    fn variant_test(&self, id: EventId, variant: VariantId) -> TokenStream {
        let event = &self.schema.events[id];
        let (cfg, name, owner) =
            (self.cfg(&event.header), self.variant_test_name(id, variant), alias(&event.rust_name));
        let path = self.variant_path(event, variant);
        let subject = self.dereferenced(event, &format_ident!("event"));
        let variant_cfg = self.cfg_in(&event.variants[variant].attributes);
        quote! {
            #cfg
            #variant_cfg
            #[inline(always)]
            fn #name(event: &#owner) -> bool {
                ::core::matches!(#subject, #path { .. })
            }
        }
    }

    /// Has rustc check that no variant is left out, if a pattern counts on a field of every variant.
    fn variants_are_listed(&self, id: EventId) -> Option<TokenStream> {
        let event = &self.schema.events[id];
        let patterns = self.program.planned().filter(|(pattern, _)| pattern.event == id);
        let mut shared = patterns.flat_map(|(_, plan)| &plan.fields_of_any_variant);
        if event.path.is_none() || shared.all(|&it| event.fields[it].sources[0].variant.is_none()) {
            return None;
        }
        let variants = event.variants.iter().map(|(variant, Variant { attributes, .. })| {
            let (cfg, path) = (self.cfg_in(attributes), self.variant_path(event, variant));
            quote!(#cfg #path { .. })
        });
        Some(self.exhaustive(&event.header, &self.enum_alias(event), variants))
    }

    /// A `match` that rustc refuses, at the type's name, unless `variants` cover it.
    pub(super) fn exhaustive(
        &self,
        header: &Header,
        owner: &Ident,
        variants: impl Iterator<Item = TokenStream>,
    ) -> TokenStream {
        let cfg = self.cfg(header);
        let local = Ident::new("value", self.origin.span(header.name.span));
        // With a last arm from elsewhere, rustc does not suggest adding one to the macro's source.
        let last = located(quote!(_ if false => {}), local.span());
        quote!(#cfg const _: fn(&#owner) = |#local| match #local { #(#variants => {})* #last };)
    }

    fn reader(&self, id: EventId, field_id: FieldId, aspect: Aspect) -> TokenStream {
        let event = &self.schema.events[id];
        let field = &event.fields[field_id];
        let source = &field.sources[0];
        let local = Ident::new("event", self.origin.span(source.name.span));
        let body = match source.variant {
            None => self.access(&local, &source.access, source, (field.ty, aspect)),
            Some(_) => {
                let arms = field
                    .sources
                    .iter()
                    .map(|source| self.variant_arm(event, source, (field.ty, aspect)));
                let subject = self.dereferenced(event, &local);
                quote!(match #subject { #(#arms)* _ => ::core::unreachable!() })
            }
        };
        let (cfg, name, owner) = (
            self.cfg(&event.header),
            self.reader_name(id, field_id, aspect),
            alias(&event.rust_name),
        );
        let ty = if aspect == Aspect::Length {
            quote!(usize)
        } else {
            self.held_type(field.ty, Holding::Borrowed)
        };
        let index = (field.ty.is_list && aspect == Aspect::Value).then(|| quote!(, index: usize));
        let field_cfgs = field.sources.iter().map(|source| self.cfg_in(&source.attributes));
        quote! {
            #cfg
            #(#field_cfgs)*
            #[inline(always)]
            fn #name<'a>(#local: &'a #owner #index) -> #ty { #body }
        }
    }

    fn variant_arm(&self, event: &Event, source: &Source, ty: (Type, Aspect)) -> TokenStream {
        let variant = source.variant.expect("all sources of this field are in variants");
        let (path, span) = (self.variant_path(event, variant), self.origin.span(source.name.span));
        let (local, cfg) =
            (Ident::new("value", span), self.cfg_in(&event.variants[variant].attributes));
        let (binding, rest) = match source.access.split_first() {
            _ if event.variants[variant].wraps => {
                (located(quote!({ 0: #local, .. }), span), &source.access[..])
            }
            Some((first @ (Accessor::Field(_) | Accessor::Index(_)), rest)) => {
                let member = self.accessor(first);
                (quote!({ #member: #local, .. }), rest)
            }
            _ => {
                let value = self.access(&local, &source.access, source, ty);
                return quote!(#cfg #local @ #path { .. } => #value,);
            }
        };
        let value = self.access(&local, rest, source, ty);
        quote!(#cfg #path #binding => #value,)
    }
}

/// Whether it needs no function.
fn is_read_directly(event: &Event, field: &Field) -> bool {
    let is_simple =
        !field.ty.is_list && !matches!(field.ty.scalar, Scalar::Address | Scalar::Own(_));
    is_simple && event.path.is_none() && event.variants.values().is_empty()
}
