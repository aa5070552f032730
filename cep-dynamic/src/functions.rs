//! The Rust functions that `extern fn`s stand for.

use std::collections::HashMap;
use std::sync::Arc;

use cep_dsl::internal::Diagnostic;
use cep_dsl::internal::model::{Pattern, Schema};

use crate::Value;

pub(crate) type Function = Arc<dyn for<'a> Fn(&[Value<'a>]) -> Value<'a> + Send + Sync>;

/// By signature, without spaces.
#[derive(Clone, Default)]
pub(crate) struct Functions(HashMap<String, Function>);

fn squeezed(signature: &str) -> String {
    signature.split_whitespace().collect()
}

impl Functions {
    pub(crate) fn register(&mut self, signature: &str, function: Function) {
        self.0.insert(squeezed(signature), function);
    }

    /// For each function of the schema, the registered one if the pattern calls it.
    pub(crate) fn resolve(
        &self,
        schema: &Schema,
        pattern: &Pattern,
    ) -> Result<Vec<Option<Function>>, Diagnostic> {
        let called = pattern.called_functions();
        let find = |id| {
            let signature = schema.signature(id);
            self.0.get(&squeezed(&signature)).cloned().ok_or_else(|| {
                let message = format!(
                    "`{}` calls `{signature}`, which is not registered",
                    pattern.header.name
                );
                Diagnostic::error(
                    pattern.header.name.span,
                    message,
                    "a Rust program has to supply it, with `PatternSet::register`; the pattern itself can say `like`, `matches` and `in cidr[..]`, or read a `table`",
                )
            })
        };
        schema
            .functions
            .iter()
            .map(|(id, _)| called.contains(&id).then(|| find(id)).transpose())
            .collect()
    }
}
