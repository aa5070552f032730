// Derived from mistakes/windows.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event Login { user: str, ip: str, ok: bool, tries: u8, sla: duration?, at: i64 }

pattern Leading on Login {
    key user; time at; within 5m;
    not_followed_by lookup where ok;
    followed_by connect where !ok;
}

pattern Declared on Login {
    time at;
    window empty 0s;
    window tries 1m;
    window nested 1m where count(empty) > 0;
    window running 1m where ip == a.ip;
    window long forever;
    mute 1h;
    mute 2h;
    begin a;
}

pattern Read on Login {
    time at;
    window fails 1m where !ok;
    begin a where fails.ip == ip && max(fails.tries) > 3 && count(fail) > 0;
    next b where lag(tries) > 1 && lag(tries, 0) == 1 && first(a.ip, tries) == ip;
    having len(collect(fails.ip)) > 1;
}

pattern Worded on Login {
    time at;
    window fails within 5m;
    begin a where ip in cidr NETS;
}

pattern Limits on Login {
    param share: f64 = 0.5;
    param none_at_all: u8 = 0;
    time at; within 1h;
    begin a{share};
    next b{none_at_all};
    followed_by c within last(b.sla);
    followed_by d within c.tries;
    emit on timeout { from: c.tries + 1 };
}
}
fn main() {}
