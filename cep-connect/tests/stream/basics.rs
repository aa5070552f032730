//! One source: what comes out, when input is read, and the way to the matcher.

use std::cell::Cell;

use cep_connect::stream::Sources;
use cep_runtime::{KeyState, Limit, Matcher, Output, Timestamp};
use futures_util::FutureExt;

use super::*;

#[tokio::test]
async fn outputs_are_those_of_a_plain_matcher() {
    let mut random = fastrand::Rng::with_seed(6);
    let order = |at| Order { id: random.u64(..9), paid: random.bool(), at: at + random.i64(0..8) };
    let orders: Vec<_> = (0..2_000).map(order).collect();

    let (mut plain, mut expected) = (Matcher::<Paid>::new(), Vec::new());
    for order in orders.clone() {
        plain.push(order, |output| expected.push(OwnedOutput::from(output)));
    }
    plain.finish(|output| expected.push(output.into()));
    assert!(plain.stats().late > 0 && plain.stats().matches > 0);

    let mut outputs = Sources::new([stream::iter(orders)]).run(Matcher::<Paid>::builder());
    assert_eq!(outputs.by_ref().collect::<Vec<_>>().await, expected);
    assert_eq!(outputs.matcher().stats(), plain.stats());
    assert_eq!(outputs.next().await, None);
}

#[tokio::test]
async fn owned_runs_hold_stages_events_and_time() {
    let orders = [created(1, 0), paid(1, 10), created(2, 20), created(3, 30)];
    let builder = Matcher::<Paid>::builder().max_runs(1);
    let outputs: Vec<_> = Sources::new([stream::iter(orders)]).run(builder).collect().await;
    let [
        OwnedOutput::Match(found),
        OwnedOutput::Dropped(lost, Limit::Runs),
        OwnedOutput::Timeout(run),
    ] = &outputs[..]
    else {
        panic!("{outputs:#?}")
    };
    assert_eq!(found.events, [("created".into(), created(1, 0)), ("payment".into(), paid(1, 10))]);
    assert_eq!(Vec::from_iter(found.stage("payment")), [&paid(1, 10)]);
    assert_eq!((found.time.as_secs(), found.has_matched), (10, true));
    assert_eq!(Vec::from_iter(lost.stage("created")), [&created(2, 20)]);
    assert_eq!((run.time.as_secs(), run.has_matched), (90, false));
}

#[tokio::test]
async fn events_need_not_be_clone() {
    pub struct Parcel {
        weight: u32,
        at: i64,
    }
    cep! {
        event Weighed = Parcel { weight: u32, at: i64 }
        pattern Pair on Weighed { time at; begin one; next two; }
    }

    let parcels = stream::iter([(3, 0), (4, 1)]).map(|(weight, at)| Parcel { weight, at });
    let weights =
        Sources::new([parcels]).run_with(Matcher::<Pair>::builder(), |output| match output {
            Output::Match(pair) => vec![pair.one().weight, pair.two().weight],
            _ => Vec::new(),
        });
    assert_eq!(weights.collect::<Vec<_>>().await, [3, 4]);
}

#[tokio::test]
async fn no_input_is_read_while_outputs_wait() {
    let read = Cell::new(0);
    let orders = [created(1, 0), created(2, 0), created(3, 100), created(4, 200)];
    let source = stream::iter(orders).inspect(|_| read.set(read.get() + 1));
    let mut outputs = Sources::new([source]).run(Matcher::<Unpaid>::builder());
    assert_eq!(read.get(), 0);
    for expected in [(3, 1), (3, 0), (4, 0)] {
        outputs.next().await.unwrap();
        assert_eq!((read.get(), outputs.waiting()), expected);
    }
}

#[tokio::test]
async fn other_tasks_run_although_input_is_always_ready() {
    for gives_outputs in [false, true] {
        let orders = stream::iter(0..100_000).map(|at| created(1, at));
        let mut outputs = Sources::new([orders])
            .run_with(Matcher::<Any>::builder(), |_| gives_outputs.then_some(()));
        assert_eq!(outputs.by_ref().count().now_or_never(), None);
        assert!(outputs.matcher().stats().events < 1_000);
        outputs.by_ref().count().await;
        assert_eq!(outputs.matcher().stats().events, 100_000);
    }
}

#[tokio::test]
async fn it_can_be_spawned() {
    let outputs = Sources::new([timed([(0, created(1, 0))])]).run(Matcher::<Any>::builder());
    assert_eq!(tokio::spawn(outputs.count()).await.unwrap(), 1);
}

#[test]
fn without_an_idle_timeout_it_needs_no_runtime() {
    let source = stream::iter([created(1, 0)]).chain(stream::pending());
    let mut outputs = Sources::new([source]).run(Matcher::<Any>::builder());
    assert!(outputs.next().now_or_never().is_some());
    assert!(outputs.next().now_or_never().is_none());
}

#[tokio::test]
async fn no_sources_end_at_once() {
    let mut outputs = Sources::<BoxStream<'_, Order>>::new([]).run(Matcher::<Any>::builder());
    assert_eq!(outputs.next().await, None);
    assert_eq!(outputs.matcher().stats().watermark, Timestamp::MAX);
}

#[tokio::test(start_paused = true)]
async fn parameters_can_change_between_items() {
    let source = timed([(1, created(1, 0)), (3, created(2, 1)), (4, created(9, 2))]);
    let mut outputs = Sources::new([source]).run(Matcher::<Any>::builder());
    assert_eq!(watch(&mut outputs, 2).await, ["1s match 1"]);
    outputs.matcher_mut().params_mut().set_least(5);
    assert_eq!(watch(&mut outputs, 9).await, ["2s match 9"]);
}

#[tokio::test(start_paused = true)]
async fn out_of_order_can_be_overridden() {
    let source = timed([(0, created(2, 20)), (0, created(1, 10)), (0, created(0, 9))]);
    let mut outputs = Sources::new([source]).run(Matcher::<Any>::builder().out_of_order(secs(10)));
    assert_eq!(watch(&mut outputs, 1).await, ["0s match 1", "0s late 0", "0s match 2"]);
}

#[tokio::test(start_paused = true)]
async fn without_finish_a_snapshot_goes_on_where_the_sources_ended() {
    let sources = [stream::iter(vec![created(1, 0)]), stream::iter(vec![created(2, 30)])];
    let mut before = Sources::new(sources).without_finish().run(Matcher::<Paid>::builder());
    assert_eq!(before.next().await, None);
    let snapshot = before.matcher().snapshot().unwrap();

    let sources = [stream::iter(vec![paid(1, 1)]), stream::iter(vec![paid(2, 31)])];
    let mut after = Sources::new(sources).run(Matcher::<Paid>::builder());
    after.matcher_mut().restore(&snapshot).unwrap();
    assert_eq!(watch(&mut after, 1).await, ["0s match 1", "0s match 2"]);
}

#[tokio::test]
async fn a_handler_can_keep_state_for_each_key() {
    let orders = stream::iter([0, 10, 100]).map(|at| created(1, at));
    let once = |output: Output<'_, Any>, mut seen: KeyState<'_, ()>| {
        let (Output::Match(found), None) = (output, seen.get()) else { return None };
        seen.set(());
        Some(found.time().as_secs())
    };
    let mut outputs = Sources::new([orders]).without_finish().run_with_state(
        Matcher::<Any>::builder(),
        secs(60),
        once,
    );
    assert_eq!(outputs.by_ref().collect::<Vec<_>>().await, [0, 100]);
    assert_eq!(outputs.matcher().keys_with_state(), 1);
}
