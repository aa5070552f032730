use cep_runtime::__private::prelude::{EventId, Past, StageId};
use cep_runtime::Pattern;

use crate::record::Record;
use crate::row::Row;

/// The events that a run has taken. As a trait object, it keeps the type of the pattern out of the
/// closures that the pattern holds.
pub(crate) trait History<'a> {
    fn previous(&self) -> Option<&'a Row>;

    fn event(&self, id: EventId) -> &'a Row;

    fn first(&self, stage: StageId) -> Option<&'a Row>;

    fn last(&self, stage: StageId) -> Option<&'a Row>;

    fn count(&self, stage: StageId) -> usize;

    /// Of one of the shared loop's expressions.
    fn distinct(&self, expression: usize) -> i64;

    /// It tries the latest event first.
    fn any(&self, stage: StageId, is_sought: &mut dyn FnMut(&'a Row) -> bool) -> bool;

    /// In the order in which they were taken.
    fn for_each(&self, stage: StageId, visit: &mut dyn FnMut(&'a Row));
}

impl<'a, P: Pattern<Event = Record>> History<'a> for Past<'a, P> {
    fn previous(&self) -> Option<&'a Row> {
        Past::previous(self).map(Record::row)
    }

    fn event(&self, id: EventId) -> &'a Row {
        Past::event(self, id).row()
    }

    fn first(&self, stage: StageId) -> Option<&'a Row> {
        self.first_of(stage).map(Record::row)
    }

    fn last(&self, stage: StageId) -> Option<&'a Row> {
        self.last_of(stage).map(Record::row)
    }

    fn count(&self, stage: StageId) -> usize {
        self.count_of(stage)
    }

    fn distinct(&self, expression: usize) -> i64 {
        Past::distinct(*self, expression)
    }

    fn any(&self, stage: StageId, is_sought: &mut dyn FnMut(&'a Row) -> bool) -> bool {
        self.taken_by(stage).map(Record::row).any(is_sought)
    }

    fn for_each(&self, stage: StageId, visit: &mut dyn FnMut(&'a Row)) {
        self.events_of(stage).map(Record::row).for_each(visit);
    }
}
