//! Times imported queries beside Flink SQL, on the same file and with the same rows, and on long streaks.
//!
//! `cargo bench -p cep-cli --bench imports` makes a million rows, and `-- 100000` fewer. Flink needs a JDK
//! and pip.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;

const ROUNDS: usize = 3;
const FLINK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/bench/flink/flink");

/// A name, and what follows the measures. Flink takes no greedy count at the end, and no alternatives.
const QUERIES: [(&str, &str); 3] = [
    (
        "a fall, then a rise",
        "AFTER MATCH SKIP TO LAST C PATTERN (A B+ C) \
         DEFINE B AS (LAST(B.price, 1) IS NULL AND B.price < A.price) OR B.price < LAST(B.price, 1), \
         C AS C.price > LAST(B.price)",
    ),
    (
        "a burst, in time",
        "AFTER MATCH SKIP TO NEXT ROW PATTERN (A B{2} C) WITHIN INTERVAL '3' SECOND \
         DEFINE A AS A.price >= 60, B AS B.price >= 60, C AS C.price < 30",
    ),
    (
        "a sum up to a limit",
        "AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+? C) \
         DEFINE A AS A.price < 10, B AS SUM(B.price) < 400, C AS C.price > 90",
    ),
];

const STREAKS: [(&str, &str); 5] = [
    (
        "`A B+ C`, with `PREV`",
        "PATTERN (A B+ C) DEFINE B AS price < PREV(price), C AS price > PREV(price)",
    ),
    (
        "`A+ B+ C`, which overlap",
        "PATTERN (A+ B+ C) DEFINE B AS price > 0, C AS price > PREV(price)",
    ),
    ("`(A \\| B)+ C`", "PATTERN ((A | B)+ C) DEFINE B AS price > 0, C AS price > PREV(price)"),
    ("`A B+? C`", "PATTERN (A B+? C) DEFINE C AS price > PREV(price)"),
    (
        "`A B+ C`, with `WITHIN`",
        "PATTERN (A B+ C) WITHIN INTERVAL '1' SECOND DEFINE B AS price > 0, C AS price > PREV(price)",
    ),
];

struct Bench(tempfile::TempDir);

impl Bench {
    fn output(&self, program: &str, arguments: &[&str]) -> Result<String> {
        let output = Command::new(program).args(arguments).current_dir(&self.0).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{program} {arguments:?} failed: {errors}");
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Writes `query.sql`, and imports it.
    fn prepare(&self, clauses: &str) -> Result<()> {
        let query = format!(
            "CREATE TABLE ticks (symbol BIGINT, id BIGINT, price BIGINT, ts TIMESTAMP(3),
                WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
            WITH ('connector' = 'filesystem', 'path' = '{}', 'format' = 'json');
            SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
                MEASURES FIRST(A.id) AS first_id, C.id AS last_id, C.price AS last_price
                ONE ROW PER MATCH {clauses})",
            self.0.path().join("ticks.jsonl").display()
        );
        fs::write(self.0.path().join("query.sql"), query)?;
        let pattern = self.output(env!("CARGO_BIN_EXE_cep"), &["import", "query.sql"])?;
        Ok(fs::write(self.0.path().join("query.cep"), pattern)?)
    }

    /// The sorted rows, and the least time in seconds.
    fn cep(&self) -> Result<(Vec<String>, f64)> {
        let (mut printed, mut best) = (String::new(), f64::INFINITY);
        for _ in 0..ROUNDS {
            let start = Instant::now();
            printed =
                self.output(env!("CARGO_BIN_EXE_cep"), &["run", "query.cep", "ticks.jsonl"])?;
            best = best.min(start.elapsed().as_secs_f64());
        }
        let mut rows = Vec::new();
        for line in printed.lines() {
            let found: Value = serde_json::from_str(line)?;
            let [a, b, c] = ["first_id", "last_id", "last_price"].map(|name| &found["emit"][name]);
            rows.push(format!("{},{a},{b},{c}", found["key"]));
        }
        rows.sort();
        Ok((rows, best))
    }

    fn flink(&self) -> Result<(Vec<String>, f64)> {
        let printed = self.output("bash", &[FLINK, "Sql", "query.sql", "rows.csv"])?;
        let seconds = printed.lines().last().unwrap_or_default().parse()?;
        let rows = fs::read_to_string(self.0.path().join("rows.csv"))?;
        let mut rows = Vec::from_iter(rows.lines().map(str::to_owned));
        rows.sort();
        Ok((rows, seconds))
    }
}

fn main() -> Result<()> {
    let rows = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000_000);
    let bench = Bench(tempfile::tempdir()?);
    let ticks = bench.0.path().join("ticks.jsonl");

    println!("| pattern | the streak | 100,000 rows | 1,000,000 rows | ratio |");
    println!("| --- | --- | --: | --: | --: |");
    for (name, clauses) in STREAKS {
        bench.prepare(clauses)?;
        for (ending, last_price, matches) in [("matches", 50, 1), ("fails", 1, 0)] {
            let mut seconds = Vec::new();
            for length in [100_000, 1_000_000] {
                write_ticks(&ticks, (1..length).rev().chain([last_price]).map(|price| (0, price)))?;
                let (found, best) = bench.cep()?;
                ensure!(found.len() == matches, "{name}: {} matches", found.len());
                seconds.push(best);
            }
            let (short, long) = (seconds[0], seconds[1]);
            println!("| {name} | {ending} | {short:.2} s | {long:.2} s | {:.1} |", long / short);
        }
    }

    let mut random = fastrand::Rng::with_seed(1);
    write_ticks(&ticks, (0..rows).map(|_| (random.u64(..1_000), random.u64(..100))))?;
    println!("\n| query | matches | `cep run` | Flink SQL | times as fast |");
    println!("| --- | --: | --: | --: | --: |");
    for (name, clauses) in QUERIES {
        bench.prepare(clauses)?;
        let [(found, ours), (expected, theirs)] = [bench.cep()?, bench.flink()?];
        let counts = [found.len(), expected.len()];
        let difference = found.iter().zip(&expected).find(|(one, other)| one != other);
        ensure!(found == expected, "{name}: {counts:?} rows, which first differ in {difference:?}");
        println!("| {name} | {} | {ours:.2} s | {theirs:.1} s | {:.1} |", counts[0], theirs / ours);
    }
    Ok(())
}

/// A symbol and its price for each millisecond.
fn write_ticks(path: &Path, ticks: impl Iterator<Item = (u64, u64)>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for ((symbol, price), id) in ticks.zip(0..) {
        let time = jiff::Timestamp::from_millisecond(1_700_000_000_000 + id)?.strftime("%F %T%.3f");
        writeln!(file, r#"{{"symbol":{symbol},"id":{id},"price":{price},"ts":"{time}"}}"#)?;
    }
    Ok(file.flush()?)
}
