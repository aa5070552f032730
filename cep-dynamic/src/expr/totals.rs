//! Where each total lies in a run's memory, or in the summary of a window.

use cep_dsl::internal::model::{Fold, Id, Scalar, Table, WindowAggregate};
use cep_dsl::internal::plan::{Recall, Slots, TallyId, TotalId};

use super::compiler::Compiler;
use crate::memory::{Allotment, EventSlot, FlagSlot, NumberSlot, Piece};
use crate::row::{Kind, KindTag, with_kind};

#[derive(Clone, Copy)]
pub(super) enum Total {
    /// A sum or a count. It starts as 0.
    Tally(NumberSlot),
    /// The number that one of the events has.
    Picked(PickedNumber),
    /// The event that has a value which borrows from it.
    PickedEvent(EventSlot),
}

#[derive(Clone, Copy)]
pub(super) struct PickedNumber {
    pub(super) number: NumberSlot,
    pub(super) is_present: FlagSlot,
    /// Whether the stage has taken an event, which may have lacked the value.
    pub(super) has_event: FlagSlot,
}

pub(super) fn of_run(slots: &Slots) -> Table<TotalId, Total> {
    let totals = slots.totals.values().iter().map(|it| (it.fold, it.value.ty.scalar));
    let picked_numbers = totals.clone().filter(|&(fold, scalar)| picks(fold) && !scalar.borrows());
    let mut allotment = Allotment::new(slots.counters, 2 * picked_numbers.count());
    totals.map(|(fold, scalar)| allot(&mut allotment, fold, scalar)).collect()
}

impl Compiler<'_> {
    /// All of a run's memory that a total takes.
    pub(crate) fn pieces_of(&self, id: TotalId) -> Vec<Piece> {
        let total = &self.plan.slots.totals[id];
        let is_count = matches!(total.fold, Fold::Count | Fold::Distinct);
        let words = if is_count {
            i64::WORDS
        } else {
            with_kind!(KindTag::of(total.value.ty.scalar), K => K::WORDS)
        };
        match self.environment.totals[id] {
            Total::Tally(slot) => slot.pieces(words).collect(),
            Total::Picked(PickedNumber { number, is_present, has_event }) => {
                number.pieces(words).chain([is_present, has_event].map(Piece::Flag)).collect()
            }
            Total::PickedEvent(slot) => vec![Piece::Event(slot)],
        }
    }
}

/// Each window has a summary of its own. A sum of floats takes the words of a `FloatSum`.
pub(super) fn of_windows(recall: &Recall) -> Table<TallyId, Total> {
    let flags = |window| 2 * recall.tallies_of(window).filter(|(_, it)| picks(it.fold)).count();
    let mut allotments =
        Vec::from_iter(recall.windows.iter().map(|(id, _)| Allotment::new(0, flags(id))));
    let allot = |tally: &WindowAggregate| {
        let scalar = match (tally.fold, tally.value.ty.scalar) {
            (Fold::Sum, Scalar::Float(_)) => Scalar::I128,
            (_, scalar) => scalar,
        };
        allot(&mut allotments[tally.window.index()], tally.fold, scalar)
    };
    recall.tallies.values().iter().map(allot).collect()
}

fn picks(fold: Fold) -> bool {
    matches!(fold, Fold::First | Fold::Last | Fold::Min | Fold::Max)
}

fn allot(allotment: &mut Allotment, fold: Fold, scalar: Scalar) -> Total {
    let words = || with_kind!(KindTag::of(scalar), K => K::WORDS);
    match fold {
        Fold::Count | Fold::Distinct => Total::Tally(allotment.number(i64::WORDS)),
        Fold::Sum => Total::Tally(allotment.number(words())),
        _ if scalar.borrows() => Total::PickedEvent(allotment.event()),
        _ => Total::Picked(PickedNumber {
            number: allotment.number(words()),
            is_present: allotment.flag(),
            has_event: allotment.flag(),
        }),
    }
}
