// Derived from mistakes/types_aggregates.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
enum Side { Buy, Sell }
event E { n: i64, x: f64, side: Side, text: str, at: timestamp }
event V { Open { at: i64, price: f64 }, Close { at: i64 } }

pattern Bare on E { time at; begin a+; next b where sum(a.n * n) > 1; }
pattern TwoStages on E { time at; begin a+; next b; having sum(a.n * b.n) > 1; }
pattern Nested on E { time at; begin a+; having sum(a.x - avg(a.x)) > 1; }
pattern Previous on E { time at; begin a+; having max(a.n - prev(n)) > 1; }
pattern NoStage on E { time at; begin a+; having sum(1) > 1; }
pattern Condition on E { time at; begin a+; having sum(a.n > 1) > 1; }
pattern Counted on E { time at; begin a+; having count(a.n > 1) > 1; }
pattern WholeStage on E { time at; begin a+; having distinct(a) > 1; }
pattern OtherType on E { time at; begin a+; next b where text in a.n; }
pattern NoField on E { time at; begin a+; next b where n in a; }
pattern Later on E { time at; begin a where n in b.n; next b; }

pattern Branches on E { time at; begin a where (if n > 1 { n } else { text }) == 1; }
pattern NoTest on E { time at; begin a where if n { true } else { false }; }
pattern NoElse on E { time at; begin a where if n > 1 { true }; }
pattern Then on E { time at; begin a where if n > 1 then true else false; }
pattern IfIf on E { time at; begin a where if if n > 1 { true } else { false } { true } else { false }; }
pattern Absent on E { time at; begin a where (if n > 1 { n } else { none }) > 1; }

pattern OfInteger on E { time at; begin a where seconds(n) > 1; }
pattern OfTimestamp on E { time at; begin a where millis(at) > 1; }

pattern NoVariants on E { time at; begin a where is Buy; }
pattern NoEnum on E { time at; begin a where n is Buy; }
pattern OtherVariant on E { time at; begin a where side is By; }
pattern Path on E { time at; begin a where side is Side::Buy; }
pattern Misspelt on V { time at; begin a where is Opne; }
pattern NotShown on V { time at; begin a where is Open || price > 1; }
pattern Several on V { time at; begin a+; next b where a is Open; }
pattern Negated on V { time at; begin a; next b where !a is Open; }
pattern OtherEvent on V { time at; begin a; next b where is Open && a.price > 1; }
}
fn main() {}
