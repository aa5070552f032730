//! Which edits a snapshot survives under `choose`.

use cep_dynamic::{Output, PatternSet};

const TEXT: &str = "event Tick { v: i32, t: i64 }
    pattern P on Tick {
        time t; within 1s; choose preferred; subset body = a, b; until v < 0;
        begin a+ consecutive where v > 0;
        next b where v > 1;
        next c where v == 0 && sum(body.v) == 5;
        having count(a) > 0;
        emit { size: count(a) };
    }";

fn load(text: &str) -> PatternSet {
    let mut set = PatternSet::new();
    set.add(text).unwrap_or_else(|error| panic!("{error}"));
    set
}

/// Gives the `emit` of each match.
fn push(set: &mut PatternSet, v: i32, t: i64) -> Vec<String> {
    let (record, mut found) =
        (set.event_type("Tick").unwrap().record([v.into(), t.into()]), Vec::new());
    let sink = |_: &str, output: Output<'_>| match output {
        Output::Match(run) => {
            found.extend(run.emit().unwrap().map(|(name, value)| format!("{name}={value}")))
        }
        other => panic!("{other:?}"),
    };
    set.push(record.unwrap(), sink).unwrap();
    found
}

/// In a streak, with the run that will match put off.
fn saved(text: &str) -> Vec<u8> {
    let mut set = load(text);
    for (v, t) in [9, 9, 9, 1, 1, 1, 2].into_iter().zip(0..) {
        push(&mut set, v, t);
    }
    set.snapshot().unwrap()
}

#[test]
fn an_edit_of_emit_alone_keeps_the_runs_that_are_put_off() {
    let mut set = load(
        &TEXT.replace("size: count(a)", "top: max(run.v), start: first(a.t), total: sum(a.v)"),
    );
    set.restore(&saved(TEXT)).unwrap();
    set.__check_invariants();
    assert_eq!(push(&mut set, 0, 7), ["top=2", "start=3", "total=3"]);
}

/// Such an `emit` keeps runs from being put off, but those in the snapshot still have to catch up.
#[test]
fn emit_may_begin_to_read_a_parameter() {
    let text = TEXT
        .replace("time t;", "time t; param unit: i32 = 7;")
        .replace(" && sum(body.v) == 5;", "; next rest* consecutive where v == 0;");
    let mut before = load(&text);
    before.restore(&saved(&text)).unwrap();
    assert!(push(&mut before, 0, 7).is_empty());

    let mut set = load(&text.replace("size: count(a)", "unit"));
    set.restore(&before.snapshot().unwrap()).unwrap();
    assert_eq!(push(&mut set, 1, 8).iter().filter(|it| *it == "unit=7").count(), 6);
    set.__check_invariants();
}

#[test]
fn an_edit_of_what_is_matched_is_refused() {
    let edits = [
        ("v > 1", "v > 2"),
        ("a+", "a{2,}"),
        ("consecutive", "consecutive reluctant"),
        ("a, b;", "a;"),
        ("count(a) > 0", "count(a) > 1"),
        ("within 1s", "within 2s"),
        ("v < 0", "v < -1"),
        ("until", "unless"),
        ("choose preferred;", "choose newest;"),
        ("choose preferred;", "skip to_next;"),
        ("choose preferred;", "choose preferred; skip past_last;"),
    ];
    for (old, new) in edits {
        let edited = TEXT.replace(old, new);
        assert!(load(&edited).restore(&saved(TEXT)).is_err(), "`{old}` as `{new}`");
        assert!(load(TEXT).restore(&saved(&edited)).is_err(), "`{new}` as `{old}`");
    }
}

#[test]
fn a_window_may_change_only_while_nothing_reads_it() {
    let unread = TEXT.replace("time t;", "time t; window recent 1s;");
    let tested = unread.replace("v > 1", "v > 1 && count(recent) > 0");
    let emitted = unread.replace("size: count(a)", "size: count(recent)");
    let shorter = |text: &str| text.replace("recent 1s", "recent 2ms");
    load(&shorter(&unread)).restore(&saved(&unread)).unwrap();
    let edits =
        [(&tested, shorter(&tested)), (&emitted, shorter(&emitted)), (&unread, emitted.clone())];
    for (old, new) in edits {
        let refusal = load(&new).restore(&saved(old)).unwrap_err().to_string();
        assert!(refusal.contains("the windows that it reads"), "{refusal}");
    }
}
