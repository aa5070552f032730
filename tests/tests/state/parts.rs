//! Splitting and merging by key.

use std::time::Duration;

use cep_runtime::snapshot::{merge, split};
use cep_runtime::{KeyState, Matcher, Pattern, StatefulMatcher, Timestamp};
use fastrand::Rng;

use crate::{
    Ev, Funnel, Looking, Preferring, Quiet, Replacing, Rivals, Routed, event, show, stream,
};

type Worker<P> = StatefulMatcher<P, u32>;

fn worker<P: Pattern>() -> Worker<P> {
    Matcher::builder().manual_watermarks().build().with_state(Duration::from_millis(25))
}

/// Each output with the number of its key's outputs so far, which is the handler's state.
fn numbering<P: Pattern<Event = Ev>>(
    outputs: &mut Vec<String>,
) -> impl FnMut(cep_runtime::Output<'_, P>, KeyState<'_, u32>) {
    |output, mut count| {
        let number = count.get().map_or(1, |count| count + 1);
        count.set(number);
        outputs.push(format!("{} #{number}", show(output)));
    }
}

fn rescale_at_random<P: Pattern<Event = Ev>>(rng: &mut Rng, number_of: fn(P::Key<'_>) -> usize) {
    let (mut single, mut workers) = (worker::<P>(), vec![worker::<P>()]);
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    for event in stream(rng) {
        if rng.u8(..15) == 0 {
            let (whole, count) = (
                merge::<P>(workers.iter().map(|it| it.snapshot().unwrap())).unwrap(),
                rng.usize(1..5),
            );
            let parts = split::<P>(&whole, count, |key| number_of(key) % count).unwrap();
            workers = Vec::from_iter(parts.iter().map(|_| worker()));
            workers.iter_mut().zip(parts).for_each(|(worker, part)| worker.restore(&part).unwrap());
        }
        let watermark = Timestamp::from_millis(event.t - 4);
        single.advance_to(watermark, numbering(&mut expected));
        workers.iter_mut().for_each(|worker| worker.advance_to(watermark, numbering(&mut found)));
        single.push(event.clone(), numbering(&mut expected));
        let owner = event.key as usize % workers.len();
        workers[owner].push(event, numbering(&mut found));
    }
    single.finish(numbering(&mut expected));
    workers.iter_mut().for_each(|worker| worker.finish(numbering(&mut found)));
    expected.sort();
    found.sort();
    assert_eq!(found, expected);

    let mut whole = worker::<P>();
    whole.restore(&merge::<P>(workers.iter().map(|it| it.snapshot().unwrap())).unwrap()).unwrap();
    assert_eq!(whole.matcher().stats(), single.matcher().stats());
}

#[test]
fn changing_the_number_of_workers_changes_no_output() {
    for seed in 0..16 {
        let rng = &mut Rng::with_seed(seed);
        rescale_at_random::<Funnel>(rng, |name| name["user ".len()..].parse().unwrap());
        rescale_at_random::<Quiet>(rng, |key| key as usize);
        rescale_at_random::<Rivals>(rng, |(key, _)| key as usize);
        rescale_at_random::<Looking>(rng, |key| key as usize);
        rescale_at_random::<Preferring>(rng, |key| key as usize);
        rescale_at_random::<Replacing>(rng, |key| key as usize);
        rescale_at_random::<Routed>(rng, |(key, _)| key as usize);
    }
}

#[test]
fn parts_that_do_not_fit_together_are_refused() {
    let after = |key, t| {
        let mut matcher = Matcher::<Funnel>::new();
        matcher.push(event(0, key, 'a', t), |_| {});
        matcher.snapshot().unwrap()
    };
    let refusals = [
        (
            merge::<Funnel>([after(1, 6), after(1, 6)]).err(),
            "the snapshots 0 and 1 have a key in common",
        ),
        (
            merge::<Funnel>([after(1, 6), after(2, 1_006)]).err(),
            "1970-01-01T00:00:00Z and 1970-01-01T00:00:01Z",
        ),
        (merge::<Funnel>(Vec::<Vec<u8>>::new()).err(), "no snapshot"),
        (merge::<Quiet>([after(1, 6)]).err(), "another pattern"),
        (split::<Funnel>(&after(1, 6), 2, |_| 2).err(), "there are only 2"),
        (split::<Funnel>(&after(1, 6), 0, |_| 0).err(), "no parts"),
    ];
    for (error, words) in refusals {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(words)), "{error:?}");
    }
}
