//! What the compiler promises for any text at all. The fuzz target holds it to the same.

use cep_dsl::internal::{compile, generate_from_text, render};

/// Panics on a broken promise, and tells whether the text compiled.
pub fn check(text: &str) -> bool {
    let compiled = compile(text);
    for diagnostic in &compiled.diagnostics {
        let marked = text.get(diagnostic.span.range());
        assert!(marked.is_some_and(|it| !it.is_empty()), "not in the text: {diagnostic:?}");
        assert!(!diagnostic.help.is_empty(), "no advice: {diagnostic:?}");

        assert!(render(diagnostic, "any.cep", text).contains("any.cep:"));
    }
    let has_error = compiled.diagnostics.iter().any(|it| it.warning.is_none());
    assert_eq!(compiled.program.is_none(), has_error);
    if let Some(program) = &compiled.program {
        syn::parse2::<syn::File>(generate_from_text(program, text)).expect("the code parses");
    }
    !has_error
}
