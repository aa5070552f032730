//! Splitting and merging a set's snapshots, by the key that its rules share.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Rule, Set, alias};
use crate::generate::keys::tuple;
use crate::model::Scalar;

impl Set<'_> {
    /// A closure from a rule's key to its part.
    fn part_of_key(&self, rule: &Rule<'_>) -> TokenStream {
        let (feed, types) = (&self.feeds[rule.feed], rule.machine.pattern.key.types());
        let key = tuple(rule.key.iter().map(|&place| {
            let member = (types.len() > 1).then(|| syn::Index::from(place)).into_iter();
            let part = quote!(value #(.#member)*);
            // What was a text in another case is plain text in an `emit`.
            match (types[place].scalar, types[place].optional) {
                (Scalar::Text, true) => quote!(#part.map(Into::into)),
                (Scalar::Text, false) => quote!(Into::into(#part)),
                _ => part,
            }
        }));
        let variant = self.of.ident(&feed.event.header.name);
        let key = if self.is_mixed() { quote!(SetKey::#variant(#key)) } else { key };
        quote!(|value| part_of(#key))
    }

    /// `bounds` say that the events have serde's traits.
    pub(super) fn splitting(&self, bounds: &TokenStream) -> TokenStream {
        let runtime = self.of.runtime;
        let name = |rule: &Rule<'_>| rule.machine.pattern.header.name.text.clone();
        let names = Vec::from_iter(self.rules.iter().map(name));
        let patterns =
            Vec::from_iter(self.rules.iter().map(|rule| alias(&rule.machine.pattern.header.name)));
        let parts = Vec::from_iter(self.rules.iter().map(|rule| self.part_of_key(rule)));
        let sources = self.rules.iter().filter_map(|rule| {
            let (own, source) = (name(rule), name(&self.rules[rule.source?]));
            Some(quote!(#own => Some(#source),))
        });
        let of_event = self.by_feed(|feed| {
            let (fields, parts): (Vec<_>, Vec<_>) = self.roots(feed).map(|it| (&it.field, &parts[it.number])).unzip();
            quote!([#(any_key(self.#fields.pattern(), event).map(#parts)),*].into_iter().flatten().next())
        });
        quote! {
            impl SplitSet for This where #bounds {
                fn split_rule(&self, name: &str, saved: &[u8], parts: usize, part_of: &PartOf<'_, Self>) -> Result<Vec<Vec<u8>>, Error> {
                    match name {
                        #(#names => #runtime::snapshot::split::<#patterns>(saved, parts, #parts),)*
                        _ => Err(unknown_rule(name)),
                    }
                }

                fn merge_rule(&self, name: &str, saved: &[&[u8]]) -> Result<Merged, Error> {
                    match name { #(#names => merge_rule::<#patterns>(saved),)* _ => Err(unknown_rule(name)) }
                }

                fn source_named(&self, name: &str) -> Option<&str> {
                    match name { #(#sources)* _ => None }
                }

                fn part_of_event(&self, event: &SetEvent, part_of: &PartOf<'_, Self>) -> Option<usize> { #of_event }

                fn part_of_state(&self, name: &str, parts: &[Saved<'_>], part_of: &PartOf<'_, Self>) -> Option<usize> {
                    match name { #(#names => <#patterns as Pattern>::load_key(parts).map(#parts),)* _ => Some(0) }
                }
            }

            impl #runtime::snapshot::Split for This where for<'any> This: SplitSet {
                fn __split(saved: &[u8], parts: usize, part_of: &PartOf<'_, Self>) -> Result<Vec<Vec<u8>>, Error> {
                    split_set(&Self::__initial(), saved, parts, part_of)
                }

                fn __merge(saved: &[&[u8]]) -> Result<Vec<u8>, Error> { merge_set(&Self::__initial(), saved) }
            }
        }
    }
}
