// Derived from mistakes/settings.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
enum Status { Good, Bad }
event E { user: u64, score: f64, ip: str, status: Status, seen: i64?, n: i64, at: timestamp }

pattern NoTime on E { begin a; }
pattern NoTimeAndMore on E { begin a wher n > 1; }
pattern TextTime on E { time ip; begin a; }
pattern OptionalTime on E { time seen; begin a; }
pattern NeedlessUnit on E { time at in seconds; begin a; }
pattern SlipInUnit on E { time n in second; begin a; }
pattern UnknownUnit on E { time n in ms; begin a; }
pattern BothTimes on E { time at; processing_time; begin a; }
pattern Arrival on E { processing_time; ties by n; out_of_order 1s; begin a; }

pattern Twice on E { key user; key ip; time at; within 1s; within 2s; begin a; }
pattern Keys on E { key usr, score, ip, ip, nothing; time at; begin a; }
pattern Ties on E { time at; ties by status; begin a; }
pattern NoWindow on E { time at; within 0s; begin a; }

pattern SlipInTarget on E { time at; skip to_first(fials); begin a; next fails; }
pattern NegatedTarget on E { time at; skip to_last(b); begin a; not_next b; next c; }
pattern Allows on E { time at; allow endless_waits, everything; begin a; }

pattern Late on E {
    begin a;
    time at;
    within 10s;
}

pattern InGroup on E { begin (time at; begin a; emit { user };); }
pattern EarlyEmit on E { time at; emit { user }; begin a; }
pattern TwoEmits on E { time at; begin a; emit { user }; emit { ip }; }
}
fn main() {}
