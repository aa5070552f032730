// Derived from mistakes/types_operators.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
enum Status { Open, Closed }
event E { n: u32, x: f64, y: f32, ok: bool, c: char, name: str, status: Status, at: timestamp, span: duration }

pattern Comparisons on E {
    time at;
    begin a where n > x;
    next b where x < y;
    next c where name == 'a';
    next d where status == "Open";
    next e where name == 5;
    next f where span > 5;
    next g where at > 1000;
    next h where ok == 1;
    next i where c == 97;
    next j where status == 1;
    next k where status < Status::Closed;
    next l where n in [1, "two", 3];
    next m where (n ?? "none") == 1;
}

pattern Arithmetic on E {
    time at;
    begin a where n * 1.5 > 3;
    next b where name + "s" == "users";
    next c where at + at > at;
    next d where span * 1.5 > 1s;
    next e where n / span > 1;
    next f where ok + ok > 1;
    next g where c - 'a' < 26;
    next h where status + 1 == Status::Closed;
    next i where x & 1 == 0;
    next j where ok | n;
    next k where -name == "";
    next l where abs(ok);
    next m where !name == "root";
}

pattern Conditions on E {
    time at;
    begin a where n;
    next b where ok && name;
    next c where n + 1 || 0.5;
}
}
fn main() {}
