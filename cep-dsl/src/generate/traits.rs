//! The standard traits of generated types.
//!
//! One of the user's own types may lack any of them. A type that holds one cannot derive, so it
//! gets implementations that apply only if that has the trait too.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::Generator;
use crate::model::{Scalar, Type};
use crate::vocabulary::Attribute;

#[derive(Clone, Copy, Debug)]
pub enum Trait {
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
}

impl Trait {
    pub fn is_derived_in(self, attributes: &[Attribute]) -> bool {
        let deriving = attributes.iter().filter(|it| it.is("derive") || it.is("cfg_attr"));
        deriving.flat_map(|attribute| &attribute.words).any(|word| *word == format!("{self:?}"))
    }
}

impl ToTokens for Trait {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Debug => quote!(::core::fmt::Debug),
            Self::Clone => quote!(::core::clone::Clone),
            Self::Copy => quote!(::core::marker::Copy),
            Self::PartialEq => quote!(::core::cmp::PartialEq),
            Self::Eq => quote!(::core::cmp::Eq),
            Self::Hash => quote!(::core::hash::Hash),
        });
    }
}

/// Derives those of `traits` that the user's attributes do not.
pub fn derives(attributes: &[Attribute], traits: &[Trait]) -> TokenStream {
    let missing = traits.iter().filter(|it| !it.is_derived_in(attributes));
    quote!(#[derive(#(#missing),*)])
}

/// A struct, or one variant of an enum.
pub struct Record<'a> {
    pub cfg: TokenStream,
    /// `Self` or `Self::Variant`.
    pub path: TokenStream,
    pub title: &'a str,
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    pub cfg: TokenStream,
    pub name: Ident,
    /// `None` for a marker, which `Debug` leaves out.
    pub shown: Option<(&'a str, Type)>,
}

/// What gives a type its traits.
#[derive(Default)]
pub struct Traits {
    /// The attribute that goes on the type.
    pub derives: TokenStream,
    /// The items that go after the type.
    pub impls: TokenStream,
}

impl Generator<'_> {
    /// Gives `target` those of `traits` that the user's attributes do not.
    pub(super) fn traits(
        &self,
        traits: &[Trait],
        attributes: &[Attribute],
        cfg: &TokenStream,
        target: &TokenStream,
        records: &[Record<'_>],
    ) -> Traits {
        let members = || records.iter().flat_map(|record| &record.members);
        // The struct of an `emit` has a marker, and holds some types by reference.
        let borrows = members().any(|member| member.shown.is_none());
        let own_types: BTreeSet<_> = members()
            .filter_map(|member| match member.shown?.1.scalar {
                Scalar::Enum(id) => Some((self.schema.enums[id].path?, false)),
                Scalar::Own(own) => {
                    Some((self.schema.own_types[own.id].path, borrows && !own.is_addable))
                }
                _ => None,
            })
            .collect();
        if own_types.is_empty() && !borrows {
            return Traits { derives: derives(attributes, traits), ..Traits::default() };
        }
        let implement = |&wanted: &Trait| {
            let bounded = own_types.iter().filter(|(_, is_borrowed)| {
                !is_borrowed || !matches!(wanted, Trait::Clone | Trait::Copy)
            });
            let bounded = bounded.map(|&(path, _)| self.origin.tokens(path));
            let methods = methods(wanted, records);
            // Without `for`, rustc would refuse a bound that does not hold.
            quote! {
                #cfg
                #[automatically_derived]
                impl #wanted for #target where #(for<'any> #bounded: #wanted),* { #methods }
            }
        };
        let missing = traits.iter().filter(|it| !it.is_derived_in(attributes));
        Traits { impls: missing.map(implement).collect(), ..Traits::default() }
    }
}

fn methods(wanted: Trait, records: &[Record<'_>]) -> TokenStream {
    let arms = |arm: fn(&Record<'_>) -> TokenStream| -> TokenStream {
        records.iter().flat_map(|record| [record.cfg.clone(), arm(record)]).collect()
    };
    match wanted {
        Trait::Debug => {
            let arms = arms(debug_arm);
            quote! {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    match self { #arms }
                }
            }
        }
        Trait::Clone => {
            let arms = arms(clone_arm);
            quote!(fn clone(&self) -> Self { match self { #arms } })
        }
        Trait::PartialEq => {
            let (arms, others) =
                (arms(equal_arm), (records.len() > 1).then(|| quote!(_ => false,)));
            quote! {
                fn eq(&self, __other: &Self) -> ::core::primitive::bool {
                    match (self, __other) { #arms #others }
                }
            }
        }
        Trait::Copy | Trait::Eq => TokenStream::new(),
        Trait::Hash => unreachable!("only a plain enum has `Hash`, and derives it"),
    }
}

impl Record<'_> {
    /// A pattern that binds each member to a local, and the members with those locals.
    fn bind(&self, prefix: &str) -> (TokenStream, Vec<(&Member<'_>, Ident)>) {
        let locals = (0usize..).map(|index| format_ident!("__{prefix}{index}"));
        let (path, bound) = (&self.path, self.members.iter().zip(locals).collect::<Vec<_>>());
        let members =
            bound.iter().map(|(Member { cfg, name, .. }, local)| quote!(#cfg #name: #local));
        (quote!(#path { #(#members),* }), bound)
    }
}

fn debug_arm(record: &Record<'_>) -> TokenStream {
    let (title, (pattern, bound)) = (record.title, record.bind("own"));
    let fields = bound.iter().filter_map(|(Member { cfg, shown, .. }, local)| {
        shown.map(|(label, _)| quote!(#cfg __fields.field(#label, #local);))
    });
    quote!(#pattern => {
        let __fields = &mut __f.debug_struct(#title);
        #(#fields)*
        __fields.finish()
    })
}

fn clone_arm(record: &Record<'_>) -> TokenStream {
    let (path, (pattern, bound)) = (&record.path, record.bind("own"));
    let members = bound.iter().map(
        |(Member { cfg, name, .. }, local)| quote!(#cfg #name: ::core::clone::Clone::clone(#local)),
    );
    quote!(#pattern => #path { #(#members),* },)
}

fn equal_arm(record: &Record<'_>) -> TokenStream {
    let ((own, mine), (other, theirs)) = (record.bind("own"), record.bind("other"));
    let tests = mine.iter().zip(theirs).map(|((Member { cfg, .. }, mine), (_, theirs))| {
        quote!(#cfg if #mine != #theirs { return false; })
    });
    quote!((#own, #other) => { #(#tests)* true })
}
