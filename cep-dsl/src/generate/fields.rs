//! Reading an event's fields. The code for the user's own types stands at the user's tokens, so that
//! rustc reports a wrong name or type there.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::Generator;
use super::names::{alias, identifier, located};
use crate::model::{Event, EventId, Field, FieldId, Id, Scalar, Source, Type, Variant, VariantId};
use crate::vocabulary::{Accessor, Header};

impl Generator<'_> {
    pub(super) fn readers(&self) -> TokenStream {
        let mut code: TokenStream =
            self.schema.enums.iter().map(|(id, it)| self.enum_support(id, it)).collect();
        for (id, event) in self.schema.events.iter().filter(|(_, event)| !is_plain_struct(event)) {
            code.extend(event.fields.iter().map(|(field, _)| self.reader(id, field)));
            code.extend(self.variants_are_listed(id));
            code.extend(event.variants.iter().map(|(variant, _)| self.variant_test(id, variant)));
        }
        code
    }

    /// The value of a field of the local `event`.
    pub(super) fn read(&self, id: EventId, field: FieldId) -> TokenStream {
        let event = &self.schema.events[id];
        if !is_plain_struct(event) {
            let reader = self.reader_name(id, field);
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

    fn reader_name(&self, event: EventId, field: FieldId) -> Ident {
        format_ident!(
            "read{}_{}_{}",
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
        let (owner, name) = (alias(&event.header.name), &event.variants[variant].name);
        let ident = self.ident(name);
        located(quote!(#owner::#ident), ident.span())
    }

    fn variant_test(&self, id: EventId, variant: VariantId) -> TokenStream {
        let event = &self.schema.events[id];
        let (cfg, name, owner) = (
            self.cfg(&event.header),
            self.variant_test_name(id, variant),
            alias(&event.header.name),
        );
        let path = self.variant_path(event, variant);
        let variant_cfg = self.cfg_in(&event.variants[variant].attributes);
        quote! {
            #cfg
            #variant_cfg
            #[inline(always)]
            fn #name(event: &#owner) -> bool {
                ::core::matches!(event, #path { .. })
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
        Some(self.exhaustive(&event.header, variants))
    }

    /// A `match` that rustc refuses, at the type's name, unless `variants` cover it.
    pub(super) fn exhaustive(
        &self,
        header: &Header,
        variants: impl Iterator<Item = TokenStream>,
    ) -> TokenStream {
        let (cfg, owner) = (self.cfg(header), alias(&header.name));
        let local = Ident::new("value", self.origin.span(header.name.span));
        // With a last arm from elsewhere, rustc does not suggest adding one to the macro's source.
        let last = located(quote!(_ if false => {}), local.span());
        quote!(#cfg const _: fn(&#owner) = |#local| match #local { #(#variants => {})* #last };)
    }

    fn reader(&self, id: EventId, field_id: FieldId) -> TokenStream {
        let event = &self.schema.events[id];
        let field = &event.fields[field_id];
        let source = &field.sources[0];
        let local = Ident::new("event", self.origin.span(source.name.span));
        let body = match source.variant {
            None => self.access(&local, &source.access, source, field.ty),
            Some(_) => {
                let arms =
                    field.sources.iter().map(|source| self.variant_arm(event, source, field.ty));
                quote!(match #local { #(#arms)* _ => ::core::unreachable!() })
            }
        };
        let (cfg, name, owner) =
            (self.cfg(&event.header), self.reader_name(id, field_id), alias(&event.header.name));
        let ty = self.value_type(field.ty);
        let field_cfgs = field.sources.iter().map(|source| self.cfg_in(&source.attributes));
        quote! {
            #cfg
            #(#field_cfgs)*
            #[inline(always)]
            fn #name<'a>(#local: &'a #owner) -> #ty { #body }
        }
    }

    fn variant_arm(&self, event: &Event, source: &Source, ty: Type) -> TokenStream {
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

    fn accessor(&self, accessor: &Accessor) -> TokenStream {
        match accessor {
            Accessor::Field(name) | Accessor::Method(name) => {
                let ident = self.ident(name);
                let call = matches!(accessor, Accessor::Method(_))
                    .then(|| located(quote!(()), ident.span()));
                quote!(#ident #call)
            }
            Accessor::Index(index) => {
                let literal = Literal::u16_unsuffixed(index.value);
                located(quote!(#literal), self.origin.span(index.span))
            }
        }
    }

    /// Follows `accessors` from a reference, and turns what is there into a value of the language.
    fn access(
        &self,
        from: &Ident,
        accessors: &[Accessor],
        source: &Source,
        ty: Type,
    ) -> TokenStream {
        let here = |tokens| located(tokens, self.origin.span(source.name.span));
        let (dot, members) =
            (here(quote!(.)), accessors.iter().map(|accessor| self.accessor(accessor)));
        let start = here(quote!((*#from)));
        let member = quote!(#start #(#dot #members)*);
        let borrowed = [here(quote!(&)), member.clone()].into_iter().collect();
        let (kind, argument) = match (ty.scalar, accessors.last()) {
            (Scalar::Text, Some(Accessor::Method(_))) => (quote!(StrMethod), member),
            (Scalar::Text, _) => (quote!(StrField), borrowed),
            (Scalar::Timestamp, _) => (quote!(TimestampField), borrowed),
            (Scalar::Duration, _) => (quote!(DurationField), borrowed),
            (Scalar::Enum(_), _) => (quote!(EnumField), borrowed),
            _ => (quote!(PlainField), member),
        };
        let (declared, span) = (self.value_type(ty), self.origin.span(source.type_span));
        let function = located(quote!(<#declared as #kind<_>>::read), span);
        quote_spanned!(span=> #function(#argument))
    }
}

fn is_plain_struct(event: &Event) -> bool {
    event.path.is_none() && event.variants.values().is_empty()
}
