//! Generated events and enums, and the bridges to the user's types and functions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Generator;
use super::names::{Holding, Layer, alias, located};
use super::traits::{Member, Record, Trait, Traits, derives};
use crate::model::{Enum, Event, Function, Source, Type, VariantId};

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
        use Trait::*;
        let derives = derives(&header.attributes, &[Debug, Clone, Copy, PartialEq, Eq, Hash]);
        let (attributes, visibility) = (
            self.documented(&header.attributes, "The values of a field."),
            self.visibility(header),
        );
        let name = self.ident(&header.name);
        let variants = variants.values().iter().map(|(attributes, name)| {
            let (attributes, name) =
                (self.documented(attributes, &format!("The value `{name}`.")), self.ident(name));
            quote!(#attributes #name)
        });
        quote! {
            #derives
            #attributes
            #[allow(dead_code, clippy::enum_variant_names)]
            #visibility enum #name { #(#variants),* }
        }
    }

    fn event_definition(&self, event: &Event) -> TokenStream {
        let header = &event.header;
        let Traits { derives, impls } = self.event_traits(event);
        let summary = match event.emitter {
            Some(_) => format!("A `{}` with the time of its run, as an event.", header.name),
            None => "An event.".to_owned(),
        };
        let serde = event.emitter.map(|_| self.serde_of_fed_event(event));
        let (attributes, visibility) =
            (self.documented(&header.attributes, &summary), self.visibility(header));
        let name = self.ident(&event.rust_name);
        let variants = event.variants.iter().map(|(id, variant)| {
            let summary = format!("An event of the kind `{}`.", variant.name);
            let (attributes, name) =
                (self.documented(&variant.attributes, &summary), self.ident(&variant.name));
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
            #[allow(dead_code, clippy::enum_variant_names, clippy::pedantic, clippy::nursery)]
            #visibility #body
            #impls
            #serde
        }
    }

    /// No one writes this type, so no one can put a derive on it. A generic twin derives what it needs.
    fn serde_of_fed_event(&self, event: &Event) -> TokenStream {
        let (runtime, cfg, name) =
            (self.runtime, self.cfg(&event.header), self.ident(&event.rust_name));
        let declared = declared_fields(event, None);
        let fields = Vec::from_iter(declared.iter().map(|(_, source)| self.ident(&source.name)));
        let types = Vec::from_iter(
            declared.iter().map(|&(ty, _)| self.user_type(ty, Holding::Owned, Layer::Public)),
        );
        let parameters = Vec::from_iter((0..fields.len()).map(|index| format_ident!("__T{index}")));
        quote! {
            #cfg
            #runtime::__if_serde! {
                #[allow(nonstandard_style, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
                const _: () = {
                    use #runtime::__private::serde as __serde;

                    // A module hides the user's names from the derives, which count on the prelude.
                    mod __twin {
                        use #runtime::__private::serde as __serde;

                        #[derive(__serde::Serialize, __serde::Deserialize)]
                        #[serde(crate = "__serde")]
                        pub(super) struct __Twin<#(#parameters),*> { #(pub(super) #fields: #parameters),* }
                    }
                    use __twin::__Twin;

                    impl __serde::Serialize for #name where #(for<'any> #types: __serde::Serialize),* {
                        fn serialize<__S: __serde::Serializer>(&self, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                            __serde::Serialize::serialize(&__Twin { #(#fields: &self.#fields),* }, __to)
                        }
                    }

                    impl<'de> __serde::Deserialize<'de> for #name where __Twin<#(#types),*>: __serde::Deserialize<'de> {
                        fn deserialize<__D: __serde::Deserializer<'de>>(__from: __D) -> ::core::result::Result<Self, __D::Error> {
                            let __twin: __Twin<#(#types),*> = __serde::Deserialize::deserialize(__from)?;
                            ::core::result::Result::Ok(Self { #(#fields: __twin.#fields),* })
                        }
                    }
                };
            }
        }
    }

    fn event_traits<'a>(&self, event: &'a Event) -> Traits {
        let member = |(ty, source): (Type, &'a Source)| Member {
            cfg: self.cfg_in(&source.attributes),
            name: self.ident(&source.name),
            shown: Some((&source.name.text, ty)),
        };
        let members = |variant| declared_fields(event, variant).into_iter().map(member).collect();
        let variants = event.variants.iter().map(|(id, variant)| {
            let (cfg, name) = (self.cfg_in(&variant.attributes), self.ident(&variant.name));
            Record {
                cfg,
                path: quote!(Self::#name),
                title: &variant.name.text,
                members: members(Some(id)),
            }
        });
        let (header, mut records) = (&event.header, variants.collect::<Vec<_>>());
        if records.is_empty() {
            let (cfg, title) = (TokenStream::new(), &header.name.text);
            records.push(Record { cfg, path: quote!(Self), title, members: members(None) });
        }
        let (wanted, name) =
            ([Trait::Debug, Trait::Clone, Trait::PartialEq], self.ident(&event.rust_name));
        self.traits(&wanted, &header.attributes, &self.cfg(header), &quote!(#name), &records)
    }

    fn field_definitions(&self, event: &Event, variant: Option<VariantId>) -> TokenStream {
        let public = variant.is_none().then(|| quote!(pub));
        let fields = declared_fields(event, variant).into_iter().map(|(ty, source)| {
            let summary = format!("The field `{}`.", source.name);
            let (attributes, name) =
                (self.documented(&source.attributes, &summary), self.ident(&source.name));
            let ty = self.user_type(ty, Holding::Owned, Layer::Public);
            quote!(#attributes #public #name: #ty)
        });
        quote!({ #(#fields),* })
    }

    pub(super) fn bridges(&self) -> TokenStream {
        let enums =
            self.schema.enums.values().iter().map(|it| (&it.header, &it.header.name, it.path));
        let events = self.events().map(|(_, it)| (&it.header, &it.rust_name, it.path));
        let own = self
            .schema
            .own_types
            .values()
            .iter()
            .map(|it| (&it.header, &it.header.name, Some(it.path)));
        let aliases = enums.chain(events).chain(own).map(|(header, name, path)| {
            let (cfg, alias, path) = (self.cfg(header), alias(name), self.type_path(name, path));
            quote!(#cfg type #alias = #path;)
        });
        let functions =
            self.schema.functions.values().iter().filter(|it| !self.is_imported(&it.header));
        let pointees = self.schema.events.values().iter().filter_map(|event| {
            let (cfg, alias, path) =
                (self.cfg(&event.header), self.enum_alias(event), self.pointee(event)?);
            Some(quote!(#cfg type #alias = #path;))
        });
        aliases.chain(pointees).chain(functions.map(|function| self.wrapper(function))).collect()
    }

    /// Calls the user's function with the declared signature, which rustc so checks at the path.
    fn wrapper(&self, function: &Function) -> TokenStream {
        let rust_type = |ty| self.user_type(ty, Holding::Borrowed, Layer::Public);
        let (cfg, name) = (self.cfg(&function.header), alias(&function.header.name));
        let arguments: Vec<_> = (0..function.parameters.len())
            .map(|index| format_ident!("__argument{index}"))
            .collect();
        let types: Vec<_> = function.parameters.iter().map(|&ty| rust_type(ty)).collect();
        let (result, path) = (rust_type(function.result), self.origin.tokens(function.path));
        let here = |tokens| located(tokens, self.origin.span(function.header.name.span));
        let (declared, lifetime) = (here(quote!(fn(#(#types),*) -> #result)), here(quote!('a)));
        quote! {
            #cfg
            #[inline(always)]
            fn #name<#lifetime>(#(#arguments: #types),*) -> #result {
                let __function: #declared = #path;
                __function(#(#arguments),*)
            }
        }
    }
}

/// The fields of a variant, or of a struct, in the order of the text.
fn declared_fields(event: &Event, variant: Option<VariantId>) -> Vec<(Type, &Source)> {
    let fields = event.fields.values().iter();
    let sources = fields.flat_map(|field| field.sources.iter().map(|source| (field.ty, source)));
    let mut sources: Vec<_> = sources.filter(|(_, source)| source.variant == variant).collect();
    sources.sort_by_key(|(_, source)| source.name.span);
    sources
}
