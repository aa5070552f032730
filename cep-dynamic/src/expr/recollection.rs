use std::hash::Hasher;

use cep_runtime::__private::prelude::{EventId, Layout, Recent, Route, Slot};

use crate::memory::Memory;
use crate::record::{Contents, Record};

/// What the runtime knows of a key. It is a trait object for the same reason as a `History` is.
pub(crate) trait Recollection<'a> {
    fn is_on(&self, route: Route) -> bool;
    fn event(&self, id: EventId) -> &'a Contents;
    fn count(&self, window: usize) -> i64;
    fn nth(&self, window: usize, from_last: bool, number: usize) -> Option<&'a Contents>;
    fn kept_lag(&self, of: Option<Slot>, index: usize) -> Option<&'a Contents>;
    fn summary(&self, window: usize) -> Memory;
    fn distinct(&self, set: usize) -> i64;
    fn has(
        &self,
        set: usize,
        hash: &dyn Fn(&mut dyn Hasher),
        is_sought: &dyn Fn(&'a Contents) -> bool,
    ) -> bool;
    /// It tries the oldest event first.
    fn any(&self, window: usize, is_sought: &mut dyn FnMut(&'a Contents) -> bool) -> bool;
}

impl<'a, P: Layout<Input = Record, Summary = Memory>> Recollection<'a> for Recent<'a, P> {
    fn is_on(&self, route: Route) -> bool {
        Recent::is_on(*self, route)
    }

    fn event(&self, id: EventId) -> &'a Contents {
        Recent::event(*self, id).contents()
    }

    fn count(&self, window: usize) -> i64 {
        Recent::count(*self, window)
    }

    fn nth(&self, window: usize, from_last: bool, number: usize) -> Option<&'a Contents> {
        Recent::nth(*self, window, from_last, number).map(Record::contents)
    }

    fn kept_lag(&self, of: Option<Slot>, index: usize) -> Option<&'a Contents> {
        self.kept_lag_of(of, index).map(Record::contents)
    }

    fn summary(&self, window: usize) -> Memory {
        Recent::summary(*self, window)
    }

    fn distinct(&self, set: usize) -> i64 {
        Recent::distinct(*self, set)
    }

    fn has(
        &self,
        set: usize,
        hash: &dyn Fn(&mut dyn Hasher),
        is_sought: &dyn Fn(&'a Contents) -> bool,
    ) -> bool {
        Recent::has(*self, set, |hasher| hash(hasher), |record| is_sought(record.contents()))
    }

    fn any(&self, window: usize, is_sought: &mut dyn FnMut(&'a Contents) -> bool) -> bool {
        self.events(window).map(Record::contents).any(is_sought)
    }
}
