//! Elastic's Event Query Language.

use cep_dsl::internal::Diagnostic;

use crate::Source;

pub fn translate_query(source: &Source<'_>) -> Result<String, Vec<Diagnostic>> {
    let whole = (0..source.text.len()).into();
    Err(vec![Diagnostic::error(whole, "EQL cannot be imported", "write the pattern by hand")])
}

pub fn translate_rule_file(source: &Source<'_>) -> Result<String, Vec<Diagnostic>> {
    translate_query(source)
}
