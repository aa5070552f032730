//! Changing the number of workers of a set.

use std::time::Duration;

use cep_dynamic::{Builder, PatternSet, Record, Timestamp, Value};
use cep_runtime::__private::Outlined;
use cep_runtime::snapshot::{self, Error, Restore, Save};
use cep_runtime::{Matcher, Rules, StatefulMatcher, cep};
use fastrand::Rng;

use crate::load;

both! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Login { user: str, host: u8, at: i64 }

    #[derive(serde::Serialize, serde::Deserialize)]
    event Order { id: u8, at: i64 }

    pattern Twice on Login { key host, user; time at; out_of_order 4ms; within 30ms; begin logins{2}; emit Alarm { who: user }; }
    pattern Alone on Login { key user; time at; out_of_order 4ms; begin login; not_followed_by again within 9ms; }
    pattern Siege on Alarm { key who; within 60ms; begin alarms{2}; }
    pattern Reorder on Order { key id; time at; out_of_order 4ms; within 20ms; begin orders{2}; }

    ruleset Shop { Twice, Alone, Siege, Reorder }

    pattern Held on Login {
        key user; time at; within 1s; skip past_last; allow skip_across_joins;
        begin first where host < 5;
        followed_by second where host == first.host + 5;
        emit Seen { user };
    }
    pattern Sight on Seen { key user; begin seen; }
    ruleset Holding { Held, Sight }
}

/// Each with a number for its key.
fn events(seed: u64) -> Vec<(usize, ShopEvent)> {
    let mut rng = Rng::with_seed(seed);
    let event = |step: i64| {
        let (key, at) = (rng.usize(1..7), step - rng.i64(0..4));
        match rng.bool() {
            true => (key, Login { user: "x".repeat(key), host: rng.u8(..2), at }.into()),
            false => (key, Order { id: key as u8, at }.into()),
        }
    };
    (0..200).map(event).collect()
}

type Reshare<'a> = &'a dyn Fn(Vec<Vec<u8>>, usize) -> Vec<Vec<u8>>;

/// The sorted outputs, each with its key's count so far, if the number of workers changes every 50 events.
fn run<R: Save + Restore>(
    builder: &Builder<R>,
    events: &[(usize, R::Event)],
    workers: [usize; 4],
    reshare: Reshare<'_>,
) -> (Vec<String>, u64)
where
    R::Event: Clone,
{
    let new = || builder.clone().build().with_state::<u32>(Duration::MAX);
    let mut log = Vec::new();
    let mut sink = |output: <R as Rules>::Output<'_>, mut state: cep_runtime::KeyState<'_, u32>| {
        state.set(state.get().map_or(1, |it| it + 1));
        log.push(format!("{:?} {:?}", output.outline(), state.get()));
    };
    let mut matchers: Vec<StatefulMatcher<R, u32>> = (0..workers[0]).map(|_| new()).collect();
    for (round, events) in events.chunks(50).enumerate() {
        if workers[round] != matchers.len() {
            let greatest = matchers.iter().map(|it| it.matcher().stats().watermark).max().unwrap();
            matchers.iter_mut().for_each(|it| it.advance_to(greatest, &mut sink));
            let parts =
                reshare(matchers.iter().map(|it| it.snapshot().unwrap()).collect(), workers[round]);
            matchers = parts.iter().map(|_| new()).collect();
            matchers.iter_mut().zip(parts).for_each(|(it, part)| it.restore(&part).unwrap());
        }
        events
            .iter()
            .for_each(|(key, event)| matchers[key % workers[round]].push(event.clone(), &mut sink));
    }
    matchers.iter_mut().for_each(|it| it.finish(&mut sink));
    log.sort();
    (log, matchers.iter().map(|it| it.matcher().stats().processed).sum())
}

#[test]
fn a_generated_set_moves_between_workers_by_its_shared_key() {
    let reshare: Reshare<'_> = &|snapshots, parts| {
        let part_of = |key: ShopKey<'_>| match key {
            ShopKey::Login(user) => user.len() % parts,
            ShopKey::Order(id) => usize::from(id) % parts,
        };
        snapshot::split::<Shop>(&snapshot::merge::<Shop>(snapshots).unwrap(), parts, part_of)
            .unwrap()
    };
    for events in (0..10).map(events) {
        let alone = run(&Matcher::<Shop>::builder(), &events, [1; 4], reshare);
        assert!(alone.0.iter().any(|it| it.contains("Siege")) && alone.1 == 200);
        assert_eq!(run(&Matcher::<Shop>::builder(), &events, [2, 3, 1, 4], reshare), alone);
    }
}

fn shop() -> PatternSet {
    let mut set = load(TEXT);
    ["Sight", "Held"].iter().for_each(|it| set.remove(it, |_, _| {}).unwrap());
    set
}

fn records(set: &PatternSet, seed: u64) -> Vec<(usize, Record)> {
    let record = |event| match event {
        ShopEvent::Login(Login { user, host, at }) => {
            set.event_type("Login").unwrap().record([(&user).into(), host.into(), at.into()])
        }
        ShopEvent::Order(Order { id, at }) => {
            set.event_type("Order").unwrap().record([id.into(), at.into()])
        }
    };
    events(seed).into_iter().map(|(key, event)| (key, record(event).unwrap())).collect()
}

fn number(key: &[Value<'_>]) -> usize {
    match key {
        [Value::Text(user)] => user.len(),
        [Value::Int(id)] => *id as usize,
        other => panic!("{other:?} is not the shared key"),
    }
}

#[test]
fn so_does_the_matcher_of_a_loaded_set() {
    let (set, builder) = (shop(), Builder::from(shop()));
    let reshare: Reshare<'_> = &|snapshots, parts| {
        set.split(&set.merge(snapshots).unwrap(), parts, |key| number(key) % parts).unwrap()
    };
    for seed in 0..4 {
        let generated = run(&Matcher::<Shop>::builder(), &events(seed), [1; 4], reshare);
        assert_eq!(run(&builder, &records(&set, seed), [2, 3, 1, 4], reshare), generated);
    }
}

#[test]
fn a_loaded_set_is_whole_again_after_split_and_merge() {
    let (mut set, mut other) = (shop(), shop());
    let mut records = records(&set, 0).into_iter().map(|it| it.1);
    records.by_ref().take(100).for_each(|record| set.push(record, |_, _| {}).unwrap());
    let parts = set.split(&set.snapshot().unwrap(), 3, |key| number(key) % 3).unwrap();
    other.restore(&parts[1]).unwrap();
    assert_eq!(other.stats("Siege").unwrap().live_keys, 2);
    other.restore(&set.merge(&parts).unwrap()).unwrap();
    assert_eq!(format!("{other:?}"), format!("{set:?}"));
    let error = set.merge([&parts[0], &parts[0]]).unwrap_err();
    assert_eq!(error.to_string(), "the snapshots 0 and 1 have a key in common");
}

#[test]
fn a_merge_that_would_make_an_emit_late_is_refused() {
    let (mut holding, mut ahead) = (Matcher::<Holding>::new(), Matcher::<Holding>::new());
    for (host, at) in [(0, 0), (1, 1), (6, 2)] {
        holding.push(Login { user: "ann".into(), host, at }, |_| {});
    }
    for (host, at) in [(0, 10), (5, 20)] {
        ahead.push(Login { user: "bob".into(), host, at }, |_| {});
    }
    let mut merge_at = |millis| {
        let both = [&mut holding, &mut ahead].map(|matcher| {
            matcher.advance_to(Timestamp::from_millis(millis), |_| {});
            matcher.snapshot().unwrap()
        });
        snapshot::merge::<Holding>(both)
    };
    let Err(Error::Unsuitable(why)) = merge_at(30) else { panic!("it has merged") };
    assert!(
        why.starts_with("in one snapshot `Held` holds a match back, and in another `Sight`"),
        "{why}"
    );
    assert!(merge_at(2_000).is_ok());
}
