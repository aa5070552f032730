//! Several sources, each with its own watermark.

use cep_connect::stream::Sources;
use cep_runtime::Matcher;

use super::*;

#[tokio::test(start_paused = true)]
async fn the_least_watermark_counts() {
    let fast = live([(0, paid(1, 30)), (0, paid(9, 500))]);
    let slow = live([(10, created(1, 20)), (20, paid(9, 34)), (30, paid(9, 35))]);
    let mut outputs = Sources::new([fast, slow]).run(Matcher::<Paid>::builder());
    assert_eq!(watch(&mut outputs, 99).await, ["30s match 1"]);
    assert_eq!(outputs.matcher().stats().watermark.as_secs(), 30);
}

#[tokio::test(start_paused = true)]
async fn an_idle_source_holds_nothing_back_until_it_wakes() {
    let busy = live((1..=6).map(|id| (id * 4, created(id, id as i64 * 4))));
    let sleepy = live([(17, created(0, 17))]);
    let sources = Sources::new([busy, sleepy]).idle_timeout(secs(10));
    let seen = watch(&mut sources.run(Matcher::<Any>::builder()), 99).await;
    assert_eq!(seen[..4], ["10s match 1", "10s match 2", "12s match 3", "16s match 4"]);
    assert_eq!(seen[4..], ["20s match 0", "27s match 5", "27s match 6"]);
}

#[tokio::test(start_paused = true)]
async fn sources_that_fall_quiet_together_take_one_timeout() {
    let sources = (0..5).map(|id| live([(0, created(id, id as i64))]));
    let sources = Sources::new(sources).idle_timeout(secs(10));
    let seen = watch(&mut sources.run(Matcher::<Any>::builder()), 99).await;
    assert_eq!(seen.last().unwrap(), "10s match 4");
}

#[tokio::test(start_paused = true)]
async fn an_ended_source_holds_nothing_back() {
    let sources = [timed([(5, created(1, 1))]), live([(0, created(2, 50))])];
    let mut outputs = Sources::new(sources).run(Matcher::<Any>::builder());
    assert_eq!(watch(&mut outputs, 99).await, ["5s match 1", "5s match 2"]);
}

#[tokio::test(start_paused = true)]
async fn quiet_counts_from_the_last_source_that_ended() {
    let ending =
        timed((0..=100).map(|at| (at, paid(0, at as i64))).chain([(100, created(1, 100))]));
    let sources = Sources::new([live([]), ending]).idle_timeout(secs(10));
    assert_eq!(watch(&mut sources.run(Matcher::<Unpaid>::builder()), 300).await, ["170s match 1"]);
}

#[tokio::test]
async fn no_source_starves() {
    let sources = (0..3).map(|id| stream::repeat(created(id, 0)));
    let outputs = Sources::new(sources).run(Matcher::<Any>::builder());
    let seen: Vec<_> = outputs.map(describe).take(6).collect().await;
    assert_eq!(seen, ["match 0", "match 1", "match 2"].repeat(2));
}

#[tokio::test(start_paused = true)]
async fn a_fast_source_waits_for_a_slow_one() {
    for (read_ahead, room) in [(0, 2), (1, 4), (20, 23)] {
        let fast = stream::iter(0..5_000).map(|at| created(1, at)).boxed();
        let slow = timed((1..=50).map(|step| (step, created(2, step as i64 * 100))));
        let sources = Sources::new([fast, slow]).read_ahead(read_ahead);
        let mut outputs = sources.run(Matcher::<Any>::builder().max_buffered(room));
        outputs.by_ref().count().await;
        assert_eq!(outputs.matcher().stats().matches, 5_050);
    }
}

#[tokio::test(start_paused = true)]
async fn a_wrong_date_moves_no_watermark() {
    let wrong = timed([(0, created(1, 10)), (1, created(9, 4_070_908_800)), (5, created(2, 11))]);
    let sound = timed([(0, created(3, 10)), (2, created(4, 20)), (9, created(5, 21))]);
    let mut outputs = Sources::new([wrong, sound]).run(Matcher::<Any>::builder());
    let seen = watch(&mut outputs, 99).await;
    assert_eq!(seen[2..], ["5s rejected 9", "5s match 2", "5s match 4", "9s match 5"]);
}

#[tokio::test(start_paused = true)]
async fn a_wrong_date_costs_only_its_event_wherever_it_stands() {
    for (count, place) in [1, 2, 3].into_iter().flat_map(|it| (0..4).map(move |place| (it, place)))
    {
        let source = |index: i64| {
            let mut times = Vec::from_iter((0..6).map(|step| 10 * step + index));
            if index == 0 {
                times.insert(place, 4_070_908_800);
            }
            timed((0..).zip(times.into_iter().map(|at| created(1, at))))
        };
        let mut outputs = Sources::new((0..count).map(source)).run(Matcher::<Unpaid>::builder());
        outputs.by_ref().count().await;
        let stats = outputs.matcher().stats();
        assert_eq!((stats.matches, stats.rejected, stats.late), (6 * count as u64, 1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn sources_that_are_years_apart_or_pause_for_years_lose_nothing() {
    const YEAR: i64 = 365 * 86_400;
    let source = |start: i64| {
        let times = [0, 1, 2, 9 * YEAR, 9 * YEAR + 1].map(|at| created(1, start + at));
        timed((0..).zip(times))
    };
    let mut outputs = Sources::new([0, 3 * YEAR].map(source)).run(Matcher::<Any>::builder());
    outputs.by_ref().count().await;
    assert_eq!(outputs.matcher().stats().matches, 10);
}

#[tokio::test(start_paused = true)]
async fn the_end_of_a_log_fires_no_absence() {
    let source = stream::iter([created(1, 0), created(2, 100)]);
    let mut outputs = Sources::new([source]).as_logs().run(Matcher::<Unpaid>::builder());
    assert_eq!(outputs.by_ref().count().await, 1);
    assert_eq!(outputs.matcher().stats().undecided, 1);
}

#[tokio::test(start_paused = true)]
async fn sources_at_any_pace_give_the_outputs_of_the_merged_events() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut plain, mut expected) = (Matcher::<Paid>::new(), Vec::new());
        let mut parts = vec![Vec::new(); random.usize(1..5)];
        for at in 0..300 {
            let order = Order { id: random.u64(..20), paid: random.bool(), at };
            plain.push(order.clone(), |output| expected.push(OwnedOutput::from(output)));
            let part = random.usize(..parts.len());
            parts[part].push((at + random.i64(0..=5), order));
        }
        plain.finish(|output| expected.push(output.into()));

        let sources = parts.into_iter().map(|mut part| {
            part.sort_by_key(|(sent, _)| *sent);
            let pace = random.u64(..4);
            timed(part.into_iter().map(|(sent, order)| (sent as u64 * pace, order)))
        });
        let outputs = Sources::new(sources).run(Matcher::<Paid>::builder().max_buffered(16));
        assert_eq!(outputs.collect::<Vec<_>>().await, expected, "seed {seed}");
    }
}
