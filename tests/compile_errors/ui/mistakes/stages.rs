// Derived from mistakes/stages.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, at: timestamp }

pattern Empty on E { time at; }
pattern NoBegin on E { time at; next a; }
pattern NegatedBegin on E { time at; not_next a; next b; }
pattern TwoBegins on E { time at; begin a; begin b; }
pattern GroupWithoutBegin on E { time at; begin a; next (next b;); }
pattern EmptyGroup on E { time at; begin a; next (); }
pattern NegatedGroup on E { time at; begin a; not_next (begin b;); next c; }
pattern OptionalGroup on E { time at; begin a; next (begin b?; next c*;); }
pattern AfterOptional on E { time at; begin a; next b?; not_next c; next d; }
pattern AfterOptionalGroup on E { time at; begin a; next (begin b;)*; not_next c; next d; }

pattern DoubleWait on E { time at; begin (begin a+;)+; }
pattern GreedyEnd on E { time at; begin a; next b{2,} optional greedy; }
pattern EndlessAbsence on E { time at; begin a; not_followed_by b; }
pattern EarlyDeadline on E { time at; begin a; not_followed_by b within 1s; next c; }

// A wrong name does not hide a wrong shape.
pattern Both on E { time at; begin key; not_followed_by b; }
}
fn main() {}
