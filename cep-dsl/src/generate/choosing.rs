//! A pattern's implementation of `Choosing`.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Machine;
use super::expr::Reading;
use crate::model::{Id, Over};
use crate::plan::{Choosing, Outlook, Revisited};

impl Machine<'_> {
    pub(super) fn choosing(&self) -> Option<TokenStream> {
        let choosing = self.plan.choosing.as_ref()?;
        let counters = Literal::usize_unsuffixed(self.plan.slots.counters);
        let counts = self.by_outlook(choosing, quote!([0u16; #counters]), |it| self.counts(it));
        let counts = quote! {
            #[inline]
            fn counts<'a>(&'a self, place: StageId, memory: &'a RunMemory) -> impl Hash + ::core::cmp::Eq {
                let pattern = self;
                #counts
            }
        };
        if !self.pattern.outline.prefers() {
            return Some(counts);
        }
        let preference =
            self.by_outlook(choosing, quote!(Preference { waits: &[], before_end: 0 }), |it| {
                let waits = it.waits.iter().map(|bit| Literal::usize_unsuffixed(bit.index()));
                let before_end = Literal::usize_unsuffixed(it.before_end);
                (!it.waits.is_empty())
                    .then(|| quote!(Preference { waits: &[#(#waits),*], before_end: #before_end }))
            });
        let revisited = self.by_outlook(choosing, quote!(&[]), |it| {
            let each = it.revisited.iter().map(|it| self.revisited(it));
            (!it.revisited.is_empty()).then(|| quote!(const { &[#(#each),*] }))
        });
        let tells = self.by_outlook(choosing, quote!(false), |it| {
            Some(self.expr(it.tells_runs_apart.as_ref()?, Reading::Totals))
        });
        let totals = self.live_totals(choosing);
        Some(quote! {
            #counts

            #[inline]
            fn live_totals<'a>(&'a self, place: StageId, memory: &'a RunMemory) -> impl Hash + ::core::cmp::Eq { #totals }

            #[inline]
            fn revisited(&self, place: StageId) -> &[Revisited] { #revisited }

            #[inline]
            fn preference(&self, place: StageId) -> Preference<'_> { #preference }

            #[inline]
            fn tells_runs_apart(&self, place: StageId, offer: &Offer<'_, Self>) -> bool {
                let (pattern, &Offer { event, memory, past, recent, .. }) = (self, offer);
                #tells
            }
        })
    }

    /// An arm for each place that `body` has code for.
    fn by_outlook(
        &self,
        choosing: &Choosing,
        otherwise: TokenStream,
        body: impl Fn(&Outlook) -> Option<TokenStream>,
    ) -> TokenStream {
        let arms = self.plan.places.iter().zip(&choosing.places).filter_map(|(place, outlook)| {
            let (stage, body) = (self.stage_constant(place.stage), body(outlook)?);
            Some(quote!(#stage => #body,))
        });
        quote!(match place { #(#arms)* _ => #otherwise })
    }

    fn counts(&self, outlook: &Outlook) -> Option<TokenStream> {
        let counts = (0..self.plan.slots.counters).map(|index| {
            let counter = Literal::usize_unsuffixed(index);
            match outlook
                .counters
                .iter()
                .find(|it| it.0.index() == index)
                .map(|it| it.1.map(|it| self.count(it)))
            {
                None => quote!(0),
                Some(None) => quote!(memory.repeats[#counter]),
                Some(Some(enough)) => quote!(memory.repeats[#counter].min(#enough)),
            }
        });
        (!outlook.counters.is_empty()).then(|| quote!([#(#counts),*]))
    }

    fn revisited(&self, &Revisited { over, from_last, most }: &Revisited) -> TokenStream {
        let most = most.map(|it| Literal::usize_unsuffixed(it as usize));
        let (stages, most) = (self.subset(over), most.map_or(quote!(usize::MAX), |it| quote!(#it)));
        quote!(Revisited { stages: #stages, from_last: #from_last, most: #most })
    }

    /// Pairs inside pairs, as only a short tuple can be compared.
    fn live_totals(&self, choosing: &Choosing) -> TokenStream {
        let total = |(id, _)| {
            let places = self
                .plan
                .places
                .iter()
                .zip(&choosing.places)
                .filter(|it| it.1.totals.contains(&id));
            let places = Vec::from_iter(places.map(|it| self.stage_constant(it.0.stage)));
            let bits = self.bits_of_total(id);
            (!places.is_empty())
                .then(|| quote!(::core::matches!(place, #(#places)|*).then(|| #bits)))
        };
        let mut parts = Vec::from_iter(self.plan.slots.totals.iter().filter_map(total));
        while parts.len() > 1 {
            parts = parts.chunks(8).map(|chunk| quote!((#(#chunk,)*))).collect();
        }
        parts.pop().unwrap_or_default()
    }

    /// The stages that a function goes over, as the runtime takes them.
    pub(super) fn takers(&self, over: Over) -> TokenStream {
        match over {
            Over::Stage(stage) => self.stage_constant(Some(stage)),
            _ => self.subset(over),
        }
    }

    pub(super) fn subset(&self, over: Over) -> TokenStream {
        let stages =
            self.pattern.outline.stages_of(&over).iter().map(|&id| self.stage_constant(Some(id)));
        quote!(const { Subset::of(&[#(#stages),*]) })
    }
}
