//! Saving and restoring a set, rule by rule.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Feed, Rule, Set, alias};

impl Set<'_> {
    pub(super) fn saving(&self) -> TokenStream {
        let runtime = self.of.runtime;
        let fields = Vec::from_iter(self.rules.iter().map(|rule| &rule.field));
        let patterns =
            Vec::from_iter(self.rules.iter().map(|rule| alias(&rule.machine.pattern.header.name)));
        // rustc cannot choose between two equal bounds, so there is one for each type of event.
        let is_first =
            |it: &&Rule<'_>| it.source.is_some() || self.feeds[it.feed].leader == it.number;
        let typed =
            Vec::from_iter(self.rules.iter().filter(is_first).map(|it| &patterns[it.number]));
        let bounds =
            quote!(#(for<'any> <#typed as Pattern>::Event: Serialize + DeserializeOwned),*);
        let splitting = self.splitting(&bounds);
        let names = Vec::from_iter(self.feeds.iter().map(|feed| &feed.event.header.name.text));
        let events = self.rules.iter().map(|rule| &rule.machine.event.header.name.text);
        let dealers = self.feeds.iter().map(|feed| &feed.dealer);
        let loaded = self.feeds.iter().map(|feed| self.wrapped(feed, quote!(event)));
        let saved = self.by_feed(|Feed { event, .. }| {
            let name = &event.header.name.text;
            quote!(SavedEvent::new(#name, event))
        });

        quote! {
            use #runtime::__private::serde::{Serialize, de::DeserializeOwned};
            use #runtime::snapshot::Error;
            use ::core::result::Result::{self, Err, Ok};

            impl SaveSet for This where #bounds {
                fn save_rules(&self) -> Result<SavedRules, Error> {
                    let mut saved = SavedRules::default();
                    #(saved.add(&self.#fields)?;)*
                    Ok(saved)
                }

                fn save_event(&self, event: &SetEvent) -> Result<SavedEvent, Error> { #saved }

                fn save_first(&self) -> Result<Option<SavedEvent>, Error> {
                    None #(.or(self.#dealers.first().map(|event| SavedEvent::new(#names, event))))* .transpose()
                }
            }

            impl RestoreSet for This where #(for<'any> <#typed as Pattern>::Event: DeserializeOwned),* {
                fn restored(&self, saved: &mut SavedRules, restore: &mut SetRestore<'_>) -> Result<Self, Error> {
                    let mut other = self.anew();
                    #(restore.rule(&mut other.#fields, #events, saved)?;)*
                    Ok(other)
                }

                fn load_event(&self, saved: &SavedEvent) -> Result<(SetEvent, Vec<#runtime::__private::String>), Error> {
                    match saved.name() { #(#names => saved.open().map(|(event, filled)| (#loaded, filled)),)* _ => Err(saved.unknown()) }
                }
            }

            #runtime::__storable_set!(This);
            #splitting
        }
    }
}
