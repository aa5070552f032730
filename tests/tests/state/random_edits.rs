//! Random edits of random patterns, held to what the new pattern allows.
//!
//! A carried run may have passed over an event that the new pattern would have taken. So the yardstick is
//! the new pattern in a loose form, which may pass over any event, run on the whole stream.

use std::collections::BTreeSet;

use cep_dynamic::{Output, PatternSet, SnapshotError, Stats};
use fastrand::Rng;

const EVENT: &str = "event Ev { id: u32, key: str, kind: char, v: i32, t: i64 }";

type Event = (u32, &'static str, char, i32, i64);

/// `shape` decides what no carried edit changes, and `edit` the rest.
struct Dice {
    shape: Rng,
    edit: Rng,
    /// Which of the choices of `edit` come from `other`.
    edited: u64,
    other: Rng,
}

impl Dice {
    fn fixed(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.shape.usize(..choices.len())]
    }

    fn knob(&mut self, choices: &[&'static str]) -> &'static str {
        let [own, other] = [&mut self.edit, &mut self.other].map(|it| it.usize(..choices.len()));
        self.edited = self.edited.rotate_right(1);
        choices[if self.edited & 1 == 1 { other } else { own }]
    }

    /// The pattern, and its loose form.
    fn pattern(mut self) -> [String; 2] {
        const TESTS: &[&str] =
            &["", "", " && v > 0", " && v > 1", " && v != 2", " && v in [0, 1, 3]"];
        const COUNTS: &[&str] =
            &["{2}", "{3}", "{4}", "{5}", "+", "{2,}", "{4,}", "{1,3}", "{2,4}", "{3,6}"];
        let skip = self.fixed(&["", "", "skip past_last;", "skip to_next;"]);
        let window = match self.fixed(&["", "", "window"]) {
            "" => [String::new(), String::new()],
            _ => [
                format!("window w {} where true{};", self.knob(&["6ms", "12ms"]), self.knob(TESTS)),
                self.knob(&["", " && count(w) > 1", " && count(w) > 2", " && count(w) < 3"]).into(),
            ],
        };
        let unless =
            self.knob(&["", "unless kind == 'n' && v == 0;", "unless kind == 'n' && v < 2;"]);
        let head = format!(
            "key key; time t; within {}; {unless} {}",
            self.knob(&["9ms", "14ms", "25ms"]),
            window[0]
        );
        let first = format!(
            "begin s{} ~ where kind == 's'{};",
            self.knob(&["", "", "{2}"]),
            self.knob(TESTS)
        );
        let first = match self.fixed(&["", "followed_by", "next"]) {
            "" => "begin".to_owned(),
            link => format!("{first} {link}"),
        };
        let repeat = self.fixed(&["~", "~", "consecutive"]);
        let (greedy, gap) =
            (self.fixed(&["", "", "greedy"]), self.knob(&["", "", "gap 3ms", "gap 5ms"]));
        let rising = self.knob(&["", "", "", " && v >= (last(a.v) ?? 0)"]);
        let (count, test) = (self.knob(COUNTS), self.knob(TESTS));
        let looped = format!(
            "a{count} {repeat} {greedy} {gap} where kind == 'a'{test}{rising}{};",
            window[1]
        );
        let negation =
            format!("n where kind == 'n'{};", self.knob(&["", " && v > 1", " && v > 2"]));
        let negation = match self.fixed(&["", "", "not_followed_by", "not_next"]) {
            "" => String::new(),
            link => format!("{link} {negation}"),
        };
        let (timer, test) = (self.knob(&["", "within 3ms", "within 6ms"]), self.knob(TESTS));
        let last = format!("b{} {timer} where kind == 'b'{test};", self.fixed(&["", "", "?"]));
        let last = format!("{last} {}", self.fixed(&["", "", "followed_by c where kind == 's';"]));
        let last = match self.fixed(&["", "followed_by", "followed_by", "next"]) {
            "" => String::new(),
            link => format!("{link} {last}"),
        };
        let having = self.knob(&["", "", "having sum(a.v) > 3;", "having sum(a.v) > 5;"]);
        let stages = format!("{first} {looped} {negation} {last} {having}");
        let loose = stages.replace(" followed_by ", " followed_by_any ").replace("greedy", "");
        let loose = loose.replace("s ~", "s").replace('~', "combinations");
        [format!("{skip} {}", stages.replace('~', "")), loose]
            .map(|body| format!("{EVENT} pattern P on Ev {{ {head} {body} }}"))
    }
}

fn set(text: &str, plan: usize) -> Option<PatternSet> {
    let mut set = PatternSet::new();
    set.add(text).ok()?;
    set.__use_plan(plan);
    Some(set)
}

/// Gives the matches, each as its stages and ids.
fn feed(set: &mut PatternSet, events: &[Event], ends: bool) -> BTreeSet<Vec<String>> {
    let (ty, mut matches) = (set.event_type("Ev").unwrap(), BTreeSet::new());
    let mut sink = |_: &str, output: Output<'_>| {
        if let Output::Match(run) = output {
            let taken = run.events().map(|(stage, it)| format!("{stage}{}", it.get("id").unwrap()));
            assert!(matches.insert(taken.collect()), "no match comes twice");
        }
    };
    for &(id, key, kind, v, t) in events {
        let record = ty.record([id.into(), key.into(), kind.into(), v.into(), t.into()]);
        set.push(record.unwrap(), &mut sink).unwrap();
        set.__check_invariants();
    }
    if ends {
        set.finish(&mut sink);
    }
    matches
}

#[derive(Debug, Default)]
struct Tally {
    refused: u64,
    carried: u64,
    abandoned: u64,
    /// Matches that began before the edit.
    spanning: usize,
}

fn check(seed: u64, tally: &mut Tally) -> Option<()> {
    let rng = &mut Rng::with_seed(seed);
    let (shape, edit, other) = (rng.fork(), rng.fork(), rng.fork());
    let dice =
        |edited| Dice { shape: shape.clone(), edit: edit.clone(), other: other.clone(), edited };
    let ([old, _], [new, loose]) = (dice(0).pattern(), dice(rng.u64(..) & rng.u64(..)).pattern());
    let mut t = 0;
    let events = Vec::from_iter((0..36).map(|id| {
        t += rng.i64(0..3) * rng.i64(0..2);
        let kind = *rng.choice(b"aaaaaaassbbn").unwrap() as char;
        (id, ["x", "x", "y"][rng.usize(..3)], kind, rng.i32(0..4), t)
    }));
    let (before, after) = events.split_at(rng.usize(10..26));
    let allowed = feed(&mut set(&loose, 0)?, &events, true);
    let context = format!("seed {seed}\n{old}\n{new}\n{before:?}\n{after:?}");

    let mut outcomes = Vec::new();
    for (from, to) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let (mut saved, mut restored) = (set(&old, from)?, set(&new, to)?);
        let earlier = feed(&mut saved, before, false);
        match restored.restore(&saved.snapshot().unwrap()) {
            Err(SnapshotError::Edited { .. }) => {
                tally.refused += 1;
                return None;
            }
            outcome => outcome.unwrap_or_else(|error| panic!("{error}: {from} {to} {context}")),
        }
        restored.__check_invariants();
        let [was, is]: [Stats; 2] = [&saved, &restored].map(|it| it.stats("P").unwrap());
        if !new.contains("skip") {
            assert_eq!(was.live_runs, is.live_runs + is.abandoned, "{from} {to} {context}");
        }
        restored.restore(&restored.snapshot().unwrap()).expect(&context);
        let matches = feed(&mut restored, after, true);
        assert_eq!(matches.difference(&allowed).next(), None, "{from} {to} {context}");
        assert!(matches.is_disjoint(&earlier), "{from} {to} {context}");
        tally.carried += is.live_runs;
        tally.abandoned += is.abandoned;
        let is_spanning = |it: &&Vec<String>| it[0][1..].parse::<usize>().unwrap() < before.len();
        tally.spanning += matches.iter().filter(is_spanning).count();
        outcomes.push(matches);
    }
    // What shares a loop cannot try a held match on a new `having`, nor take runs that differ in it.
    if ![&old, &new].iter().any(|it| it.contains("last(") || it.contains("having")) {
        assert!(outcomes.iter().all(|it| *it == outcomes[0]), "{outcomes:?} {context}");
    }
    Some(())
}

#[test]
fn a_carried_run_matches_only_as_the_new_pattern_allows() {
    let cases = std::env::var("EDIT_CASES").map_or(300, |it| it.parse().unwrap());
    let mut tally = Tally::default();
    for seed in 0..cases {
        check(seed, &mut tally);
    }
    let Tally { refused, carried, abandoned, spanning } = tally;
    assert!(refused > 20 && carried > abandoned && abandoned > 100 && spanning > 100, "{tally:?}");
}
