//! The time of one `push`, with the clock's own cost in it.

use std::time::Duration;

use cep_bench::drive::Start;
use cep_bench::workloads::{Loaded, WORKLOADS};

const ROUNDS: usize = 5;

fn main() {
    println!("| workload | median | 99.9th percentile | worst | worst after `reserve` |");
    println!("| --- | --: | --: | --: | --: |");
    for workload in WORKLOADS {
        let loaded = (workload.load)();
        let [growing, reserved] =
            [Start::Growing, Start::Reserved].map(|start| sorted(&*loaded, start));
        let last = growing.len() - 1;
        let figures =
            [growing[last / 2], growing[last * 999 / 1_000], growing[last], reserved[last]];
        println!("| {} | {} |", workload.name, figures.map(|it| format!("{it:.0?}")).join(" | "));
    }
}

/// Each event counts with its least time, which leaves out what the operating system took.
fn sorted(loaded: &dyn Loaded, start: Start) -> Vec<Duration> {
    let mut least = loaded.pauses(start);
    for _ in 1..ROUNDS {
        least.iter_mut().zip(loaded.pauses(start)).for_each(|(old, new)| *old = new.min(*old));
    }
    least.sort();
    least
}
