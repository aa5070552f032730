use cep_runtime::__private::prelude::{EventId, Past, StageId};
use cep_runtime::Pattern;

use crate::record::{Contents, Record};

/// The events that a run has taken. As a trait object, it keeps the type of the pattern out of the
/// closures that the pattern holds.
pub(crate) trait History<'a> {
    fn previous(&self) -> Option<&'a Contents>;

    fn event(&self, id: EventId) -> &'a Contents;

    fn first(&self, stage: StageId) -> Option<&'a Contents>;

    fn last(&self, stage: StageId) -> Option<&'a Contents>;

    fn nth(&self, stage: StageId, from_last: bool, number: usize) -> Option<&'a Contents>;
    fn count(&self, stage: StageId) -> usize;

    /// Of one of the shared loop's expressions.
    fn distinct(&self, expression: usize) -> i64;

    /// It tries the latest event first.
    fn any(&self, stage: StageId, is_sought: &mut dyn FnMut(&'a Contents) -> bool) -> bool;

    /// In the order in which they were taken.
    fn for_each(&self, stage: StageId, visit: &mut dyn FnMut(&'a Contents));
}

impl<'a, P: Pattern<Event = Record>> History<'a> for Past<'a, P> {
    fn previous(&self) -> Option<&'a Contents> {
        Past::previous(self).map(Record::contents)
    }

    fn event(&self, id: EventId) -> &'a Contents {
        Past::event(self, id).contents()
    }

    fn first(&self, stage: StageId) -> Option<&'a Contents> {
        self.first_of(stage).map(Record::contents)
    }

    fn last(&self, stage: StageId) -> Option<&'a Contents> {
        self.last_of(stage).map(Record::contents)
    }

    fn nth(&self, stage: StageId, from_last: bool, number: usize) -> Option<&'a Contents> {
        self.nth_of(stage, from_last, number).map(Record::contents)
    }

    fn count(&self, stage: StageId) -> usize {
        self.count_of(stage)
    }

    fn distinct(&self, expression: usize) -> i64 {
        Past::distinct(*self, expression)
    }

    fn any(&self, stage: StageId, is_sought: &mut dyn FnMut(&'a Contents) -> bool) -> bool {
        self.taken_by(stage).map(Record::contents).any(is_sought)
    }

    fn for_each(&self, stage: StageId, visit: &mut dyn FnMut(&'a Contents)) {
        self.events_of(stage).map(Record::contents).for_each(visit);
    }
}
