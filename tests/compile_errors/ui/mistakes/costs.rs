// Derived from mistakes/costs.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, user: str, at: timestamp }

pattern Overlap on E { time at; within 1h; begin a{3,}; }
pattern GreedyOverlap on E { time at; within 1h; begin a+ greedy; }

pattern Scan on E { time at; within 1h; begin a; followed_by b where n > a.n; }
pattern InGroup on E { time at; within 1h; skip past_last; begin (begin a; next b;)+; }
pattern ReadsStart on E { time at; within 1h; skip past_last; begin a+; next b where n > first(a.n); }
pattern ReadsLast on E { time at; within 1h; skip past_last; begin a+ greedy where n > (last(a.n) ?? 0); }
pattern Overtaking on E { time at; within 1h; skip past_last; begin a?; followed_by b+ greedy; }
pattern Walk on E { time at; within 1h; skip past_last; param k: i64 = 2; begin a+; having sum(a.n * k) > 9; }
pattern Verdicts on E { time at; within 1h; skip past_last; begin a+; having sum(a.n) % 7 == 0; }
pattern Closing on E { time at; within 1h; skip past_last; begin a+ where n > 0; not_followed_by b where n < 0; having sum(a.n) > 9; }
pattern WindowInHaving on E { time at; within 1h; skip past_last; window w 1h; begin a+; having count(w) > 9; }

// These are linear.
pattern Count on E { time at; within 1h; begin a{1000}; }
pattern Then on E { time at; within 1h; skip past_last; begin a{3,} where n > 0; followed_by b where n < 0; }
pattern Total on E { time at; within 1h; skip to_next; begin a+; having sum(a.n) > 9 || distinct(a.user) > 3; }
pattern Join on E { time at; within 1h; begin a; not_followed_by x where user == a.user; followed_by b where n == a.n; }
}
fn main() {}
