// Derived from mistakes/limits_brackets.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
pattern P on E {
    begin s where
        ((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((
        ok
        ))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))));
}
}
fn main() {}
