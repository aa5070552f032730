//! Picking one earlier event, and reading the lists of an event.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use super::expr::Reading;
use crate::model::{Expr, ExprKind, Id, Over, Pick, Quantifier, Variable};

pub(super) fn variable_name(variable: &Variable) -> Ident {
    format_ident!("__element{}", variable.depth)
}

impl Machine<'_> {
    /// The event as an `Option`.
    pub(super) fn pick(&self, pick: Pick) -> TokenStream {
        let (recall, literal) = (&self.plan.recall, Literal::usize_unsuffixed);
        let (window, from_last, number) = match pick {
            Pick::Previous => return quote!(past.previous()),
            Pick::KeptLag(offset) => {
                let index = literal(recall.kept_lag(offset));
                return quote!(recent.kept_lag(#index));
            }
            Pick::LagOf { over, from_last, number, offset } => {
                let (stages, number, index) =
                    (self.takers(over), literal(number as usize), literal(recall.kept_lag(offset)));
                return quote!(recent.kept_lag_of(past.nth_slot(#stages, #from_last, #number), #index));
            }
            Pick::Nth { over: over @ (Over::Stage(_) | Over::Subset(_)), from_last, number } => {
                let (stage, number) = (self.takers(over), literal(number as usize));
                return quote!(past.nth_of(#stage, #from_last, #number));
            }
            Pick::Nth { over: Over::Window(window), from_last, number } => {
                (window, from_last, number)
            }
            Pick::Lag(offset) => (recall.lag_window(), true, offset - 1),
        };
        let (window, number) = (literal(window.index()), literal(number as usize));
        quote!(recent.nth(#window, #from_last, #number))
    }

    /// The event that has a list, as an `Option`, and the functions for its length and its elements.
    fn holder(&self, list: &Expr) -> (TokenStream, [Ident; 2]) {
        match &list.kind {
            ExprKind::Field(field) => {
                (quote!(Some(event)), self.of.list_readers(self.pattern.event, *field))
            }
            ExprKind::At(pick, inner) => (self.pick(*pick), self.holder(inner).1),
            _ => unreachable!("no other expression is the list of an event"),
        }
    }

    pub(super) fn length(&self, list: &Expr) -> TokenStream {
        let (holder, [len, _]) = self.holder(list);
        quote!((#holder.map_or(0, #len) as i64))
    }

    pub(super) fn quantified(
        &self,
        quantifier: Quantifier,
        list: &Expr,
        (variable, test): (&Variable, &Expr),
        reading: Reading,
    ) -> TokenStream {
        let ((holder, [len, element]), name, test) =
            (self.holder(list), variable_name(variable), self.expr(test, reading));
        let (outer, inner) = match quantifier {
            Quantifier::Any => (quote!(is_some_and), quote!(any)),
            Quantifier::All => (quote!(is_none_or), quote!(all)),
        };
        quote!(#holder.#outer(|other| (0..#len(other)).map(|index| #element(other, index)).#inner(|#name| #test)))
    }

    /// The `List` of an `emit`. `pattern` is the code for the parameters, which reads the local `trace`.
    pub(super) fn emitted_list(&self, list: &Expr, pattern: &TokenStream) -> TokenStream {
        let ty = list.ty.scalar.optional();
        let ExprKind::Collect(over, each) = &list.kind else {
            let (holder, [len, element]) = self.holder(list);
            let value = self.of.outwards(quote!(Some(#element(event, index))), ty);
            return quote!(List::__of_field(trace, #holder.map(|event| (event, #len(event))), |_, event, index| #value));
        };
        let (make, which) = match *over {
            Over::Stage(_) | Over::Subset(_) => (quote!(__of_stages), self.subset(*over)),
            Over::Window(window) => {
                (quote!(__of_window), quote::ToTokens::to_token_stream(&window.index()))
            }
        };
        let value = self.of.outwards(self.present(each), ty);
        quote!(List::#make(trace, #which, |trace, event, _| { let pattern = #pattern; #value }))
    }
}
