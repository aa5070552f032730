//! The idle timeout.

use cep_connect::stream::Sources;
use cep_runtime::{Matcher, Timestamp};
use tokio::time::sleep;

use super::*;

#[tokio::test(start_paused = true)]
async fn without_one_time_stands_still() {
    let source = live([(0, created(1, 1_000)), (0, paid(1, 1_001))]);
    let mut outputs = Sources::new([source]).run(Matcher::<Paid>::builder());
    assert_eq!(watch(&mut outputs, 3_600).await, [""; 0]);
    assert_eq!(outputs.matcher().stats().buffered, 2);
}

#[tokio::test(start_paused = true)]
async fn the_last_events_are_matched_after_the_timeout_or_the_lag() {
    for (timeout, expected) in [(10, "10s match 1"), (1, "5s match 1")] {
        let source = live([(0, created(1, 1_000)), (0, paid(1, 1_001))]);
        let sources = Sources::new([source]).idle_timeout(secs(timeout));
        assert_eq!(watch(&mut sources.run(Matcher::<Paid>::builder()), 99).await, [expected]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_absence_fires_many_timeouts_later() {
    let sources = Sources::new([live([(0, created(1, 1_000))])]).idle_timeout(secs(2));
    let mut outputs = sources.run(Matcher::<Unpaid>::builder());
    assert_eq!(watch(&mut outputs, 101).await, ["62s match 1"]);
    assert_eq!(outputs.matcher().stats().watermark.as_secs(), 1_098);
}

#[tokio::test(start_paused = true)]
async fn an_event_after_a_pause_is_late_only_if_it_is_overdue() {
    let orders = [(0, created(1, 0)), (101, created(2, 89)), (102, created(3, 90))];
    let sources = Sources::new([live(orders)]).idle_timeout(secs(10));
    let seen = watch(&mut sources.run(Matcher::<Any>::builder()), 200).await;
    assert_eq!(seen, ["0s match 1", "101s late 2", "102s match 3"]);
}

#[tokio::test(start_paused = true)]
async fn a_source_that_fell_behind_the_clock_catches_up() {
    let behind = (1..=40).map(|at| (30 + at, created(at, at as i64)));
    let source = live([(0, created(0, 0))].into_iter().chain(behind));
    let mut outputs = Sources::new([source]).idle_timeout(secs(10)).run(Matcher::<Any>::builder());
    watch(&mut outputs, 100).await;
    let stats = outputs.matcher().stats();
    assert_eq!((stats.late, stats.matches), (19, 22));
}

#[tokio::test(start_paused = true)]
async fn time_does_not_move_before_the_first_event() {
    let sources = Sources::new([live([(99, created(1, 5))])]).idle_timeout(secs(1));
    let mut outputs = sources.run(Matcher::<Any>::builder().max_jump(secs(60)));
    watch(&mut outputs, 50).await;
    assert_eq!(outputs.matcher().stats().watermark, Timestamp::MIN);
    assert_eq!(watch(&mut outputs, 50).await, ["49s match 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_restored_matcher_goes_on_without_any_event() {
    let mut before = Matcher::<Unpaid>::new();
    before.push(created(1, 1_000), |_| {});
    let sources = Sources::new([live([])]).idle_timeout(secs(10));
    let mut outputs = sources.run(Matcher::<Unpaid>::builder());
    outputs.matcher_mut().restore(&before.snapshot().unwrap()).unwrap();
    assert_eq!(watch(&mut outputs, 100).await, ["70s match 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_slow_consumer_does_not_make_a_source_idle() {
    let on_demand = stream::iter(1..=3).then(|id| async move {
        sleep(secs(1)).await;
        created(id, id as i64)
    });
    let sources = Sources::new([on_demand]).idle_timeout(secs(2));
    let mut outputs = sources.run(Matcher::<Any>::builder());
    for id in 1..=3 {
        assert_eq!(describe(outputs.next().await.unwrap()), format!("match {id}"));
        sleep(secs(600)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_pause_is_no_jump() {
    let source = live([(0, created(1, 0)), (1_001, created(2, 1_001))]);
    let sources = Sources::new([source]).idle_timeout(secs(10));
    let mut outputs = sources.run(Matcher::<Any>::builder().max_jump(secs(60)));
    assert_eq!(watch(&mut outputs, 2_000).await, ["0s match 1", "1001s match 2"]);
}

#[tokio::test(start_paused = true)]
async fn processing_time_follows_the_clock() {
    let orders = [(0, created(1, 0)), (5, created(2, 0)), (62, paid(2, 0)), (70, created(3, 0))];
    let sources = Sources::new([live(orders)]).idle_timeout(secs(10));
    let seen = watch(&mut sources.run(Matcher::<PaidSoon>::builder()), 200).await;
    assert_eq!(seen, ["62s timeout 1", "62s match 2", "130s timeout 3"]);
}

#[tokio::test(start_paused = true)]
async fn extreme_timeouts_are_harmless() {
    for (timeout, matches) in [(Duration::ZERO, 1), (Duration::MAX, 0)] {
        let source = live([(0, created(1, 0)), (0, paid(1, 1))]);
        let mut outputs =
            Sources::new([source]).idle_timeout(timeout).run(Matcher::<Paid>::builder());
        assert_eq!(watch(&mut outputs, 6).await.len(), matches);
    }
}

#[tokio::test(start_paused = true)]
async fn time_in_which_nobody_polls_is_no_idleness() {
    // Like a request to a server, it starts on the payment only when it is asked.
    let asked_again = stream::once(async {
        sleep(secs(601)).await;
        sleep(secs(3)).await;
        paid(1, 5)
    });
    let source = stream::iter([created(1, 0)]).chain(asked_again).chain(stream::pending());
    let mut outputs = Sources::new([source]).idle_timeout(secs(10)).run(Matcher::<Paid>::builder());
    assert_eq!(watch(&mut outputs, 1).await, [""; 0]);
    sleep(secs(600)).await;
    assert_eq!(watch(&mut outputs, 99).await, ["13s match 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_goes_on_from_where_the_reader_left() {
    let sources = Sources::new([live([(0, created(1, 0))])]).idle_timeout(secs(2));
    let mut outputs = sources.run(Matcher::<Unpaid>::builder());
    for _ in 0..2 {
        assert_eq!(watch(&mut outputs, 25).await, [""; 0]);
        sleep(secs(600)).await;
    }
    assert_eq!(watch(&mut outputs, 25).await, ["11s match 1"]);
}

#[tokio::test]
async fn the_timer_fires_on_the_real_clock() {
    let source = live([(0, created(1, 0)), (0, paid(1, 0))]);
    let sources = Sources::new([source]).idle_timeout(Duration::from_millis(3));
    let mut outputs =
        sources.run(Matcher::<Paid>::builder().out_of_order(Duration::from_millis(20)));
    let output = timeout_at(Instant::now() + secs(120), outputs.next()).await;
    assert_eq!(describe(output.unwrap().unwrap()), "match 1");
}
