// Derived from mistakes/keys.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
table blocked: set<str>;
event Start { host: str, pid: u32, ppid: u32, load: f64, args: [str], at: i64 }

pattern Parts on Start {
    param site: str = "a";
    key load * 2, args, site, host in blocked, prev(pid);
    time at;
    begin a;
}

pattern Partly on Start {
    time at; within 1m;
    window others 1m;
    begin shell by pid;
    followed_by child;
}

pattern Unlike on Start {
    time at; within 1m;
    begin shell by pid;
    followed_by child by host;
}

pattern Uneven on Start {
    time at; within 1m;
    begin shell by pid;
    followed_by other by ppid, host;
    followed_by last by shell.pid;
}
}
fn main() {}
