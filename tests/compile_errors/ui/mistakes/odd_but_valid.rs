// Derived from mistakes/odd_but_valid.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
// All of this is valid. The one warning, at the end, shows that everything before it was checked.

/* A comment /* inside a comment */ with a stray ) and an apostrophe's mark. */
//// Not a doc comment.

event Words {
    key: u64, time: i64, count: u32, type: str, where: bool, until: bool, pub: bool, pub from: str,
    r#in: i64, r#true: bool, not: bool, and: bool, next: i64, within: i64, minutes: i64, r: i64,
}

pattern Keywords on Words {
    key key;
    time time in nanos;
    begin begin;
    next next;
    next where where where && not && and;
    next until{1,9} consecutive where until until until;
    next optional optional where type == from || pub;
    next r#match where r#in in [1, -2,] && r#true == true;
    next greedy{2} consecutive where count > count(until) && next.next < within * minutes / 2;
    next followed_by where r<-1 || r--1>0 || !!not;
    emit emit { key, type, r#in, fn: begin.time, };
}

pattern Prefixes on Words {
    processing_time;
    let nextish = next;
    let whereabouts = nextish > 0;
    begin beginning where whereabouts;
    next optionally;
}

#[derive(Clone)]
#[doc = "Größen"]
#[doc = concat!("and", " more")]
pub(crate) event Größe { 値: f64, état: char, zeit: timestamp, text: str?, span: duration }

/** Names need not be ASCII. */
pattern Überlauf on Größe {
    time zeit;
    out_of_order 0s;
    within 1h30m;
    skip past_last;
    param grenze: f64 = -1_000.5e-3;
    begin 最初 where 値 > grenze && état in ['\'', '"', 'é', '\u{e9}', ';', '}'];
    followed_by später within 1.5s where text == r#"a "raw" ); text"# || text == "it's “fine” // here";
    next dauer{1,65535} consecutive gap 1d2h3m4s5ms6us7ns starts_within 1_000ms where span < 0.5h;
    not_followed_by ende within 1m where text == "two
lines";
}

event Tick { n: i64 }

pattern AllOptional on Tick { time n; begin a?; next b{0,9} consecutive; next c{0,2} consecutive; }
pattern CountOfOne on Tick { time n; begin a{1}; next b{1,1} within 1s; next c{0,1}; }
pattern Nested on Tick { time n; begin (begin (begin a; next b;){2} consecutive;); next c; }
pattern Numbers on Tick { time n; begin a where n & 0xFF | 0b1 == 0o7 + 1_u8 as i64; }

// These earn no warning.
pattern AnyThree on Tick { time n; begin a{3}; followed_by b; }
pattern AllLimited on Tick { time n; skip past_last; begin a+ gap 1s where n > 0; followed_by b within 1s where n < 0; }
pattern LastChoice on Tick { time n; within 1s; begin a; followed_by_any b; }
pattern Streak on Tick { time n; skip past_last; begin a+ consecutive greedy where n > 0; }
pattern ExactlyThree on Tick { time n; begin a{3} consecutive where n > 0; not_next b where n > 0; }
pattern OtherNegation on Tick { time n; within 1s; skip past_last; begin a+ where n > 0; not_followed_by b where n < 0; }
pattern SkipInLoop on Tick { time n; within 1s; skip to_last(a); begin a+; next b; }
pattern SkipLater on Tick { time n; skip to_first(b); begin a; next b; }
pattern Allowed on Tick { time n; allow endless_wait, multiplying_runs; begin a+ combinations; }

pattern Last on Tick { time n; skip to_first(a); begin a; }
}
fn main() {}
