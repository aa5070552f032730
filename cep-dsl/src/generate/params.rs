//! The pattern's own type, which holds its parameters and tables.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::names::{Holding, Layer, identifier};
use super::traits::{Trait, derives};
use crate::model::{ExprKind, Lookup, LookupId, Param, ParamId, Scalar, Value};
use crate::plan::Kept;
use crate::vocabulary::Name;

pub(super) fn field_name(name: &Name) -> proc_macro2::Ident {
    identifier(&name.text, Span::call_site())
}

impl Machine<'_> {
    /// The tables that the pattern reads.
    pub(super) fn tables(&self) -> impl Iterator<Item = (LookupId, &Lookup)> {
        self.pattern.lookups().into_iter().map(|id| (id, &self.of.schema.lookups[id]))
    }

    /// The names of the parameters that have a setter, and of the tables. The field `__set` says for each
    /// whether the program has used that, so that a restore leaves it alone.
    pub(super) fn settable(&self) -> Vec<&str> {
        let params = self.pattern.params.iter().filter(|it| !self.pattern.is_fixed(it.0));
        let names = params.map(|it| &it.1.name).chain(self.tables().map(|it| &it.1.header.name));
        names.map(|it| &it.text[..]).collect()
    }

    fn note_as_set(&self, name: &Name) -> TokenStream {
        let index =
            self.settable().iter().position(|it| *it == name.text).map(Literal::usize_unsuffixed);
        quote!(self.__set[#index] = true;)
    }

    /// The length of `__set`, if the pattern has that.
    fn settable_count(&self) -> Option<usize> {
        Some(self.settable().len()).filter(|&count| count > 0)
    }

    pub(super) fn table_type(&self, table: &Lookup) -> TokenStream {
        let (runtime, ty) = (self.of.runtime, |scalar: Scalar| match scalar {
            Scalar::Text => quote!(::core::primitive::str),
            _ => self.of.user_type(scalar.plain(), Holding::Owned, Layer::Public),
        });
        let key = ty(table.key);
        table
            .value
            .map(ty)
            .map_or(quote!(#runtime::Set<#key>), |value| quote!(#runtime::Map<#key, #value>))
    }

    pub(super) fn pattern_type(&self) -> TokenStream {
        let (of, header, runtime) = (self.of, &self.pattern.header, self.of.runtime);
        let fields = self.pattern.params.values().iter().map(|param| {
            let scalar = match param.ty.scalar {
                Scalar::Text => quote!(#runtime::Text),
                other => of.user_type(other.plain(), Holding::Owned, Layer::Public),
            };
            let is_enum = matches!(param.ty.scalar, Scalar::Enum(_));
            let ty = if is_enum { quote!(::core::mem::Discriminant<#scalar>) } else { scalar };
            let (name, ty) = (
                field_name(&param.name),
                if param.ty.optional { quote!(::core::option::Option<#ty>) } else { ty },
            );
            quote!(#name: #ty)
        });
        let fields = fields.chain(self.tables().map(|(_, table)| {
            let (name, ty) = (field_name(&table.header.name), self.table_type(table));
            quote!(#name: #ty)
        }));
        let fields = fields
            .chain(self.has_memo().then(|| quote!(__memo: #runtime::__private::prelude::Memo)));
        let fields = fields.chain(
            self.settable_count().map(|count| quote!(__set: [::core::primitive::bool; #count])),
        );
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
        self.copy(&Kept::default())
    }

    /// A pattern that has the values of `self` for what is kept, and the defaults for all else.
    pub(super) fn copy(&self, kept: &Kept) -> TokenStream {
        let tables = self.tables().map(|(id, table)| {
            let (name, ty) = (field_name(&table.header.name), self.table_type(table));
            if kept.lookups.contains(&id) {
                quote!(#name: self.#name.clone())
            } else {
                quote!(#name: <#ty>::new())
            }
        });
        let fields = self.pattern.params.iter().map(|(id, param)| {
            let (name, value) =
                (field_name(&param.name), self.expr(&param.default, super::expr::Reading::Totals));
            let value = match param.default.kind {
                _ if kept.params.contains(&id) => return quote!(#name: self.#name.clone()),
                ExprKind::Literal(Value::Absent) => return quote!(#name: None),
                ExprKind::Literal(Value::Text(_)) => quote!(Text::from_static(#value)),
                _ => value,
            };
            if param.ty.optional { quote!(#name: Some(#value)) } else { quote!(#name: #value) }
        });
        let fields =
            fields.chain(tables).chain(self.has_memo().then(|| quote!(__memo: Memo::EMPTY)));
        let fields =
            fields.chain(self.settable_count().map(|count| quote!(__set: [false; #count])));
        quote!(Self { #(#fields),* })
    }

    /// What a builder takes to name a fixed parameter.
    fn constant(&self, id: ParamId, param: &Param) -> TokenStream {
        let summary = format!("The parameter `{}`, for `Builder::fix`.", param.name);
        let (docs, name) = (self.of.docs(&param.attributes, &summary), field_name(&param.name));
        let constant = identifier(&param.name.in_capitals(), Span::call_site());
        let integer = self.pattern.is_count(id).then(|| self.of.value_type(param.ty)).into_iter();
        let kind =
            if self.pattern.is_count(id) { quote!(CountParam) } else { quote!(DurationParam) };
        quote! {
            #docs
            pub const #constant: #kind<Self #(, #integer)*> = #kind::__new(|pattern, value| pattern.#name = value);
        }
    }

    pub(super) fn setters(&self) -> Option<TokenStream> {
        let setter = |param: &Param| {
            let summary = format!("Sets the parameter `{}`.", param.name);
            let (docs, name) = (self.of.docs(&param.attributes, &summary), field_name(&param.name));
            let ty = match param.ty.scalar {
                Scalar::Text if param.ty.optional => quote!(Option<Text>),
                Scalar::Text => quote!(Text),
                _ => self.of.user_type(param.ty, Holding::Owned, Layer::Inner),
            };
            let (ty, value) = match param.ty.scalar {
                Scalar::Text | Scalar::Timestamp | Scalar::Duration if !param.ty.optional => {
                    (quote!(impl Into<#ty>), quote!(value.into()))
                }
                _ => (ty, self.of.inwards(quote!(value), param.ty)),
            };
            let (setter, note) =
                (format_ident!("set_{}", param.name.text), self.note_as_set(&param.name));
            quote! {
                #docs
                pub fn #setter(&mut self, value: #ty) {
                    #note
                    self.#name = #value;
                }
            }
        };
        let access = |(id, param)| {
            if self.pattern.is_fixed(id) { self.constant(id, param) } else { setter(param) }
        };
        let tables = self.tables().map(|(_, table)| {
            let (name, ty) = (&table.header.name, self.table_type(table));
            let docs = self
                .of
                .docs(&table.header.attributes, &format!("The table `{name}`, to change it."));
            let note = self.note_as_set(name);
            let (method, name) = (format_ident!("{}_mut", name.text), field_name(name));
            quote!(#docs pub fn #method(&mut self) -> &mut #ty { #note &mut self.#name })
        });
        let setters: TokenStream = self.pattern.params.iter().map(access).chain(tables).collect();
        (!setters.is_empty()).then(|| quote!(impl This { #setters }))
    }
}
