//! The interpreter's implementation of `Choosing`.

use std::hash::{Hash, Hasher};

use cep_dsl::internal::model::Id;
use cep_dsl::internal::plan;
use cep_runtime::__private::prelude::{Choosing, Offer, Preference, Revisited, StageId};

use super::interpreter::Interpreter;
use crate::expr::{Compiler, Scope, Test};
use crate::memory::{Memory, Piece};

/// One for each place, if the pattern has `choose`.
pub(super) struct Outlooks(Vec<Outlook>);

struct Outlook {
    counts: Vec<Piece>,
    totals: Vec<Piece>,
    revisited: Vec<Revisited>,
    waits: Vec<u16>,
    before_end: usize,
    tells_runs_apart: Option<Test>,
}

impl Outlooks {
    pub(super) fn new(compiler: &Compiler<'_>) -> Self {
        let revisited = |it: &plan::Revisited| Revisited {
            stages: compiler.stages(it.over),
            from_last: it.from_last,
            most: it.most.map_or(usize::MAX, |most| most as usize),
        };
        let count = |&(counter, enough): &(_, Option<_>)| {
            Piece::Counter(counter, enough.map_or(u16::MAX, |it| compiler.repeats(it)))
        };
        let outlook = |it: &plan::Outlook| Outlook {
            counts: it.counters.iter().map(count).collect(),
            totals: it.totals.iter().flat_map(|&id| compiler.pieces_of(id)).collect(),
            revisited: it.revisited.iter().map(revisited).collect(),
            waits: it.waits.iter().map(|bit| bit.index() as u16).collect(),
            before_end: it.before_end,
            tells_runs_apart: it.tells_runs_apart.as_ref().map(|it| compiler.test(it)),
        };
        Self(compiler.plan.choosing.iter().flat_map(|it| &it.places).map(outlook).collect())
    }

    #[inline]
    fn at(&self, place: StageId) -> &Outlook {
        &self.0[usize::from(place.0.wrapping_add(1))]
    }
}

/// Some pieces of a memory, as one value.
struct Excerpt<'a>(&'a [Piece], &'a Memory);

impl Excerpt<'_> {
    #[inline]
    fn words(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|&piece| self.1.piece(piece))
    }
}

impl PartialEq for Excerpt<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.words().eq(other.words())
    }
}

impl Eq for Excerpt<'_> {}

impl Hash for Excerpt<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.words().for_each(|word| hasher.write_u64(word));
    }
}

impl Choosing for Interpreter {
    #[inline]
    fn counts<'a>(&'a self, place: StageId, memory: &'a Memory) -> impl Hash + Eq {
        Excerpt(&self.outlooks.at(place).counts, memory)
    }

    #[inline]
    fn live_totals<'a>(&'a self, place: StageId, memory: &'a Memory) -> impl Hash + Eq {
        Excerpt(&self.outlooks.at(place).totals, memory)
    }

    #[inline]
    fn revisited(&self, place: StageId) -> &[Revisited] {
        &self.outlooks.at(place).revisited
    }

    #[inline]
    fn preference(&self, place: StageId) -> Preference<'_> {
        let Outlook { ref waits, before_end, .. } = *self.outlooks.at(place);
        Preference { waits, before_end }
    }

    #[inline]
    fn tells_runs_apart(&self, place: StageId, offer: &Offer<'_, Self>) -> bool {
        let Offer { event, memory, past, recent, .. } = *offer;
        let scope = Scope::of_event(&self.params, event).with_memory(memory);
        let test = self.outlooks.at(place).tells_runs_apart.as_ref();
        test.is_some_and(|test| test.holds(&scope.with_past(&past).with_recent(&recent)))
    }
}
