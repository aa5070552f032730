// Derived from mistakes/events.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event Inner { n: i64 }
event Types { a: String, b: SystemTime, c: usize, d: long, e: double, f: boolean }
event More { g: timestmp, h: Money, i: Inner, j: u64("%Y") }
event NoType { n: i64, ok }
event Mixed { n: i64, Open { id: u64 } }
event Wraps { Open(Order) }
event Nested { n: i64 = meta.n }

// What could not be declared gives no further error.
pattern Quiet on Types { time b; begin first where a == "x" && c > 1; }

event Unparsed { n i64, ok: bool at: timestamp }
pattern AlsoQuiet on Unparsed { time at; begin first where ok && n > 1; }

event Untyped { user, at }
pattern Bare on Untyped { time at; begin a; }

event Order {
    Open { id: u64, price: f64, at: timestamp },
    Close { id: str, at: timestamp },
}

pattern Variants on Order {
    time at;
    begin a: Opn where price > 1.0;
    next b: Cancel;
    next c: Close where price > 1.0;
    next d where price > 1.0;
    next e where id == 1;
}

pattern NoVariants on Inner { time n; begin a: Big; }

event Shared = crate::Shared { at: timestamp, Big { at: timestamp } }

// The last stage does not parse, so nothing is known about the fields that `emit` can read.
pattern Damaged on Order {
    time at;
    begin a: Open wher id > 1;
    next b: Open where prev(price) > 1.0;
    next c: Open wher id > 1;
    emit { price };
}
}
fn main() {}
