//! Turns each case of the conformance corpus into a `cep!` and a test.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use serde::Deserialize;

/// The corpus is spread over this many test programs, so that they compile side by side.
const PARTS: usize = 2;

#[derive(Deserialize)]
struct Case {
    name: String,
    source: String,
    streams: Vec<Stream>,
}

#[derive(Deserialize)]
struct Stream {
    events: String,
    matches: Vec<String>,
    timeouts: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    // For the manual's example of `include_cep!`.
    cep_dsl::build::Builder::new().path("manual/patterns").deny_warnings().compile();

    println!("cargo::rerun-if-changed=conformance");
    let corpus = fs::read_to_string("conformance/named.jsonl")?
        + &fs::read_to_string("conformance/random.jsonl")?;
    let (mut parts, mut total) = ([const { String::new() }; PARTS], 0);
    for (index, line) in corpus.lines().enumerate() {
        let Case { name, source, streams } = serde_json::from_str(line)?;
        let pattern = source.split_whitespace().nth(1).ok_or("a case has no pattern")?;
        let streams: Vec<_> =
            streams.iter().map(|it| (&it.events, &it.matches, &it.timeouts)).collect();
        let listed: Vec<_> =
            streams.iter().map(|(a, b, c)| format!("({a:?}, &{b:?}, &{c:?})")).collect();
        writeln!(
            parts[index % PARTS],
            "case! {{ {name} {pattern} [{}] {source} }}",
            listed.join(", ")
        )?;
        total += streams.len();
    }
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    for (number, part) in parts.iter().enumerate() {
        fs::write(out_dir.join(format!("conformance_{number}.rs")), part)?;
    }
    println!("cargo::rustc-env=CONFORMANCE_STREAMS={total}");
    Ok(())
}
