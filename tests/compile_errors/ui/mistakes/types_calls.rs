// Derived from mistakes/types_calls.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
enum Status { Open, Closed }
event E { n: u32, x: f64, name: str, status: Status, span: duration, at: i64 }
extern fn is_rare(u8, str) -> bool = is_rare;

pattern Functions on E {
    time at;
    begin a where start_with(name, "a");
    next b where lowercase(name) == "a";
    next c where contains(name);
    next d where len(n) > 1;
    next e where is_rare(1);
    next f where is_rare(n, name);
    next g where is_rare(256, name);
    next h where is_rare(1, 'a');
    next i where is_rare(none, name);
}

pattern Aggregates on E {
    time at; within 1m;
    begin many+ where n != prev(n);
    next a where n > many.n;
    next b where n > max(n, 1);
    next c where count(many, 1) > 1;
    next d where min(many.status) == status;
    next e where sum(many.name) > 1;
    next f where avg(many.span) > 1;
    not_next veto;
    next g where n > veto.n;
    next h where h.n > 1;
    next i where n > j.n;
    next j where count(n) > 1;
    next k where n > prev(j.n);
}

pattern First on E {
    time at;
    begin a where n > prev(n);
}
}
fn main() {}
