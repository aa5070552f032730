//! The pattern's own type, which holds its parameters.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::names::{Layer, identifier};
use super::traits::{Trait, derives};
use crate::model::{ExprKind, Param, Scalar, Value};

pub(super) fn field_name(param: &Param) -> proc_macro2::Ident {
    identifier(&param.name.text, Span::call_site())
}

impl Machine<'_> {
    pub(super) fn pattern_type(&self) -> TokenStream {
        let (of, header, runtime) = (self.of, &self.pattern.header, self.of.runtime);
        let fields = self.pattern.params.values().iter().map(|param| {
            let scalar =
                of.user_type(param.ty.scalar.plain(), &quote!(#runtime::Text), Layer::Public);
            let is_enum = matches!(param.ty.scalar, Scalar::Enum(_));
            let ty = if is_enum { quote!(::core::mem::Discriminant<#scalar>) } else { scalar };
            let (name, ty) = (
                field_name(param),
                if param.ty.optional { quote!(::core::option::Option<#ty>) } else { ty },
            );
            quote!(#name: #ty)
        });
        let summary = format!("A pattern on `{}`.", self.event.header.name);
        let attributes = of.documented(&header.attributes, &summary);
        let derives = derives(&header.attributes, &[Trait::Debug, Trait::Clone]);
        let (visibility, name) = (of.visibility(header), of.ident(&header.name));
        quote! {
            #derives
            #attributes
            #[allow(dead_code, clippy::pedantic)]
            #[non_exhaustive]
            #visibility struct #name { #(#fields),* }
        }
    }

    pub(super) fn initial(&self) -> TokenStream {
        let fields = self.pattern.params.values().iter().map(|param| {
            let (name, value) =
                (field_name(param), self.expr(&param.default, super::expr::Reading::Totals));
            let value = match param.default.kind {
                ExprKind::Literal(Value::Absent) => return quote!(#name: None),
                ExprKind::Literal(Value::Text(_)) => quote!(Text::from_static(#value)),
                _ => value,
            };
            if param.ty.optional { quote!(#name: Some(#value)) } else { quote!(#name: #value) }
        });
        quote!(Self { #(#fields),* })
    }

    /// What a builder takes to name a fixed parameter.
    fn constant(&self, param: &Param) -> TokenStream {
        let summary = format!("The parameter `{}`, for `Builder::fix`.", param.name);
        let (docs, name) = (self.of.docs(&param.attributes, &summary), field_name(param));
        let constant = identifier(&param.name.in_capitals(), Span::call_site());
        quote! {
            #docs
            pub const #constant: DurationParam<Self> =
                DurationParam::__new(|pattern, value| pattern.#name = value);
        }
    }

    pub(super) fn setters(&self) -> Option<TokenStream> {
        let setter = |param: &Param| {
            let summary = format!("Sets the parameter `{}`.", param.name);
            let (docs, name) = (self.of.docs(&param.attributes, &summary), field_name(param));
            let ty = self.of.user_type(param.ty, &quote!(Text), Layer::Inner);
            let (ty, value) = match param.ty.scalar {
                Scalar::Text | Scalar::Timestamp | Scalar::Duration if !param.ty.optional => {
                    (quote!(impl Into<#ty>), quote!(value.into()))
                }
                _ => (ty, self.of.inwards(quote!(value), param.ty)),
            };
            let setter = format_ident!("set_{}", param.name.text);
            quote! {
                #docs
                pub fn #setter(&mut self, value: #ty) {
                    self.#name = #value;
                }
            }
        };
        let access = |(id, param)| {
            if self.pattern.is_fixed(id) { self.constant(param) } else { setter(param) }
        };
        let setters: TokenStream = self.pattern.params.iter().map(access).collect();
        (!setters.is_empty()).then(|| quote!(impl This { #setters }))
    }
}
