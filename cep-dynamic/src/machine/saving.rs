//! What a snapshot asks of the interpreter: its waits, keys and parameters in lasting terms.

use cep_dsl::internal::model::Id;
use cep_dsl::internal::plan::MarkBit;
use cep_runtime::__private::prelude::{Route, Saved, Saving, StageId};

use super::interpreter::Interpreter;
use crate::params::Params;
use crate::record::Record;
use crate::value::Value;

impl Saving for Interpreter {
    const INITIAL: Option<Self> = None;

    fn fingerprint(&self) -> u64 {
        self.model().fingerprint(self.schema())
    }

    fn description(&self) -> impl AsRef<str> {
        self.model().description(self.schema(), self.plan())
    }

    fn target_of(&self, place: StageId, wait: u32) -> Option<StageId> {
        self.places.after(place).waits[wait as usize].target
    }

    fn owner_of(&self, place: StageId, mark: u32) -> Option<StageId> {
        let mark = self.source.region(place).bits.marks[MarkBit::new(mark as usize)];
        mark.owner().map(|stage| self.compiler().stage(stage))
    }

    fn save_key(&self, record: &Record, route: Option<Route>, save: impl FnMut(Saved<'_>)) {
        self.keys.save(&self.params, record, route, save);
    }

    /// The set saves its tables, once for all patterns.
    fn save_params(&self, save: impl FnMut(&str, Saved<'_>)) {
        self.params.save(self.model(), save);
    }

    fn save_kept(&self, kept: &Params, mut save: impl FnMut(&str, Saved<'_>)) {
        kept.save(self.model(), &mut save);
        for &id in &self.plan().kept.lookups {
            save(&self.schema().lookups[id].header.name.text, Saved::Table(kept.table(id)));
        }
    }

    fn load_kept(&self, kept: &mut Params, name: &str, saved: Saved<'_>) -> Option<()> {
        if let Saved::Table(rows) = saved {
            return self.table(name).map(|id| kept.set_table(id, rows.clone()));
        }
        let id = self.param(name)?;
        *kept = kept.with(id, Value::loaded(saved, self.model().params[id].ty.scalar)?)?;
        Some(())
    }

    fn is_set(&self, name: &str) -> bool {
        self.param(name).is_some_and(|id| self.set_params.contains(&id))
    }

    fn load_param(&mut self, name: &str, saved: Saved<'_>) -> Option<()> {
        let value = Value::loaded(saved, self.model().params[self.param(name)?].ty.scalar)?;
        self.change_param(name, value, false).ok().map(drop)
    }

    fn is_fixed(&self, name: &str) -> bool {
        self.param(name).is_some_and(|id| self.model().is_fixed(id))
    }

    fn accepts_param(&self, name: &str, saved: Saved<'_>) -> bool {
        self.param(name).is_some_and(|id| {
            let value = Value::loaded(saved, self.model().params[id].ty.scalar);
            value.is_some_and(|value| self.params.with(id, value).is_some())
        })
    }
}
