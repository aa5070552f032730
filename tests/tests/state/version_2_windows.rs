//! A snapshot with windows, routes, a mute, tables, and a match that is held with its pins.
//! Neither the fixture nor the pattern below may ever be changed.

use cep_runtime::{Matcher, Output, cep};

cep! {
    table labels: map<u8, str>;
    #[derive(serde::Serialize, serde::Deserialize)]
    event Send { from: u8, to: u8, cents: u32, t: i64 }

    pattern Passed on Send {
        param least: u32 = 2;
        time t;
        within 30ms;
        skip to_next;
        mute 4ms;
        allow skip_across_joins;
        window sent 20ms by from;
        begin received by to where cents > least;
        followed_by passed by from where cents == received.cents + 1;
        emit { least, label: labels[from], sent: collect(sent.cents), before: lag(cents) };
    }
}

/// The snapshot was made after this many events.
const HISTORY: usize = 40;

fn events() -> impl Iterator<Item = Send> {
    (0..90u32).map(|n| Send {
        from: (n % 3) as u8,
        to: (n * n % 5) as u8,
        cents: n * 7 % 11,
        t: n.into(),
    })
}

fn go_on(mut matcher: Matcher<Passed>) -> Vec<String> {
    let mut outputs = Vec::new();
    let mut sink = |output: Output<'_, Passed>| match output {
        Output::Match(found) => outputs.push(format!("{found:?} {:?}", found.emit())),
        other => outputs.push(format!("{other:?}")),
    };
    events().skip(HISTORY).for_each(|event| matcher.push(event, &mut sink));
    matcher.finish(&mut sink);
    outputs
}

#[test]
fn it_goes_on_as_a_matcher_that_never_stopped() {
    let mut unbroken = Matcher::<Passed>::new();
    unbroken.params_mut().labels_mut().insert(1, "old");
    events().take(HISTORY).for_each(|event| unbroken.push(event, |_| {}));
    unbroken.params_mut().labels_mut().insert(1, "new");
    unbroken.params_mut().set_least(1);

    let mut restored = Matcher::<Passed>::new();
    restored.restore(include_bytes!("fixtures/windows.2.snapshot")).unwrap();
    restored.__check_invariants();
    assert!(restored.stats() == unbroken.stats() && restored.stats().held_matches > 0);
    assert_eq!(go_on(restored), go_on(unbroken));
}
