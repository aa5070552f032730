// Derived from mistakes/syntax_items.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
evnt Slip { n: i64 }
event { n: i64 }
event Ended { n: i64 };
event NoComma { n: i64 ok: bool, at timestamp, ip: , "quoted": str }
event Semicolons { n: i64; ok: bool; }
event Variants { Open { id u64 }, Close { id: u64 } Cancel { id: u64 } }
event Column { n: i64 from count }
event Own = crate::Own { n: i64 = , m: i64 = pair.70000, k: i64 = get(1) }
event Keyword = crate::type::Own { n: i64 }
enum Empty {}
extern is_local(str) -> bool = is_local;
extern fn no_result(str) = no_result;
extern fn no_path(str) -> bool;
extern fn generic(str) -> u64 = parse<u64>;
#[derive Clone]
event Derived { n: i64 }
pub(in fn) event Hidden { n: i64 }
pattern NoEvent { time at; begin a; }
pattern Wrong for Ended { time n; begin a; }
begin outside;
event "a text that is much too long to be shown in a message" {}
extern fn unended(str) -> bool = unended
}
fn main() {}
