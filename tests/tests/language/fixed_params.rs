//! Parameters in `within`, `starts_within` and `gap`.

use std::time::Duration;

use cep_runtime::{Builder, Fixed, Matcher, Output, RunView, TimeDelta, Timestamp, cep};

cep! {
    event Ev { kind: char, at: i64 }

    pattern Timed on Ev {
        param window: duration = 100ms;
        param first: duration = 10ms;
        param pause: duration = 20ms;
        param note: str = "free";
        time at;
        within window;
        begin a where kind == 'a';
        followed_by b{2} starts_within first gap pause where kind == 'b';
        followed_by c within 50ms where kind == 'c';
        emit { window, note };
    }
}

/// The time at which the run of these events times out.
fn deadline(builder: &Builder<Timed>, events: &[(char, i64)]) -> i64 {
    let mut times = Vec::new();
    let events = events.iter().map(|&(kind, at)| Ev { kind, at }).collect();
    crate::drive(&mut builder.clone().build(), events, &mut |output| match output {
        Output::Timeout(run) => times.push(RunView::time(&run).as_millis()),
        _ => panic!("the run has to time out"),
    });
    assert_eq!(times.len(), 1);
    times[0]
}

#[test]
fn each_limit_has_its_default_or_the_builders_value() {
    let events = [('a', 0), ('b', 1), ('b', 2)];
    let deadlines = |builder| [1, 2, 3].map(|taken| deadline(&builder, &events[..taken]));
    let (builder, millis) = (Matcher::builder, Duration::from_millis);
    assert_eq!(deadlines(builder()), [10, 21, 52]);
    assert_eq!(
        deadlines(builder().fix(Timed::FIRST, millis(70)).fix(Timed::PAUSE, millis(3))),
        [70, 4, 52]
    );
    assert_eq!(
        deadlines(builder().fix(Timed::PAUSE, millis(50)).fix(Timed::WINDOW, millis(30))),
        [10, 30, 30]
    );
    assert_eq!(
        deadlines(builder().fix(Timed::WINDOW, Duration::MAX).fix(Timed::FIRST, Duration::MAX))[1],
        21
    );
}

#[test]
fn a_limit_of_zero_admits_no_further_event() {
    for param in [Timed::WINDOW, Timed::FIRST] {
        assert_eq!(
            deadline(&Matcher::builder().fix(param, Duration::ZERO), &[('a', 5), ('b', 5)]),
            5
        );
    }
}

#[test]
fn it_holds_on_fixed_storage_and_in_expressions() {
    let builder =
        Matcher::<Timed, Fixed<4, 4>>::builder().fix(Timed::WINDOW, Duration::from_secs(9));
    let (mut matcher, mut found) = (builder.build_with_seed(1), Vec::new());
    matcher.params_mut().set_note("changed");
    matcher.advance_to(Timestamp::from_millis(0), |_| {});
    for kind in "abbc".chars() {
        matcher.push(Ev { kind, at: 0 }, |output| {
            if let Output::Match(it) = output {
                found.push((it.emit().window, it.emit().note.to_owned()));
            }
        });
    }
    assert_eq!(found, [(TimeDelta::from_secs(9), "changed".to_owned())]);
}
