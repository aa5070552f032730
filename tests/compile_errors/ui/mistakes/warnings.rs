// Derived from mistakes/warnings.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, at: timestamp }

pattern EndlessWait on E {
    time at;
    begin a;
    followed_by b where n > 0;
}

pattern EndlessGreedy on E {
    time at;
    skip past_last;
    begin a+ greedy where n > 0;
}

pattern EveryChoice on E {
    time at;
    within 1m;
    begin a;
    followed_by_any b;
    next c;
}

pattern EverySubset on E {
    time at;
    within 1m;
    begin a+ combinations;
}

pattern NegatedLoop on E {
    time at;
    within 1m;
    begin a{3} where n > 0;
    not_followed_by more where n > 0;
    followed_by b where n < 0;
}

pattern NegationBeforeOptional on E {
    time at;
    within 1m;
    begin a;
    not_next b where n == 0;
    followed_by c?;
}

pattern EmptySkipTarget on E {
    time at;
    skip to_first(b);
    begin a;
    next b?;
    next c;
}

pattern UselessSkip on E {
    time at;
    skip to_last(a);
    begin a;
    next b;
}

pattern UselessLimit on E {
    time at;
    begin a{2} consecutive starts_within 1s;
}

pattern LikeMembers on E {
    time at;
    begin all_of ( a; b; ) consecutive;
}

pattern UselessMemberLimit on E {
    time at;
    begin any_of ( a within 1s; b; );
}

event Run { path: str, pid: u32, ppid: u32, at: i64 }

pattern SkipAcrossJoins on Run {
    time at;
    within 1m;
    skip past_last;
    begin parent;
    followed_by child where ppid == parent.pid;
}

pattern LiteralWildcard on Run {
    time at;
    begin a where path == "*.exe";
}

pattern EscapedPath on Run {
    time at;
    begin a where ends_with(path, "\net.exe");
}
}
fn main() {}
