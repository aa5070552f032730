// Derived from mistakes/misspelt_declarations.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
// Each is one mistake, however often the name is used.
evnt Order { id: u64, at: i64 }
event Logn { user: u64, at: i64 }
enum Chanel { Web, Shop }
enum Level { Lw, High }
event Visit { usr: u64, by: Channel, back: Channel, level: Level, at: i64 }

pattern A on Order { time at; begin a where id > 0; }
pattern B on Order { time at; begin b where id > 1; }
pattern C on Login { time at; begin c where user > 0; }
pattern D on Login { time at; begin d where user > 1; }
pattern E on Visit { key user; time at; begin e where user > 0 && level == Level::Low; emit { user }; }
pattern F on Visit {
    parm limit: u64 = 5;
    time at;
    within 1m;
    begin fials{2} where level == Level::Low && limit > 0;
    having count(fails) > limit && last(fails.at) > 0;
}
patern G on Visit { time at; begin g; emit Alarm { at }; }
pattern H on Alarm { begin h; }
ruleset All { G, H }
test g for G {}
}
fn main() {}
