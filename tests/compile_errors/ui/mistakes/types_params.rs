// Derived from mistakes/types_params.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
enum Mode { Quiet, Loud }
event E { n: u32, at: i64 }

pattern P on E {
    param sum: u32 = 1 + 2;
    param copy: u32 = n;
    param small: u8 = 256;
    param whole: u32 = 1.5;
    param wide: u8 = 300u16;
    param name: str = 5;
    param wait: duration = 5;
    param mode: Mode = "Loud";
    param bare: Mode = Loud;
    param limit: u32 = none;
    param since: timestamp = "2020-01-01";
    time at;
    begin a where n > sum && n > small && n > limit;
}
}
fn main() {}
