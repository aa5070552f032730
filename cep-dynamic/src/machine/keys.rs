//! The keys of an event. One that is made of fields is read straight from the row.

use std::hash::{Hash, Hasher};

use cep_dsl::internal::model::{self, ExprKind};
use cep_dsl::internal::plan::KeyPart;
use cep_runtime::__private::prelude::{Presence, Route, Saved};

use crate::expr::{Compared, Compiler, Formula, Scope, Test};
use crate::layout::Layout;
use crate::params::Params;
use crate::record::Record;
use crate::row::{Column, KindTag, with_kind};

pub(crate) struct Keys {
    /// `None` unless the key is made of fields, with no `by`.
    fields: Option<Vec<Column>>,
    /// Each field with its first word. Empty unless there are such, and the key is packed.
    packed_fields: Vec<(usize, KeyPart)>,
    /// How computed parts are packed, if they are.
    packing: Vec<KeyPart>,
    /// One for each route, or one alone without `by`.
    ways: Vec<Way>,
    /// How many parts `key` gives.
    shared: usize,
    routes: Option<u8>,
    can_lack: bool,
}

struct Way {
    guard: Option<Test>,
    optional_parts: Vec<Formula>,
    parts: Vec<Compared>,
    values: Vec<Formula>,
}

impl Way {
    fn new(compiler: &Compiler<'_>, route: Option<&model::Route>) -> Self {
        let (key, formula) = (&compiler.pattern.key, |part| compiler.formula(part));
        let parts = key.parts(route);
        Self {
            guard: route.and_then(|it| it.guard.as_ref()).map(|guard| compiler.test(guard)),
            optional_parts: key.optional_parts(route).map(formula).collect(),
            parts: parts.iter().map(|part| compiler.compared(part)).collect(),
            values: parts.iter().map(|part| compiler.formula(part)).collect(),
        }
    }
}

impl Keys {
    pub(super) fn new(compiler: &Compiler<'_>, layout: &Layout) -> Self {
        let key = &compiler.pattern.key;
        let routes = Some(key.routes.values().len() as u8).filter(|&count| count > 0);
        let column = |part: &model::Expr| match part.kind {
            ExprKind::Field(field) => Some(layout.column(field).clone()),
            _ => None,
        };
        let fields =
            key.shared.iter().map(column).collect::<Option<Vec<_>>>().filter(|_| routes.is_none());
        let packing = compiler.plan.packed_key.clone().unwrap_or_default();
        let ways = Vec::from_iter(key.each_route().map(|route| Way::new(compiler, route)));
        Self {
            packed_fields: fields
                .iter()
                .flatten()
                .map(|it| it.word)
                .zip(packing.iter().copied())
                .collect(),
            can_lack: ways.iter().any(|way| way.guard.is_some() || !way.optional_parts.is_empty()),
            shared: key.shared.len(),
            fields,
            packing,
            ways,
            routes,
        }
    }

    #[inline(always)]
    pub(crate) fn routes(&self) -> Option<u8> {
        self.routes
    }

    fn way(&self, route: Route) -> &Way {
        &self.ways[usize::from(route.0)]
    }

    /// One for each part.
    pub(crate) fn values(&self, route: Route) -> &[Formula] {
        &self.way(route).values
    }

    #[inline(always)]
    pub(super) fn presence(&self, params: &Params, record: &Record, route: Route) -> Presence {
        if self.can_lack { self.find_presence(params, record, route) } else { Presence::Present }
    }

    #[inline(never)]
    fn find_presence(&self, params: &Params, record: &Record, route: Route) -> Presence {
        let (way, scope) = (self.way(route), Scope::of_event(params, record));
        if way.guard.as_ref().is_some_and(|guard| !guard.holds(&scope)) {
            Presence::Foreign
        } else if way.optional_parts.iter().any(|part| matches!(part.saved(&scope), Saved::Absent))
        {
            Presence::Absent
        } else {
            Presence::Present
        }
    }

    #[inline(always)]
    pub(super) fn packed(&self, params: &Params, record: &Record, route: Route) -> Option<u64> {
        let row = record.row();
        match &self.packed_fields[..] {
            [] if self.packing.is_empty() => None,
            [] => Some(self.compute_packed(params, record, route)),
            &[(word, part)] => Some(part.pack(row.word(word))),
            parts => {
                Some(parts.iter().fold(0, |key, &(word, part)| key | part.pack(row.word(word))))
            }
        }
    }

    #[inline(never)]
    fn compute_packed(&self, params: &Params, record: &Record, route: Route) -> u64 {
        let scope = Scope::of_event(params, record);
        let bits = self.way(route).parts.iter().map(|part| match part {
            Compared::Narrow(code) => code.run(&scope).map(|value| value as u64),
            Compared::Wide(code) => code.run(&scope).map(|value| value as u64),
            _ => unreachable!("only integers are packed"),
        });
        bits.zip(&self.packing)
            .fold(0, |key, (bits, part)| key | part.pack(bits.unwrap_or_default()))
    }

    #[inline(always)]
    pub(super) fn identity<'a>(
        &'a self,
        params: &'a Params,
        record: &'a Record,
        route: Route,
    ) -> impl Hash + Eq {
        Identity { keys: self, params, record, route }
    }

    /// Without a route, it leaves out the parts that `by` gives.
    pub(super) fn save(
        &self,
        params: &Params,
        record: &Record,
        route: Option<Route>,
        mut save: impl FnMut(Saved<'_>),
    ) {
        let parts =
            route.map_or(&self.values(Route::FIRST)[..self.shared], |route| self.values(route));
        let scope = Scope::of_event(params, record);
        parts.iter().for_each(|part| save(part.saved(&scope)));
    }
}

struct Identity<'a> {
    keys: &'a Keys,
    params: &'a Params,
    record: &'a Record,
    route: Route,
}

impl Identity<'_> {
    #[inline(never)]
    fn hash_computed(&self, state: &mut impl Hasher) {
        for part in &self.keys.way(self.route).parts {
            part.hash(&Scope::of_event(self.params, self.record), state);
        }
    }

    #[inline(never)]
    fn equals_computed(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| Scope::of_event(it.params, it.record));
        let mut parts =
            self.keys.way(self.route).parts.iter().zip(&other.keys.way(other.route).parts);
        parts.all(|(one, other)| one.equals(&ours, other, &theirs))
    }
}

impl Hash for Identity<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Some(fields) = &self.keys.fields else { return self.hash_computed(state) };
        let row = self.record.row();
        for column in fields.iter().filter(|column| column.is_present(row)) {
            match column.kind {
                KindTag::Text | KindTag::Cased => state.write(row.text_bytes(column.word)),
                KindTag::Wide => state.write_i128(row.read::<i128>(column.word)),
                KindTag::Narrow | KindTag::Float => state.write_u64(row.word(column.word)),
            }
        }
    }
}

impl PartialEq for Identity<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let Some(fields) = &self.keys.fields else { return self.equals_computed(other) };
        let (ours, theirs) = (self.record.row(), other.record.row());
        fields.iter().all(|column| with_kind!(column.kind, K => column.read::<K>(ours) == column.read::<K>(theirs)))
    }
}

/// A key holds no float.
impl Eq for Identity<'_> {}
