//! The public types of a set.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::member::is_plain;
use super::{Feed, Rule, Set};
use crate::generate::keys::tuple;
use crate::generate::names::{Holding, Layer};
use crate::generate::traits::Trait;
use crate::model::Type;

impl Set<'_> {
    fn pattern_name(&self, rule: &Rule<'_>) -> Ident {
        self.of.ident(&rule.machine.pattern.header.name)
    }

    fn type_of(&self, feed: &Feed<'_>) -> TokenStream {
        self.of.type_path(&feed.event.rust_name, feed.event.path)
    }

    fn event_type(&self) -> TokenStream {
        let name = self.of.ident(&self.set.header.name.set_event());
        if self.is_mixed() { quote!(#name) } else { self.type_of(&self.feeds[0]) }
    }

    fn key_types(&self, feed: &Feed<'_>) -> impl Iterator<Item = Type> {
        let leader = &self.rules[feed.leader];
        leader.key.iter().map(|&place| leader.machine.pattern.key.shared[place].ty)
    }

    fn key_type(&self, feed: &Feed<'_>) -> TokenStream {
        tuple(
            self.key_types(feed).map(|ty| self.of.user_type(ty, Holding::Borrowed, Layer::Public)),
        )
    }

    /// What follows the name of the enum of keys.
    fn key_lifetime(&self) -> Option<TokenStream> {
        self.feeds
            .iter()
            .flat_map(|it| self.key_types(it))
            .any(|ty| ty.scalar.borrows())
            .then(|| quote!(<'a>))
    }

    pub(in crate::generate) fn types(&self) -> TokenStream {
        let (runtime, cfg) = (self.of.runtime, self.of.cfg(&self.set.header));
        let (own, output, enums) =
            (self.own_type(), self.output_type(), self.is_mixed().then(|| self.enums()));
        let (rules, access, outlined) = (self.rules_impl(), self.access(), self.outlined());
        quote! {
            #cfg
            #runtime::__if_alloc! {
                #own
                #output
                #enums

                #[allow(unused, nonstandard_style, non_local_definitions, unused_lifetimes, single_use_lifetimes)]
                #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
                const _: () = {
                    use #runtime::__private as __private;

                    #rules
                    #access
                    #outlined
                };
            }
        }
    }

    fn own_type(&self) -> TokenStream {
        let (of, header, runtime) = (self.of, &self.set.header, self.of.runtime);
        let rules = self.rules.iter().map(|rule| {
            let (field, pattern) = (&rule.field, self.pattern_name(rule));
            quote!(#field: #runtime::__private::set::Box<#runtime::__private::set::Rule<#pattern>>)
        });
        let dealers = self.feeds.iter().map(|feed| {
            let kind =
                if is_plain(feed.event, of.schema) { quote!(Copies) } else { quote!(Shares) };
            let (field, event) = (&feed.dealer, self.type_of(feed));
            quote!(#field: #runtime::__private::set::#kind<#event>)
        });
        let docs = of.docs(&header.attributes, "Patterns that one `Matcher` runs together.");
        let others =
            (!self.is_mixed()).then(|| of.attributes_where(&header.attributes, |it| !it.is("doc")));
        let (visibility, name) = (of.visibility(header), of.ident(&header.name));
        quote! {
            #docs
            #others
            #[allow(dead_code, clippy::pedantic)]
            #visibility struct #name { #(#rules,)* #(#dealers,)* }
        }
    }

    fn output_type(&self) -> TokenStream {
        let (of, header, runtime) = (self.of, &self.set.header, self.of.runtime);
        let (visibility, name, event) =
            (of.visibility(header), of.ident(&header.name.set_output()), self.event_type());
        let variants = self.rules.iter().map(|rule| {
            let (doc, pattern) = (
                format!(" An output of `{}`.", rule.machine.pattern.header.name),
                self.pattern_name(rule),
            );
            quote!(#[doc = #doc] #pattern(#runtime::Output<'a, #pattern>))
        });
        let doc = format!(" What a matcher of [`{}`] hands to its sink.", header.name);
        quote! {
            #[doc = #doc]
            #[allow(dead_code, non_camel_case_types, clippy::enum_variant_names, clippy::large_enum_variant, clippy::pedantic)]
            #visibility enum #name<'a> {
                #(#variants,)*
                /// An event came with a time below the watermark, and no rule was given it.
                LateEvent(#event),
                /// An event was refused, and no rule was given it.
                RejectedEvent(#event, #runtime::Rejection),
            }
        }
    }

    /// Attributes such as `#[derive(Serialize)]` go to the enum of events.
    fn enums(&self) -> TokenStream {
        let (of, header) = (self.of, &self.set.header);
        let (events, keys) = (of.ident(&header.name.set_event()), of.ident(&header.name.set_key()));
        let variants =
            Vec::from_iter(self.feeds.iter().map(|feed| of.ident(&feed.event.header.name)));
        let docs = Vec::from_iter(
            self.feeds.iter().map(|feed| format!(" Of a `{}`.", feed.event.header.name)),
        );
        let types = Vec::from_iter(self.feeds.iter().map(|feed| self.type_of(feed)));
        let (key_types, lifetime) =
            (self.feeds.iter().map(|feed| self.key_type(feed)), self.key_lifetime());
        let (visibility, attributes) =
            (of.visibility(header), of.attributes_where(&header.attributes, |it| !it.is("doc")));
        let traits = self.event_traits(&events, (&variants, &types));
        let of_events =
            format!(" An event of [`{}`]. Each of its types converts with `into()`.", header.name);
        let of_keys = format!(
            " The part of their key that all rules of [`{}`] on one event have.",
            header.name
        );
        quote! {
            #[doc = #of_events]
            #attributes
            #[allow(dead_code, non_camel_case_types, clippy::enum_variant_names, clippy::large_enum_variant, clippy::pedantic)]
            #visibility enum #events { #(#[doc = #docs] #variants(#types),)* }

            #(
                impl ::core::convert::From<#types> for #events {
                    fn from(__event: #types) -> Self { Self::#variants(__event) }
                }
            )*
            #traits

            #[doc = #of_keys]
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            #[allow(dead_code, missing_debug_implementations, non_camel_case_types, clippy::enum_variant_names, clippy::pedantic)]
            #visibility enum #keys #lifetime { #(#[doc = #docs] #variants(#key_types),)* }
        }
    }

    /// Each holds if it does for all types of event, unless the user derives it.
    fn event_traits(
        &self,
        name: &Ident,
        (variants, types): (&[Ident], &[TokenStream]),
    ) -> TokenStream {
        let methods = [
            (
                Trait::Debug,
                quote! {
                    fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        match self { #(Self::#variants(__it) => ::core::fmt::Debug::fmt(__it, __f),)* }
                    }
                },
            ),
            (
                Trait::Clone,
                quote! {
                    fn clone(&self) -> Self {
                        match self { #(Self::#variants(__it) => Self::#variants(::core::clone::Clone::clone(__it)),)* }
                    }
                },
            ),
            (
                Trait::PartialEq,
                quote! {
                    fn eq(&self, __other: &Self) -> ::core::primitive::bool {
                        match (self, __other) { #((Self::#variants(__it), Self::#variants(__other)) => __it == __other,)* _ => false }
                    }
                },
            ),
        ];
        let missing =
            methods.into_iter().filter(|(it, _)| !it.is_derived_in(&self.set.header.attributes));
        let implement = |(wanted, methods): (Trait, TokenStream)| {
            quote! {
                #[automatically_derived]
                impl #wanted for #name where #(for<'any> #types: #wanted),* { #methods }
            }
        };
        missing.map(implement).collect()
    }

    fn rules_impl(&self) -> TokenStream {
        let (of, header, runtime) = (self.of, &self.set.header, self.of.runtime);
        let (name, output, event) =
            (of.ident(&header.name), of.ident(&header.name.set_output()), self.event_type());
        let (keys, lifetime) = (of.ident(&header.name.set_key()), self.key_lifetime());
        let key =
            if self.is_mixed() { quote!(#keys #lifetime) } else { self.key_type(&self.feeds[0]) };
        let fields = Vec::from_iter(self.rules.iter().map(|rule| &rule.field));
        let dealers = Vec::from_iter(self.feeds.iter().map(|feed| &feed.dealer));
        let (patterns, shown) =
            (Vec::from_iter(self.rules.iter().map(|it| self.pattern_name(it))), &header.name.text);
        quote! {
            impl #runtime::Rules for #name {
                type Event = #event;
                type Output<'a> = #output<'a>;
                type Key<'a> = #key;

                #runtime::__rules_of_set!();

                fn __initial() -> Self {
                    Self {
                        #(#fields: __private::set::Rule::initial(),)*
                        #(#dealers: ::core::default::Default::default(),)*
                    }
                }
            }

            impl __private::set::Anew for #name {
                fn anew(&self) -> Self {
                    Self { #(#fields: self.#fields.anew(),)* #(#dealers: ::core::default::Default::default(),)* }
                }
            }

            #(
                impl __private::prelude::Has<#patterns> for #name {
                    fn pattern_mut(&mut self) -> &mut #patterns { self.#fields.matcher.params_mut() }
                }
            )*

            impl ::core::fmt::Debug for #name {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    __f.debug_tuple(#shown)#(.field(self.#fields.pattern()))*.finish()
                }
            }
        }
    }

    /// The way to the parameters of each rule, and to the tables.
    fn access(&self) -> TokenStream {
        let (of, runtime, name) = (self.of, self.of.runtime, self.of.ident(&self.set.header.name));
        let mut readers = BTreeMap::<_, Vec<&Rule<'_>>>::new();
        for rule in &self.rules {
            rule.machine.tables().for_each(|(id, _)| readers.entry(id).or_default().push(rule));
        }
        let tables = readers.iter().map(|(&id, rules)| {
            let table = &of.schema.lookups[id];
            let (method, ty) = (format_ident!("{}_mut", table.header.name.text), rules[0].machine.table_type(table));
            let docs = of.docs(&table.header.attributes, &format!("The table `{}`, to change it for all rules.", table.header.name));
            let fields = rules.iter().map(|rule| &rule.field);
            quote! {
                #docs
                pub fn #method(&mut self) -> #runtime::SharedTable<'_, Self, #ty> {
                    #runtime::SharedTable::__new(self, |__set, __visit| { #(__visit(__set.#fields.matcher.params_mut().#method());)* })
                }
            }
        });
        quote! {
            impl #name {
                /// One of its patterns, to set the parameters of that.
                pub fn rule<__P>(&mut self) -> &mut __P where Self: __private::prelude::Has<__P> {
                    __private::prelude::Has::pattern_mut(self)
                }

                #(#tables)*
            }
        }
    }

    fn outlined(&self) -> TokenStream {
        let (runtime, name) = (self.of.runtime, self.of.ident(&self.set.header.name.set_output()));
        let patterns = Vec::from_iter(self.rules.iter().map(|it| self.pattern_name(it)));
        let shown =
            Vec::from_iter(self.rules.iter().map(|it| &it.machine.pattern.header.name.text));
        let (event, events) = (self.event_type(), self.of.ident(&self.set.header.name.set_event()));
        let variants = self.feeds.iter().map(|feed| self.of.ident(&feed.event.header.name));
        let inner = match self.is_mixed() {
            true => quote!(match __event { #(#events::#variants(__it) => __it,)* }),
            false => quote!(__event),
        };
        quote! {
            impl __private::set::SetOutput for #name<'_> {
                fn parts(&self) -> __private::set::Parts<'_> {
                    use __private::set::Parts;
                    match self {
                        #(Self::#patterns(__it) => Parts::OfRule(#shown, __it),)*
                        Self::LateEvent(__event) => Parts::OfSet(__private::Kind::Late, #inner),
                        Self::RejectedEvent(__event, _) => Parts::OfSet(__private::Kind::Rejected, #inner),
                    }
                }
            }

            impl #name<'_> {
                /// The name of the pattern that it comes from, unless it is about an event that none was given.
                pub fn rule(&self) -> ::core::option::Option<&'static ::core::primitive::str> {
                    match self { #(Self::#patterns(_) => ::core::option::Option::Some(#shown),)* _ => ::core::option::Option::None }
                }

                /// Whether it is a match, a timeout or something else, whichever its rule.
                pub fn kind(&self) -> #runtime::OutputKind { __private::Outlined::outline(self).kind }

                /// When its run completed, timed out or was given up, if it is about a run.
                pub fn time(&self) -> ::core::option::Option<#runtime::Timestamp> { __private::Outlined::outline(self).time }
            }

            impl<'a> ::core::fmt::Debug for #name<'a>
            where
                #(#runtime::Output<'a, #patterns>: ::core::fmt::Debug,)*
                for<'any> #event: ::core::fmt::Debug,
            {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    match self {
                        #(Self::#patterns(__it) => __f.debug_tuple(#shown).field(__it).finish(),)*
                        Self::LateEvent(__it) => __f.debug_tuple("LateEvent").field(__it).finish(),
                        Self::RejectedEvent(__it, __why) => __f.debug_tuple("RejectedEvent").field(__it).field(__why).finish(),
                    }
                }
            }
        }
    }
}
