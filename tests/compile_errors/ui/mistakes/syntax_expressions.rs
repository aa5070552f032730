// Derived from mistakes/syntax_expressions.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, m: i64?, ok: bool, ip: str, at: timestamp }

pattern Operators on E {
    time at;
    begin a where;
    next b where n > ;
    next c where n => 1;
    next d where n === 1;
    next e where ok n > 1;
    next f where 1 < n < 5;
    next g where m ?? 1 & 2 == 0;
    next h where ok ? n > 1 : n < 1;
    next i where in > 1;
    next j where n > .5;
    next k where abs(n n) > 1;
    next l where n as > 1;
    next o where a. > 1;
}

pattern Literals on E {
    time at;
    begin a within 30m1h;
    next b within 1w;
    next c within 0.5ns;
    next d within 99999999999999999999999d;
    next e where n > 999999999999999999999999999999999999999999;
    next f where n > 0xfg;
    next g where n as f64 > 1e999;
}
}
fn main() {}
