//! What `end_log` counts. The naive matcher checks what it reports.

use cep_runtime::{Matcher, Pattern, cep};

use crate::{Ev, event};

cep! {
    event Ev = Ev { id: u32, key: u32, kind: char, v: i32, t: i64 }

    pattern Silent on Ev { key key; time t; begin a; not_followed_by b within 3ms; }
    pattern Session on Ev { key key; time t; skip past_last; begin a+ greedy gap 9ms; }
    pattern Endless on Ev {
        key key;
        time t;
        allow endless_wait;
        begin a;
        followed_by b where kind == 'b';
    }
    pattern Branches on Ev {
        time t;
        within 1s;
        allow overlapping_matches;
        begin a{2,};
        followed_by b where kind == 'b';
    }
}

/// The matches, timeouts and undecided runs.
fn counts<P: Pattern<Event = Ev>>() -> [u64; 3] {
    let mut matcher = Matcher::<P>::new();
    for (key, t) in [(1, 0), (2, 1), (2, 3), (3, 4)] {
        matcher.push(event(0, key, 'a', t), |_| {});
    }
    matcher.end_log(|_| {});
    matcher.__check_invariants();
    let stats = matcher.stats();
    assert_eq!((stats.live_runs, stats.live_keys), (0, 0));
    [stats.matches, stats.timeouts, stats.undecided]
}

#[test]
fn only_runs_that_await_a_deadline_are_undecided() {
    assert_eq!(counts::<Silent>(), [1, 0, 2]);
    assert_eq!(counts::<Session>(), [3, 0, 0]);
    assert_eq!(counts::<Endless>(), [0, 0, 0]);
    // Six stretches of two or more, and the last event alone.
    assert_eq!(counts::<Branches>(), [0, 0, 7]);
}
