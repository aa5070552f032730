use std::cell::Cell;
use std::time::SystemTime;

use cep_runtime::{Matcher, Output, Timestamp, cep};

use crate::{events, show};

cep! {
    event Ev = crate::Ev { kind: char }
    pattern Pair on Ev {
        processing_time;
        within 1h;
        begin a where kind == 'a';
        followed_by b where kind == 'b';
    }
}

#[test]
fn events_get_the_time_of_the_clock_which_never_goes_back() {
    let now = Cell::new(0);
    let mut matcher =
        Matcher::<Pair>::builder().build_with_clock(|| Timestamp::from_millis(now.get()));
    let mut outputs = Vec::new();
    for event in events("a@100 b@40 a@200") {
        now.set(event.t);
        matcher.push(event, |output| outputs.push(show(output)));
    }
    matcher.advance_to(Timestamp::from_secs(4_000), |output| outputs.push(show(output)));
    matcher.finish(|output| outputs.push(show(output)));
    matcher.push(events("a@0").remove(0), |output| outputs.push(show(output)));
    assert_eq!(outputs, ["match 0 1 @100", "timeout 2 @3600200", "late 0"]);
}

#[test]
fn the_default_clock_is_the_systems() {
    let before = Timestamp::from(SystemTime::now());
    let (mut matcher, mut times) = (Matcher::<Pair>::new(), Vec::new());
    for event in events("a@0 b@0") {
        matcher.push(event, |output| {
            if let Output::Match(found) = output {
                times.push(found.time());
            }
        });
    }
    assert!(matches!(times[..], [time] if time >= before));
}
