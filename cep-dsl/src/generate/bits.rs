//! A region's waits and marks as bits.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Machine;
use crate::model::Id;
use crate::plan::{MarkBit, Region, WaitBit};

/// A longer set is written as a number, which keeps the code of many optional stages short.
const MOST_NAMED: usize = 4;

impl Machine<'_> {
    fn words(&self) -> usize {
        self.plan.width.div_ceil(64)
    }

    pub(super) fn bits_type(&self) -> TokenStream {
        let (narrow, words) =
            (format_ident!("u{}", self.plan.width.next_power_of_two().max(8)), self.words());
        if words > 1 { quote!(Wide<#words>) } else { quote!(#narrow) }
    }

    fn wait_name(&self, region: &Region, bit: WaitBit) -> Ident {
        let target = self.plan.wait(region, bit).target;
        let target = target.map_or("end", |stage| self.pattern.outline.name(stage));
        format_ident!("W{}_{target}", region.bits.waits[bit].index())
    }

    fn mark_name(&self, region: &Region, bit: MarkBit) -> Ident {
        let name = region.bits.marks[bit].name(&self.pattern.outline);
        format_ident!("M{}_{name}", region.bits.waits.values()[0].index())
    }

    pub(super) fn bit_constants(&self, region: &Region) -> TokenStream {
        let only = |number| {
            let number = Literal::usize_unsuffixed(number);
            if self.words() > 1 { quote!(Wide::bit(#number)) } else { quote!(1 << #number) }
        };
        let waits = region.bits.waits.iter().map(|(bit, &id)| {
            let doc = format!(" {}", self.plan.describe_wait(self.pattern, id));
            let (name, value) = (self.wait_name(region, bit), only(bit.index()));
            quote!(#[doc = #doc] const #name: Set = #value;)
        });
        let marks = region.bits.marks.iter().map(|(bit, _)| {
            let (name, value) = (self.mark_name(region, bit), only(bit.index()));
            quote!(const #name: Set = #value;)
        });
        waits.chain(marks).collect()
    }

    pub(super) fn wait_set(&self, region: &Region, waits: &[WaitBit]) -> TokenStream {
        self.set(waits, |bit| self.wait_name(region, bit))
    }

    pub(super) fn mark_set(&self, region: &Region, marks: &[MarkBit]) -> TokenStream {
        self.set(marks, |bit| self.mark_name(region, bit))
    }

    fn set<Bit: Id>(&self, bits: &[Bit], name: impl Fn(Bit) -> Ident) -> TokenStream {
        if (1..=MOST_NAMED).contains(&bits.len()) {
            let names = bits.iter().map(|&bit| name(bit));
            return quote!(#(#names)|*);
        }
        let mut words = vec![0u64; self.words()];
        for bit in bits {
            words[bit.index() / 64] |= 1 << (bit.index() % 64);
        }
        let words = words
            .iter()
            .map(|word| format!("{word:#x}").parse::<Literal>().expect("digits make a literal"));
        if self.words() > 1 { quote!(Wide([#(#words),*])) } else { quote!(#(#words)*) }
    }
}
