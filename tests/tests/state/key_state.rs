//! A handler's state for each key.

use std::time::Duration;

use cep_runtime::{KeyState, Matcher, Output, StatefulMatcher, Timestamp, cep};

use crate::{Ev, event};

cep! {
    event Ev = Ev { name: str, kind: char, t: i64 }
    pattern Any on Ev { key name; time t; begin a where kind == 'a'; }
}

fn matcher<T>() -> StatefulMatcher<Any, T> {
    Matcher::new().with_state(Duration::from_millis(10))
}

/// Counts matches from the first one on, and gives the count.
fn count(matcher: &mut StatefulMatcher<Any, u32>, key: u32, t: i64) -> u32 {
    let mut seen = 0;
    matcher.push(event(0, key, 'a', t), |_, mut state| {
        match state.get_mut() {
            Some(count) => *count += 1,
            None => state.set(1),
        }
        seen = *state.get().unwrap();
    });
    seen
}

#[test]
fn each_key_has_its_own_state_until_it_expires() {
    let matcher = &mut matcher();
    assert_eq!(
        [(1, 0), (2, 5), (1, 9), (1, 10), (2, 14)].map(|(key, t)| count(matcher, key, t)),
        [1, 1, 2, 1, 2]
    );
}

#[test]
fn expired_state_is_freed_without_an_output_of_its_key() {
    let matcher = &mut matcher();
    (0..1_000).for_each(|key| assert_eq!(count(matcher, key, key.into()), 1));
    assert_eq!(matcher.keys_with_state(), 10);
    matcher.advance_to(Timestamp::from_millis(1_009), |_, _| {});
    assert_eq!(matcher.keys_with_state(), 0);
}

#[test]
fn a_late_event_sees_the_state_of_its_key() {
    let (matcher, mut taken) = (&mut matcher(), None);
    count(matcher, 1, 50);
    matcher.push(event(0, 1, 'a', 0), |output, mut state: KeyState<'_, u32>| {
        assert!(matches!(output, Output::Late(_)));
        taken = state.take();
    });
    assert_eq!((taken, matcher.keys_with_state()), (Some(1), 0));
}

#[test]
fn a_snapshot_holds_the_state_and_its_expiry() {
    let (before, after) = (&mut matcher(), &mut matcher());
    count(before, 1, 0);
    let snapshot = before.snapshot().unwrap();
    after.restore(&snapshot).unwrap();
    assert_eq!([9, 10].map(|t| count(after, 1, t)), [2, 1]);

    assert!(
        Matcher::<Any>::new()
            .restore(&snapshot)
            .unwrap_err()
            .to_string()
            .contains("call `with_state`")
    );
    assert!(
        matcher::<String>()
            .restore(&snapshot)
            .unwrap_err()
            .to_string()
            .contains("expected a string")
    );
}
