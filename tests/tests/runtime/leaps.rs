//! Wrong dates and real pauses.

use std::time::Duration;

use cep_runtime::{Builder, Fixed, KeyState, Matcher, Output, Pattern, Storage, Timestamp, cep};

use crate::{Ev, event};

const YEAR: i64 = 365 * 86_400_000;

cep! {
    event Ev = Ev { id: u32, key: u32, kind: char, v: i32, t: i64 }

    pattern Silent on Ev {
        key key;
        time t;
        begin a where kind == 'a';
        not_followed_by b within 9ms;
    }
    pattern Streak on Ev {
        key key;
        time t;
        within 9ms;
        skip past_last;
        begin a{3,} greedy where kind == 'a';
    }
    pattern Lagging on Ev { key key; time t; out_of_order 3ms; within 9ms; begin a{2}; }
    pattern Any on Ev { time t; begin a; }
    pattern Return on Ev {
        key key;
        time t;
        allow endless_wait;
        begin a where kind == 'a';
        followed_by b where kind == 'b';
    }
}

/// The outputs. With `restarts`, the state goes through a snapshot after each event.
fn outputs<P: Pattern<Event = Ev>, S: Storage>(
    builder: &Builder<P, S>,
    events: &[Ev],
    restarts: bool,
) -> Vec<String>
where
    for<'a> Output<'a, P>: std::fmt::Debug,
{
    let (mut matcher, mut seen) = (builder.clone().build(), Vec::new());
    let mut sink = |output: Output<'_, P>| match output {
        Output::Rejected(event, _) => seen.push(format!("rejected {}", event.id)),
        Output::Late(event) => seen.push(format!("late {}", event.id)),
        other => seen.push(format!("{other:?}")),
    };
    for event in events {
        matcher.push(event.clone(), &mut sink);
        matcher.__check_invariants();
        if restarts {
            let (snapshot, stats) = (matcher.snapshot().unwrap(), matcher.stats());
            matcher = builder.clone().build();
            matcher.restore(&snapshot).unwrap();
            assert_eq!(matcher.stats(), stats);
        }
    }
    matcher.end_log(&mut sink);
    seen
}

fn stream(times: impl IntoIterator<Item = i64>) -> Vec<Ev> {
    (0..).zip(times).map(|(id, t)| event(id, id % 2, 'a', t)).collect()
}

fn check_each_place<P: Pattern<Event = Ev>, S: Storage>(builder: Builder<P, S>)
where
    for<'a> Output<'a, P>: std::fmt::Debug,
{
    let sound = stream([0, 1, 2, 3, 4, 5, 30, 31, 3 * YEAR, 3 * YEAR + 1, 3 * YEAR + 2]);
    let expected = outputs(&builder, &sound, false);
    assert!(!expected.is_empty() && expected.iter().all(|it| it.starts_with(['M', 'T'])));
    for place in 0..=sound.len() {
        for (kind, t, restarts) in
            [('a', 5 * YEAR, false), ('x', 5 * YEAR, true), ('a', i64::MAX, true)]
        {
            let mut events = sound.clone();
            events.insert(place, event(99, 0, kind, t));
            let mut found = outputs(&builder, &events, restarts);
            let rejection = found.iter().position(|it| it == "rejected 99");
            found.remove(rejection.unwrap_or_else(|| panic!("at {place}: {found:?}")));
            assert_eq!(found, expected, "{kind} at {place}");
        }
    }
}

#[test]
fn a_wrong_date_costs_only_its_event_wherever_it_stands() {
    check_each_place(Matcher::<Silent>::builder());
    check_each_place(Matcher::<Silent, Fixed<8, 8, 8, 0>>::builder());
    check_each_place(Matcher::<Streak>::builder());
    check_each_place(Matcher::<Lagging>::builder());
}

/// A letter for each output, on a pattern that matches every event.
fn verdicts(builder: Builder<Any>, times: &[i64]) -> String {
    let seen = outputs(&builder, &stream(times.iter().copied()), true);
    seen.iter().map(|it| if it.starts_with('M') { "M".into() } else { format!("({it})") }).collect()
}

#[test]
fn the_first_event_is_matched_at_once_and_taken_back_only_by_two() {
    let builder = Matcher::<Any>::builder;
    assert_eq!(verdicts(builder(), &[YEAR, 0, 1]), "M(rejected 0)MM");
    assert_eq!(verdicts(builder(), &[YEAR, 0, YEAR + 1]), "M(late 1)M");
    assert_eq!(verdicts(builder(), &[YEAR, YEAR, 0, 1]), "MM(late 2)(late 3)");

    let mut matcher = Matcher::<Any>::new();
    matcher.push(event(0, 0, 'a', YEAR), |_| {});
    assert_eq!((matcher.stats().matches, matcher.output_watermark()), (1, Timestamp::MIN));
}

#[test]
fn pauses_lose_nothing() {
    let (builder, hour) = (Matcher::<Any>::builder, 3_600_000);
    assert_eq!(verdicts(builder(), &[0, YEAR, 2 * YEAR, 90 * YEAR]), "MMMM");
    assert_eq!(verdicts(builder(), &[5, 6, YEAR, 0, YEAR]), "MM(late 3)MM");
    let wary = || builder().max_jump(Duration::from_secs(3_600));
    assert_eq!(verdicts(wary(), &[0, 1, 2 * hour, 2 * hour + 1, 2 * hour + 2]), "MMMMM");
    assert_eq!(verdicts(wary(), &[0, 1, hour + 9, 99]), "MM(rejected 2)M");
}

#[test]
fn a_last_event_that_leaps_is_kept_if_a_run_waits_for_it_or_time_ends() {
    let events = [event(0, 7, 'a', 0), event(1, 8, 'x', 1), event(2, 7, 'b', 2 * YEAR)];
    let found = outputs(&Matcher::<Return>::builder(), &events, false);
    assert!(matches!(&found[..], [only] if only.starts_with("Match")), "{found:?}");

    let mut matcher = Matcher::<Any>::new();
    events.into_iter().for_each(|event| matcher.push(event, |_| {}));
    assert_eq!((matcher.stats().matches, matcher.stats().buffered), (2, 1));
    matcher.finish(|_| {});
    assert_eq!(matcher.stats().matches, 3);
}

#[test]
fn a_heartbeat_confirms_a_leap_that_it_reaches() {
    let mut matcher = Matcher::<Any>::new();
    stream([0, 1, YEAR]).into_iter().for_each(|event| matcher.push(event, |_| {}));
    matcher.advance_to(Timestamp::from_millis(2), |_| {});
    assert_eq!(matcher.stats().matches, 2);
    matcher.advance_to(Timestamp::from_millis(YEAR - 5), |_| {});
    assert_eq!(matcher.stats().matches, 3);
}

#[test]
fn what_a_wrong_first_event_has_set_is_forgotten() {
    let (mut matcher, mut alerts) = (Matcher::<Any>::new().with_state(Duration::from_secs(9)), 0);
    for event in stream([50 * YEAR, 0, 1]) {
        matcher.push(event, |output, mut muted: KeyState<'_, ()>| {
            alerts += u32::from(matches!(output, Output::Match(_)) && muted.get().is_none());
            muted.set(());
        });
    }
    assert_eq!(alerts, 2);
}
