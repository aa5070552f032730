//! What the runtime keeps of a key beside its runs.

use std::hash::Hasher;

use cep_dsl::internal::model::Id;
use cep_runtime::__private::prelude::{Effect, EventId, Member, Mute, Vacant, Window};

use crate::expr::{Compared, Compiler, Scope, Stored, Tally, Test};
use crate::memory::Memory;
use crate::params::Params;
use crate::record::Record;

pub(super) struct Recall {
    windows: Vec<Recalled>,
    pub(super) windows_of_sets: Vec<usize>,
    sets: Vec<Compared>,
    pub(super) kept_lags: Vec<u32>,
    pub(super) emits_windows: bool,
    pub(super) mute: Option<Mute>,
}

struct Recalled {
    layout: Window,
    /// Every event enters the window that `lag` reads.
    condition: Option<Test>,
    until: Option<Test>,
    tallies: Vec<Box<dyn Tally>>,
}

impl Recall {
    pub(super) fn new(compiler: &Compiler<'_>, params: &Params) -> Self {
        let (pattern, planned) = (compiler.pattern, &compiler.plan.recall);
        let windows = planned.windows.iter().map(|(id, window)| {
            let (declared, tallies) =
                (pattern.windows.values().get(id.index()), compiler.tallies(id));
            let length = window.length.map(|length| params.duration(length));
            Recalled {
                layout: Window { length, most: window.most, has_summary: !tallies.is_empty() },
                condition: declared.map(|it| compiler.shared_test(&it.condition)),
                until: declared
                    .and_then(|it| it.until.as_ref())
                    .map(|until| compiler.shared_test(until)),
                tallies,
            }
        });
        let sets = planned.value_sets.values().iter();
        Self {
            windows: windows.collect(),
            windows_of_sets: sets.clone().map(|(window, _)| window.index()).collect(),
            sets: sets.map(|(_, value)| compiler.compared(value)).collect(),
            kept_lags: planned.kept_lags.clone(),
            emits_windows: planned.emits_windows,
            mute: pattern
                .settings
                .mute
                .map(|it| Mute { length: params.duration(it.length), is_renewed: it.is_renewed }),
        }
    }

    #[inline(always)]
    pub(super) fn window_count(&self) -> usize {
        self.windows.len()
    }

    #[inline(always)]
    pub(super) fn window(&self, window: usize) -> Window {
        self.windows[window].layout
    }

    #[inline]
    pub(super) fn effect<'a>(&'a self, window: usize, scope: &Scope<'a, '_>) -> Effect {
        let Recalled { condition, until, .. } = &self.windows[window];
        if until.as_ref().is_some_and(|until| until.holds(scope)) {
            Effect::Empties
        } else if condition.as_ref().is_none_or(|condition| condition.holds(scope)) {
            Effect::Enters
        } else {
            Effect::Nothing
        }
    }

    #[inline]
    pub(super) fn summarize<'a>(
        &'a self,
        window: usize,
        scope: &Scope<'a, '_>,
        id: EventId,
    ) -> Memory {
        let mut summary = Memory::VACANT;
        self.windows[window]
            .tallies
            .iter()
            .for_each(|tally| tally.summarize(&mut summary, scope, id));
        summary
    }

    #[inline]
    pub(super) fn combine<'a>(
        &'a self,
        window: usize,
        parts: [&Memory; 2],
        params: &'a Params,
        stored: Stored<'_, 'a>,
    ) -> Memory {
        let mut summary = Memory::VACANT;
        self.windows[window]
            .tallies
            .iter()
            .for_each(|tally| tally.combine(&mut summary, parts, params, stored));
        summary
    }

    #[inline]
    pub(super) fn hash_member(
        &self,
        set: usize,
        params: &Params,
        record: &Record,
        hasher: &mut impl Hasher,
    ) -> Member {
        self.sets[set].hash(&Scope::of_event(params, record), hasher)
    }

    #[inline]
    pub(super) fn has_same_member(
        &self,
        set: usize,
        params: &Params,
        records: [&Record; 2],
    ) -> bool {
        let [one, other] = records.map(|record| Scope::of_event(params, record));
        self.sets[set].is_same(&one, &other)
    }
}
