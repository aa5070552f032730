//! Plain enums. Conditions hold one as its discriminant, and the user's code gets the value itself.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Generator;
use super::names::{alias, located};
use crate::model::{Enum, EnumId, Scalar, Type, VariantId};

impl Generator<'_> {
    /// Has rustc check the variants, and gives the way back from a discriminant where one is needed.
    pub(super) fn enum_support(&self, id: EnumId, enumeration: &Enum) -> TokenStream {
        let (cfg, owner) = (self.cfg(&enumeration.header), alias(&enumeration.header.name));
        let variants: Vec<_> = enumeration
            .variants
            .iter()
            .map(|(variant, (attributes, _))| {
                let (cfg, path) = (self.cfg_in(attributes), self.enum_variant(id, variant));
                quote!(#cfg #path)
            })
            .collect();
        if !self.leaves_conditions(id) {
            return enumeration
                .path
                .map(|_| quote!(#cfg const _: &[#owner] = &[#(#variants),*];))
                .unwrap_or_default();
        }
        let name = self.restorer_name(id);
        let exhaustive = self.exhaustive(&enumeration.header, &owner, variants.iter().cloned());
        quote! {
            #exhaustive

            #cfg
            fn #name(value: Discriminant<#owner>) -> #owner {
                let mut variants = IntoIterator::into_iter([#(#variants),*]);
                sure(variants.find(|variant| discriminant(variant) == value))
            }
        }
    }

    /// The braces keep out a struct's constants, which would all have the same discriminant.
    pub(super) fn enum_variant(&self, id: EnumId, variant: VariantId) -> TokenStream {
        let enumeration = &self.schema.enums[id];
        let (owner, name) =
            (alias(&enumeration.header.name), self.ident(&enumeration.variants[variant].1));
        located(quote!(#owner::#name {}), name.span())
    }

    /// The names of its variants, for the runtime.
    pub(super) fn variants(&self, id: EnumId) -> TokenStream {
        let entries = self.schema.enums[id].variants.iter().map(|(variant, (attributes, name))| {
            let (cfg, name, path) =
                (self.cfg_in(attributes), &name.text, self.enum_variant(id, variant));
            quote!(#cfg (#name, discriminant(&#path)))
        });
        quote!(Variants(&[#(#entries),*]))
    }

    fn restorer_name(&self, id: EnumId) -> Ident {
        format_ident!("restore_{}", self.schema.enums[id].header.name.text)
    }

    /// Whether values of an enum are handed to the user's code. All its variants must then be listed.
    fn leaves_conditions(&self, id: EnumId) -> bool {
        let arguments =
            self.schema.functions.values().iter().flat_map(|function| function.parameters.clone());
        let results =
            self.program.patterns.iter().flat_map(|pattern| {
                pattern.key.types().into_iter().chain(
                    pattern.emits().flat_map(|emit| &emit.entries).map(|entry| entry.value.ty),
                )
            });
        arguments.chain(results).any(|ty| ty.scalar == Scalar::Enum(id))
    }

    /// A condition's value as the user's code takes it.
    pub(super) fn outwards(&self, value: TokenStream, ty: Type) -> TokenStream {
        let Scalar::Enum(id) = ty.scalar else { return value };
        let restore = self.restorer_name(id);
        if ty.optional { quote!(Option::map(#value, #restore)) } else { quote!(#restore(#value)) }
    }

    /// A value from the user's code as conditions hold it.
    pub(super) fn inwards(&self, value: TokenStream, ty: Type) -> TokenStream {
        match (ty.scalar, ty.optional) {
            (Scalar::Enum(_), false) => quote!(discriminant(&#value)),
            (Scalar::Enum(_), true) => quote!(#value.as_ref().map(discriminant)),
            (Scalar::Address, false) => quote!(#value.to_canonical()),
            (Scalar::Address, true) => quote!(#value.map(|value| value.to_canonical())),
            _ => value,
        }
    }
}
