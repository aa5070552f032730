//! Times `cep run` on a large CSV file against the csv crate alone, and gives its peak memory.
//!
//! `cargo bench -p cep-cli` makes a file of 1,000 MB. `cargo bench -p cep-cli -- 100` makes a smaller.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Deserialize;

const ROUNDS: usize = 3;
/// One event in ten starts a run of `Burst`, and each starts one of `Slower`.
const PATTERN: &str = r#"
event Login { user: u64, ip: str, status: str, millis: f64, at: i64 }

pattern Burst on Login {
    key user;
    time at;
    within 1m;
    begin fails{3} consecutive where status == "fail";
}

pattern Slower on Login {
    key user;
    time at;
    within 10s;
    begin one;
    next other where millis > one.millis + 450.0;
}"#;

/// It borrows its text, which is the quickest way to use the csv crate with types.
#[derive(Deserialize)]
struct Login<'a> {
    user: u64,
    ip: &'a str,
    status: &'a str,
    millis: f64,
    at: i64,
}

/// In seconds.
#[derive(Clone, Copy)]
struct Cost {
    elapsed: f64,
    processor: f64,
}

fn main() -> Result<()> {
    let megabytes = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000);
    let folder = tempfile::tempdir()?;
    let (pattern, events) = (folder.path().join("burst.cep"), folder.path().join("logins.csv"));
    fs::write(&pattern, PATTERN)?;
    let rows = write_events(&events, megabytes * 1_000_000)?;
    println!("{megabytes} MB, {rows} rows");

    let run = |flags: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cep"));
        command.arg("run").args([&pattern, &events]).args(flags).stdout(Stdio::null());
        let summary = String::from_utf8(command.output()?.stderr)?;
        ensure!(summary.starts_with(&format!("events: {rows},")), "cep failed: {summary}");
        Ok(())
    };
    let mut best = [Cost { elapsed: f64::INFINITY, processor: f64::INFINITY }; 3];
    for _ in 0..ROUNDS {
        let costs = [
            measure(|| parse(&events))?,
            measure(|| run(&["--pattern", "Burst"]))?,
            measure(|| run(&["--pattern", "Slower"]))?,
        ];
        for (best, cost) in best.iter_mut().zip(costs) {
            best.elapsed = best.elapsed.min(cost.elapsed);
            best.processor = best.processor.min(cost.processor);
        }
    }
    println!("best of {ROUNDS}                  elapsed   speed   CPU time   speed");
    for (name, cost) in ["csv crate alone", "cep run, Burst", "cep run, Slower"].iter().zip(best) {
        println!(
            "{name:26} {:5.2} s   {:.2}×    {:5.2} s   {:.2}×",
            cost.elapsed,
            best[0].elapsed / cost.elapsed,
            cost.processor,
            best[0].processor / cost.processor
        );
    }
    println!("peak memory of cep run: {:.1} MB", usage()?.peak_of_children / 1e6);
    Ok(())
}

/// A login each millisecond, by one of 100,000 users. One in ten fails.
fn write_events(path: &Path, bytes: usize) -> Result<u64> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(1));
    writeln!(file, "user,ip,status,millis,at")?;
    let (mut written, mut rows) = (0, 0);
    while written < bytes {
        let line = format!(
            "{},10.{}.{}.{},{},{:.2},{}\n",
            random.u64(..100_000),
            random.u8(..),
            random.u8(..),
            random.u8(..),
            if random.u8(..10) == 0 { "fail" } else { "success" },
            random.f64() * 500.0,
            1_700_000_000_000 + rows
        );
        file.write_all(line.as_bytes())?;
        (written, rows) = (written + line.len(), rows + 1);
    }
    file.flush()?;
    Ok(rows)
}

fn parse(path: &Path) -> Result<()> {
    let mut reader = csv::ReaderBuilder::new().buffer_capacity(64 << 10).from_path(path)?;
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record)? {
        let Login { user, ip, status, millis, at } = record.deserialize(None)?;
        black_box((user, ip, status, millis, at));
    }
    Ok(())
}

fn measure(work: impl FnOnce() -> Result<()>) -> Result<Cost> {
    let (start, before) = (Instant::now(), usage()?.processor);
    work()?;
    Ok(Cost { elapsed: start.elapsed().as_secs_f64(), processor: usage()?.processor - before })
}

struct Usage {
    /// Seconds, of this process and its children.
    processor: f64,
    /// Bytes.
    peak_of_children: f64,
}

#[cfg(unix)]
fn usage() -> Result<Usage> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let both = [getrusage(UsageWho::RUSAGE_SELF)?, getrusage(UsageWho::RUSAGE_CHILDREN)?];
    let micros = both.iter().map(|it| (it.user_time() + it.system_time()).num_microseconds());
    let unit = if cfg!(target_vendor = "apple") { 1.0 } else { 1024.0 };
    Ok(Usage {
        processor: micros.sum::<i64>() as f64 / 1e6,
        peak_of_children: both[1].max_rss() as f64 * unit,
    })
}

#[cfg(not(unix))]
fn usage() -> Result<Usage> {
    anyhow::bail!("this benchmark needs `getrusage`, which only Unix has")
}
