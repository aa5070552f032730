//! A snapshot under `choose preferred`, with runs that are put off, a scout and a held match.
//! Neither the fixture nor the pattern below may ever be changed.

use cep_runtime::snapshot::{merge, split};
use cep_runtime::{Matcher, Output, cep};

use crate::damage::reseal;

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Tick { symbol: u8, kind: char, t: i64 }

    pattern Rally on Tick {
        key symbol;
        time t;
        within 20ms;
        choose preferred;
        allow quadratic_cost;
        begin rise+ consecutive where kind == 'r';
        next peak where kind == 'p' && count(rise) < 4;
        next fall* consecutive where kind == 'f';
        emit { length: count(run) };
    }
}

const FIXTURE: &[u8] = include_bytes!("fixtures/preferred.2.snapshot");

/// The snapshot was made before this time.
const CUT: usize = 24;

/// For each symbol, its kind of event in each millisecond.
const KINDS: [&str; 3] = [
    // The streak outlasts `within`, so a scout leads it.
    "rrrrrrrrrrrrrrrrrrrrrrrrrrpfx",
    // Its match is held while the fall goes on.
    "....................rrpfffx..",
    // The first attempt matches, and the later ones have yet to catch up.
    "..................rrrpffffx..",
];

fn events(times: std::ops::Range<usize>) -> impl Iterator<Item = Tick> {
    let at = |t: usize| {
        let tick = move |(kinds, symbol): (&str, u8)| Tick {
            symbol,
            kind: kinds.as_bytes()[t].into(),
            t: t as i64,
        };
        KINDS.into_iter().zip(0..).map(tick)
    };
    times.flat_map(at).filter(|tick| tick.kind != '.')
}

fn go_on(mut matcher: Matcher<Rally>) -> Vec<(u8, u64)> {
    let mut found = Vec::new();
    for event in events(CUT..KINDS[0].len()) {
        matcher.push(event, |output| match output {
            Output::Match(run) => found.push((run.key(), run.emit().length as u64)),
            other => panic!("{other:?}"),
        });
    }
    found
}

#[test]
fn it_goes_on_as_a_matcher_that_never_stopped() {
    let mut unbroken = Matcher::<Rally>::new();
    events(0..CUT).for_each(|event| unbroken.push(event, |_| {}));

    let mut restored = Matcher::<Rally>::new();
    restored.restore(FIXTURE).unwrap();
    restored.__check_invariants();
    assert!(restored.stats() == unbroken.stats() && restored.stats().held_matches > 0);
    assert_eq!(restored.output_watermark(), unbroken.output_watermark());
    let expected = [(1, 6), (1, 5), (2, 8), (2, 7), (2, 6), (0, 5), (0, 4), (0, 3)];
    assert_eq!([go_on(restored), go_on(unbroken)], [expected; 2]);
}

#[test]
fn it_has_a_run_in_each_role() {
    for role in ["PutOff", "Covered", "Scout"] {
        assert!(FIXTURE.windows(role.len()).any(|it| it == role.as_bytes()), "{role}");
    }
}

#[test]
fn no_byte_that_is_off_by_one_causes_a_panic() {
    let mut accepted = 0;
    for (at, change) in (28..FIXTURE.len() - 4).flat_map(|at| [(at, 1), (at, -1)]) {
        let (mut bytes, mut matcher) = (FIXTURE.to_vec(), Matcher::<Rally>::new());
        bytes[at] = bytes[at].wrapping_add_signed(change);
        reseal(&mut bytes);
        if matcher.restore(&bytes).is_ok() {
            events(CUT..KINDS[0].len()).for_each(|event| matcher.push(event, |_| {}));
            matcher.finish(|_| {});
            assert_eq!(matcher.stats().live_runs, 0);
            split::<Rally>(&bytes, 2, |key| usize::from(key % 2)).and_then(merge::<Rally>).ok();
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}
