//! A pattern's implementation of `Keyed`, and its key as users and snapshots have it.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::Reading;
use super::looping::by_index;
use super::names::{Holding, Layer};
use crate::model::{Expr, Route, Scalar};
use crate::plan::KeyPart;

/// One value stands for itself.
pub(super) fn tuple(parts: impl Iterator<Item = TokenStream>) -> TokenStream {
    match &parts.collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        parts => quote!((#(#parts),*)),
    }
}

impl Machine<'_> {
    /// Code that goes by the local `route`.
    fn by_route(&self, code: impl Fn(Option<&Route>) -> TokenStream) -> TokenStream {
        let index =
            (self.pattern.key.routes.values().len() > 1).then(|| quote!(let index = route.0;));
        let arms = by_index(self.pattern.key.each_route().map(code).collect());
        quote!(#index #arms)
    }

    fn whole_key(&self, code: impl Fn(&Expr) -> TokenStream) -> TokenStream {
        self.by_route(|route| tuple(self.pattern.key.parts(route).iter().map(&code)))
    }

    pub(super) fn key_type(&self) -> TokenStream {
        tuple(
            self.pattern
                .key
                .types()
                .into_iter()
                .map(|ty| self.of.user_type(ty, Holding::Borrowed, Layer::Inner)),
        )
    }

    /// The key of the local `event`, as users see it.
    pub(super) fn key_value(&self) -> TokenStream {
        self.whole_key(|part| self.of.outwards(self.expr(part, Reading::Totals), part.ty))
    }

    pub(super) fn keyed(&self) -> TokenStream {
        let (identity, packed) =
            (self.whole_key(|part| self.expr(part, Reading::Totals)), self.packed_key());
        let routes = Some(self.pattern.key.routes.values().len())
            .filter(|&it| it > 0)
            .map(Literal::usize_unsuffixed)
            .into_iter();
        let presence = self.presence().into_iter();
        quote! {
            impl Keyed for This {
                #[inline]
                fn identity<'a>(&'a self, event: &'a Self::Input, route: Route) -> impl Hash + ::core::cmp::Eq {
                    #identity
                }

                #[inline]
                fn packed_key(&self, event: &Self::Input, route: Route) -> Option<u64> { #packed }

                #(
                    #[inline(always)]
                    fn presence(&self, event: &Self::Input, route: Route) -> Presence { #presence }
                )*

                #(
                    #[inline(always)]
                    fn routes(&self) -> Option<u8> { Some(#routes) }
                )*
            }
        }
    }

    /// `None` if every event has every key.
    fn presence(&self) -> Option<TokenStream> {
        let key = &self.pattern.key;
        let tests = |route: Option<&Route>| {
            let guard = route
                .and_then(|it| it.guard.as_ref())
                .map(|it| self.operand(it, Reading::Totals))
                .into_iter();
            let optional =
                key.optional_parts(route).map(|part| self.operand(part, Reading::Totals));
            quote!(#(if !#guard { return Presence::Foreign; })* #(if #optional.is_none() { return Presence::Absent; })*)
        };
        key.each_route().any(|route| !tests(route).is_empty()).then(|| {
            let tests = self.by_route(tests);
            quote!(#tests Presence::Present)
        })
    }

    fn packed_key(&self) -> TokenStream {
        let Some(packing) = &self.plan.packed_key else { return quote!(None) };
        self.by_route(|route| {
            let parts = self.pattern.key.parts(route).into_iter().zip(packing).map(
                |(part, &KeyPart { bits, shift })| {
                    let (value, unsigned) =
                        (self.operand(&part, Reading::Totals), format_ident!("u{bits}"));
                    let shift = (shift > 0).then(|| Literal::u32_unsuffixed(shift)).into_iter();
                    quote!(u64::from(#value as #unsigned) #(<< #shift)*)
                },
            );
            quote!(Some(#(#parts)|*))
        })
    }

    /// The body of `save_key`.
    pub(super) fn saved_key(&self) -> TokenStream {
        let (key, saved) = (&self.pattern.key, |parts: &[Expr]| {
            Vec::from_iter(parts.iter().map(|it| self.saved(it)))
        });
        let routed = (!key.routes.values().is_empty()).then(|| {
            let parts = self.by_route(|route| {
                let parts = saved(route.map_or(&[], |it| &it.parts));
                quote!(#(save(#parts);)*)
            });
            quote!(if let Some(route) = route { #parts })
        });
        let shared = saved(&key.shared);
        quote!(#(save(#shared);)* #routed)
    }

    /// The key that the local `parts` stand for. Of the user's own types they have only a digest.
    pub(super) fn loaded_key(&self) -> TokenStream {
        let types = self.pattern.key.types();
        if types.iter().any(|ty| matches!(ty.scalar, Scalar::Own(_))) {
            return quote!(None);
        }
        let key = tuple(types.into_iter().enumerate().map(|(index, ty)| {
            let index = Literal::usize_unsuffixed(index);
            self.of.outwards(self.loaded(&quote!(*parts.get(#index)?), ty), ty)
        }));
        quote!(Some(#key))
    }
}
