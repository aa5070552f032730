//! The product against a naive matcher that follows the manual, on seeded random patterns and streams.
//!
//! To try other patterns, set `NAIVE_SEED` to the first seed. `NAIVE_PATTERNS` is how many of each
//! family the interpreter gets.

mod compare;
mod coverage;
mod generated;
mod interpreter;
mod outputs;
mod patterns;
mod product;
mod rules;
mod script;

use std::{env, thread};

use fastrand::Rng;

use coverage::{
    Coverage, JOIN_OPERATORS, LOOP_OPERATORS, MIXED_OPERATORS, OPERATORS, PREFERRED_OPERATORS,
    SUBSET_OPERATORS,
};
use generated::{COMPILED, Compiled};
use interpreter::Interpreter;
use outputs::Outputs;
use patterns::Family;
use script::{Script, Setup};

/// Of the checker's refusals, those that the generator does not steer clear of.
const REFUSED_SHAPES: [&str; 3] =
    ["twice at once", "does not say for how long", "would discard a match"];

/// The patterns' `extern fn`.
fn halve(number: i64) -> i64 {
    number / 2
}

#[test]
fn the_interpreter_follows_the_rules() {
    interpret(Family::General, 2_000, 3, &OPERATORS);
}

#[test]
fn the_interpreter_follows_the_rules_of_loops() {
    interpret(Family::Loops, 500, 1, &LOOP_OPERATORS);
}

#[test]
fn the_interpreter_follows_the_rules_of_joins() {
    interpret(Family::Joins, 200, 1, &JOIN_OPERATORS);
}

#[test]
fn the_interpreter_follows_the_rules_of_windows_keys_and_mutes() {
    interpret(Family::Mixed, 400, 2, &MIXED_OPERATORS);
}

#[test]
fn the_interpreter_follows_the_rules_of_windows_keys_and_mutes_on_long_streams() {
    interpret(Family::LongMixed, 160, 1, &MIXED_OPERATORS);
}

#[test]
fn the_interpreter_follows_the_rules_of_subsets() {
    interpret(Family::Subsets, 300, 1, &SUBSET_OPERATORS);
}

#[test]
fn the_interpreter_keeps_the_newest_runs() {
    interpret(Family::Newest, 300, 1, &SUBSET_OPERATORS);
}

#[test]
fn the_interpreter_finds_the_preferred_matches() {
    interpret(Family::Preferred, 200, 1, &PREFERRED_OPERATORS);
}

#[test]
fn the_interpreter_puts_off_runs_without_a_trace() {
    interpret(Family::Streaks, 200, 1, &["within", "reluctant", "having", "past_last", "to_last"]);
}

fn interpret(family: Family, count: u32, scripts: u32, operators: &[&'static str]) {
    let first: u64 = env!("NAIVE_SEED").parse().unwrap();
    let count = env::var("NAIVE_PATTERNS").map_or(count, |count| count.parse().unwrap());
    let (mut interpreter, mut coverage) = (Interpreter::new(), Coverage::of(operators));
    for seed in first..first + u64::from(count) {
        let (pattern, mut rng) = (family.pattern(seed), Rng::with_seed(!seed));
        let setup = Setup::random(family, &pattern, &mut rng);
        match interpreter.load(&pattern, setup) {
            Ok((ways, mut product)) => {
                let scripts =
                    (0..scripts).map(|_| Script::random(family, &pattern, setup, &mut rng));
                let checked = scripts.filter_map(|script| {
                    let mut check =
                        |&way| compare::check(&pattern, script.clone(), &mut |it| product(way, it));
                    ways.iter().map(&mut check).reduce(|first, _| first)
                });
                coverage.add(&pattern, &Vec::from_iter(checked));
            }
            Err(refusal) => {
                for error in refusal.to_string().lines().filter(|line| line.starts_with("error")) {
                    let is_due = REFUSED_SHAPES.iter().any(|shape| error.contains(shape))
                        || (pattern.careless && error.contains("may be absent"));
                    assert!(is_due, "{pattern}{refusal}");
                }
            }
        }
    }
    assert!(coverage.patterns > count * 2 / 3, "{coverage:#?}");
    coverage.assert_lively(family, count / 100);
}

#[test]
fn generated_code_follows_the_rules_on_pooled_storage() {
    run_generated(|compiled| compiled.pooled);
}

#[test]
fn generated_code_follows_the_rules_on_fixed_storage() {
    // An unoptimised build copies the large matchers about on the stack.
    let roomy = thread::Builder::new().stack_size(64 << 20);
    roomy.spawn(|| run_generated(|compiled| Some(compiled.fixed))).unwrap().join().unwrap();
}

type Storage = fn(&Compiled) -> Option<fn(&Script) -> Outputs>;

fn run_generated(storage: Storage) {
    let general = ["any_of", "all_of", "unless", "having", "distinct(", " in s", "(if "];
    run_family(Family::General, 50, &general, storage);
    run_family(Family::Loops, 6, &["having", "greedy", "consecutive", "gap", "past_last"], storage);
    run_family(Family::Joins, 6, &[" followed_by ", "not_followed_by"], storage);
    let mixed = ["window", "lag(", "mute", " by ", "collect(", "times", "emit on timeout"];
    run_family(Family::Mixed, 20, &mixed, storage);
    run_family(Family::LongMixed, 6, &mixed, storage);
    run_family(Family::Subsets, 20, &["subset", "run.", "\n    until "], storage);
    run_family(Family::Newest, 10, &["_of (", "followed_by"], storage);
    run_family(Family::Preferred, 6, &["_of (", "reluctant", "having", "past_last"], storage);
    run_family(Family::Streaks, 6, &["within", "count(s"], storage);
}

fn run_family(family: Family, scripts: u32, operators: &[&'static str], storage: Storage) {
    let mut coverage = Coverage::of(operators);
    for compiled in COMPILED.iter().filter(|it| it.family == family) {
        let Some(mut product) = storage(compiled) else { return };
        let (pattern, mut rng) = (family.pattern(compiled.seed), Rng::with_seed(!compiled.seed));
        let checked = (0..scripts).map(|_| {
            let setup = Setup::random(family, &pattern, &mut rng);
            let script = Script::random(family, &pattern, setup, &mut rng);
            compare::check(&pattern, script, &mut product)
        });
        coverage.add(&pattern, &Vec::from_iter(checked));
    }
    coverage.assert_lively(family, if family.has_tables() { 1 } else { 2 });
}
