// Derived from mistakes/rule_sets.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event Login { user: u64, number: u32, at: i64, seen: i64 }
event Ping { host: u32 }

pattern Burst on Login { key user; time at; ties by number; within 1m; begin fails{3}; emit Alarm { user }; }
pattern Plain on Login { time at; begin login; }

pattern OnPattern on Burst { begin alarm; }
pattern OnPlain on Plain { begin alarm; }
pattern Misspelt on Alram { begin alarm; }
pattern Timed on Alarm { time time; out_of_order 5s; begin alarm where number > 1; }

pattern Hen on Egg { begin egg; emit Chick { time }; }
pattern Nest on Chick { begin chick; emit Egg { time }; }
pattern Fox on Chick { begin chick; }
pattern Echo on EchoEmit { begin echo; emit { time }; }

event SiegeEvent { at: i64 }
pattern Siege on Alarm { begin alarm; }
pattern LateEvent on Login { time at; begin login; }
#[cfg(test)]
pattern Sometimes on Login { time at; begin login; }

ruleset Names { Burst, Plane, Burst, LateEvent, Sometimes }
enum GuardOutput { Loud }
ruleset Guard { Burst }
ruleset Empty {}
ruleset Listed { Burst; Plain }
}
fn main() {}
