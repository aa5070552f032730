//! Identifiers, types and attributes in generated code.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::{Generator, Machine};
use crate::model::{Id, NodeId, Scalar, Type};
use crate::vocabulary::{Attribute, Header, Name};

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// The one place where a user's name becomes a Rust name.
pub fn identifier(name: &str, span: Span) -> Ident {
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        Ident::new_raw(name, span)
    } else {
        Ident::new(name, span)
    }
}

/// The name by which the inner layers know one of the user's types.
pub fn alias(name: &Name) -> Ident {
    format_ident!("__{}", name.text)
}

/// Which layer of the output a type is written in.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Public,
    Inner,
}

/// How a value that could borrow from an event is held.
#[derive(Clone, Copy, PartialEq)]
pub enum Holding {
    /// For the lifetime `'a`.
    Borrowed,
    /// For a lifetime that rustc infers.
    Elided,
    Owned,
}

impl Generator<'_> {
    /// A user's name, at its own span.
    pub(super) fn ident(&self, name: &Name) -> Ident {
        identifier(&name.text, self.origin.span(name.span))
    }

    pub(super) fn visibility(&self, header: &Header) -> Option<TokenStream> {
        header.visibility.map(|visibility| self.origin.tokens(visibility.span))
    }

    pub(super) fn attributes_where(
        &self,
        attributes: &[Attribute],
        wanted: fn(&Attribute) -> bool,
    ) -> TokenStream {
        attributes
            .iter()
            .filter(|it| wanted(it))
            .map(|attribute| self.origin.tokens(attribute.span))
            .collect()
    }

    /// The user's doc comments, or else a default.
    pub(super) fn docs(&self, attributes: &[Attribute], default: &str) -> TokenStream {
        let (docs, default) =
            (self.attributes_where(attributes, |it| it.is("doc")), format!(" {default}"));
        if docs.is_empty() { quote!(#[doc = #default]) } else { docs }
    }

    /// All of the user's attributes, with a default for the doc comments.
    pub(super) fn documented(&self, attributes: &[Attribute], default: &str) -> TokenStream {
        let (docs, others) =
            (self.docs(attributes, default), self.attributes_where(attributes, |it| !it.is("doc")));
        quote!(#docs #others)
    }

    /// An item's `#[cfg]`s, which hold for all that is generated for it.
    pub(super) fn cfg(&self, header: &Header) -> TokenStream {
        self.cfg_in(&header.attributes)
    }

    pub(super) fn cfg_in(&self, attributes: &[Attribute]) -> TokenStream {
        self.attributes_where(attributes, |attribute| attribute.is("cfg"))
    }

    /// A type as the user sees it. A list that is not owned stands for its element.
    pub(super) fn user_type(&self, ty: Type, holding: Holding, layer: Layer) -> TokenStream {
        let runtime = self.runtime;
        let prefix = |path| (layer == Layer::Public).then_some(path);
        let (core, public) = (prefix(quote!(::core::primitive::)), prefix(quote!(#runtime::)));
        let lifetime = if holding == Holding::Borrowed { quote!('a) } else { quote!('_) };
        let declared = |name: &Name, path| {
            let alias = alias(name);
            let named =
                if layer == Layer::Inner { quote!(#alias) } else { self.type_path(name, path) };
            if ty.scalar.borrows() && holding != Holding::Owned {
                quote!(&#lifetime #named)
            } else {
                named
            }
        };
        let scalar = match ty.scalar {
            Scalar::Text | Scalar::Cased if holding == Holding::Owned => {
                quote!(#runtime::__private::String)
            }
            Scalar::Text => quote!(&#lifetime #core str),
            Scalar::Cased => quote!(#public Cased<#lifetime>),
            Scalar::Timestamp => quote!(#public Timestamp),
            Scalar::Duration => quote!(#public TimeDelta),
            Scalar::Address => quote!(::core::net::IpAddr),
            Scalar::Enum(id) => {
                declared(&self.schema.enums[id].header.name, self.schema.enums[id].path)
            }
            Scalar::Event(id) => {
                declared(&self.schema.events[id].header.name, self.schema.events[id].path)
            }
            Scalar::Own(own) => declared(
                &self.schema.own_types[own.id].header.name,
                Some(self.schema.own_types[own.id].path),
            ),
            primitive => {
                let name = format_ident!("{}", primitive.name(self.schema));
                quote!(#core #name)
            }
        };
        let option = prefix(quote!(::core::option::));
        match holding {
            Holding::Owned if ty.is_list => quote!(#runtime::__private::Vec<#scalar>),
            _ if ty.optional => quote!(#option Option<#scalar>),
            _ => scalar,
        }
    }

    /// A type as conditions hold it. A list stands for its element.
    pub(super) fn value_type(&self, ty: Type) -> TokenStream {
        self.held_type(ty, Holding::Elided)
    }

    pub(super) fn held_type(&self, ty: Type, holding: Holding) -> TokenStream {
        let scalar = self.user_type(ty.scalar.plain(), holding, Layer::Inner);
        let scalar = if matches!(ty.scalar, Scalar::Enum(_)) {
            quote!(Discriminant<#scalar>)
        } else {
            scalar
        };
        if ty.optional { quote!(Option<#scalar>) } else { scalar }
    }

    /// An event or enum: the user's own type, or else the generated one.
    pub(super) fn type_path(&self, name: &Name, own: Option<crate::span::Span>) -> TokenStream {
        let ident = self.ident(name);
        own.map_or_else(|| quote!(#ident), |path| self.origin.tokens(path))
    }
}

/// Moves generated tokens to one of the user's, so that rustc reports their errors there.
pub fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let relocate = |mut tree: proc_macro2::TokenTree| {
        if let proc_macro2::TokenTree::Group(group) = &mut tree {
            *group = proc_macro2::Group::new(group.delimiter(), located(group.stream(), span));
        }
        // `$crate` means what it does by where it was written.
        if !matches!(&tree, proc_macro2::TokenTree::Ident(ident) if ident == "$crate") {
            tree.set_span(span);
        }
        tree
    };
    tokens.into_iter().map(relocate).collect()
}

impl Machine<'_> {
    pub(super) fn stage_constant(&self, place: Option<NodeId>) -> TokenStream {
        match place.map(|stage| format_ident!("AT_{}", self.pattern.outline.name(stage))) {
            Some(name) => quote!(#name),
            None => quote!(StageId::START),
        }
    }

    /// A name for something that belongs to a stage or a group.
    pub(super) fn node_ident(&self, prefix: &str, node: NodeId) -> Ident {
        match self.pattern.outline.nodes[node].stage() {
            Some(stage) => format_ident!("{prefix}_{}", stage.name.text),
            None => format_ident!("{prefix}{}", node.index()),
        }
    }
}
