//! The keys of a record that no run has taken.

use cep_runtime::__private::prelude::Route;
use smallvec::SmallVec;

use crate::expr::{Buffer, Formula, Scope, Test};
use crate::params::Params;
use crate::{Error, PatternSet, Record, Value};

pub type Key<'a> = SmallVec<[Value<'a>; 4]>;

/// It does not borrow the set, so a sink can use it. Unlike the matcher, it also reads absent parts.
pub struct KeyReader {
    params: Params,
    /// One for each route, or one alone without `by`.
    ways: Vec<Way>,
}

struct Way {
    guard: Option<Test>,
    parts: Vec<(Formula, Buffer)>,
}

impl KeyReader {
    pub fn new(set: &PatternSet, pattern: &str) -> Result<Self, Error> {
        let pattern = set.member(pattern)?.pattern();
        let (compiler, key) = (pattern.compiler(), &pattern.model().key);
        let ways = key.each_route().map(|route| {
            let parts = key.shared.iter().chain(route.into_iter().flat_map(|it| &it.parts));
            Way {
                guard: route.and_then(|it| it.guard.as_ref()).map(|guard| compiler.test(guard)),
                parts: parts.map(|part| (compiler.formula(part), Buffer::default())).collect(),
            }
        });
        Ok(Self { params: pattern.params.keeping(|_| false), ways: ways.collect() })
    }

    /// The key on each route that the record's variant can take.
    pub(super) fn each<'a>(
        &'a mut self,
        record: &'a Record,
    ) -> impl Iterator<Item = (Route, Key<'a>)> {
        self.ways.iter_mut().flat_map(|way| &mut way.parts).for_each(|(_, buffer)| buffer.empty());
        let Self { params, ways } = &*self;
        ways.iter().zip(0..).filter_map(move |(way, route)| {
            let scope = Scope::of_event(params, record);
            let values = way.parts.iter().map(|(part, buffer)| part.value(&scope, || buffer));
            let can_take = way.guard.as_ref().is_none_or(|guard| guard.holds(&scope));
            can_take.then(|| (Route(route), values.collect()))
        })
    }

    /// The first key that lacks no part, or else the first. It is empty if there is none.
    pub fn first<'a>(&'a mut self, record: &'a Record) -> Key<'a> {
        let keys = self.each(record).map(|(_, key)| key);
        keys.min_by_key(|key| key.contains(&Value::None)).unwrap_or_default()
    }
}
