// Derived from mistakes/names.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
enum Status { Good, Good }
event Login { user: u64, user: str, at: timestamp }
event Login { at: timestamp }
event Reserved { self: u64 }
event Own = crate::Own { n: u64 = self.n }
extern fn local(str) -> bool = local;
extern fn local(str) -> bool = local;

event BurstMatch { at: timestamp }
pattern Burst on Login { time at; begin a; }
pattern Status on Login { time at; begin a; }
pattern Emitter on Login { time at; begin a; emit Login { user, user }; }

pattern Stages on Login {
    time at;
    begin a;
    next a;
    next key;
    next time;
    next events;
    next emit;
    next _;
}

pattern Values on Login {
    time at;
    param user: u64 = 1;
    param limit: u64 = 1;
    let limit = 2;
    begin a;
}

// The pattern is checked against the event that was meant.
pattern Slip on Logn { time at; begin a where usr > 1; }
pattern Unknown on Payment { time at; begin a; }
pattern OnEnum on Status { time at; begin a; }
}
fn main() {}
