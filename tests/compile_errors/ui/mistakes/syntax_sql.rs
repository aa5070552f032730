// Derived from mistakes/syntax_sql.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, ok: bool, ip: str?, at: timestamp }

pattern Clauses on E {
    PARTITION BY n;
    ORDER BY at;
    within 10 minutes;
    out_of_order 5sec;
    AFTER MATCH SKIP PAST LAST ROW;
    -- the first stage
    begin a;
    next b WHERE ok;
}

pattern Conditions on E {
    time at;
    begin a where n = 1;
    next b where ok and n > 1;
    next c where ok OR n > 1;
    next d where not ok;
    next e where n <> 1;
    next f where n in (1, 2);
    next g where n not in [1, 2];
    next h where ip is null;
    next i where ip IS NOT NULL;
    next j where ip rlike "10.%";
    next k where n between 1 and 5;
    next l where count(*) > 1;
    next m where at - prev(at) > 30 s;
}
}
fn main() {}
