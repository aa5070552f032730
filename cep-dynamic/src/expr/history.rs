use cep_runtime::__private::prelude::{EventId, Past, Slot, Subset};
use cep_runtime::Pattern;

use crate::record::{Contents, Record};

/// The events that a run has taken. As a trait object, it keeps the type of the pattern out of the
/// closures that the pattern holds.
pub(crate) trait History<'a> {
    fn previous(&self) -> Option<&'a Contents>;

    fn event(&self, id: EventId) -> &'a Contents;

    fn first(&self, stages: &Subset) -> Option<&'a Contents>;

    fn last(&self, stages: &Subset) -> Option<&'a Contents>;

    fn nth(&self, stages: &Subset, from_last: bool, number: usize) -> Option<&'a Contents>;

    fn nth_slot(&self, stages: &Subset, from_last: bool, number: usize) -> Option<Slot>;

    fn count(&self, stages: &Subset) -> usize;

    /// Of one of the shared loop's expressions.
    fn distinct(&self, expression: usize) -> i64;

    /// It tries the latest event first.
    fn any(&self, stages: &Subset, is_sought: &mut dyn FnMut(&'a Contents) -> bool) -> bool;

    /// In the order in which they were taken.
    fn for_each(&self, stages: &Subset, visit: &mut dyn FnMut(&'a Contents));
}

impl<'a, P: Pattern<Event = Record>> History<'a> for Past<'a, P> {
    fn previous(&self) -> Option<&'a Contents> {
        Past::previous(self).map(Record::contents)
    }

    fn event(&self, id: EventId) -> &'a Contents {
        Past::event(self, id).contents()
    }

    fn first(&self, stages: &Subset) -> Option<&'a Contents> {
        self.first_of(*stages).map(Record::contents)
    }

    fn last(&self, stages: &Subset) -> Option<&'a Contents> {
        self.last_of(*stages).map(Record::contents)
    }

    fn nth(&self, stages: &Subset, from_last: bool, number: usize) -> Option<&'a Contents> {
        self.nth_of(*stages, from_last, number).map(Record::contents)
    }

    fn nth_slot(&self, stages: &Subset, from_last: bool, number: usize) -> Option<Slot> {
        Past::nth_slot(*self, *stages, from_last, number)
    }

    fn count(&self, stages: &Subset) -> usize {
        self.count_of(*stages)
    }

    fn distinct(&self, expression: usize) -> i64 {
        Past::distinct(*self, expression)
    }

    fn any(&self, stages: &Subset, is_sought: &mut dyn FnMut(&'a Contents) -> bool) -> bool {
        self.taken_by(*stages).map(Record::contents).any(is_sought)
    }

    fn for_each(&self, stages: &Subset, visit: &mut dyn FnMut(&'a Contents)) {
        self.events_of(*stages).map(Record::contents).for_each(visit);
    }
}
