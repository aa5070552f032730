//! Patterns on another's `emit`.

use cep_dynamic::{Output, PatternSet, Timestamp};
use cep_runtime::{Matcher, OutputKind, cep};
use fastrand::Rng;

use crate::{load, show};

both! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Login { user: str, host: u8, ok: bool, at: i64 }

    pattern Siege on Alarm {
        key host;
        within 40ms;
        begin alarms{2};
        emit Raid { host, users: collect(alarms.user), span: last(alarms.time) - first(alarms.time) };
        emit on timeout Calm { host };
    }

    pattern Burst on Login {
        key lower(user);
        time at;
        within 12ms;
        skip past_last;
        begin fails{2,} greedy where !ok until ok;
        emit Alarm { user: lower(user), host, tries: count(fails) };
    }

    pattern Quiet on Calm { key host; begin calm; not_followed_by again within 15ms; }

    pattern Known on Raid { begin raid where "ann" in users; }

    ruleset Guard { Siege, Burst, Quiet, Known }
}

fn logins(seed: u64) -> Vec<Login> {
    let (mut rng, mut at) = (Rng::with_seed(seed), 0);
    let login = |_| {
        at += rng.i64(0..5);
        Login {
            user: ["ann", "Ann", "bob", "cy"][rng.usize(..4)].into(),
            host: rng.u8(..3),
            ok: rng.u8(..6) == 0,
            at,
        }
    };
    (0..150).map(login).collect()
}

type Log = Vec<(String, OutputKind, i128)>;

fn generated(logins: &[Login], cut: usize, ends_time: bool) -> Log {
    let (mut log, mut matcher) = (Log::new(), Matcher::<Guard>::new());
    let mut promised = Timestamp::MIN;
    for (place, login) in logins.iter().cloned().map(Some).chain([None]).enumerate() {
        let sink = |output: GuardOutput<'_>| {
            assert!(output.time() >= Some(promised), "{output:?} comes before {promised:?}");
            log.push((
                output.rule().unwrap().into(),
                output.kind(),
                output.time().unwrap().as_nanos(),
            ));
        };
        if place == cut {
            let snapshot = matcher.snapshot().unwrap();
            matcher = Matcher::new();
            matcher.restore(&snapshot).unwrap();
        }
        match login {
            Some(login) => matcher.push(login, sink),
            None if ends_time => matcher.finish(sink),
            None => matcher.end_log(sink),
        }
        promised = matcher.output_watermark();
        matcher.__check_invariants();
    }
    log
}

fn push(
    set: &mut PatternSet,
    Login { user, host, ok, at }: &Login,
    sink: impl FnMut(&str, Output<'_>),
) {
    let values = [user.into(), (*host).into(), (*ok).into(), (*at).into()];
    set.push(set.event_type("Login").unwrap().record(values).unwrap(), sink).unwrap();
}

fn interpreted(logins: &[Login], cut: usize, ends_time: bool) -> Log {
    let (mut log, mut set) = (Log::new(), load(TEXT));
    let mut sink = |rule: &str, output: Output<'_>| match output {
        Output::Match(run) => log.push((rule.into(), OutputKind::Match, run.time().as_nanos())),
        Output::Timeout(run) => log.push((rule.into(), OutputKind::Timeout, run.time().as_nanos())),
        other => panic!("{rule} gave {other:?}"),
    };
    for (place, login) in logins.iter().enumerate() {
        if place == cut {
            set.restore(&set.snapshot().unwrap()).unwrap();
        }
        push(&mut set, login, &mut sink);
        set.__check_invariants();
    }
    if ends_time {
        set.finish(sink)
    } else {
        set.end_log(sink)
    }
    log
}

/// Runs each pattern to its end, sorts what it emits, and only then starts the next.
fn one_after_the_other(logins: &[Login]) -> Vec<(OutputKind, i128)> {
    let (mut alarms, mut bursts) = (Vec::new(), Matcher::<Burst>::new());
    let mut raise = |output: cep_runtime::Output<'_, Burst>| {
        if let cep_runtime::Output::Match(run) = output {
            let AlarmOwned { user, host, tries } = run.emit().into_owned();
            alarms.push(SiegeEvent { user, host, tries, time: run.time() });
        }
    };
    logins.iter().for_each(|login| bursts.push(login.clone(), &mut raise));
    bursts.finish(raise);
    alarms.sort_by_key(|alarm| alarm.time);

    let (mut log, mut sieges) = (Vec::new(), Matcher::<Siege>::new());
    let mut note = |output: cep_runtime::Output<'_, Siege>| match output {
        cep_runtime::Output::Match(run) => log.push((OutputKind::Match, run.time().as_nanos())),
        cep_runtime::Output::Timeout(run) => log.push((OutputKind::Timeout, run.time().as_nanos())),
        other => panic!("{other:?}"),
    };
    alarms.into_iter().for_each(|alarm| sieges.push(alarm, &mut note));
    sieges.finish(note);
    log
}

#[test]
fn nothing_is_late_on_the_way_and_both_back_ends_agree() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..60 {
        let (logins, cut) = (logins(seed), seed as usize * 7 % 150);
        for ends_time in [true, false] {
            let whole = generated(&logins, usize::MAX, ends_time);
            assert_eq!(generated(&logins, cut, ends_time), whole, "seed {seed}");
            assert_eq!(interpreted(&logins, usize::MAX, ends_time), whole, "seed {seed}");
            assert_eq!(interpreted(&logins, cut, ends_time), whole, "seed {seed}");
        }
        let whole = generated(&logins, usize::MAX, true);
        let sieges = whole.iter().filter(|it| it.0 == "Siege").map(|it| (it.1, it.2));
        assert_eq!(Vec::from_iter(sieges), one_after_the_other(&logins), "seed {seed}");
        seen.extend(whole.into_iter().filter(|it| it.1 == OutputKind::Match).map(|it| it.0));
    }
    assert_eq!(Vec::from_iter(seen), ["Burst", "Known", "Quiet", "Siege"]);
}

#[test]
fn a_rule_on_timeouts_gets_them_though_they_are_not_wanted() {
    let mut matcher = Matcher::<Guard>::builder().without_timeouts().build();
    logins(1).into_iter().for_each(|login| matcher.push(login, |_| {}));
    matcher.finish(|_| {});
    let quiet = generated(&logins(1), usize::MAX, true).into_iter().filter(|it| it.0 == "Quiet");
    let (name, stats) = &matcher.stats_by_rule()[2];
    assert_eq!((&name[..], stats.matches), ("Quiet", quiet.count() as u64));
    assert!(stats.matches > 0);
}

const BURST: &str = "pattern Burst on Login { key user; time at; within 1s; begin fails{2} where !ok; emit Alarm { user }; }";
const SIEGE: &str =
    "pattern Siege on Alarm { key user; within 1h; begin alarms{2}; emit { user }; }";

fn guard() -> PatternSet {
    let mut set = load("event Login { user: str, host: u8, ok: bool, at: i64 }");
    set.add(BURST).unwrap();
    set.add(SIEGE).unwrap();
    set
}

fn fail(set: &mut PatternSet, times: &[i64]) -> Vec<String> {
    let mut log = Vec::new();
    for &at in times {
        push(set, &Login { user: "ann".into(), host: 0, ok: false, at }, |rule, output| {
            log.push(show(rule, &output))
        });
    }
    log.retain(|it| it.starts_with("Siege match"));
    log
}

#[test]
fn a_later_text_can_be_on_an_earlier_emit_and_outlives_an_edit_of_its_source() {
    let mut set = guard();
    assert_eq!(fail(&mut set, &[0, 1]), [""; 0]);
    set.replace(&BURST.replace("1s", "2s"), |_, _| {}).unwrap();
    assert_eq!(fail(&mut set, &[10_000, 11_500]), ["Siege match 11500 user=\"ann\""]);
}

#[test]
fn a_source_cannot_be_taken_from_under_a_pattern() {
    let mut set = guard();
    let error = set.remove("Burst", |_, _| {}).unwrap_err();
    assert_eq!(error.to_string(), "`Siege` is on the `emit` of `Burst`; remove that first");

    let wider = BURST.replace("{ user }", "{ host, user }");
    let error = set.replace(&wider, |_, _| {}).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`Siege` is on the `Alarm` of `Burst`, which this text changes; replace both in one text"
    );
    let error = set.add(&BURST.replace("Burst", "Other")).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`Siege` is on the `Alarm` of `Burst`, and `Other` emits another; rename one"
    );

    set.replace(&format!("{SIEGE} {wider}"), |_, _| {}).unwrap();
    assert_eq!(fail(&mut set, &[0, 1, 2]), ["Siege match 2 user=\"ann\""]);
    set.remove("Siege", |_, _| {}).unwrap();
    set.remove("Burst", |_, _| {}).unwrap();
    assert!(set.add(SIEGE).unwrap_err().to_string().contains("unknown event `Alarm`"));
}
