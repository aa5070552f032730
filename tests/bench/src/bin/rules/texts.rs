//! The text of many rules. build.rs compiles some of them, and the interpreter loads others.

/// Rule n is about the events whose `v` is n.
pub fn threshold(number: usize) -> String {
    format!(
        "pattern Rule{number} on Ev {{ key key; time t; within 10s; skip past_last; begin s0{{5}} where v == {number}; }}\n"
    )
}

pub fn sequence(number: usize) -> String {
    format!(
        "pattern Rule{number} on Ev {{ key key; time t; within 10s; begin s0 where v == {number} && kind == 'a'; \
         followed_by s1 where v == {number} && kind == 'b'; }}\n"
    )
}

/// Thresholds and sequences in turn.
pub fn mixed(number: usize) -> String {
    if number.is_multiple_of(2) { threshold(number) } else { sequence(number) }
}

pub const GENERATED: usize = 40;
pub const EVENT: &str =
    "event Ev = cep_bench::stream::Ev { id: u32, t: i64, key: u32, kind: char, v: i32 }\n";
