//! What a `ruleset` generates.

use std::time::Duration;

use cep_runtime::{Matcher, Output, Pattern, Rejection, Timestamp, cep};

cep! {
    table blocked: set<str>;

    #[derive(serde::Serialize, serde::Deserialize)]
    event Login { user: str, ok: bool, at: i64 }

    #[derive(serde::Serialize, serde::Deserialize)]
    event Order { Placed { id: u32, number: u32, at: i64 }, Paid { id: u32, number: u32, at: i64 } }

    pattern Burst on Login {
        param tries: u8 = 2;
        key user;
        time at;
        within 10ms;
        out_of_order 2ms;
        begin fails{tries} where !ok && !(user in blocked);
    }

    pattern Blocked on Login {
        param wanted: bool = true;
        key user;
        time at;
        begin login where user in blocked && ok == wanted;
    }

    pattern Unpaid on Order {
        key id;
        time at;
        begin placed: Placed;
        not_followed_by paid: Paid within 20ms;
    }

    pattern Settled on Order {
        key id;
        time at;
        ties by number;
        within 1s;
        begin placed: Placed;
        next paid: Paid;
    }

    /// All that the shop looks for.
    #[derive(serde::Serialize)]
    pub ruleset Shop { Burst, Blocked, Unpaid, Settled }
}

fn login(user: &str, ok: bool, at: i64) -> ShopEvent {
    Login { user: user.into(), ok, at }.into()
}

fn run(matcher: &mut Matcher<Shop>, events: impl IntoIterator<Item = ShopEvent>) -> Vec<String> {
    let mut log = Vec::new();
    for event in events {
        matcher.push(event, |output| {
            log.push(match output {
                ShopOutput::Burst(Output::Match(run)) => format!("burst {}", run.key()),
                ShopOutput::Unpaid(Output::Match(run)) => format!("unpaid {}", run.key()),
                ShopOutput::LateEvent(event) => format!("late {event:?}"),
                ShopOutput::RejectedEvent(event, Rejection::TooFarAhead) => {
                    format!("wrong {event:?}")
                }
                other => format!("{} {:?}", other.rule().unwrap(), other.kind()),
            })
        });
        matcher.__check_invariants();
    }
    log
}

fn day() -> Vec<ShopEvent> {
    vec![
        login("eve", false, 1 << 50),
        Order::Placed { id: 1, number: 0, at: 0 }.into(),
        Order::Paid { id: 2, number: 2, at: 1 }.into(),
        Order::Placed { id: 2, number: 1, at: 1 }.into(),
        login("ann", false, 4),
        login("ann", false, 3),
        login("bob", true, 30),
        login("bob", true, 5),
    ]
}

#[test]
fn events_of_all_types_share_one_watermark() {
    let mut matcher = Matcher::<Shop>::new();
    let expected = [
        r#"wrong Login { user: "eve", ok: false, at: 1125899906842624 }"#,
        "Settled Match",
        "burst ann",
        "Burst Timeout",
        "unpaid 1",
        r#"late Login { user: "bob", ok: true, at: 5 }"#,
    ];
    assert_eq!(run(&mut matcher, day()), expected);
    let stats = matcher.stats();
    assert_eq!(
        (stats.events, stats.processed, stats.buffered, stats.late, stats.rejected),
        (8, 5, 1, 1, 1)
    );
    assert_eq!((stats.matches, stats.watermark), (3, Timestamp::from_millis(28)));
    let each = matcher
        .stats_by_rule()
        .into_iter()
        .map(|(name, stats)| format!("{name} {}", stats.matches));
    assert_eq!(Vec::from_iter(each), ["Burst 1", "Blocked 0", "Unpaid 1", "Settled 1"]);
}

#[test]
fn one_snapshot_holds_it_all_at_any_point() {
    let whole = run(&mut Matcher::new(), day());
    for cut in 0..day().len() {
        let (mut before, mut after) = (Matcher::new(), Matcher::new());
        let mut log = run(&mut before, day().drain(..cut));
        after.restore(&before.snapshot().unwrap()).unwrap();
        assert_eq!(after.stats_by_rule(), before.stats_by_rule());
        log.extend(run(&mut after, day().drain(cut..)));
        assert_eq!(log, whole, "cut at {cut}");
    }
    let error =
        Matcher::<Shop>::new().restore(&Matcher::<Burst>::new().snapshot().unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the snapshot is of a matcher, not of a matcher of several rules"
    );
}

#[test]
fn parameters_and_tables_reach_the_rules() {
    let builder = Matcher::<Shop>::builder().fix(Burst::TRIES, 3).out_of_order(Duration::ZERO);
    let mut matcher = builder.clone().build();
    matcher.params_mut().blocked_mut().insert("eve");
    matcher.params_mut().rule::<Blocked>().set_wanted(false);
    let fails = |user| (1..4).map(move |at| login(user, false, at));
    let mut events = Vec::from_iter(fails("ann").zip(fails("eve")).flat_map(<[_; 2]>::from));
    events.push(login("cy", true, 4));
    assert_eq!(
        run(&mut matcher, events),
        ["Blocked Match", "Blocked Match", "burst ann", "Blocked Match"]
    );
}

#[test]
fn each_rule_has_its_own_state_for_a_key() {
    let mut matcher = Matcher::<Shop>::new().with_state::<u8>(Duration::MAX);
    let mut counts = Vec::new();
    matcher.params_mut().blocked_mut().insert("ann");
    for (at, ok) in [(0, true), (1, true), (5, false), (6, false), (9, true), (12, true)] {
        if at == 9 {
            matcher.restore(&matcher.snapshot().unwrap()).unwrap();
        }
        if at == 6 {
            matcher.params_mut().blocked_mut().clear();
        }
        matcher.push(login("ann", ok, at), |output, mut state| {
            state.set(state.get().map_or(1, |it| it + 1));
            counts.push((output.rule().unwrap(), *state.get().unwrap()));
        });
    }
    assert_eq!(counts, [("Blocked", 1), ("Blocked", 2), ("Burst", 1)]);
}

#[test]
fn patterns_have_names_and_counts_serialise() {
    assert_eq!((Burst::NAME, Settled::NAME), ("Burst", "Settled"));
    let mut matcher = Matcher::<Shop>::new();
    let unused = serde_json::to_value(matcher.stats());
    assert_eq!(unused.unwrap()["events"], 0);
    run(&mut matcher, day());
    let text = serde_json::to_string(&matcher.stats()).unwrap();
    assert_eq!(serde_json::from_str::<cep_runtime::Stats>(&text).unwrap(), matcher.stats());
    assert!(serde_json::to_string(&login("ann", true, 0)).unwrap().starts_with(r#"{"Login":"#));
}
