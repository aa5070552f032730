//! What many rules cost, if each event concerns one of them.

#[cfg(feature = "peers")]
mod rsigma;
mod texts;

use cep_bench::by_hand::many_rules;
use cep_bench::drive::{Rate, Tally, interpret};
use cep_bench::stream::{Ev, events};
use cep_dynamic::PatternSet;
use cep_runtime::{Matcher, Timestamp};
use clap::Parser;

include!(concat!(env!("OUT_DIR"), "/many.rs"));

#[derive(Parser)]
struct Arguments {
    /// Measures only `loaded` or `generated` rules
    only: Option<String>,
    #[arg(long, default_value_t = 7)]
    rounds: usize,
}

fn main() {
    let Arguments { only, rounds } = Arguments::parse();
    println!("| rules | one side | the other | ratio |\n| --- | --: | --: | --: |");
    let compare = |title: &str, one: &dyn Fn() -> Rate, other: &dyn Fn() -> Rate| {
        let mut best = [Rate::default(); 2];
        for _ in 0..rounds {
            best[0].keep_best(one());
            best[1].keep_best(other());
        }
        let [one, other] = best.map(|rate| 1e9 / rate.0);
        println!("| {title} | {one:.1} ns | {other:.1} ns | {:.2} |", other / one);
    };
    if only.as_ref().is_none_or(|it| it == "loaded") {
        let few = stream(10);
        for (many, shown) in [(1_000, "1,000"), (10_000, "10,000")] {
            let title = format!("loaded: 10 and {shown}, on events that concern");
            let spread = stream(many);
            compare(&format!("{title} the same ten"), &|| loaded(10, &few), &|| loaded(many, &few));
            compare(&format!("{title} all in turn"), &|| loaded(10, &few), &|| {
                loaded(many, &spread)
            });
        }
    }
    if only.as_ref().is_none_or(|it| it == "generated") {
        let stream = stream(texts::GENERATED);
        let right = many_rules(&stream, texts::GENERATED);
        let by_hand = || Rate::of(stream.len(), || many_rules(&stream, texts::GENERATED)).0;
        let checked = |run: fn(&[Ev]) -> Tally| {
            let (rate, tally) = Rate::of(stream.len(), || run(&stream));
            assert_eq!(tally.without_timeouts(), right, "generated code is wrong");
            rate
        };
        compare("40: a loop by hand, and a `ruleset`", &by_hand, &|| checked(generated));
        compare("40: a `ruleset`, and a matcher for each", &|| checked(generated), &|| {
            checked(one_by_one)
        });
    }
    #[cfg(feature = "peers")]
    if only.is_none() {
        let stream = rsigma::in_whole_seconds(stream(100));
        let ours = || {
            Rate::of(stream.len(), {
                let mut set = load(100, texts::threshold);
                let stream = &stream;
                move || interpret(&mut set, stream)
            })
        };
        let matches = ours().1.matches;
        compare("100 thresholds: loaded, and rsigma", &|| ours().0, &|| {
            rsigma::rate(100, &stream, matches)
        });
    }
}

/// A million events, each for one of so many rules. The keys of all rules come to 10,000, and each has
/// five events in 10 s. So the matches and the state are much the same however many rules there are.
fn stream(rules: usize) -> Vec<Ev> {
    let mut rng = fastrand::Rng::with_seed(1);
    let for_one_rule = |event: Ev| Ev { v: rng.i32(0..rules as i32), t: event.t / 5, ..event };
    events(1_000_000, 10_000 / rules as u64, &[('a', 50), ('b', 50)])
        .into_iter()
        .map(for_one_rule)
        .collect()
}

fn load(rules: usize, rule: fn(usize) -> String) -> PatternSet {
    let mut set = PatternSet::new();
    for text in [texts::EVENT.to_owned()].into_iter().chain((0..rules).map(rule)) {
        set.add(&text).expect("the rule compiles");
    }
    set
}

fn loaded(rules: usize, events: &[Ev]) -> Rate {
    let mut set = load(rules, texts::mixed);
    // This builds the index, which is a part of loading.
    set.advance_to(Timestamp::from_millis(0), |_, _| {});
    let (rate, tally) = Rate::of(events.len(), || interpret(&mut set, events));
    assert_eq!(tally.without_timeouts(), many_rules(events, rules), "the interpreter is wrong");
    rate
}

#[inline(never)]
fn generated(events: &[Ev]) -> Tally {
    let (mut matcher, mut tally) = (Matcher::<Many>::new(), Tally::default());
    events.iter().for_each(|&event| matcher.push(event, |output| count(&mut tally, output)));
    matcher.finish(|output| count(&mut tally, output));
    tally
}
