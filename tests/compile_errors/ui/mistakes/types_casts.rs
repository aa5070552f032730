// Derived from mistakes/types_casts.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: u32, x: f32, ok: bool, name: str, at: timestamp, span: duration }

pattern Casts on E {
    time at;
    begin a where n as u8? == 1;
    next b where name as u32 == 1;
    next c where span as i64 > 5;
    next d where at as i64 > 5;
    next e where n as duration > 5s;
    next f where n as bool;
    next g where n as char == 'a';
    next h where ok as f64 > 0.5;
}

pattern Literals on E {
    time at;
    begin a where n == 256u8;
    next b where n == -1u32;
    next c where 300 as char == 'a';
    next d where x < 1e39;
}
}
fn main() {}
