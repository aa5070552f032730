//! A pattern's implementation of `Windows`, and the expressions that read a window.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::aggregates::Folding;
use super::expr::{Reading, arithmetic};
use super::looping::by_index;
use super::settings::option;
use crate::model::{Expr, Fold, Id, Over, Scalar, WindowAggregate, WindowId};
use crate::plan::TallyId;
use crate::vocabulary::Arithmetic;

fn number(id: impl Id) -> Literal {
    Literal::usize_unsuffixed(id.index())
}

fn folding(aggregate: &WindowAggregate) -> Folding<'_> {
    Folding { fold: aggregate.fold, over: Over::Window(aggregate.window), value: &aggregate.value }
}

fn sums_floats(tally: &WindowAggregate) -> bool {
    tally.fold == Fold::Sum && matches!(tally.value.ty.scalar, Scalar::Float(_))
}

/// Whether the tally is the id of the event with the least or the greatest value.
fn picks_event(tally: &WindowAggregate) -> bool {
    matches!(tally.fold, Fold::Min | Fold::Max) && tally.value.ty.scalar.borrows()
}

impl Machine<'_> {
    pub(super) fn windows(&self) -> TokenStream {
        let recall = &self.plan.recall;
        let (layout, (definition, summaries), sets) =
            (self.window_layout(), self.summaries().unzip(), self.value_sets());
        let mute = self.pattern.settings.mute.map(|mute| {
            let (length, is_renewed) = (self.duration(mute.length), mute.is_renewed);
            quote!(#[inline(always)] fn mute(&self) -> Option<Mute> { Some(Mute { length: #length, is_renewed: #is_renewed }) })
        });
        let lags = &recall.kept_lags;
        let lags = (!lags.is_empty())
            .then(|| quote!(#[inline(always)] fn kept_lags(&self) -> &[u32] { &[#(#lags),*] }));
        let emits = recall.emits_windows.then(|| {
            quote!(
                #[inline(always)]
                fn emits_windows(&self) -> bool {
                    true
                }
            )
        });
        let prepare = self.prepare();
        quote! {
            #definition
            impl Windows for This { #layout #summaries #sets #lags #emits #mute #prepare }
        }
    }

    fn window_layout(&self) -> Option<TokenStream> {
        let recall = &self.plan.recall;
        let windows = recall.windows.iter().map(|(id, window)| {
            let (length, most) = (
                option(window.length.map(|it| self.duration(it))),
                option(window.most.map(|it| quote!(#it))),
            );
            let has_summary = recall.tallies_of(id).next().is_some();
            quote!(Window { length: #length, most: #most, has_summary: #has_summary })
        });
        let effects = self.pattern.windows.values().iter().map(|window| {
            let until = window.until.iter().map(|it| self.shared_operand(it));
            let condition = self.shared_operand(&window.condition);
            quote!(#(if #until { Effect::Empties } else)* if #condition { Effect::Enters } else { Effect::Nothing })
        });
        let count = recall.windows.values().len();
        let effects = effects.chain([quote!(Effect::Enters)]).take(count);
        let (windows, effects) = (by_index(windows.collect())?, by_index(effects.collect())?);
        Some(quote! {
            #[inline(always)]
            fn window_count(&self) -> usize { #count }

            #[inline(always)]
            fn window(&self, index: usize) -> Window { #windows }

            #[inline(always)]
            fn effect(&self, index: usize, event: &Self::Input, recent: Recent<'_, Self>) -> Effect {
                let pattern = self;
                #effects
            }
        })
    }

    fn tally_name(&self, id: TallyId) -> Ident {
        let tally = &self.plan.recall.tallies[id];
        format_ident!(
            "{}{}_{}",
            tally.fold.name(),
            id.index(),
            self.pattern.windows[tally.window].name.text
        )
    }

    /// The type of a summary, and the methods that make one.
    fn summaries(&self) -> Option<(TokenStream, TokenStream)> {
        let recall = Some(&self.plan.recall).filter(|it| !it.tallies.values().is_empty())?;
        let names = Vec::from_iter(recall.tallies.iter().map(|(id, _)| self.tally_name(id)));
        let blank = |it| {
            if sums_floats(it) {
                (quote!(FloatSum), quote!(FloatSum::ZERO))
            } else {
                self.blank(folding(it), Reading::Totals)
            }
        };
        let (types, blanks): (Vec<_>, Vec<_>) = recall.tallies.values().iter().map(blank).unzip();
        let each = |code: fn(&Self, &Ident, &WindowAggregate) -> TokenStream| {
            let of_window = |(window, _)| {
                recall
                    .tallies_of(window)
                    .map(|(id, it)| code(self, &self.tally_name(id), it))
                    .collect()
            };
            by_index(recall.windows.iter().map(of_window).collect())
        };
        let (summarize, combine) = (each(Self::summarize), each(Self::combine));
        let definition = quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            pub struct Tallies { #(#names: #types),* }

            impl Vacant for Tallies {
                const VACANT: Self = Self { #(#names: #blanks),* };
            }
        };
        let methods = quote! {
            #[inline(always)]
            fn summarize(&self, index: usize, event: &Self::Input, id: EventId) -> Tallies {
                let mut summary = Tallies::VACANT;
                #summarize
                summary
            }

            #[inline(always)]
            fn combine(&self, index: usize, earlier: &Tallies, later: &Tallies, recent: Recent<'_, Self>) -> Tallies {
                let mut summary = Tallies::VACANT;
                #combine
                summary
            }
        };
        Some((definition, methods))
    }

    fn summarize(&self, name: &Ident, tally: &WindowAggregate) -> TokenStream {
        let single = match (tally.fold, tally.value.ty.scalar) {
            (Fold::Count, _) => quote!(1),
            (Fold::Sum, Scalar::Float(_)) => quote!(FloatSum::of(value as f64)),
            (Fold::Sum, Scalar::Int(_)) => quote!(value),
            _ if picks_event(tally) => quote!(Some(id)),
            _ => quote!(Some(value)),
        };
        let present = self.present(&tally.value);
        quote!(if let Some(value) = #present { summary.#name = #single; })
    }

    fn combine(&self, name: &Ident, tally: &WindowAggregate) -> TokenStream {
        let (earlier, later) = (quote!(earlier.#name), quote!(later.#name));
        let of_both = |both: TokenStream| quote!(#earlier.zip(#later).map(|(one, other)| #both).or(#earlier).or(#later));
        let combined = match (tally.fold, tally.value.ty.scalar) {
            (Fold::Count, _) => quote!(#earlier + #later),
            (Fold::Sum, Scalar::Float(_)) => quote!(#earlier.plus(#later)),
            (Fold::Sum, Scalar::Own(_)) => of_both(quote!(one + other)),
            (Fold::Sum, scalar) => arithmetic(Arithmetic::Add, &earlier, &later, scalar),
            (fold, _) => {
                let test = if fold == Fold::Min { quote!(is_new_min) } else { quote!(is_new_max) };
                let [one, other] = [quote!(one), quote!(other)]
                    .map(|it| self.picked_value(tally, quote!(Some(#it))));
                of_both(quote!(if #test(sure(#other), sure(#one)) { other } else { one }))
            }
        };
        quote!(summary.#name = #combined;)
    }

    /// The value that the tally of a `min` or a `max` stands for.
    fn picked_value(&self, tally: &WindowAggregate, kept: TokenStream) -> TokenStream {
        let present = self.present(&tally.value);
        if picks_event(tally) {
            quote!(#kept.map(|id| recent.event(id)).and_then(|event| #present))
        } else {
            kept
        }
    }

    fn value_sets(&self) -> Option<TokenStream> {
        let sets = self.plan.recall.value_sets.values();
        let hash = |(_, value): &(WindowId, Expr)| {
            let (present, hashable) =
                (self.present(value), self.hashable(quote!(value), value.ty.scalar));
            quote!(match #present {
                None => Member::Absent,
                Some(value) if is_nan(&value) => Member::Nan,
                Some(value) => { #hashable.hash(hasher); Member::Value }
            })
        };
        let compare = |(_, value): &(WindowId, Expr)| {
            let value = self.expr(value, Reading::Events);
            quote!(let [one, other] = [one, other].map(|event| #value); one == other)
        };
        let (hashes, comparisons) = (
            by_index(sets.iter().map(hash).collect())?,
            by_index(sets.iter().map(compare).collect())?,
        );
        let windows = sets.iter().map(|it| number(it.0));
        Some(quote! {
            #[inline(always)]
            fn value_sets(&self) -> &[usize] { &[#(#windows),*] }

            #[inline(always)]
            fn hash_member(&self, index: usize, event: &Self::Input, hasher: &mut impl Hasher) -> Member { #hashes }

            #[inline(always)]
            fn has_same_member(&self, index: usize, one: &Self::Input, other: &Self::Input) -> bool { #comparisons }
        })
    }

    pub(super) fn windowed(&self, aggregate: &WindowAggregate) -> TokenStream {
        let (recall, window) = (&self.plan.recall, number(aggregate.window));
        let set = recall
            .value_set_of(aggregate.window, &aggregate.value)
            .filter(|_| aggregate.fold == Fold::Distinct);
        match (set.map(number), recall.tally_of(aggregate).map(|id| self.tally_name(id))) {
            _ if aggregate.counts_events() => quote!(recent.count(#window)),
            (Some(set), _) => quote!(recent.distinct(#set)),
            (_, Some(name)) if sums_floats(aggregate) => {
                let ty = self.of.value_type(aggregate.value.ty.scalar.plain());
                quote!((recent.summary(#window).#name.value() as #ty))
            }
            (_, Some(name)) => self.picked_value(aggregate, quote!(recent.summary(#window).#name)),
            _ => self.folded(folding(aggregate), &quote!(recent.events(#window))),
        }
    }

    /// `value in over.field`
    pub(super) fn among(
        &self,
        value: &Expr,
        over: Over,
        each: &Expr,
        reading: Reading,
    ) -> TokenStream {
        let set = if let Over::Window(window) = over {
            self.plan.recall.value_set_of(window, each)
        } else {
            None
        };
        let (sought, read) = (self.expr(value, reading), self.operand(each, reading));
        let Some(set) = set.map(number) else {
            let events = self.events(over);
            return quote!({ let sought = #sought; #events.any(|event| #read == sought) });
        };
        let present = if value.ty.optional { quote!(sought) } else { quote!(Some(sought)) };
        let hashable = self.hashable(quote!(value), value.ty.scalar);
        quote!({
            let sought = #sought;
            recent.has(#set, |hasher| if let Some(value) = #present { #hashable.hash(hasher) }, |event| #read == sought)
        })
    }
}
