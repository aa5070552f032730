//! Times `cep run` beside DuckDB and ClickHouse: whole processes, on the same files, with the same counts.
//!
//! `cargo bench -p cep-cli --bench engines` makes 10 million rows, and `-- 1000000` fewer. It needs
//! python3 and pip, with which it puts the two engines in Cargo's target folder.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

const ROUNDS: usize = 3;
const PACKAGES: [&str; 2] = ["duckdb==2.0.1", "chdb==4.6.0"];
const START: u64 = 1_700_000_000_000;

/// One event in ten starts a run of `Burst` and of `Streak`, and each starts one of `Slower`.
const PATTERNS: &str = r#"
event Login { user: u64, ip: str, status: str, millis: f64, at: i64 }

pattern Burst on Login {
    key user; time at; within 1m;
    begin fails{3} consecutive where status == "fail";
}

pattern Slower on Login {
    key user; time at; within 10s;
    begin one;
    next other where millis > one.millis + 450.0;
}

pattern Streak on Login {
    key user; time at; within 1d; skip past_last;
    begin fails{3} consecutive where status == "fail";
}"#;

/// What DuckDB counts, for each of the first two patterns.
const CONDITIONS: [(&str, &str); 2] = [
    (
        "Burst",
        "status = 'fail' AND lag(status) OVER w = 'fail' AND lag(status, 2) OVER w = 'fail' \
         AND \"at\" - lag(\"at\", 2) OVER w < 60000",
    ),
    ("Slower", "millis > lag(millis) OVER w + 450.0 AND \"at\" - lag(\"at\") OVER w < 10000"),
];

/// In seconds.
#[derive(Clone, Copy)]
struct Cost {
    elapsed: f64,
    processor: f64,
}

/// A process that gives a number of matches.
type Side<'a> = &'a dyn Fn() -> Result<u64>;

struct Bench {
    folder: tempfile::TempDir,
    packages: PathBuf,
}

impl Bench {
    fn output(&self, command: &mut Command) -> Result<[String; 2]> {
        let output =
            command.current_dir(&self.folder).env("PYTHONPATH", &self.packages).output()?;
        let texts =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        ensure!(output.status.success(), "{command:?} failed: {}", texts[1]);
        Ok(texts)
    }

    fn cep(&self, pattern: &str, file: &str) -> Result<u64> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cep"));
        command.args(["run", "rules.cep", file, "--pattern", pattern]).stdout(Stdio::null());
        let [_, summary] = self.output(&mut command)?;
        let count = summary.split("matches: ").nth(1).and_then(|rest| rest.split(',').next());
        Ok(count.context(summary.clone())?.parse()?)
    }

    fn python(&self, program: &str, query: &str) -> Result<u64> {
        let [count, _] = self.output(Command::new("python3").args(["-c", program, query]))?;
        // DuckDB draws a progress bar above it.
        Ok(count.split_whitespace().last().unwrap_or_default().parse()?)
    }

    fn duckdb(&self, query: &str) -> Result<u64> {
        self.python("import duckdb, sys; print(duckdb.execute(sys.argv[1]).fetchone()[0])", query)
    }

    fn clickhouse(&self, query: &str) -> Result<u64> {
        self.python("import chdb, sys; print(chdb.query(sys.argv[1]))", query)
    }
}

fn main() -> Result<()> {
    let rows = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(10_000_000);
    let packages = Path::new(env!("CARGO_TARGET_TMPDIR")).join(PACKAGES.join("-"));
    let bench = Bench { folder: tempfile::tempdir()?, packages };
    fs::write(bench.folder.path().join("rules.cep"), PATTERNS)?;
    write_events(&bench.folder.path().join("logins.csv"), 0..rows)?;

    // The system gives only the peak of all children so far, so these two come first.
    bench.cep("Burst", "logins.csv")?;
    println!("{rows} rows. In order, `cep run` needs {:.0} MB.", usage()?.peak_of_children / 1e6);
    let mut random = fastrand::Rng::with_seed(2);
    write_events(&bench.folder.path().join("shuffled.csv"), (0..rows).map(|_| random.u64(..rows)))?;
    let (_, cost) = measure(&|| bench.cep("Burst", "shuffled.csv"))?;
    println!(
        "In random order, it needs {:.0} MB and {:.1} s.\n",
        usage()?.peak_of_children / 1e6,
        cost.elapsed
    );

    if !bench.packages.exists() {
        let mut pip = Command::new("python3");
        bench.output(
            pip.args(["-m", "pip", "install", "--target"]).arg(&bench.packages).args(PACKAGES),
        )?;
    }
    println!(
        "| file | rule | other engine | `cep run` | the other | times as fast | by CPU time |"
    );
    println!("| --- | --- | --- | --: | --: | --: | --: |");
    for file in ["logins.csv", "logins.jsonl", "logins.parquet"] {
        if !bench.folder.path().join(file).exists() {
            bench.duckdb(&format!("COPY (FROM 'logins.csv') TO '{file}'"))?;
        }
        for (rule, condition) in CONDITIONS {
            let query = format!(
                "SELECT count(*) FROM (SELECT 1 FROM '{file}' \
                 WINDOW w AS (PARTITION BY user ORDER BY \"at\") QUALIFY {condition})"
            );
            compare([file, rule, "DuckDB"], [&|| bench.cep(rule, file), &|| bench.duckdb(&query)])?;
        }
    }
    let query = format!(
        "SELECT sum(n) FROM (SELECT sequenceCount('(?1)(?1)(?1)')\
         (toUInt32(assumeNotNull(at) - {START}), status = 'fail', status != 'fail') AS n \
         FROM file('logins.csv') GROUP BY user)"
    );
    let ours = || bench.cep("Streak", "logins.csv");
    compare(["logins.csv", "Streak", "ClickHouse"], [&ours, &|| bench.clickhouse(&query)])
}

fn compare(titles: [&str; 3], sides: [Side<'_>; 2]) -> Result<()> {
    let mut best = [Cost { elapsed: f64::INFINITY, processor: f64::INFINITY }; 2];
    for _ in 0..ROUNDS {
        let results = [measure(sides[0])?, measure(sides[1])?];
        ensure!(
            results[0].0 == results[1].0,
            "{titles:?}: {} and {} matches",
            results[0].0,
            results[1].0
        );
        for (best, (_, cost)) in best.iter_mut().zip(results) {
            best.elapsed = best.elapsed.min(cost.elapsed);
            best.processor = best.processor.min(cost.processor);
        }
    }
    let [ours, theirs] = best;
    println!(
        "| {} | {:.2} s | {:.2} s | {:.2} | {:.2} |",
        titles.join(" | "),
        ours.elapsed,
        theirs.elapsed,
        theirs.elapsed / ours.elapsed,
        theirs.processor / ours.processor
    );
    Ok(())
}

/// A login at each of these milliseconds, by one of 100,000 users. One in ten fails.
fn write_events(path: &Path, times: impl Iterator<Item = u64>) -> Result<()> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(1));
    writeln!(file, "user,ip,status,millis,at")?;
    for time in times {
        let (user, [a, b, c]) = (random.u64(..100_000), [(); 3].map(|()| random.u8(..)));
        let status = if random.u8(..10) == 0 { "fail" } else { "success" };
        writeln!(
            file,
            "{user},10.{a}.{b}.{c},{status},{:.2},{}",
            random.f64() * 500.0,
            START + time
        )?;
    }
    Ok(file.flush()?)
}

fn measure(side: Side<'_>) -> Result<(u64, Cost)> {
    let (start, before) = (Instant::now(), usage()?.processor);
    let count = side()?;
    Ok((
        count,
        Cost { elapsed: start.elapsed().as_secs_f64(), processor: usage()?.processor - before },
    ))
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
