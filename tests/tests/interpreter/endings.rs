//! What the runs see that only the end of input completes.

use cep_dynamic::{Output, PatternSet, Value};

/// The run of the last event times out at 13. The longer run has begun `c` already, so
/// nothing happens at 14, when the event of 6 would leave the window.
#[test]
fn the_end_of_input_reads_windows_at_the_last_deadline_that_closed_a_wait() {
    let mut rules = PatternSet::new();
    let text = r#"
        event Step { kind: str, at: i64 }
        pattern Tail on Step {
            time at;
            window seen 8ms;
            begin a where kind == "a";
            followed_by b within 4ms where kind == "b";
            followed_by c+ greedy starts_within 5ms where kind == "a";
            emit { seen: count(seen) };
        }"#;
    rules.add(text).unwrap();
    let step = rules.event_type("Step").unwrap();
    for (kind, at) in [("a", 3), ("b", 6), ("a", 9)] {
        rules.push(step.record([kind.into(), at.into()]).unwrap(), |_, _| {}).unwrap();
    }
    let mut matches = 0;
    rules.finish(|_, output| {
        let Output::Match(run) = output else { return };
        assert_eq!(run.time().as_nanos(), 13_000_000);
        assert_eq!(Vec::from_iter(run.emit().unwrap()), [("seen", Value::Int(2))]);
        matches += 1;
    });
    assert_eq!(matches, 1);
}
