//! Checks the stories behind `cep explain` against the conformance cases and the real matcher.

use std::collections::BTreeMap;
use std::time::Duration;

use cep_dynamic::explain::{PathId, Story, Watch, What};
use cep_dynamic::{Builder, Output, PatternSet, Record, Value};
use serde::Deserialize;

const EVENT: &str = "event Ev { id: u32, t: i64, kind: str, v: i32, who: u8 }";

#[derive(Clone, Deserialize)]
struct Case {
    name: String,
    source: String,
    streams: Vec<Stream>,
}

#[derive(Clone, Deserialize)]
struct Stream {
    events: String,
    matches: Vec<String>,
    timeouts: Vec<String>,
}

fn cases() -> Vec<Case> {
    let read = |name| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/conformance");
        let text = std::fs::read_to_string(format!("{folder}/{name}.jsonl")).unwrap();
        Vec::from_iter(text.lines().map(|line| serde_json::from_str(line).unwrap()))
    };
    ["named", "random"].into_iter().flat_map(read).collect()
}

/// The case, and its streams on patterns that the corpus has no results for.
fn with_variations(case: Case) -> Vec<Case> {
    let sources = [
        case.source.clone(),
        case.source.replacen("time t;", "time t; unless v == 0 && t % 3 == 0; having v != 1;", 1),
        case.source.replacen(
            "time t;",
            "time t; window seen 4ms where v > 0 until v == 3; mute 3ms; having count(seen) != 2 || lag(v) == 1;",
            1,
        ),
        "pattern P on Ev { time t; within 9ms; skip to_next;
            begin all_of ( a+ greedy where kind == \"a\"; any_of ( b where kind == \"b\"; c where v > 1; ); d; );
            having distinct(a.v) != 2; }".to_owned(),
        format!("pattern P on Ev {{ time t; {} }}", NEWEST[case.source.len() % NEWEST.len()]),
format!("pattern P on Ev {{ time t; {} }}", PREFERRED[case.source.len() % PREFERRED.len()]),
    ];
    sources.map(|source| Case { source, ..case.clone() }).into()
}

fn load(source: &str, settings: Builder<PatternSet>) -> PatternSet {
    let mut set = PatternSet::with_settings(settings);
    set.add(&format!("{EVENT} {source}")).unwrap();
    set
}

fn watch(set: PatternSet) -> (Watch, String) {
    let name = set.patterns().next().unwrap().to_owned();
    (Watch::new(set, &name).unwrap(), name)
}

/// Reads `a3@10 b1@12`.
fn records(set: &PatternSet, stream: &str, mut who: impl FnMut() -> u8) -> Vec<Record> {
    let record = |(word, id): (&str, u32)| {
        let (value, time) = word[1..].split_once('@').unwrap();
        let [value, time] = [value, time].map(|it| it.parse::<i64>().unwrap().into());
        let values = [id.into(), time, word[..1].into(), value, who().into()];
        set.event_type("Ev").unwrap().record(values).unwrap()
    };
    stream.split_whitespace().zip(0..).map(record).collect()
}

fn show<'a>(events: impl Iterator<Item = (&'a str, &'a Record)>) -> String {
    let steps = events.map(|(stage, event)| format!("{stage}:{}", event.get("id").unwrap()));
    Vec::from_iter(steps).join(" ")
}

/// The story's matches, timeouts and dropped runs, sorted.
fn results(story: &Story) -> [Vec<String>; 3] {
    let path = |id: Option<PathId>| {
        let steps = story.steps(id.unwrap());
        show(steps.iter().map(|step| (&step.stage[..], &story.events[step.event.0])))
    };
    let mut found = [const { Vec::new() }; 3];
    for moment in &story.moments {
        for note in &moment.notes {
            match note.what {
                What::Match => found[0].push(path(note.path)),
                What::Timeout(_) => {
                    let time = moment.time.unwrap().as_millis();
                    found[1].push(format!("{} @{time}", path(note.path)));
                }
                What::Dropped(_) | What::Doubted(_) => found[2].push(path(note.path)),
                _ => {}
            }
        }
    }
    found.iter_mut().for_each(|list| list.sort());
    found
}

/// Each path ends once and does nothing afterwards, and each held match goes out or is dropped.
fn assert_is_whole(story: &Story, context: &str) {
    let (mut is_live, mut held, mut told) = (BTreeMap::new(), Vec::new(), Vec::new());
    for moment in &story.moments {
        if let Some(number) = moment.occasion.event() {
            told.push(number.0);
        }
        for note in &moment.notes {
            let is_release = matches!(
                note.what,
                What::Match
                    | What::Muted(_)
                    | What::Doubted(_)
                    | What::Skipped { was_held: true, .. }
                    | What::GivesWay { was_held: true, .. }
            ) && held.contains(&note.path);
            match &note.what {
                _ if is_release => held.retain(|&path| path != note.path),
                What::Takes(child) => assert_eq!(is_live.insert(*child, true), None, "{context}"),
                What::Held => held.push(note.path),
                What::Passes { why, .. }
                | What::Closes { why, .. }
                | What::Ends(why)
                | What::Refused(why)
                | What::Timeout(why) => {
                    assert!(!why.is_empty() && !why.ends_with(' '), "{context}: {note:?}");
                }
                _ => {}
            }
            if let Some(path) = note.path.filter(|_| !is_release) {
                assert_eq!(
                    is_live.insert(path, !note.is_ending),
                    Some(true),
                    "{context}: {note:?}"
                );
            }
        }
    }
    told.sort();
    assert_eq!(told, Vec::from_iter(0..story.events.len()), "{context}");
    assert!(held.is_empty() && !is_live.into_values().any(|it| it), "{context}: {story:#?}");
}

#[test]
fn stories_have_the_right_results_and_one_ending_for_each_run() {
    for case in cases() {
        for stream in &case.streams {
            let context = format!("{}: {}\n{}", case.name, case.source, stream.events);
            let (mut watch, name) = watch(load(&case.source, PatternSet::settings()));
            for record in records(watch.set(), &stream.events, || 0) {
                watch.push(record, |_| true, |_, _| {}).unwrap();
                let live = watch.set().stats(&name).unwrap().live_runs;
                assert_eq!(watch.live_runs() as u64, live, "{context}");
            }
            let story = watch.finish(|_| true, |_, _| {});
            let [matches, timeouts, _] = results(&story);
            assert_eq!((&matches, &timeouts), (&stream.matches, &stream.timeouts), "{context}");
            assert_is_whole(&story, &context);
        }
    }
}

/// Patterns that the corpus's streams are tried on too.
const PREFERRED: [&str; 2] = [
    "choose preferred; within 6ms; begin a+ consecutive; next b* consecutive where v > 0; next c where sum(a.v) % 2 == 0;",
    "choose preferred; skip past_last; until v == 3; begin a+ consecutive reluctant; next any_of ( b+ consecutive where v > 0; c?; ); having count(run) > 2;",
];
const NEWEST: [&str; 2] = [
    "choose newest; within 9ms; until v == 3; begin a{2,}; followed_by_any b where v > 0;",
    "choose newest; skip to_next; begin all_of ( a+ greedy where kind == \"a\"; b; ); not_next c where v == 0;",
];

/// A watched matcher puts no run off, so this also holds the two ways against each other.
#[test]
fn stories_under_choose_have_the_results_of_a_matcher_that_is_not_watched() {
    let mut matches = 0;
    for (case, body) in cases().into_iter().zip(PREFERRED.into_iter().chain(NEWEST).cycle()) {
        let (source, stream) =
            (format!("pattern P on Ev {{ time t; {body} }}"), &case.streams[0].events);
        let (mut set, mut expected) =
            (load(&source, PatternSet::settings()), [const { Vec::new() }; 3]);
        let mut sink = |_: &str, output: Output<'_>| match output {
            Output::Match(run) => expected[0].push(show(run.events())),
            Output::Timeout(run) => {
                expected[1].push(format!("{} @{}", show(run.events()), run.time().as_millis()))
            }
            other => panic!("{other:?}"),
        };
        for record in records(&set, stream, || 0) {
            set.push(record, &mut sink).unwrap();
        }
        set.finish(sink);
        expected.iter_mut().for_each(|list| list.sort());

        let (mut watch, _) = watch(load(&source, PatternSet::settings()));
        for record in records(watch.set(), stream, || 0) {
            watch.push(record, |_| true, |_, _| {}).unwrap();
        }
        let (story, context) = (watch.finish(|_| true, |_, _| {}), format!("{source}\n{stream}"));
        assert_eq!(results(&story), expected, "{context}");
        assert_is_whole(&story, &context);
        matches += expected[0].len();
    }
    assert!(matches > 500, "{matches}");
}

#[test]
fn stories_stay_true_among_other_keys_with_late_events_and_tight_limits() {
    let mut random = fastrand::Rng::with_seed(5);
    for case in cases().into_iter().flat_map(with_variations) {
        let source = case.source.replacen("time t;", "key who; time t;", 1);
        let stream = &case.streams[0].events;
        let settings = PatternSet::settings()
            .out_of_order(Duration::from_millis(random.u64(..3)))
            .max_runs(random.usize(1..12))
            .max_events(random.usize(1..12));
        let context = format!("{}: {source}\n{stream}\n{settings:?}", case.name);
        let (mut watch, _) = watch(load(&source, settings));
        let mut records = records(watch.set(), stream, || random.u8(..4) / 3);
        let last = records.len() - 1;
        records.swap(random.usize(..=last), random.usize(..=last));

        let mut expected = [const { Vec::new() }; 3];
        let mut sink = |_: &str, output: &Output<'_>| {
            let (list, run, suffix) = match output {
                Output::Match(run) => (0, run, String::new()),
                Output::Timeout(run) => (1, run, format!(" @{}", run.time().as_millis())),
                Output::Dropped(run, _) => (2, run, String::new()),
                _ => return,
            };
            if run.key().eq([Value::Int(0)]) {
                expected[list].push(show(run.events()) + &suffix);
            }
        };
        for record in records {
            let is_wanted = record.get("who") == Some(Value::Int(0));
            watch.push(record, |_| is_wanted, &mut sink).unwrap();
        }
        let story = watch.finish(|_| false, &mut sink);
        expected.iter_mut().for_each(|list| list.sort());
        assert_eq!(results(&story), expected, "{context}");
        assert_is_whole(&story, &context);
    }
}
