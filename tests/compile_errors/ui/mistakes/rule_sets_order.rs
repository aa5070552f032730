// Derived from mistakes/rule_sets_order.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event Login { user: u64, number: u32, at: i64, seen: i64 }
event Ping { host: u32 }

pattern Burst on Login { key user; time at; ties by number; within 1m; begin fails{3}; emit Alarm { user }; }
pattern Siege on Alarm { begin alarm; }
pattern Seen on Login { time seen; begin login; }
pattern InSeconds on Login { time at in seconds; begin login; }
pattern ByUser on Login { time at; ties by user; begin login; }
pattern Pinged on Ping { processing_time; begin ping; }

ruleset Orphan { Siege }
ruleset Mixed { Burst, Seen, InSeconds, ByUser, Pinged }
}
fn main() {}
