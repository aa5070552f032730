//! A set on two events with a chained rule, generated and loaded, for the tests of every connector.

use cep_dynamic::{Output as Loaded, PatternSet, Record, RuleOutput};
use cep_runtime::{Matcher, Output, cep};

macro_rules! generated_and_as_text {
    ($($tokens:tt)*) => {
        cep! { $($tokens)* }
        const TEXT: &str = stringify!($($tokens)*);
    };
}

generated_and_as_text! {
    #[derive(serde::Serialize, serde::Deserialize)]
    pub event Login { user: str, ok: bool, at: i64 }

    #[derive(serde::Serialize, serde::Deserialize)]
    pub event Purchase { id: u32, paid: bool, at: i64 }

    pub pattern Burst on Login {
        key user;
        time at in seconds;
        within 10s;
        begin fails{2} consecutive where !ok;
        emit Alarm { user };
    }

    pub pattern Siege on Alarm { key user; within 30s; begin alarms{2} consecutive; }

    pub pattern Unsettled on Purchase {
        key id;
        time at in seconds;
        begin made where !paid;
        not_followed_by payment within 20s where paid;
    }

    #[derive(serde::Serialize, serde::Deserialize)]
    pub ruleset Guard { Burst, Siege, Unsettled }
}

pub fn loaded() -> PatternSet {
    let mut set = PatternSet::new();
    set.add(TEXT).unwrap();
    set
}

pub fn record(set: &PatternSet, event: &GuardEvent) -> Record {
    let (name, values) = match event {
        GuardEvent::Login(it) => ("Login", [(&it.user).into(), it.ok.into(), it.at.into()]),
        GuardEvent::Purchase(it) => ("Purchase", [it.id.into(), it.paid.into(), it.at.into()]),
    };
    set.event_type(name).unwrap().record(values).unwrap()
}

pub fn second_of(event: &GuardEvent) -> i64 {
    match event {
        GuardEvent::Login(Login { at, .. }) | GuardEvent::Purchase(Purchase { at, .. }) => *at,
    }
}

/// Five a second, in order. A last one meets every deadline.
pub fn events() -> Vec<GuardEvent> {
    let mut random = fastrand::Rng::with_seed(14);
    let mut next = |index: i64| match (random.bool(), random.u8(..3) == 0, index / 5) {
        (true, ok, at) => Login { user: format!("user {}", random.u8(..8)), ok, at }.into(),
        (false, paid, at) => Purchase { id: random.u32(..30), paid, at }.into(),
    };
    let last = Purchase { id: 0, paid: true, at: 1_000 }.into();
    (0..300).map(&mut next).chain([last]).collect()
}

/// The rule, the key and the second of a match.
pub fn of_generated(output: GuardOutput<'_>) -> Option<String> {
    let key = match &output {
        GuardOutput::Burst(Output::Match(run)) => format!("{:?}", run.key()),
        GuardOutput::Siege(Output::Match(run)) => format!("{:?}", run.key()),
        GuardOutput::Unsettled(Output::Match(run)) => run.key().to_string(),
        _ => return None,
    };
    Some(format!("{} {key} {}", output.rule()?, output.time()?.as_secs()))
}

pub fn of_loaded(RuleOutput { rule, output }: RuleOutput<'_>) -> Option<String> {
    let Loaded::Match(run) = output else { return None };
    let (_, event) = run.events().next()?;
    Some(format!("{rule} {} {}", event.get("user").or(event.get("id"))?, run.time().as_secs()))
}

/// In any order, they are the matches of a plain matcher on all of [`events`].
#[track_caller]
pub fn assert_all_matches(mut found: Vec<String>) {
    let (mut matcher, mut expected) = (Matcher::<Guard>::new(), Vec::new());
    events()
        .into_iter()
        .for_each(|it| matcher.push(it, |output| expected.extend(of_generated(output))));
    for rule in ["Burst", "Siege", "Unsettled"] {
        assert!(expected.iter().any(|it| it.starts_with(rule)), "{rule} has no match");
    }
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}
