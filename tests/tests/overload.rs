//! Input that would take all memory ends in reports, under a cap that the limits set.

use allocation_counter::measure;
use cep_runtime::{Builder, Matcher, Output, Pattern, Stats, cep};

cep! {
    event Ev { key: u32, t: i64 }

    pattern Subsets on Ev {
        time t;
        within 1d;
        allow multiplying_runs;
        begin a+ combinations;
        next b where key > 0;
    }
    pattern Waiting on Ev { key key; time t; within 1d; skip past_last; begin a; followed_by b; }
    pattern Endless on Ev {
        time t;
        allow overlapping_matches;
        begin a where t == 0;
        next b+ consecutive;
        next c where key > 0;
    }
}

const LIMIT: usize = 2_000;
const BYTES_FOR_EACH_SLOT: u64 = 512;

fn overload<P: Pattern<Event = Ev>>(
    builder: Builder<P>,
    events: impl Iterator<Item = Ev>,
) -> Stats {
    let builder = builder.max_runs(LIMIT).max_events(LIMIT).max_steps(LIMIT);
    let mut matcher = builder.max_buffered(LIMIT).build();
    let (mut pushed, mut dropped, mut rejected) = (0, 0, 0);
    let mut sink = |output: Output<'_, P>| match output {
        Output::Dropped(..) => dropped += 1,
        Output::Rejected(..) => rejected += 1,
        _ => {}
    };
    let memory = measure(|| {
        for event in events {
            pushed += 1;
            matcher.push(event, &mut sink);
        }
        matcher.finish(&mut sink);
    });
    assert!(memory.bytes_max <= LIMIT as u64 * BYTES_FOR_EACH_SLOT, "{memory:?}");
    let stats = matcher.stats();
    assert_eq!((stats.dropped, stats.rejected), (dropped, rejected));
    assert_eq!(stats.processed + stats.late + stats.rejected, pushed);
    stats
}

#[test]
fn combinations_on_a_long_run() {
    let stats = overload::<Subsets>(Matcher::builder(), (0..200).map(|t| Ev { key: 0, t }));
    assert!(stats.dropped > 10_000 && stats.rejected == 0, "{stats:?}");
}

#[test]
fn a_flood_of_keys() {
    let stats = overload::<Waiting>(Matcher::builder(), (0..50_000).map(|key| Ev { key, t: 0 }));
    assert_eq!((stats.dropped, stats.timeouts), (48_000, 2_000));
}

#[test]
fn a_stalled_watermark() {
    let events = (0..50_000).map(|key| Ev { key, t: -i64::from(key) });
    let stats = overload::<Waiting>(Matcher::builder().manual_watermarks(), events);
    assert_eq!((stats.rejected, stats.processed, stats.timeouts), (48_000, 2_000, 2_000));
}

#[test]
fn a_run_of_a_million_events() {
    let stats = overload::<Endless>(Matcher::builder(), (0..1_000_000).map(|t| Ev { key: 0, t }));
    assert_eq!((stats.dropped, stats.processed), (1, 1_000_000));
}
