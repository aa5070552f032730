use std::time::Duration;

use cep_runtime::{Matcher, Timestamp, cep};

use crate::{NOTHING, Probe, events};

cep! {
    event Ev = crate::Ev { key: u32, kind: char, v: i32, t: i64, id: u32 }

    pattern Pair on Ev {
        key key;
        time t;
        within 10ms;
        begin a where kind == 'a';
        followed_by b where kind == 'b';
    }
    pattern Lagging on Ev {
        time t;
        out_of_order 5ms;
        begin a where kind == 'a';
        next b where kind == 'b';
    }
    pattern Tied on Ev {
        time t;
        ties by kind;
        begin a where kind == 'a';
        next b where kind == 'b';
    }
    pattern Silent on Ev {
        key key;
        time t;
        begin a where kind == 'a';
        not_followed_by b within 10ms where kind == 'b';
    }
    pattern Longest on Ev { time t; skip past_last; begin a+ consecutive greedy where kind == 'a'; }
    pattern Seconds on Ev { time t in seconds; within 1500ms; begin a; next b; }
    pattern Held on Ev {
        time t;
        within 100ms;
        skip to_next;
        begin a where kind == 'a';
        followed_by b where kind == 'b' && id == a.id + 1;
    }
}

#[test]
fn the_last_event_matches_in_its_own_push() {
    assert_eq!(Probe::<Pair>::new().push("a@1 b@2"), ["match 0 1 @2"]);
}

#[test]
fn a_buffered_last_event_needs_no_further_event() {
    type Release = fn(&mut Probe<Lagging>) -> Vec<String>;
    let releases: [Release; 3] = [Probe::flush, Probe::finish, |it| it.advance_to(2)];
    for release in releases {
        let mut probe = Probe::new();
        assert_eq!(probe.push("a@1 b@2"), NOTHING);
        assert_eq!(release(&mut probe), ["match 0 1 @2"]);
    }
}

#[test]
fn an_absence_needs_no_further_event() {
    let mut probe = Probe::<Silent>::new();
    assert_eq!(probe.push("a@1"), NOTHING);
    assert_eq!(probe.advance_to(10), NOTHING);
    assert_eq!(probe.advance_to(11), ["match 0 @11"]);
}

#[test]
fn a_deadline_comes_before_an_event_of_its_time() {
    assert_eq!(Probe::<Pair>::new().push("a@0 b@10"), ["timeout 0 @10"]);
}

#[test]
fn another_key_moves_time_on() {
    assert_eq!(Probe::<Pair>::new().push("a1@0 x2@50"), ["timeout 0 @10"]);
}

#[test]
fn events_within_the_lag_are_reordered_and_others_are_late() {
    assert_eq!(Probe::<Lagging>::new().push("b@10 a@5 a@4 x@15"), ["late 2", "match 1 0 @10"]);
}

#[test]
fn equal_times_keep_their_order_of_arrival() {
    assert_eq!(Probe::<Lagging>::new().run(events("b@1 a@1 a@2 b@2")), ["match 2 3 @2"]);
}

#[test]
fn ties_wait_until_the_watermark_has_passed_them() {
    let mut probe = Probe::<Tied>::new();
    assert_eq!(probe.push("b@1 a@1"), NOTHING);
    assert_eq!(probe.advance_to(1), NOTHING);
    assert_eq!(probe.advance_to(2), ["match 1 0 @1"]);
}

#[test]
fn flush_keeps_runs_and_raises_the_watermark() {
    let mut probe = Probe::<Lagging>::new();
    probe.push("a@10");
    assert_eq!(probe.flush(), NOTHING);
    assert_eq!(probe.push("x@9 b@10"), ["late 0", "match 0 1 @10"]);
}

#[test]
fn the_watermark_never_goes_back() {
    let mut probe = Probe::<Pair>::new();
    probe.advance_to(20);
    probe.advance_to(5);
    assert_eq!(probe.push("a@19 a@20"), ["late 0"]);
}

#[test]
fn after_finish_every_event_is_late() {
    let mut probe = Probe::<Longest>::new();
    probe.push("a@1 a@2");
    assert_eq!(probe.finish(), ["match 0 1 @2"]);
    assert_eq!(probe.push(&format!("a@{}", i64::MAX)), ["late 0"]);
    assert_eq!(probe.finish(), NOTHING);
}

#[test]
fn the_builder_overrides_the_lag() {
    let eager = Matcher::<Lagging>::builder().out_of_order(Duration::ZERO).build();
    assert_eq!(Probe(eager).push("a@5 b@6 a@5"), ["match 0 1 @6", "late 2"]);
    let patient = Matcher::<Pair>::builder().out_of_order(Duration::from_millis(3)).build();
    assert_eq!(Probe(patient).push("b@6 a@5 x@9"), ["match 1 0 @6"]);
}

#[test]
fn manual_watermarks_move_only_by_advance_to() {
    let mut probe = Probe(Matcher::<Pair>::builder().manual_watermarks().build());
    assert_eq!(probe.push("b@6 x@1000 a@5"), NOTHING);
    assert_eq!(probe.advance_to(6), ["match 2 0 @6"]);
    assert_eq!(probe.0.stats().buffered, 1);
}

#[test]
fn times_at_the_ends_of_their_range_are_exact() {
    let (min, max) = (i64::MIN, i64::MAX);
    let stream = events(&format!("a@{min} b@{} a@-3 b@7 a@{max} b@{max}", min + 9));
    let expected =
        [format!("match 0 1 @{}", min + 9), "timeout 2 @7".to_owned(), format!("match 4 5 @{max}")];
    assert_eq!(Probe::<Pair>::new().run(stream), expected);
}

#[test]
fn a_window_may_be_finer_than_the_unit_of_time() {
    assert_eq!(Probe::<Seconds>::new().push("a@1 a@2 a@4"), ["match 0 1 @2000", "timeout 1 @3500"]);
}

#[test]
fn a_held_match_holds_back_the_output_watermark() {
    let mut probe = Probe::<Held>::new();
    assert_eq!(probe.push("a@1 a@2 b@3 x@50"), NOTHING);
    assert_eq!(probe.0.output_watermark(), Timestamp::from_millis(3));
    assert_eq!(probe.0.stats().held_matches, 1);
    assert_eq!(probe.advance_to(101), ["timeout 0 @101", "match 1 2 @3"]);
    assert_eq!(probe.0.output_watermark(), Timestamp::from_millis(101));
}
