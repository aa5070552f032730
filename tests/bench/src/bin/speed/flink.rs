//! Runs a workload as a Flink job.

use std::error::Error;
use std::process::{Command, Stdio};

use cep_bench::drive::{Rate, Tally};
use cep_bench::workloads::Workload;

#[derive(serde::Deserialize)]
struct Report {
    events_per_s: f64,
    matches: u64,
    timeouts: u64,
    checksum: u64,
}

pub fn rate(workload: &Workload) -> Result<Rate, Box<dyn Error>> {
    let job = Command::new("bash")
        .args(["flink", "Bench", "workloads.json", workload.name])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/flink"))
        .stderr(Stdio::inherit())
        .output()?;
    if !job.status.success() {
        return Err("Flink did not run; it needs a JDK (17 or later) and pip".into());
    }
    let Report { events_per_s, matches, timeouts, checksum } = serde_json::from_slice(&job.stdout)?;
    assert_eq!(Tally { matches, timeouts, checksum }, workload.right, "Flink is wrong");
    Ok(Rate(events_per_s))
}
