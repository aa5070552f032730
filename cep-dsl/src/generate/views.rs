//! The borrowed views of a match and of a partial run.

use proc_macro2::TokenStream;
use quote::quote;

use super::Machine;
use super::names::alias;
use crate::model::{NodeId, Progress, Stage};
use crate::vocabulary::Name;

impl Machine<'_> {
    pub(super) fn view_types(&self) -> TokenStream {
        let (of, header, runtime) = (self.of, &self.pattern.header, self.of.runtime);
        let (cfg, visibility, pattern) =
            (of.cfg(header), of.visibility(header), of.ident(&header.name));
        let view = |name: Name, doc: String| {
            let name = of.ident(&name);
            quote! {
                #cfg
                #[doc = #doc]
                #[derive(::core::clone::Clone, ::core::marker::Copy)]
                #[allow(dead_code, non_camel_case_types)]
                #visibility struct #name<'a> {
                    trace: #runtime::__private::prelude::Trace<'a, #pattern>,
                }
            }
        };
        let name = &header.name;
        let matched = view(name.match_view(), format!(" A match of [`{name}`]."));
        let partial = view(
            name.partial_view(),
            format!(" A run of [`{name}`] that timed out or was given up."),
        );
        quote!(#matched #partial)
    }

    pub(super) fn view_methods(&self) -> TokenStream {
        let (name, runtime) = (&self.pattern.header.name, self.of.runtime);
        let anywhere =
            Vec::from_iter(self.pattern.outline.takers().map(|(id, _)| Progress::at(id)));
        let matched = self.view(&name.match_view(), &self.plan.automaton.endings());
        let (partial, partial_name) =
            (self.view(&name.partial_view(), &anywhere), alias(&name.partial_view()));
        quote! {
            #matched
            #partial
            impl<'a> #runtime::PartialRun<'a, This> for #partial_name<'a> {}
        }
    }

    /// `runs` is how far a run in this view can have come.
    fn view(&self, name: &Name, runs: &[Progress]) -> TokenStream {
        let (view, runtime, key) = (alias(name), self.of.runtime, self.key_type());
        let accessors =
            self.pattern.outline.takers().map(|(id, stage)| self.accessor(id, stage, runs));
        quote! {
            impl<'a> #view<'a> {
                /// Each event with the name of the stage that took it, in order.
                pub fn events(&self) -> #runtime::Events<'a, This> { self.trace.events() }

                /// The key that the events share.
                pub fn key(&self) -> #key { self.trace.key() }

                /// When the run completed, timed out or was given up.
                pub fn time(&self) -> Timestamp { self.trace.time() }

                #(#accessors)*
            }

            impl<'a> #runtime::RunView<'a, This> for #view<'a> {
                fn __trace(&self) -> &Trace<'a, This> { &self.trace }
            }

            impl<'a> ::core::fmt::Debug for #view<'a> where Trace<'a, This>: ::core::fmt::Debug {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Debug::fmt(&self.trace, f)
                }
            }
        }
    }

    fn accessor(&self, id: NodeId, stage: &Stage, runs: &[Progress]) -> TokenStream {
        let (outline, runtime, event) =
            (&self.pattern.outline, self.of.runtime, alias(&self.event.rust_name));
        let constant = self.stage_constant(Some(id));
        let (what, ty, value) = if outline.takes_many(id) {
            (
                "events",
                quote!(#runtime::StageEvents<'a, This>),
                quote!(self.trace.events_of(#constant)),
            )
        } else if runs.iter().all(|&run| outline.is_sure(id, run)) {
            ("event", quote!(&'a #event), quote!(sure(self.trace.event_of(#constant))))
        } else {
            ("event, if any,", quote!(Option<&'a #event>), quote!(self.trace.event_of(#constant)))
        };
        let docs =
            self.of.docs(&stage.attributes, &format!("The {what} that `{}` took.", stage.name));
        let name = self.of.ident(&stage.name);
        quote! {
            #docs
            #[inline]
            pub fn #name(&self) -> #ty { #value }
        }
    }
}
