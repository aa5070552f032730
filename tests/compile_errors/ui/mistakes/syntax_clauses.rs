// Derived from mistakes/syntax_clauses.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, ok: bool, at: timestamp }

// Each clause is still checked, and so is the next.
pattern Semicolons on E {
    key n
    time at
    within 10s
    begin a where okk
    /// The second.
    next (begin b)
    emit { n }
}

pattern Settings on E {
    key by n;
    time = at;
    ties n;
    out_of_order -5s;
    within;
    skip to_first a;
    skip pastlast;
    param limit = 5;
    param least: u64;
    let large n > 5;
    allow "endless_wait";
    allow(endless_wait);
    key meta.user;
    processing_time at;
    withn 10s;
    # a comment
}

pattern Stages on E {
    time at;
    begin where ok;
    next;
    next a wher ok;
    next b ok;
    next c{,5};
    next d{n};
    next e(3);
    next f{2}?;
    next g greedy+;
    next h+ consecutiv;
    next i+ gap;
    next j where ok{3};
    next k where ok within 5s;
    next l where ok where n > 1;
    next m+ until ok until n > 1;
    next o; where ok;
    next p, next q;
    next r;;
    next s where n > 1 /// Not a division.
        n;
    next [begin t; next u;];
    next pair (begin v; next w;);
    next optional x;
    pub next y;
    greedy;
    #[cfg(test)]
    next z;
    success where ok;
    event Inner { n: i64 };
}

pattern Emits on E {
    time at;
    begin a;
    emit n;
    emit { a.n };
    emit { total = n };
    emit { first: n second: n };
}
}
fn main() {}
