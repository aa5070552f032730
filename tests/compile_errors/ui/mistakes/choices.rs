// Derived from mistakes/choices.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, at: timestamp }

pattern NoMember on E { time at; begin any_of (); }
pattern Linked on E { time at; begin any_of ( begin a; b; ); }
pattern LinkedGroup on E { time at; begin all_of ( a; next ( begin b; ); ); }
pattern Nameless on E { time at; begin any_of ( where n > 1; b; ); }
pattern Commas on E { time at; begin any_of ( a where n > 1, b where n < 1 ); }
pattern Bars on E { time at; begin any_of ( a | b ); }
pattern Unended on E { time at; begin any_of ( a; b ); }
pattern Braces on E { time at; begin any_of { a; b; }; }
pattern Misspelt on E { time at; begin anyof ( a; b; ); }
pattern OtherWord on E { time at; begin permute ( a; b; ); }
pattern Quoted on E { time at; begin any_of ( "a"; b; ); }

pattern OptionalChoice on E { time at; begin any_of ( a?; b; ); }
pattern OptionalMember on E { time at; begin all_of ( a; ( begin b; )*; ); }
pattern Negated on E { time at; begin a; not_next any_of ( b; c; ); next d; }
pattern Conditioned on E { time at; begin any_of ( a; b; ) where n > 1; }
pattern Limited on E { time at; begin a; next all_of ( b; c; ) within 1s; }
pattern Consecutive on E { time at; begin any_of ( a; b; ) consecutive; }
pattern Combinations on E { time at; begin all_of ( a; b; ) combinations; }
pattern SameName on E { time at; begin any_of ( a; a; ); }
pattern DoubleWait on E { time at; begin any_of ( a+; b; )+; }
pattern EarlyDeadline on E { time at; within 1m; begin all_of ( a; ( begin b; not_followed_by c within 1s; ); ); }

pattern Rival on E { time at; begin any_of ( a; b where n > a.n; ); }
pattern Itself on E { time at; begin all_of ( a where n > a.n; b; ); }
pattern MaybeChosen on E { time at; begin any_of ( a; b; ); next c where n > a.n; }
pattern MaybeLater on E { time at; begin all_of ( a; b where n > a.n; ); }
}
fn main() {}
