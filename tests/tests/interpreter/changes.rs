//! Adding, replacing and removing patterns while a stream runs.

use std::time::Duration;

use cep_dynamic::{Output, PatternSet, Run, Timestamp, Value};

const EVENT: &str = "event Ev { kind: char, t: i64 }";
const NOTHING: [&str; 0] = [];

/// An `a` and then a `second`, within 100 ms.
fn pair(name: &str, second: char, settings: &str) -> String {
    format!(
        "pattern {name} on Ev {{ time t; within 100ms; {settings} begin a where kind == 'a'; followed_by b where kind == '{second}'; }}"
    )
}

fn set_of(texts: &[&str]) -> PatternSet {
    let mut set = PatternSet::new();
    for text in [EVENT].iter().chain(texts) {
        set.add(text).unwrap();
    }
    set
}

fn outputs<T>(call: impl FnOnce(&mut dyn FnMut(&str, Output<'_>)) -> T) -> Vec<String> {
    let mut outputs = Vec::new();
    let times = |run: Run<'_>| {
        String::from_iter(run.events().map(|(_, it)| format!(" {}", it.get("t").unwrap())))
    };
    call(&mut |pattern, output| {
        outputs.push(match output {
            Output::Match(run) => format!("{pattern} match{}", times(run)),
            Output::Timeout(run) => format!("{pattern} timeout{}", times(run)),
            Output::Abandoned(run) => format!("{pattern} abandoned{}", times(run)),
            Output::Rejected(..) => format!("{pattern} rejected"),
            Output::Late(_) => format!("{pattern} late"),
            other => unreachable!("{other:?}"),
        });
    });
    outputs
}

/// Pushes `a0 b12`.
fn push(set: &mut PatternSet, stream: &str) -> Vec<String> {
    let ty = set.event_type("Ev").unwrap();
    let record = |word: &str| {
        ty.record([word.chars().next().into(), word[1..].parse::<i64>().ok().into()]).unwrap()
    };
    outputs(|sink| stream.split(' ').for_each(|word| set.push(record(word), &mut *sink).unwrap()))
}

#[test]
fn a_new_pattern_leaves_the_others_their_runs() {
    let mut set = set_of(&[&pair("One", 'b', "")]);
    push(&mut set, "a0");
    set.add(&pair("Two", 'b', "")).unwrap();
    assert_eq!(push(&mut set, "a1 b2"), ["One match 0 2", "One match 1 2", "Two match 1 2"]);
}

#[test]
fn loading_a_file_again_changes_only_what_has_changed() {
    let file = |second, comment| {
        format!("{EVENT} {} /* {comment} */ {}", pair("One", second, ""), pair("Two", 'b', ""))
    };
    let mut set = set_of(&[&file('b', "old")]);
    push(&mut set, "a0");
    assert_eq!(outputs(|sink| set.replace(&file('c', "new"), sink).unwrap()), NOTHING);
    assert_eq!(push(&mut set, "b2 c3"), ["Two match 0 2", "One match 0 3"]);
    assert_eq!(Vec::from_iter(set.patterns()), ["One", "Two"]);
}

#[test]
fn an_edit_that_could_be_wrong_is_refused_until_the_pattern_starts_anew() {
    let mut set = set_of(&[&pair("One", 'b', ""), &pair("Two", 'b', "")]);
    push(&mut set, "a0");
    let text = pair("Two", 'c', "") + &pair("One", 'b', "unless kind == 'x';");
    assert_eq!(
        set.replace(&text, |_, _| panic!("nothing happens")).unwrap_err().to_string(),
        "the runs of `One` cannot be carried over its edit: `unless` is new\nhelp: `replace_anew` starts `One` anew"
    );
    assert!(
        set.replace_anew(&text, &["Three"], |_, _| {})
            .unwrap_err()
            .to_string()
            .contains("unknown pattern `Three`")
    );
    assert_eq!(
        outputs(|sink| set.replace_anew(&text, &["One"], sink).unwrap()),
        ["One abandoned 0"]
    );
    assert_eq!(push(&mut set, "b1 c2"), ["Two match 0 2"]);
}

fn windowed(name: &str, length: &str, test: &str) -> String {
    format!(
        "pattern W on Ev {{ time t; window {name} {length} where kind == 'a'; begin b where kind == 'b' && {test}; }}"
    )
}

#[test]
fn a_renamed_window_keeps_its_events() {
    let mut set = set_of(&[&windowed("old", "1s", "count(old) == 2")]);
    push(&mut set, "a0 a1");
    set.replace(&windowed("new", "1s", "count(new) == 2"), |_, _| {}).unwrap();
    assert_eq!(push(&mut set, "b2"), ["W match 2"]);
}

#[test]
fn a_window_is_not_lengthened_under_what_a_lacking_event_would_change() {
    for test in ["(avg(w.t) ?? 0.0) > 5.0", "(first(w.t) ?? 0) > 5", "(last(w.t) ?? 0) < 5"] {
        let mut set = set_of(&[&windowed("w", "1s", test)]);
        push(&mut set, "a0");
        let error = set.replace(&windowed("w", "2s", test), |_, _| {}).unwrap_err().to_string();
        assert!(error.contains("the window `w` is longer"), "{test}: {error}");
    }
}

#[test]
fn a_replacement_tries_each_run_and_keeps_what_was_set() {
    let text = |least, more| {
        pair("One", 'b', &format!("param least: i64 = {least}; param most: i64 = {least}; {more}"))
            .replace("== 'a'", "== 'a' && t >= least && t <= most")
    };
    let mut set = set_of(&[&text(0, "")]);
    set.set_param("One", "most", 9).unwrap();
    push(&mut set, "a0 a2");
    assert_eq!(
        outputs(|sink| set.replace(&text(1, "out_of_order 5ms;"), sink).unwrap()),
        ["One abandoned 0"]
    );
    assert_eq!(push(&mut set, "b6 a4 x20"), ["One match 2 6", "One match 4 6"]);
    let stats = set.stats("One").unwrap();
    assert_eq!((stats.events, stats.abandoned), (5, 1));
}

#[test]
fn an_event_may_be_declared_anew_under_all_its_patterns() {
    let chain = "pattern Fed on Done { within 1s; begin done{2}; }";
    let emitting = pair("Two", 'b', "").replace("; }", "; emit Done { first: a.t }; }");
    let mut set = set_of(&[&pair("One", 'c', "out_of_order 10ms;"), &emitting, chain]);
    push(&mut set, "a0 b1 a20");
    let old = set.event_type("Ev").unwrap();

    let event = "event Ev { t: i64, user: str, kind: char }";

    let reading = format!(
        "{event} {}",
        pair("One", 'c', "out_of_order 10ms;").replace("== 'c'", "== 'c' && user != \"\"")
    );
    assert!(
        set.replace(&reading, |_, _| {})
            .unwrap_err()
            .to_string()
            .contains("it reads `user` of saved events")
    );
    assert!(
        set.replace("event Ev { t: i64 }", |_, _| {})
            .unwrap_err()
            .to_string()
            .starts_with("`One` does not compile")
    );
    assert!(
        set.add(event).unwrap_err().to_string().contains("`Ev` is already declared in another way")
    );

    assert_eq!(outputs(|sink| set.replace(event, sink).unwrap()), NOTHING);
    assert!(set.push(old.record(['b'.into(), 21.into()]).unwrap(), |_, _| {}).is_err());
    let (new, mut matches) = (set.event_type("Ev").unwrap(), Vec::new());
    for (t, kind) in [(21, 'b'), (22, 'c'), (40, 'x')] {
        let record = new.record([t.into(), "ada".into(), kind.into()]).unwrap();
        set.push(record, |pattern, _| matches.push(pattern.to_owned())).unwrap();
    }
    assert_eq!(matches, ["Two", "Fed", "One", "One"]);
}

#[test]
fn a_replacement_takes_over_the_watermark_and_the_buffered_records() {
    let mut set = set_of(&[&pair("One", 'b', "out_of_order 10ms;")]);
    assert_eq!(push(&mut set, "c25 a20"), NOTHING);
    assert_eq!(
        outputs(|sink| set.replace(&pair("One", 'c', "out_of_order 10ms;"), sink).unwrap()),
        NOTHING
    );
    assert_eq!(push(&mut set, "a14 a16 x40"), ["One late", "One match 16 25", "One match 20 25"]);
}

#[test]
fn removing_a_pattern_loses_no_match() {
    let held = "pattern Held on Ev { time t; within 1s; out_of_order 5ms; skip to_next; \
        begin a where kind == 'a'; followed_by b where t == a.t + 1; }";
    let mut set = set_of(&[held, &pair("Other", 'c', "")]);
    assert_eq!(push(&mut set, "a0 a2 b3"), NOTHING);
    assert_eq!(
        outputs(|sink| set.remove("Held", sink).unwrap()),
        ["Held abandoned 0", "Held match 2 3"]
    );
    assert_eq!(push(&mut set, "c4"), ["Other match 0 4", "Other match 2 4"]);
    assert_eq!(
        set.remove("Othr", |_, _| {}).unwrap_err().to_string(),
        "unknown pattern `Othr`; did you mean `Other`?"
    );
}

#[test]
fn a_text_with_an_error_changes_nothing() {
    let mut set = set_of(&[&pair("One", 'b', "")]);
    push(&mut set, "a0");
    let good = format!("event New {{ t: i64 }} {}", pair("One", 'c', ""));
    let mistakes = [
        ("\npattern Bad on Ev { time t; begin a where knid == 'a'; }", "<text>:2:43"),
        ("enum Ev { A }", "`Ev`"),
        (
            "extern fn f(char) -> bool = f; pattern Bad on Ev { time t; begin a where f(kind); }",
            "`f(char) -> bool`, which is not registered",
        ),
        ("pattern Ev on New { time t; begin a; }", "`Ev`"),
        ("pattern (", "error"),
    ];
    for (bad, words) in mistakes {
        let error =
            set.replace(&format!("{good}{bad}"), |_, _| panic!("nothing happens")).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert!(set.add(&good).unwrap_err().to_string().contains("already has a pattern `One`"));
    assert!(set.event_type("New").is_err());
    assert_eq!(push(&mut set, "c1 b2"), ["One match 0 2"]);
}

#[test]
fn warnings_are_given_and_a_byte_order_mark_is_fine() {
    let warnings = set_of(&[])
        .add("\u{FEFF}pattern P on Ev {\r\n time t; begin a; followed_by b where kind == 'b'; }")
        .unwrap();
    assert!(
        matches!(&warnings[..], [only] if only.contains("allow endless_wait") && only.contains("<text>:2:"))
    );
}

#[test]
fn a_later_pattern_starts_where_the_set_is() {
    let mut set = set_of(&[]);
    set.advance_to(Timestamp::from_millis(50), |_, _| {});
    set.add(&pair("One", 'b', "")).unwrap();
    assert_eq!(push(&mut set, "a49 a50"), ["One late"]);
    assert_eq!(outputs(|sink| set.finish(sink)), ["One timeout 50"]);
    set.add(&pair("Two", 'b', "")).unwrap();
    assert_eq!(push(&mut set, "a900"), ["One late", "Two late"]);
}

#[test]
fn a_parameter_is_checked_and_counts_from_then_on() {
    let mut set =
        set_of(&["pattern P on Ev { param least: u8 = 5; time t; begin a where t >= least; }"]);
    assert_eq!(push(&mut set, "a1"), NOTHING);
    assert_eq!(
        set.set_param("P", "least", 300).unwrap_err().to_string(),
        "the parameter `least: u8` cannot hold 300"
    );
    set.set_param("P", "least", 2).unwrap();
    assert_eq!(push(&mut set, "a2"), ["P match 2"]);
}

#[test]
fn a_function_is_not_called_where_the_condition_skips_it() {
    let mut set = set_of(&["extern fn odd(i64) -> bool = unused;"]);
    set.register("odd( i64 )->bool", |arguments| match arguments {
        [Value::Int(t @ 10..)] => (t % 2 == 1).into(),
        _ => panic!("called with {arguments:?}"),
    });
    set.add("pattern P on Ev { time t; within 1s; begin a where kind == 'a'; next b where t - a.t > 5 && odd(t); }").unwrap();
    assert_eq!(push(&mut set, "a0 a1 b11"), ["P match 1 11"]);
}

#[test]
fn processing_time_comes_from_the_clock() {
    let mut set = set_of(&[
        "pattern P on Ev { processing_time; within 15ms; begin a where kind == 'a'; followed_by b where kind == 'b'; }",
    ]);
    let mut times = (0..).map(|tick| Timestamp::from_millis(tick * 10));
    set.set_clock(move || times.next().unwrap());
    assert_eq!(push(&mut set, "a9 a8 b7"), ["P timeout 9", "P match 8 7"]);
}

#[test]
fn a_pattern_with_more_waits_than_a_word_has_bits_works() {
    let stages = String::from_iter((1..150).map(|n| format!("followed_by s{n}? where t == {n};")));
    let mut set = set_of(&[&format!(
        "pattern P on Ev {{ time t; within 1s; begin a where kind == 'a'; {stages} next z where kind == 'z'; }}"
    )]);
    push(&mut set, "a0 x70");
    set.restore(&set.snapshot().unwrap()).unwrap();
    assert_eq!(push(&mut set, "x140 z200"), ["P match 0 70 140 200", "P match 0 140 200"]);
}

#[test]
fn a_snapshot_needs_its_patterns_and_allows_more() {
    let (one, two) = (pair("One", 'b', ""), pair("Two", 'b', ""));
    let mut old = set_of(&[&one]);
    push(&mut old, "a0");
    let snapshot = old.snapshot().unwrap();

    let changed = set_of(&[&pair("One", 'b', "skip past_last;")]).restore(&snapshot).unwrap_err();
    assert!(
        changed
            .to_string()
            .contains("`One` cannot be carried over its edit: `skip past_last` is new")
    );
    assert!(
        set_of(&[&two])
            .restore(&snapshot)
            .unwrap_err()
            .to_string()
            .contains("`One`, which is not loaded")
    );
    set_of(&[&two]).restore_with(&snapshot, &["One"], |_, _| {}).unwrap();
    let mut new = set_of(&[&two, &one]);
    new.restore(&snapshot).unwrap();
    assert_eq!(push(&mut new, "b1"), ["One match 0 1"]);
}

#[test]
fn a_new_pattern_measures_jumps_from_where_the_stream_is() {
    let mut set =
        PatternSet::with_settings(PatternSet::settings().max_jump(Duration::from_millis(10)));
    set.add(&format!("{EVENT} {}", pair("One", 'c', "out_of_order 60ms;"))).unwrap();
    push(&mut set, "a100 x101");
    assert_eq!(
        outputs(|sink| set.replace(&pair("One", 'b', "out_of_order 60ms;"), sink).unwrap()),
        NOTHING
    );
    set.add(&pair("Two", 'b', "")).unwrap();
    assert_eq!(push(&mut set, "x9999 b102"), ["One rejected", "Two rejected"]);
    assert_eq!(outputs(|sink| set.flush(sink)), ["One match 100 102"]);
}

#[test]
fn a_tick_moves_only_processing_time() {
    let mut set = set_of(&[
        &pair("Events", 'b', ""),
        &pair("Clock", 'b', "").replace("time t", "processing_time"),
    ]);
    let mut times = (0..).map(Timestamp::from_secs);
    set.set_clock(move || times.next().unwrap());
    push(&mut set, "a0");
    assert_eq!(outputs(|sink| set.tick(sink)), ["Clock timeout 0"]);
    assert_eq!(push(&mut set, "b1"), ["Events match 0 1"]);
}

#[test]
fn a_limit_can_be_set_until_the_first_record() {
    let text = pair("One", 'b', "param window: duration = 100ms;")
        .replace("within 100ms", "within window");
    let mut set = set_of(&[&text]);
    let mut fix =
        |millis| set.set_param("One", "window", cep_dynamic::TimeDelta::from_millis(millis));
    assert!(fix(-1).unwrap_err().to_string().contains("cannot be negative"));
    fix(5).unwrap();
    assert_eq!(push(&mut set, "a0 a3 b6"), ["One timeout 0", "One match 3 6"]);

    let mut fix =
        |millis| set.set_param("One", "window", cep_dynamic::TimeDelta::from_millis(millis));
    assert!(fix(6).unwrap_err().to_string().contains("has been fixed at"));
    fix(5).unwrap();
}
