//! Measures generated code beside loops written by hand and, with `--flink`, beside a Flink job.
//! Other arguments name the workloads to run. `docs/benchmarks.md` gives the method.

mod by_hand;
mod stream;
mod workloads;

use std::error::Error;
use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

use stream::{Ev, Tally};
use workloads::{Runner, WORKLOADS, Workload};

const ROUNDS: usize = 15;

/// Events a second.
#[derive(Clone, Copy)]
struct Rate(f64);

#[derive(serde::Deserialize)]
struct FlinkReport {
    events_per_s: f64,
    matches: u64,
    timeouts: u64,
    checksum: u64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, names): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument == "--flink");
    if let Some(unknown) =
        names.iter().find(|name| WORKLOADS.iter().all(|workload| workload.name != **name))
    {
        return Err(format!(
            "`{unknown}` is not `--flink` or one of {:?}",
            WORKLOADS.map(|it| it.name)
        )
        .into());
    }
    println!(
        "| workload | generated, events/s | by hand, events/s | of by hand | Flink, events/s | times Flink |"
    );
    println!("| --- | --: | --: | --: | --: | --: |");
    let mut shares = Vec::new();
    for workload in
        WORKLOADS.iter().filter(|it| names.is_empty() || names.iter().any(|name| name == it.name))
    {
        let flink = (!flags.is_empty()).then(|| flink(workload)).transpose()?;
        let (Rate(generated), Rate(by_hand)) = measure(workload);
        let flink = flink.map_or("|".to_owned(), |Rate(it)| {
            format!("{:.1} k | {:.0}", it / 1e3, generated / it)
        });
        let share = generated / by_hand;
        println!(
            "| {} | {:.1} M | {:.1} M | {share:.2} | {flink} |",
            workload.name,
            generated / 1e6,
            by_hand / 1e6
        );
        shares.push(share.ln());
    }
    println!(
        "\nOf by hand, as a geometric mean: {:.2}",
        (shares.iter().sum::<f64>() / shares.len() as f64).exp()
    );
    Ok(())
}

/// The best rates of generated code and of the loop. They take turns, to meet the same noise.
fn measure(workload: &Workload) -> (Rate, Rate) {
    let events = (workload.events)();
    let (mut generated, mut by_hand) = (0f64, 0f64);
    for _ in 0..ROUNDS {
        generated = generated.max(time(workload.generated, &events, workload.right).0);
        by_hand =
            by_hand.max(time(workload.by_hand, &events, Tally { timeouts: 0, ..workload.right }).0);
    }
    (Rate(generated), Rate(by_hand))
}

fn time(run: Runner, events: &[Ev], right: Tally) -> Rate {
    let start = Instant::now();
    let tally = black_box(run(black_box(events)));
    let elapsed = start.elapsed();
    assert_eq!(tally, right, "the results are wrong");
    Rate(events.len() as f64 / elapsed.as_secs_f64())
}

fn flink(workload: &Workload) -> Result<Rate, Box<dyn Error>> {
    let job = Command::new("bash")
        .args(["flink", "Bench", "workloads.json", workload.name])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/flink"))
        .stderr(Stdio::inherit())
        .output()?;
    if !job.status.success() {
        return Err("Flink did not run; it needs a JDK (17 or later) and pip".into());
    }
    let FlinkReport { events_per_s, matches, timeouts, checksum } =
        serde_json::from_slice(&job.stdout)?;
    assert_eq!(Tally { matches, timeouts, checksum }, workload.right, "Flink's results are wrong");
    Ok(Rate(events_per_s))
}
