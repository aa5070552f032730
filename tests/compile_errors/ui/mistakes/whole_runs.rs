// Derived from mistakes/whole_runs.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, at: timestamp }

pattern Between on E { time at; begin a; having a.n > 1; next b; }
pattern InGroup on E { time at; begin ( begin a; having a.n > 1; ); }
pattern TwoHavings on E { time at; begin a; having a.n > 1; having a.n < 9; }
pattern NoCondition on E { time at; begin a+; having count(a); }
pattern EmptyHaving on E { time at; begin a; having; }
pattern MaybeAbsent on E { time at; begin a; next b?; having b.n > 1; }

pattern LateUnless on E { time at; begin a; unless n == 0; next b; }
pattern TwoUnlesses on E { time at; unless n == 0; unless n == 1; begin a; }
pattern ReadsStage on E { time at; unless n < a.n; begin a; next b; }
pattern ReadsPrevious on E { time at; unless n < prev(n); begin a; next b; }

pattern Unknown on E { time at; within window; begin a; }
pattern Misspelt on E { param pause: duration = 1s; time at; begin a{2} gap puase; }
pattern Binding on E { let window = 1s; time at; within window; begin a; }
pattern Number on E { param window: u32 = 5; time at; within window; begin a; }
pattern Optional on E { param window: duration? = none; time at; within window; begin a; }
pattern Zero on E { param window: duration = 0s; time at; within window; begin a; }
pattern Twins on E { param w: duration = 1s; param W: duration = 2s; time at; within W; begin a{2} gap w; }
pattern Lag on E { param lag: duration = 1s; time at; out_of_order lag; begin a; }
}
fn main() {}
