//! Where in a run's memory each total lies.

use cep_dsl::internal::model::{Aggregate, Fold, Table};
use cep_dsl::internal::plan::{Slots, TotalId};

use crate::memory::{Allotment, EventSlot, FlagSlot, NumberSlot};
use crate::row::{Kind, KindTag, with_kind};

#[derive(Clone, Copy)]
pub(super) enum Total {
    /// A sum or a count. It starts as 0.
    Tally(NumberSlot),
    /// The number that one of the events has.
    Picked(PickedNumber),
    /// The event that has the text.
    PickedText(EventSlot),
}

#[derive(Clone, Copy)]
pub(super) struct PickedNumber {
    pub(super) number: NumberSlot,
    pub(super) is_present: FlagSlot,
    /// Whether the stage has taken an event, which may have lacked the value.
    pub(super) has_event: FlagSlot,
}

pub(super) fn allot(slots: &Slots) -> Table<TotalId, Total> {
    let kind = |total: &Aggregate| KindTag::of(total.value.ty.scalar);
    let is_pick =
        |total: &Aggregate| matches!(total.fold, Fold::First | Fold::Last | Fold::Min | Fold::Max);
    let totals = slots.totals.values().iter();
    let picked_numbers = totals.clone().filter(|it| is_pick(it) && kind(it) != KindTag::Text);
    let mut allotment = Allotment::new(slots.counters, 2 * picked_numbers.count());
    let allot = |total: &Aggregate| {
        let words = with_kind!(kind(total), K => K::WORDS);
        match total.fold {
            Fold::Count | Fold::Distinct => Total::Tally(allotment.number(i64::WORDS)),
            Fold::Sum => Total::Tally(allotment.number(words)),
            _ if kind(total) == KindTag::Text => Total::PickedText(allotment.event()),
            _ => Total::Picked(PickedNumber {
                number: allotment.number(words),
                is_present: allotment.flag(),
                has_event: allotment.flag(),
            }),
        }
    };
    totals.map(allot).collect()
}
