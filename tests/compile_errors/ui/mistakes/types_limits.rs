// Derived from mistakes/types_limits.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { x0: i8, y0: i8, at: i64 }

pattern Large on E {
    let x1 = x0 + x0;
    let x2 = x1 + x1;
    let x3 = x2 + x2;
    let x4 = x3 + x3;
    let x5 = x4 + x4;
    let x6 = x5 + x5;
    let x7 = x6 + x6;
    let x8 = x7 + x7;
    let x9 = x8 + x8;
    let x10 = x9 + x9;
    let x11 = x10 + x10;
    let x12 = x11 + x11;
    let x13 = x12 + x12;
    let x14 = x13 + x13;
    let x15 = x14 + x14;
    let x16 = x15 + x15;
    time at;
    begin a where x16 > 0;
}

pattern Deep on E {
    let y1 = ------------------------------y0;
    let y2 = ------------------------------y1;
    let y3 = ------------------------------y2;
    let y4 = ------------------------------y3;
    time at;
    begin a where y4 > 0;
}
}
fn main() {}
