//! A pattern as it was saved, or as it is now.

use core::cmp::Ordering;

use super::Counts;
use super::description::{Description, Node};
use crate::image::Params;
use crate::values::Scalar;

pub(crate) struct Version<'a> {
    pub(crate) description: &'a Description<'a>,
    pub(crate) params: &'a Params,
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub(super) fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(one), Self::Int(other)) => Some(one.cmp(&other)),
            (Self::Float(one), Self::Float(other)) => one.partial_cmp(&other),
            _ => None,
        }
    }
}

impl Version<'_> {
    /// The value of a literal or of a parameter.
    pub(super) fn number(&self, word: &str) -> Option<Number> {
        match self.params.get(word) {
            Some(&Scalar::Int(number)) => Some(Number::Int(number)),
            Some(&Scalar::Float(bits)) => Some(Number::Float(f64::from_bits(bits))),
            Some(_) => None,
            None => word.parse().map(Number::Int).or_else(|_| word.parse().map(Number::Float)).ok(),
        }
    }

    /// `None` for a length that each run reads from its events.
    pub(super) fn integer(&self, word: &str) -> Option<i128> {
        if let Number::Int(number) = self.number(word)? { Some(number) } else { None }
    }

    pub(super) fn counts(&self, node: &Node<'_>) -> Counts {
        // A count is the greatest of a number and some parameters.
        let count = |words: &str| {
            let greatest = words.split('|').filter_map(|word| self.integer(word)).max();
            greatest.and_then(|it| it.try_into().ok()).unwrap_or(u32::MAX)
        };
        let (least, most) = node.repeat.map_or((1, 1), |it| (count(it.least), count(it.most)));
        Counts { least, most }
    }
}
