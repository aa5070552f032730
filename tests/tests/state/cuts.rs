//! A restored matcher goes on exactly as the saved one would have.

use std::time::Duration;

use cep_runtime::snapshot::Error;
use cep_runtime::{Builder, Fixed, Limit, Matcher, Pattern, Storage, TimeDelta, Timestamp, cep};
use fastrand::Rng;

use crate::{Colour, Ev, Funnel, event, for_each_pattern, show, stream};

for_each_pattern!(random_cuts_change_no_output, cut_at_random, 24);

fn cut_at_random<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    fn limited<P, S: Storage>(builder: Builder<P, S>, most: usize) -> Builder<P, S> {
        builder
            .max_runs(most)
            .max_steps(most)
            .max_events(most)
            .max_buffered(most)
            .max_jump(Duration::from_millis(7))
    }
    let most = [8, 14, 200][rng.usize(..3)];
    let (mut unbroken, mut expected) = (limited(Matcher::<P>::builder(), most).build(), Vec::new());
    let new = || limited(Matcher::<P, Fixed<200, 200>>::builder(), most).build();
    let (mut broken, mut found) = (new(), Vec::new());
    for event in stream(rng) {
        if rng.u8(..8) == 0 {
            let snapshot = broken.snapshot().unwrap();
            broken = new();
            broken.restore(&snapshot).unwrap();
            assert_eq!(broken.snapshot().unwrap(), snapshot);
        }
        if rng.u8(..30) == 0 {
            unbroken.flush(|output| expected.push(show(output)));
            broken.flush(|output| found.push(show(output)));
        }
        unbroken.push(event.clone(), |output| expected.push(show(output)));
        broken.push(event, |output| found.push(show(output)));
        assert_eq!(
            (broken.stats(), broken.output_watermark()),
            (unbroken.stats(), unbroken.output_watermark())
        );
    }
    unbroken.finish(|output| expected.push(show(output)));
    broken.finish(|output| found.push(show(output)));
    assert_eq!(found, expected);
}

for_each_pattern!(the_bytes_depend_on_neither_seed_nor_storage, save_twice, 2);

fn save_twice<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    let (mut one, mut other) =
        (Matcher::<P>::with_seed(1), Matcher::<P, Fixed<200, 200>>::with_seed(2));
    for event in stream(rng) {
        one.push(event.clone(), |_| {});
        other.push(event, |_| {});
    }
    assert_eq!(one.snapshot().unwrap(), other.snapshot().unwrap());
}

#[test]
fn a_finished_matcher_stays_finished() {
    let mut matcher = Matcher::<Funnel>::new();
    matcher.finish(|_| {});
    let mut restored = Matcher::<Funnel>::new();
    restored.restore(&matcher.snapshot().unwrap()).unwrap();
    restored.push(event(0, 0, 'a', i64::MAX), |_| {});
    assert_eq!(restored.stats().late, 1);
}

#[test]
fn a_snapshot_past_a_limit_is_refused() {
    let mut matcher = Matcher::<Funnel>::new();
    (0..5).for_each(|key| matcher.push(event(key, key, 'a', 0), |_| {}));
    let restore = |bytes: Vec<u8>| Matcher::<Funnel, Fixed<4, 8, 8, 4>>::new().restore(&bytes);
    assert_eq!(restore(matcher.snapshot().unwrap()), Err(Error::TooLarge(Limit::Buffered)));
    matcher.flush(|_| {});
    assert_eq!(restore(matcher.snapshot().unwrap()), Err(Error::TooLarge(Limit::Runs)));
}

cep! {
    enum Colour = Colour { Red, Green }
    enum Partly = Colour { Red }
    event Ev = Ev { kind: char, t: i64 }

    pattern Pair on Ev { time t; within 1s; begin a where kind == 'a'; next b where kind == 'b'; }
    pattern Arrivals on Ev {
        processing_time;
        within 1s;
        begin a where kind == 'a';
        next b where kind == 'b';
    }
    pattern Long on Ev {
        time t;
        begin a where kind == 'a';
        next b+ consecutive where kind == 'b';
        next c where count(b) == 100_000 && kind == 'c';
    }
    pattern Tuned on Ev {
        param flag: bool = false;
        param letter: char = 'a';
        param size: u64 = 0;
        param ratio: f32 = 0.0;
        param text: str = "";
        param pause: duration = 1s;
        param since: timestamp? = none;
        param colour: Colour = Colour::Red;
        param other: Colour? = Colour::Red;
        param partly: Partly = Partly::Red;
        param note: str? = "x";
        time t;
        begin a;
    }
}

#[test]
fn parameters_are_saved() {
    let mut matcher = Matcher::<Tuned>::new();
    let params = matcher.params_mut();
    params.set_flag(true);
    params.set_letter('é');
    params.set_size(u64::MAX);
    params.set_ratio(0.1);
    params.set_text("a".repeat(10_000));
    params.set_pause(TimeDelta::MIN);
    params.set_since(Some(Timestamp::MAX));
    params.set_colour(Colour::Green);
    params.set_other(None);
    params.set_note(None);
    let mut restored = Matcher::<Tuned>::new();
    restored.restore(&matcher.snapshot().unwrap()).unwrap();
    assert_eq!(restored.snapshot().unwrap(), matcher.snapshot().unwrap());
    assert!(
        format!("{:?}", restored.params_mut()).contains("letter: 'é', size: 18446744073709551615")
    );

    matcher.params_mut().set_partly(Colour::Green);
    assert!(matcher.snapshot().unwrap_err().to_string().contains("`partly` holds a variant"));
}

#[test]
fn times_of_arrival_are_saved() {
    let mut matcher = Matcher::<Arrivals>::builder().build_with_clock(|| Timestamp::from_secs(5));
    matcher.push(event(0, 0, 'a', 0), |_| {});
    let (mut restored, mut outputs) = (Matcher::<Arrivals>::new(), Vec::new());
    restored.restore(&matcher.snapshot().unwrap()).unwrap();
    restored.finish(|output| outputs.push(show(output)));
    assert_eq!(outputs, ["timeout a0 @6000 false"]);
}

#[test]
fn buffered_events_keep_their_turn_in_a_matcher_without_a_lag() {
    let mut matcher = Matcher::<Pair>::builder().out_of_order(Duration::from_secs(1)).build();
    matcher.push(event(0, 0, 'a', 10), |_| {});
    let (mut restored, mut outputs) = (Matcher::<Pair>::new(), Vec::new());
    restored.restore(&matcher.snapshot().unwrap()).unwrap();
    restored.push(event(1, 0, 'b', 11), |output| outputs.push(show(output)));
    assert_eq!(outputs, ["match a0 b1 @11"]);
}

#[test]
fn a_long_run_needs_no_recursion() {
    let (mut matcher, mut restored) = (Matcher::<Long>::new(), Matcher::<Long>::new());
    (0..=100_000)
        .for_each(|id| matcher.push(event(id, 0, if id == 0 { 'a' } else { 'b' }, 0), |_| {}));
    restored.restore(&matcher.snapshot().unwrap()).unwrap();
    restored.push(event(0, 0, 'c', 0), |_| {});
    assert_eq!(restored.stats().matches, 1);
}

#[test]
fn fixed_storage_is_restored_in_place() {
    static LARGE: std::sync::Mutex<Matcher<Pair, Fixed<4_096, 4_096>>> =
        std::sync::Mutex::new(Matcher::with_seed(0));
    let mut small = Matcher::<Pair>::new();
    small.push(event(0, 0, 'a', 0), |_| {});
    let snapshot = small.snapshot().unwrap();
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread
        .spawn(move || LARGE.lock().unwrap().restore(&snapshot))
        .unwrap()
        .join()
        .unwrap()
        .unwrap();
    assert_eq!(LARGE.lock().unwrap().stats().live_runs, 1);
}

#[test]
fn a_long_text_that_is_read_as_a_str_is_restored() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Note {
        text: compact_str::CompactString,
        t: i64,
    }
    cep! {
        event Note = Note { text: str, t: i64 }
        pattern Twice on Note { key text; time t; within 1s; begin notes{2}; }
    }
    let mut matcher = Matcher::<Twice>::new();
    let note = || Note { text: "x".repeat(10_000).into(), t: 0 };
    matcher.push(note(), |_| {});
    matcher.restore(&matcher.snapshot().unwrap()).unwrap();
    matcher.push(note(), |_| {});
    assert_eq!(matcher.stats().matches, 1);
}
