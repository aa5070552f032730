//! Writes the patterns that tests compile: the conformance corpus, imported rules, and random ones for
//! `tests/naive`.

#[path = "tests/imports/sample.rs"]
mod imports;
#[path = "tests/naive/patterns/mod.rs"]
#[allow(dead_code, reason = "only the naive matcher reads all of a tree")]
mod patterns;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

use patterns::Family;
use patterns::tree::Pattern;

/// The corpus is spread over this many test programs, so that they compile side by side.
const PARTS: usize = 2;

const RANDOM_PATTERNS: [(Family, usize); 9] = [
    (Family::General, 40),
    (Family::Loops, 18),
    (Family::Joins, 7),
    (Family::Mixed, 14),
    (Family::LongMixed, 14),
    (Family::Subsets, 6),
    (Family::Newest, 6),
    (Family::Preferred, 10),
    (Family::Streaks, 4),
];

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

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    write_conformance_cases(&out_dir)?;
    imports::write(&out_dir)?;
    write_random_patterns(&out_dir)
}

/// Turns each case into a `cep!` and a test.
fn write_conformance_cases(out_dir: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=conformance");
    let named = fs::read_to_string("conformance/named.jsonl")?;
    let random = fs::read_to_string("conformance/random.jsonl")?;
    let check_random = if cfg!(feature = "every-storage") { "check_on_both" } else { "check" };
    let cases = (named.lines().map(|line| ("check_on_both", line)))
        .chain(random.lines().map(|line| (check_random, line)));
    let (mut parts, mut total) = ([const { String::new() }; PARTS], 0);
    for (index, (check, line)) in cases.enumerate() {
        let Case { name, source, streams } = serde_json::from_str(line)?;
        let pattern = source.split_whitespace().nth(1).ok_or("a case has no pattern")?;
        let streams: Vec<_> =
            streams.iter().map(|it| (&it.events, &it.matches, &it.timeouts)).collect();
        let listed: Vec<_> =
            streams.iter().map(|(a, b, c)| format!("({a:?}, &{b:?}, &{c:?})")).collect();
        writeln!(
            parts[index % PARTS],
            "case! {{ {check} {name} {pattern} [{}] {source} }}",
            listed.join(", ")
        )?;
        total += streams.len();
    }
    for (number, part) in parts.iter().enumerate() {
        fs::write(out_dir.join(format!("conformance_{number}.rs")), part)?;
    }
    println!("cargo::rustc-env=CONFORMANCE_STREAMS={total}");
    Ok(())
}

/// Writes the first patterns that the checker accepts, and a list of them with their seeds.
fn write_random_patterns(out_dir: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=NAIVE_SEED");
    let first: u64 = env::var("NAIVE_SEED").map_or(Ok(0), |seed| seed.parse())?;
    let (mut text, mut list) = (patterns::DECLARATIONS.to_owned(), String::new());
    for (family, count) in RANDOM_PATTERNS {
        let drawn = (first..first + 1_000).map(|seed| (seed, family.pattern(seed)));
        let accepted = drawn.filter(|(_, it)| {
            cep_dsl::internal::compile(&format!("{}{it}", patterns::DECLARATIONS)).program.is_some()
        });
        for (seed, pattern) in accepted.take(count) {
            write!(text, "{pattern}")?;
            writeln!(list, "{family:?} {seed} {} {},", pattern.name, members(&pattern))?;
        }
    }
    let code = format!("cep_runtime::cep! {{ {text} }}\ncompiled! {{ {list} }}\n");
    fs::write(out_dir.join("naive.rs"), code)?;
    println!("cargo::rustc-env=NAIVE_SEED={first}");
    Ok(())
}

/// The names of what the pattern's generated types have, as `compiled!` takes them.
fn members(pattern: &Pattern) -> String {
    let text = pattern.to_string();
    let name_if = |has: bool, name: &str| if has { name.to_owned() } else { String::new() };
    let fields = |count| String::from_iter((0..count).map(|at| format!("e{at} ")));
    let lists = [
        name_if(pattern.has_pause(), "PAUSE"),
        name_if(pattern.has_times(), "TIMES"),
        name_if(text.contains(" in names"), "names_mut"),
        name_if(text.contains("quotas["), "quotas_mut"),
        fields(pattern.emit.len()),
        fields(pattern.timeout_emit.len()),
    ];
    lists.map(|list| format!("[{list}]")).join(" ")
}
