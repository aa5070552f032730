// Derived from mistakes/choosing.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { user: u64, n: i64, seen: i64?, at: timestamp }

pattern Unknown on E { time at; choose oldest; begin a; }
pattern Twice on E { time at; choose newest; choose preferred; begin a; }

pattern Gap on E { time at; choose preferred; begin a; followed_by b; }
pattern Negated on E { time at; choose preferred; begin a; not_next b; next c; }
pattern Loose on E { time at; choose preferred; begin a+; next all_of ( b; c; ); }
pattern Greedy on E { time at; choose preferred; begin a+ consecutive greedy; }
pattern Timed on E { time at; choose preferred; begin a; next b within 1s; }
pattern Timeout on E { time at; choose preferred; within 1s; begin a; next b; emit on timeout { user }; }
pattern EmptyRepeat on E { time at; choose preferred; begin a; next ( begin b?; )+ consecutive; }
pattern EmptyMember on E { time at; choose preferred; begin all_of ( a; ( begin b?; ); ) consecutive; }
pattern TwoWays on E { time at; choose preferred; begin ( begin a+ consecutive; ){2} consecutive; }

pattern NotPreferred on E { time at; begin a+ consecutive reluctant; next b; }
pattern NoChoice on E { time at; choose preferred; begin a reluctant; }
pattern FromSql on E { time at; choose preferred; begin a+? consecutive; }

pattern BothVetoes on E { time at; unless n == 0; until n == 1; begin a; }
pattern TwoUntils on E { time at; until n == 0; until n == 1; begin a; }
pattern UntilReadsRun on E { time at; until count(run) > 1; begin a; }
pattern UntilLacksBy on E { time at; until n == 0; begin a by user; }
pattern UntilLacksWhere on E { time at; until by user n == 0; begin a by user; }

pattern NoMembers on E { time at; subset s; begin a; }
pattern BadMembers on E { time at; subset s = a, b, nothing; begin a; not_next b; next c; }
pattern NameTaken on E { time at; subset a = a; subset s = a; subset s = a; begin a; }
pattern AsValue on E { time at; subset s = a; begin a; next b where s > 1 && s.n > 1; }
pattern MayBeEmpty on E { time at; subset s = a; begin a?; next b where first(s.n) > 1; }
pattern TooFew on E { time at; begin a; next b where first(run.n, 1) > 1; }

pattern AbsentLimit on E { time at; begin a; next b within a.seen? * 1s; }
pattern TriesNone on E { time at; begin a where none? == 1; }
pattern TiesAscending on E { time at; ties by n asc; begin a; }
}
fn main() {}
