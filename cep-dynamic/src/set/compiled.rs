//! Filling a new set with files that have been compiled together, for the `cep` command and for tests.
//!
//! The caller has made sure that names are not taken, and that events and tables of one name are the
//! same in all files. Later texts can use nothing of these.

use std::collections::BTreeSet;
use std::sync::Arc;

use cep_dsl::internal::model::{EventId, LookupId};
use cep_dsl::internal::{Diagnostic, Program, compile};

use super::Member;
use crate::PatternSet;
use crate::declaration::Declaration;
use crate::machine::Interpreter;
use crate::own_types::refuse_order;
use crate::table::Table;

/// Compiles a text that is known to be sound. The pattern of this name is given its events directly, even
/// if it is on an `emit`.
pub(crate) fn with_root(text: &str, root: &str) -> Arc<Program> {
    let mut program = compile(text).program.expect("it has compiled before");
    let pattern = program.patterns.iter().find(|it| it.header.name.text == root);
    let event = pattern.expect("the text has this pattern").event;
    program.schema.events[event].emitter = None;
    Arc::new(program)
}

impl PatternSet {
    /// Adds these patterns of a program, each after the one that feeds it, with all that they need.
    pub(crate) fn add_compiled(
        &mut self,
        program: &Arc<Program>,
        patterns: &[usize],
    ) -> Result<(), Diagnostic> {
        let events = BTreeSet::from_iter(patterns.iter().map(|&it| program.patterns[it].event));
        let roots = events.into_iter().filter(|&it| program.schema.events[it].emitter.is_none());
        roots.for_each(|event| self.__declare_event(program, event));
        program.schema.lookups.iter().for_each(|(table, _)| self.__declare_table(program, table));
        patterns.iter().try_for_each(|&index| self.__add_pattern(program, index))
    }
}

#[doc(hidden)]
impl PatternSet {
    pub fn __declare_event(&mut self, program: &Arc<Program>, event: EventId) {
        self.loader.events.push(Declaration::new(program, event));
    }

    pub fn __declare_table(&mut self, program: &Program, table: LookupId) {
        self.loader.tables.push(Table::new(&program.schema.lookups[table], &program.schema));
    }

    /// Its event and tables have been declared, and the pattern that feeds it has been added.
    pub fn __add_pattern(
        &mut self,
        program: &Arc<Program>,
        index: usize,
    ) -> Result<(), Diagnostic> {
        let (schema, model) = (&program.schema, &program.patterns[index]);
        refuse_order(schema, model)?;
        let functions = self.loader.functions.resolve(schema, model)?;
        let mut pattern = Interpreter::new(program.clone(), index, functions);
        self.loader.tables.iter().for_each(|table| pattern.set_table(&table.name, &table.rows));
        let event = &schema.events[model.event];
        let declared = self.loader.events.iter().find(|it| it.name() == event.header.name.text);
        let event = match event.emitter {
            None => declared.expect("it has been declared").clone(),
            Some(_) => Declaration::new(program, model.event),
        };
        let member = Member::new(pattern, event, self.next_turn);
        self.next_turn += 1;
        self.turns.push(member.name.clone());
        self.install(member, false);
        Ok(())
    }
}
