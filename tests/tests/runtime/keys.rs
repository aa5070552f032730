use cep_runtime::{Fixed, Matcher, cep};

use crate::{Probe, event};

cep! {
    event Ev = crate::Ev { key: u32, name: str, kind: char, t: i64 }

    pattern ByNumber on Ev {
        key key;
        time t;
        within 1h;
        begin a where kind == 'a';
        next b where kind == 'b';
    }
    pattern ByText on Ev {
        key name;
        time t;
        within 1h;
        begin a where kind == 'a';
        next b where kind == 'b';
    }
}

#[test]
fn next_looks_only_at_the_same_key() {
    let stream = "a1@0 a2@1 x2@2 b1@3 b2@4";
    assert_eq!(Probe::<ByNumber>::new().push(stream), ["match 0 3 @3"]);
    assert_eq!(Probe::<ByText>::new().push(stream), ["match 0 3 @3"]);
}

#[test]
fn keys_survive_the_growth_of_their_table_and_leave_nothing_behind() {
    const KEYS: u32 = 20_000;
    let round = |kind| (0..KEYS).map(|key| event(key, key, kind, 0)).collect();
    let mut probe = Probe::<ByText>::new();
    probe.push_all(round('a'));
    assert_eq!(probe.0.stats().live_keys, KEYS.into());
    let expected: Vec<_> = (0..KEYS).map(|key| format!("match {key} {key} @0")).collect();
    assert_eq!(probe.push_all(round('b')), expected);
    assert_eq!((probe.0.stats().live_keys, probe.0.stats().live_runs), (0, 0));
}

#[test]
fn a_matcher_can_be_a_static_and_move_between_threads() {
    static SHARED: std::sync::Mutex<Matcher<ByNumber, Fixed<4, 4>>> =
        std::sync::Mutex::new(Matcher::with_seed(1));
    std::thread::spawn(|| SHARED.lock().unwrap().push(event(0, 1, 'a', 0), |_| {})).join().unwrap();
    SHARED.lock().unwrap().push(event(1, 1, 'b', 1), |_| {});
    assert_eq!(SHARED.lock().unwrap().stats().matches, 1);
}
