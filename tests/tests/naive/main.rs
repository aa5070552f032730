//! The product against a naive matcher that follows the manual, on seeded random patterns and streams.
//!
//! To try other patterns, set `NAIVE_SEED` to the first seed. `NAIVE_PATTERNS` is how many the interpreter
//! gets.

mod compare;
mod coverage;
mod generated;
mod interpreter;
mod patterns;
mod rules;
mod script;

use std::{env, thread};

use fastrand::Rng;

use coverage::{Coverage, OPERATORS};
use generated::{COMPILED, Compiled};
use interpreter::Interpreter;
use script::{Outputs, Script, random_pause};

/// Of the checker's refusals, those that the generator does not steer clear of.
const REFUSED_SHAPES: [&str; 3] =
    ["twice at once", "does not say for how long", "would discard a match"];

/// The patterns' `extern fn`.
fn halve(number: i64) -> i64 {
    number / 2
}

#[test]
fn the_interpreter_follows_the_rules() {
    let first: u64 = env!("NAIVE_SEED").parse().unwrap();
    let count = env::var("NAIVE_PATTERNS").map_or(2_000, |count| count.parse().unwrap());
    let middle = first + count / 2;
    thread::scope(|scope| {
        scope.spawn(|| interpret(first..middle));
        interpret(middle..first + count);
    });
}

fn interpret(seeds: std::ops::Range<u64>) {
    const SCRIPTS: u32 = 3;
    let (mut interpreter, mut coverage) = (Interpreter::new(), Coverage::default());
    let drawn = seeds.clone().count() as u32;
    for seed in seeds {
        let (pattern, mut rng) = (patterns::random(seed), Rng::with_seed(!seed));
        let pause = random_pause(&pattern, &mut rng);
        match interpreter.load(&pattern, pause) {
            Ok(mut product) => {
                let scripts = (0..SCRIPTS).map(|_| Script::random(&pattern, pause, &mut rng));
                let outputs = scripts.filter_map(|it| compare::check(&pattern, &it, &mut product));
                coverage.add(&pattern, &Vec::from_iter(outputs));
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
    assert!(coverage.patterns > drawn * 2 / 3, "{coverage:#?}");
    coverage.assert_lively(SCRIPTS);
    coverage.assert_used(&OPERATORS, drawn / 100);
}

#[test]
fn generated_code_follows_the_rules_on_pooled_storage() {
    run_generated(|compiled| compiled.pooled);
}

#[test]
fn generated_code_follows_the_rules_on_fixed_storage() {
    // An unoptimised build copies the large matchers about on the stack.
    let roomy = thread::Builder::new().stack_size(64 << 20);
    roomy.spawn(|| run_generated(|compiled| compiled.fixed)).unwrap().join().unwrap();
}

fn run_generated(storage: fn(&Compiled) -> fn(&Script) -> Outputs) {
    const SCRIPTS: u32 = 50;
    let mut coverage = Coverage::default();
    for compiled in COMPILED {
        let (pattern, mut rng) = (patterns::random(compiled.seed), Rng::with_seed(!compiled.seed));
        let outputs = (0..SCRIPTS).filter_map(|_| {
            let script = Script::random(&pattern, random_pause(&pattern, &mut rng), &mut rng);
            compare::check(&pattern, &script, &mut storage(compiled))
        });
        coverage.add(&pattern, &Vec::from_iter(outputs));
    }
    coverage.assert_lively(SCRIPTS);
    coverage
        .assert_used(&["any_of", "all_of", "unless", "having", "distinct(", " in s", "(if "], 2);
}
