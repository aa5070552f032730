// Derived from mistakes/types_absent_warning.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { maybe: u32?, other: u32?, at: i64 }

pattern P on E {
    time at;
    begin a where maybe == other;
    next b where maybe in [1, other];
    next fine where maybe == none || maybe == (other ?? 0);
}
}
fn main() {}
