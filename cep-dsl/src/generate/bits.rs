//! A region's waits and marks as bits.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use crate::automaton::{Mark, Region, WaitId};
use crate::model::Id;

/// A longer set is written as a number, which keeps the code of many optional stages short.
const MOST_NAMED: usize = 4;

impl Machine<'_> {
    fn width(&self) -> usize {
        let regions = self.pattern.automaton.regions.iter();
        regions.map(|region| region.waits.len().max(region.marks.len())).max().unwrap_or(0)
    }

    pub(super) fn bits_type(&self) -> TokenStream {
        let (narrow, words) = (
            format_ident!("u{}", self.width().next_power_of_two().max(8)),
            self.width().div_ceil(64),
        );
        if words > 1 { quote!(Wide<#words>) } else { quote!(#narrow) }
    }

    fn wait_name(&self, id: WaitId) -> Ident {
        let target = self.pattern.automaton.waits[id].target;
        format_ident!(
            "W{}_{}",
            id.index(),
            target.map_or("end", |stage| self.pattern.outline.name(stage))
        )
    }

    fn mark_name(&self, region: &Region, mark: Mark) -> Ident {
        format_ident!("M{}_{}", region.waits[0].index(), self.pattern.mark_name(mark))
    }

    pub(super) fn bit_constants(&self, region: &Region) -> TokenStream {
        let bit = |number| {
            let number = Literal::usize_unsuffixed(number);
            if self.width() > 64 { quote!(Wide::bit(#number)) } else { quote!(1 << #number) }
        };
        let waits = region.waits.iter().enumerate().map(|(number, &id)| {
            let (doc, name, bit) =
                (format!(" {}", self.pattern.describe_wait(id)), self.wait_name(id), bit(number));
            quote!(#[doc = #doc] const #name: Set = #bit;)
        });
        let marks = region.marks.iter().enumerate().map(|(number, &mark)| {
            let (name, bit) = (self.mark_name(region, mark), bit(number));
            quote!(const #name: Set = #bit;)
        });
        waits.chain(marks).collect()
    }

    pub(super) fn wait_set(&self, region: &Region, waits: &[WaitId]) -> TokenStream {
        self.set(&region.waits, waits, |id| self.wait_name(id))
    }

    pub(super) fn mark_set(&self, region: &Region, marks: &[Mark]) -> TokenStream {
        self.set(&region.marks, marks, |mark| self.mark_name(region, mark))
    }

    fn set<T: Copy + Ord>(
        &self,
        all: &[T],
        members: &[T],
        name: impl Fn(T) -> Ident,
    ) -> TokenStream {
        if (1..=MOST_NAMED).contains(&members.len()) {
            let names = members.iter().map(|&member| name(member));
            return quote!(#(#names)|*);
        }
        let mut words = vec![0u64; self.width().div_ceil(64)];
        for number in members.iter().filter_map(|member| all.binary_search(member).ok()) {
            words[number / 64] |= 1 << (number % 64);
        }
        let words = words
            .iter()
            .map(|word| format!("{word:#x}").parse::<Literal>().expect("digits make a literal"));
        if self.width() > 64 { quote!(Wide([#(#words),*])) } else { quote!(#(#words)*) }
    }
}
