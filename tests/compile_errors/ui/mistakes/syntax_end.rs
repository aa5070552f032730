// Derived from mistakes/syntax_end.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64 }

pattern P on
}
fn main() {}
