//! What a matcher holds on the heap, by a counting allocator.

use std::ops::Range;

use allocation_counter::measure;
use cep_bench::patterns::{MillionKeys, OrderTimeout, RisingRun};
use cep_bench::stream::Ev;
use cep_runtime::{Matcher, Pattern};

fn main() {
    println!(
        "| keys, each with one waiting run | bytes for each, beside its event | with a skip strategy and an aggregate |"
    );
    println!("| --: | --: | --: |");
    for keys in [10_000, 100_000, 1_000_000] {
        println!(
            "| {keys} | {} | {} |",
            for_each_key::<MillionKeys>(keys),
            for_each_key::<RisingRun>(keys)
        );
    }

    let mut matcher = Matcher::<OrderTimeout>::new();
    let first = growth(&mut matcher, 0..1_000_000, i64::from);
    let rest = growth(&mut matcher, 1_000_000..50_000_000, i64::from);
    println!(
        "\nWith ever new keys: {first} bytes after 1 million events, {} after 50 million.",
        first + rest
    );
}

fn for_each_key<P: Pattern<Event = Ev>>(keys: u32) -> i64 {
    growth(&mut Matcher::<P>::new(), 0..keys, |_| 0) / i64::from(keys) - size_of::<Ev>() as i64
}

/// The bytes that starting a run for each of these keys adds.
fn growth<P: Pattern<Event = Ev>>(
    matcher: &mut Matcher<P>,
    keys: Range<u32>,
    time: fn(u32) -> i64,
) -> i64 {
    let push = |key| matcher.push(Ev { id: key, t: time(key), key, kind: 'a', v: 0 }, |_| {});
    measure(|| keys.for_each(push)).bytes_current
}
