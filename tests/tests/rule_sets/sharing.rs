//! The rules of a set share one copy of an event, and one test of each costly condition.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cep_dynamic::PatternSet;
use cep_runtime::{Matcher, Output, Timestamp, cep};

/// It is neither `Clone` nor `Send`.
#[derive(Debug)]
struct Packet {
    host: String,
    at: i64,
    _alive: Rc<()>,
}

thread_local! {
    static CALLS: Cell<u32> = const { Cell::new(0) };
}

fn is_rare(host: &str) -> bool {
    CALLS.set(CALLS.get() + 1);
    host.starts_with('x')
}

both! {
    event Seen = Packet { host: str, at: i64 }
    extern fn is_rare(str) -> bool = is_rare;

    pattern Pair on Seen { key host; time at; within 10ms; begin seen{2} where is_rare(host); }
    pattern Common on Seen { time at; begin seen where at > 100 && !is_rare(host); }
    pattern Again on Seen { key host; time at; window earlier 10ms where is_rare(host); begin seen where count(earlier) > 0; emit { at: first(earlier.at) }; }

    ruleset Watch { Pair, Common, Again }
}

#[test]
fn an_event_is_stored_once_and_tested_once() {
    let (alive, mut matcher) = (Rc::new(()), Matcher::<Watch>::new());
    let (mut addresses, packet) =
        (Vec::new(), |host: &str, at| Packet { host: host.into(), at, _alive: alive.clone() });
    for (host, at) in [("a", 101), ("x", 102), ("x", 103), ("b", 104)] {
        matcher.push(packet(host, at), |output| match output {
            WatchOutput::Pair(Output::Match(run)) => {
                addresses.extend(run.seen().last().map(std::ptr::from_ref))
            }
            WatchOutput::Again(Output::Match(run)) => {
                addresses.push(std::ptr::from_ref(run.seen()))
            }
            _ => {}
        });
    }
    assert_eq!((CALLS.get(), matcher.stats().matches), (4, 4));
    assert!(matches!(addresses[..], [one, other] if one == other));
    assert_eq!(Rc::strong_count(&alive), 3);

    for at in 200..10_000 {
        matcher.push(packet("x", at), |_| {});
    }
    assert!(Rc::strong_count(&alive) < 40, "events that no rule holds are dropped");
    matcher.advance_to(Timestamp::from_secs(60), |_| {});
    assert_eq!((matcher.stats().live_runs, matcher.stats().remembered_keys), (0, 0));
}

#[test]
fn a_first_event_with_a_wrong_date_comes_back_whole() {
    let (mut matcher, mut rejected) = (Matcher::<Watch>::new(), Vec::new());
    for at in [1 << 50, 1, 2] {
        matcher.push(Packet { host: format!("x{at}"), at, _alive: Rc::new(()) }, |output| {
            if let WatchOutput::RejectedEvent(packet, _) = output {
                rejected.push(packet.at);
            }
        });
    }
    assert_eq!((rejected, matcher.stats().live_runs), (vec![1 << 50], 2));
}

#[test]
fn the_interpreter_tests_once_for_each_function_that_was_registered() {
    let (calls, mut set) = (Arc::new(AtomicU32::new(0)), PatternSet::new());
    let counter = calls.clone();
    set.register("is_rare(str) -> bool", move |host| {
        counter.fetch_add(1, Relaxed);
        (host[0] == "x".into()).into()
    });
    set.add(TEXT).unwrap();
    set.register("is_rare(str) -> bool", |_| true.into());
    set.add("pattern Every on Seen { time at; begin seen where is_rare(host); }").unwrap();
    for (host, at) in [("a", 101), ("x", 102), ("x", 103), ("b", 104)] {
        set.push(
            set.event_type("Seen").unwrap().record([host.into(), at.into()]).unwrap(),
            |_, _| {},
        )
        .unwrap();
    }
    let matches = set.patterns().map(|it| set.stats(it).unwrap().matches);
    assert_eq!((calls.load(Relaxed), Vec::from_iter(matches)), (4, vec![1, 2, 1, 4]));
}
