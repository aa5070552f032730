// Derived from mistakes/syntax_rust.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
use crate::events::Login;
struct Order { id: u64 }
const LIMIT: u64 = 5;
fn is_local(ip: &str) -> bool { true }
enum Kind { Open { id: u64 } }
enum Code { Good = 1 }
pattern Far on crate::Login { time at; begin a; }

event Types {
    a: Option<u64>,
    b: &'a str,
    c: HashMap<String, Vec<u8>>,
    d: std::time::SystemTime,
    e: [u8; 4],
    pub(crate) f: u64,
}

event E { n: i64, ok: bool, ip: str, at: timestamp }

pattern Conditions on E {
    time at;
    let limit: u64 = 5;
    const LEAST = 1;
    begin a where |e| e.ok;
    next b where ip.starts_with("10.");
    next c where ip.is_some();
    next d where a.ip.trim() == "";
    next f where n in 1..5;
    next g where n << 1 > 2;
    next h where &ip == "x";
    next i where a[0].n > 1;
    next j where a.meta.n > 1;
    next k where n > 5usize;
    next l{2..5};
    next m: E::Fail;
    next o if ok;
    next p where n.unwrap_or(0) > 1;
    next q where ip.is_empty();
    next r where n == crate::Code::Good;
    next s where n == Code::*;
}
}
fn main() {}
