//! Compiled expressions. The commonest leaves are plain data, and cost their parent no call.

use std::marker::PhantomData;

use cep_dsl::internal::vocabulary::Comparison;

use super::closure::{Closure, Outcome};
use super::scope::Scope;
use crate::memory::NumberSlot;
use crate::row::{Kind, Number, Row};

/// An expression that gives a value of kind `K`. Only a `T?` gives `None`, but all have the same
/// result type, so that a `T` becomes a `T?` and back at no cost.
pub(crate) enum Code<K: Kind> {
    Constant(K::Owned),
    /// A field that is always present, by its first word.
    Field(usize),
    /// A total that is known to be present.
    Total(NumberSlot),
    Computed(Closure<Maybe<K>>),
}

pub(crate) struct Maybe<K>(PhantomData<K>);

impl<K: Kind> Outcome for Maybe<K> {
    type Of<'a> = Option<K::Of<'a>>;
}

impl<K: Kind> Code<K> {
    pub(super) fn new<H: Send + Sync + 'static>(
        held: H,
        body: impl for<'a> Fn(&'a H, &Scope<'a, '_>) -> Option<K::Of<'a>> + Send + Sync + 'static,
    ) -> Self {
        Self::Computed(Closure::<Maybe<K>>::new(held, body))
    }

    #[inline(always)]
    pub(crate) fn run<'a>(&'a self, scope: &Scope<'a, '_>) -> Option<K::Of<'a>> {
        match self {
            Self::Constant(value) => Some(K::borrow(value)),
            Self::Field(word) => Some(scope.event.read::<K>(*word)),
            Self::Total(slot) => Some(scope.memory.number::<K>(*slot)),
            Self::Computed(closure) => closure.run(scope),
        }
    }

    /// Changes the value, if there is one.
    pub(super) fn map<N: Number>(
        self,
        change: impl Fn(K::Of<'_>) -> N + Send + Sync + 'static,
    ) -> Code<N> {
        Code::new(self, move |inner, scope| inner.run(scope).map(&change))
    }

    /// Combines two values, if there are both.
    pub(super) fn zip<N: Number>(
        self,
        right: Self,
        combine: impl Fn(K::Of<'_>, K::Of<'_>) -> Option<N> + Send + Sync + 'static,
    ) -> Code<N> {
        Code::new((self, right), move |(left, right), scope| {
            combine(left.run(scope)?, right.run(scope)?)
        })
    }
}

/// An expression of type `bool`.
pub(crate) enum Test {
    Range(WordRange),
    Computed(Closure<bool>),
}

impl Outcome for bool {
    type Of<'a> = bool;
}

impl Test {
    pub(super) fn new<H: Send + Sync + 'static>(
        held: H,
        body: impl for<'a> Fn(&'a H, &Scope<'a, '_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::Computed(Closure::<bool>::new(held, body))
    }

    #[inline(always)]
    pub(crate) fn holds<'a>(&'a self, scope: &Scope<'a, '_>) -> bool {
        match self {
            Self::Range(range) => range.holds(scope.event),
            Self::Computed(closure) => closure.run(scope),
        }
    }
}

/// That one word of the event lies in a range, which may wrap around. So every comparison of a field
/// with a constant is the same few instructions, without a branch.
#[derive(Clone, Copy)]
pub(crate) struct WordRange {
    word: usize,
    first: u64,
    /// From the first member to the last. It is less than `u64::MAX`, so the range has a complement.
    span: u64,
}

impl WordRange {
    pub(super) fn only(word: usize, member: i64) -> Self {
        Self { word, first: member as u64, span: 0 }
    }

    /// `None` if the comparison holds always or never.
    pub(super) fn compared(word: usize, comparison: Comparison, constant: i64) -> Option<Self> {
        let up_to = |last: i64| {
            let span = last.abs_diff(i64::MIN);
            (last < i64::MAX).then_some(Self { word, first: i64::MIN as u64, span })
        };
        match comparison {
            Comparison::Equal => Some(Self::only(word, constant)),
            Comparison::NotEqual => Some(Self::only(word, constant).complement()),
            Comparison::AtMost => up_to(constant),
            Comparison::Greater => up_to(constant).map(Self::complement),
            Comparison::Less => up_to(constant.checked_sub(1)?),
            Comparison::AtLeast => up_to(constant.checked_sub(1)?).map(Self::complement),
        }
    }

    pub(super) fn complement(self) -> Self {
        let first = self.first.wrapping_add(self.span + 1);
        Self { word: self.word, first, span: u64::MAX - self.span - 1 }
    }

    #[inline(always)]
    pub(crate) fn holds(&self, event: &Row) -> bool {
        event.word(self.word).wrapping_sub(self.first) <= self.span
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_where_its_comparison_does() {
        use Comparison::*;
        let edges = [i64::MIN, i64::MIN + 1, -1, 0, 1, i64::MAX - 1, i64::MAX];
        let mut row = Row::default();
        row.resize(1);
        for (field, constant) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
            row.set_word(0, field as u64);
            for (comparison, expected) in [
                (Equal, field == constant),
                (NotEqual, field != constant),
                (Less, field < constant),
                (AtMost, field <= constant),
                (Greater, field > constant),
                (AtLeast, field >= constant),
            ] {
                if let Some(range) = WordRange::compared(0, comparison, constant) {
                    assert_eq!(range.holds(&row), expected, "{field} {comparison:?} {constant}");
                    assert_ne!(range.complement().holds(&row), expected);
                }
            }
        }
    }
}
