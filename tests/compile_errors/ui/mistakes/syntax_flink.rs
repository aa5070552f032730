// Derived from mistakes/syntax_flink.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, ok: bool, at: timestamp }

pattern Links on E {
    time at;
    begin a;
    followedBy b;
    followedByAny c;
    notNext d;
    notFollowedBy e;
    followed by f;
    not next g;
}

pattern Chains on E {
    time at;
    begin("a").where(ok);
    next("b");
    next "c";
    next d.times(3);
    next e.oneOrMore();
    next f timesOrMore(2);
    next g+ allowCombinations;
    next h.subtype(Fail);
    next i where ok.times(2);
    next j.followedBy("k");
    next l.optional();
    next m.within(Time.seconds(10));
}

pattern Settings on E {
    keyBy(n);
    inProcessingTime;
    within(Time.seconds(10));
    skip skipPastLastEvent;
    skipToFirst("a");
    skipToLast("a");
    skipToNext();
    noSkip();
    begin a;
    select { n };
}
}
fn main() {}
