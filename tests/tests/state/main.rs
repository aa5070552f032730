//! Snapshots, and a handler's state for each key.

mod cuts;
mod damage;
mod edits;
mod edits_of_choosing;
mod events;
mod key_state;
mod parts;
mod random_edits;
mod version_1;
mod version_1_choices;
mod version_1_loop;
mod version_2_described;
mod version_2_preferred;
mod version_2_windows;

use cep_runtime::{Output, PartialRun, Pattern, RunView};
use fastrand::Rng;

cep_runtime::cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    enum Colour { Red, Green }
    #[derive(serde::Serialize, serde::Deserialize)]
    event Ev { id: u32, key: u32, name: str, colour: Colour, kind: char, v: i32, x: f64, t: i64 }

    pattern Funnel on Ev {
        key name;
        time t;
        out_of_order 6ms;
        within 30ms;
        allow multiplying_runs;
        begin a where kind == 'a';
        followed_by_any b{1,3} gap 9ms where kind == 'b' && name >= (min(b.name) ?? "");
        followed_by c? within 4ms where kind == 'c' && v > a.v;
    }
    pattern Quiet on Ev {
        key key;
        time t;
        ties by x;
        out_of_order 3ms;
        within 40ms;
        skip to_first(b);
        allow quadratic_cost;
        begin a where kind == 'a';
        followed_by b+ greedy starts_within 20ms gap 12ms
            where kind != 'c' && v >= (last(b.v) ?? 0);
        not_followed_by c within 7ms where kind == 'c';
    }
    pattern Rivals on Ev {
        key key, colour;
        time t;
        within 45ms;
        skip past_last;
        allow multiplying_runs;
        begin ( begin a{1,2} where kind == 'a'; followed_by b where kind == 'b'; ){1,2};
        followed_by_any c{1,2} where kind == 'c' && v != sum(a.v);
    }
    pattern Marked on Ev {
        time t;
        within 15ms;
        skip to_next;
        allow quadratic_cost;
        begin a+ greedy where kind == 'a' until v == 3;
        not_next n where v == 0;
        followed_by b? where kind != 'd';
        followed_by c where kind == 'c' && x < avg(a.x);
    }
    pattern Shared on Ev {
        key name;
        time t;
        within 70ms;
        skip to_last(b);
        allow skip_across_joins;
        begin a where kind == 'a';
        followed_by b{2,5} gap 25ms where kind != 'd';
        followed_by c{2} starts_within 30ms where v == last(b.v);
    }
    pattern Measured on Ev {
        key key;
        time t;
        within 50ms;
        allow overlapping_matches;
        begin a+ where kind != 'd';
        having sum(a.v) > 6 && distinct(a.v) < 4 && max(a.x) > 0.0;
    }
    pattern Joined on Ev {
        time t;
        within 40ms;
        begin a where kind == 'a';
        not_followed_by n where kind == 'd' && name == a.name;
        followed_by b where v == a.v;
    }
    pattern Looking on Ev {
        param large: i32 = 2;
        key key;
        time t;
        out_of_order 3ms;
        within 30ms;
        skip to_next;
        mute 6ms renewed;
        window recent 40ms where kind != 'd' until v == 0 && kind == 'd';
        begin a where v in recent.v && v != (lag(v, 2) ?? 0);
        followed_by b within a.v * 4ms where kind == 'b';
        having sum(recent.v) > large;
        emit { large, kinds: collect(recent.kind), before: lag(name) };
    }
    pattern Routed on Ev {
        key key;
        time t;
        within 40ms;
        skip past_last;
        mute 9ms;
        window recent 25ms by v;
        begin a{1,4} by v % 3 where kind != 'd';
        followed_by b by v / 2 where distinct(recent.kind) < 3;
    }
    pattern Preferring on Ev {
        key key;
        time t;
        out_of_order 3ms;
        within 25ms;
        choose preferred;
        subset rise = a, b;
        allow quadratic_cost;
        begin a+ consecutive where kind != 'd' || v != (lag(v) ?? 0);
        next b{0,2} consecutive reluctant where v > 1;
        next c where kind == 'd' && sum(rise.v) % 3 == 0;
    }
    pattern Replacing on Ev {
        key key;
        time t;
        within 40ms;
        choose newest;
        skip to_next;
        until kind == 'd' && v == 0;
        begin a{2,} where kind != 'c';
        followed_by_any all_of ( b{1,2} gap 9ms where kind == 'b'; c where v > first(run.v); );
    }
    pattern Unordered on Ev {
        param window: duration = 40ms;
        param pause: duration = 15ms;
        param large: i32 = 2;
        key colour;
        time t;
        within window;
        skip to_next;
        unless kind == 'd' && v == 0;
        allow quadratic_cost;
        begin all_of (
            a{1,3} gap pause where kind == 'a' && !(v in a.v);
            any_of ( b where kind == 'b'; c where kind == 'c' && distinct(a.name) != 1; ){1,2};
            d where kind == 'd';
        );
        having sum(if a.v > large { a.v } else { 1 }) > 1;
    }
}

/// A little out of order, with ties.
fn stream(rng: &mut Rng) -> Vec<Ev> {
    let mut time = -40;
    let mut next = |id| {
        time += rng.i64(0..3);
        let (key, t) = (rng.u32(..4), time - rng.i64(0..3) * rng.i64(0..4));
        let x = [0.5, -1.0, 2.0, f64::NAN][rng.usize(..4)];
        Ev { v: rng.i32(0..5), x, ..event(id, key, rng.char('a'..='d'), t) }
    };
    (0..150).map(&mut next).collect()
}

fn event(id: u32, key: u32, kind: char, t: i64) -> Ev {
    let colour = if key.is_multiple_of(2) { Colour::Red } else { Colour::Green };
    Ev { id, key, name: format!("user {key}"), colour, kind, v: 0, x: 0.0, t }
}

fn show<P: Pattern<Event = Ev>>(output: Output<'_, P>) -> String {
    fn run<'a, P: Pattern<Event = Ev>>(run: impl RunView<'a, P>) -> String {
        let taken = run.events().map(|(stage, event)| format!("{stage}{} ", event.id));
        format!("{}@{}", String::from_iter(taken), run.time().as_millis())
    }
    match output {
        Output::Match(found) => format!("match {}", run(found)),
        Output::Timeout(partial) => format!("timeout {} {}", run(partial), partial.has_matched()),
        Output::Dropped(partial, why) => format!("dropped {} {why:?}", run(partial)),
        Output::Forgotten(event, why) => format!("forgotten {} {why:?}", event.id),
        Output::Late(event) => format!("late {}", event.id),
        Output::Rejected(event, why) => format!("rejected {} {why:?}", event.id),
        _ => unreachable!("there is no other output"),
    }
}

/// Makes a test of a function of a random number generator, for each pattern and some seeds.
macro_rules! for_each_pattern {
    ($test:ident, $check:ident, $seeds:expr) => {
        #[test]
        fn $test() {
            for seed in 0..$seeds {
                let rng = &mut fastrand::Rng::with_seed(seed);
                $check::<crate::Funnel>(rng);
                $check::<crate::Quiet>(rng);
                $check::<crate::Rivals>(rng);
                $check::<crate::Marked>(rng);
                $check::<crate::Shared>(rng);
                $check::<crate::Measured>(rng);
                $check::<crate::Joined>(rng);
                $check::<crate::Unordered>(rng);
                $check::<crate::Looking>(rng);
                $check::<crate::Routed>(rng);
                $check::<crate::Preferring>(rng);
                $check::<crate::Replacing>(rng);
            }
        }
    };
}
use for_each_pattern;
