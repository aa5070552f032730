// Derived from mistakes/tests.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
enum Channel { Web, Shop }
table blocked: set<u64>;
table limits: map<u64, i64>;
event Login { user: u64, ok: bool, at: timestamp, by: Channel, note: str }
event Order { Placed { id: u8, at: i64 }, Paid { id: u8, at: i64 } }
event Hit = Request { size: u64 = size() }
extern fn is_odd(Hit) -> bool = is_odd;

pattern Burst on Login {
    param tries: u16 = 3;
    key user; time at; within 10s;
    begin fails{tries} where !ok && !(user in blocked) && limits[user] == none;
    emit { user };
}
pattern Paid on Order { key id; time at; within 1m; begin placed: Placed; next paid: Paid; }
pattern Odd on Hit { processing_time; begin hit where is_odd(event); }
ruleset Both { Burst, Paid }

test unknown_subject for Brust {}
test missing_fields for Burst { given Login { user: 7 }; }
test missing_fields for Burst {}
test values for Burst {
    given Login { usr: 7 };
    given Login { user: -1, ok: 1, at: "yesterday", by: Channel::Post, note: none };
    given Login { user: 1, user: 2 };
    given Order { id: 1 };
    expect match { tries: 3 };
    expect timeout { user: 7 };
    expect match Paid;
}
test variants for Paid {
    given Order { id: 1, at: 0 };
    given Order::Payed { id: 1, at: 0 };
    expect match { id: 1 };
}
test sets for Burst {
    set tries = 0;
    set trys = 2;
    set blocked[7] = true;
    set limits = [7];
    advance 1s;
    set tries = 2;
    finish;
    advance 1s;
}
test of_a_set for Both { expect match { id: 1 }; }
test whole_event for Odd { given Hit { size: 1 }; }
test syntax for Burst {
    give Login { user: 7 };
    given Login { user: 1 + 2 };
    expect no match;
    expect match
    advance 10;
}
test "three failures" for Burst {}
test elsewhere on Burst {}
}
fn main() {}
