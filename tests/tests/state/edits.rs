//! Restoring generated code after its pattern or its event has been edited.

use std::fmt::Debug;
use std::time::Duration;

use cep_runtime::snapshot::{Error, Restore};
use cep_runtime::{Matcher, Output, Pattern, RunView, Timestamp, cep};
use serde::{Deserialize, Serialize};

cep! {
    #[derive(Serialize, Deserialize)]
    event Login { user: str, ok: bool, risk: u8, at: i64 }

    pattern Burst on Login {
        param least: u8 = 1;
        param tries: u8 = 3;
        key user;
        time at in seconds;
        within 1m;
        begin fails{tries} where !ok && risk >= least;
        followed_by success where ok;
    }
    pattern Stricter on Login {
        param least: u8 = 5;
        param tries: u8 = 3;
        key user;
        time at in seconds;
        within 1m;
        out_of_order 1s;
        begin fails{tries} where !ok && risk >= least;
        followed_by success where ok;
        emit { user, least };
    }
    pattern Thrice on Login {
        key user;
        time at in seconds;
        within 1m;
        begin fails{3} where !ok;
        followed_by success where ok;
    }
    pattern Guarded on Login {
        key risk;
        time at in seconds;
        within 1m;
        begin fails{3} where !ok;
        not_followed_by reset where risk == 0;
        followed_by success where ok;
    }
    pattern Silent on Login {
        param patience: duration = 10m;
        key user;
        time at in seconds;
        begin last;
        not_followed_by another within patience;
    }
    table watched: set<str>;
    pattern Risen on Login {
        param least: u8 = 1;
        key user;
        time at in seconds;
        within 1m;
        skip past_last;
        allow skip_across_joins;
        begin low where risk >= least && !(user in watched);
        followed_by high where risk == low.risk + 10;
    }
    pattern RisenHigher on Login {
        key user;
        time at in seconds;
        within 1m;
        skip past_last;
        allow skip_across_joins;
        begin low where risk >= 2;
        followed_by high where risk == low.risk + 10;
    }
}

fn fail(risk: u8, at: i64) -> Login {
    Login { user: "ada".into(), ok: false, risk, at }
}

fn success(at: i64) -> Login {
    Login { ok: true, ..fail(0, at) }
}

fn saved<P: Pattern<Event = Login>>(mut matcher: Matcher<P>, events: &[Login]) -> Vec<u8> {
    events.iter().for_each(|it| matcher.push(it.clone(), |_| {}));
    matcher.snapshot().unwrap()
}

fn show<P: Pattern<Event = Login>>(output: Output<'_, P>) -> Option<String> {
    fn times<'a, P: Pattern<Event = Login>>(run: impl RunView<'a, P>) -> impl Debug {
        Vec::from_iter(run.events().map(|it| it.1.at))
    }
    match output {
        Output::Match(run) => Some(format!("match {:?} at {}", times(run), run.time().as_secs())),
        Output::Abandoned(run) => Some(format!("abandoned {:?}", times(run))),
        _ => None,
    }
}

/// The matches and the abandoned runs, up to the end of time.
fn go_on<P>(mut matcher: Matcher<P>, snapshot: &[u8], events: &[Login]) -> Vec<String>
where
    P: Pattern<Event = Login>
        + Restore
        + for<'a> cep_runtime::Rules<Event = Login, Output<'a> = Output<'a, P>>,
{
    let mut log = Vec::new();
    matcher.restore_with(snapshot, &[], |it| log.extend(show(it))).unwrap();
    events.iter().for_each(|it| matcher.push(it.clone(), |it| log.extend(show(it))));
    matcher.finish(|it| log.extend(show(it)));
    log
}

#[test]
fn an_edited_default_wins_and_each_run_is_tried_under_it() {
    let snapshot = saved(Matcher::<Burst>::new(), &[fail(2, 1), fail(7, 2), fail(8, 3)]);
    let log = go_on(Matcher::<Stricter>::new(), &snapshot, &[fail(3, 4), fail(9, 5), success(6)]);
    assert_eq!(log, ["abandoned [1, 2, 3]", "match [2, 3, 5, 6] at 6"]);

    let mut matcher = Matcher::<Stricter>::new();
    matcher.restore(&snapshot).unwrap();
    assert_eq!((matcher.stats().abandoned, matcher.stats().live_runs), (1, 2));
}

#[test]
fn a_parameter_that_has_been_set_wins_even_at_its_default() {
    let with_least = |least: Option<u8>| {
        let mut matcher = Matcher::<Burst>::new();
        least.into_iter().for_each(|it| matcher.params_mut().set_least(it));
        matcher
    };
    let snapshot = saved(with_least(Some(5)), &[fail(7, 1), fail(8, 2)]);
    let events = [fail(1, 3), success(4)];
    assert_eq!(go_on(with_least(None), &snapshot, &events), [""; 0]);
    assert_eq!(go_on(with_least(Some(1)), &snapshot, &events), ["match [1, 2, 3, 4] at 4"]);
}

#[test]
fn a_table_that_has_been_filled_wins() {
    let watching = |users: Option<&[&'static str]>| {
        let mut matcher = Matcher::<Risen>::new();
        users
            .into_iter()
            .for_each(|it| matcher.params_mut().watched_mut().extend(it.iter().copied()));
        matcher
    };
    let (snapshot, events) = (saved(watching(Some(&["ada"])), &[]), [fail(1, 1), fail(11, 2)]);
    assert_eq!(go_on(watching(None), &snapshot, &events), [""; 0]);
    assert_eq!(go_on(watching(Some(&["bo"])), &snapshot, &events), ["match [1, 2] at 2"]);
}

#[test]
fn another_count_lets_runs_go_on_from_where_they_are() {
    let tries = |count| Matcher::<Burst>::builder().fix(Burst::TRIES, count).build();
    let snapshot = saved(tries(3), &[fail(1, 1), fail(1, 2), fail(1, 3)]);
    assert_eq!(
        go_on(tries(4), &snapshot, &[fail(1, 4), success(5)]),
        ["match [1, 2, 3, 4, 5] at 5"]
    );
    assert_eq!(
        go_on(tries(2), &snapshot, &[success(5)]),
        ["abandoned [1, 2, 3]", "match [2, 3, 5] at 5"]
    );
}

#[test]
fn runs_with_steps_of_their_own_begin_to_share_a_loop() {
    let snapshot =
        saved(Matcher::<Thrice>::new(), &[fail(0, 1), fail(1, 2), fail(1, 3), fail(1, 4)]);
    let log = go_on(
        Matcher::<Burst>::builder().fix(Burst::TRIES, 4).build(),
        &snapshot,
        &[fail(1, 5), success(6)],
    );
    assert_eq!(log, ["abandoned [1, 2, 3]", "match [2, 3, 4, 5, 6] at 6"]);
}

#[test]
fn a_deadline_moves_and_one_that_is_overdue_is_still_met() {
    let patience = |minutes: u64| {
        Matcher::<Silent>::builder()
            .fix(Silent::PATIENCE, Duration::from_secs(60 * minutes))
            .build()
    };
    let snapshot = saved(patience(10), &[success(0), Login { user: "bo".into(), ..success(420) }]);
    assert_eq!(go_on(patience(20), &snapshot, &[]), ["match [0] at 1200", "match [420] at 1620"]);
    assert_eq!(go_on(patience(5), &snapshot, &[]), ["match [0] at 300", "match [420] at 720"]);
}

#[test]
fn a_match_goes_out_when_the_run_that_held_it_is_abandoned() {
    let snapshot = saved(Matcher::<Risen>::new(), &[fail(1, 1), fail(2, 2), fail(12, 3)]);
    assert_eq!(
        go_on(Matcher::<RisenHigher>::new(), &snapshot, &[]),
        ["abandoned [1]", "match [2, 3] at 3"]
    );

    let mut without_sink = Matcher::<RisenHigher>::new();
    without_sink.restore(&snapshot).unwrap();
    assert_eq!((without_sink.stats().abandoned, without_sink.stats().matches), (2, 0));
}

#[test]
fn an_edit_that_could_be_wrong_is_refused_until_the_rule_starts_anew() {
    let snapshot = saved(Matcher::<Stricter>::new(), &[fail(5, 1), fail(5, 2), fail(5, 3)]);
    let mut matcher = Matcher::<Guarded>::new();
    assert_eq!(
        matcher.restore(&snapshot).unwrap_err().to_string(),
        "the runs of `Guarded` cannot be carried over its edit: `key user` is now `key risk`; \
         the negation `not_followed_by reset` is new"
    );
    let error = matcher.restore_with(&snapshot, &["Garded"], |_| {}).unwrap_err();
    assert_eq!(error.to_string(), "there is no rule `Garded` to start anew");

    matcher.restore_with(&snapshot, &["Guarded"], |_| {}).unwrap();
    let stats = matcher.stats();
    assert_eq!((stats.events, stats.buffered, stats.abandoned, stats.live_runs), (3, 1, 2, 0));
    assert_eq!(stats.watermark, Timestamp::from_secs(2));
    assert_eq!(Matcher::<Silent>::new().restore(&snapshot), Err(Error::OtherPattern));
}

mod grown {
    super::cep! {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Device { Phone, Desk }
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub event Login {
            at: i64,
            country: str,
            ok: bool,
            device: Device,
            from: ip,
            seen: timestamp,
            tags: [str],
            letter: char,
            score: f32,
            agent: str?,
            user: str,
        }
        pub pattern Unread on Login {
            key user;
            time at in seconds;
            within 1m;
            begin fails{3} where !ok;
            followed_by success where ok && country != "DE";
            emit { country, agent: first(fails.agent) };
        }
        pub pattern InCondition on Login {
            key user;
            time at in seconds;
            within 1m;
            begin fails{3} where !ok && country != "DE";
            followed_by success where ok;
        }
        pub pattern InEmit on Login {
            key user;
            time at in seconds;
            within 1m;
            begin fails{3} where !ok;
            followed_by success where ok;
            emit { country: first(fails.country) };
        }
    }
}

#[test]
fn fields_come_and_go_and_none_that_is_made_up_is_ever_read() {
    let snapshot = saved(Matcher::<Burst>::new(), &[fail(1, 1), fail(1, 2), fail(1, 3)]);
    let mut unread = Matcher::<grown::Unread>::new();
    unread.restore(&snapshot).unwrap();
    assert_eq!((unread.stats().live_runs, unread.stats().abandoned), (3, 0));

    // A later deploy still knows which values were made up.
    for snapshot in [snapshot, unread.snapshot().unwrap()] {
        let mut in_condition = Matcher::<grown::InCondition>::new();
        in_condition.restore(&snapshot).unwrap();
        assert_eq!((in_condition.stats().live_runs, in_condition.stats().abandoned), (0, 3));
        let error = Matcher::<grown::InEmit>::new().restore(&snapshot).unwrap_err().to_string();
        assert!(
            error.contains("it reads `country` of saved events, which lack that field"),
            "{error}"
        );
    }
}

mod own {
    use serde::{Deserialize, Serialize};

    #[derive(Serialize, Deserialize)]
    pub struct Item {
        pub price: u32,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    pub enum Old {
        Sale { at: i64, amount: u32, items: Vec<Item> },
    }
    #[derive(Serialize, Deserialize)]
    pub struct Line {
        pub price: u32,
        pub id: uuid::Uuid,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    pub enum Grown {
        Sale { at: i64, amount: u32, items: Vec<Line>, peer: std::net::IpAddr },
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    pub enum Renamed {
        Sale {
            at: i64,
            #[serde(rename = "total")]
            amount: u32,
        },
    }

    super::cep! {
        event A = Old { Sale { at: i64, amount: u32 } }
        event B = Grown { Sale { at: i64, amount: u32 } }
        event C = Renamed { Sale { at: i64, amount: u32 } }
        pub pattern OnOld on A {
            time at;
            within 1m;
            begin sales: Sale{2};
            having sum(sales.amount) < 9;
        }
        pub pattern OnGrown on B {
            time at;
            within 1m;
            begin sales: Sale{2};
            having sum(sales.amount) < 9;
        }
        pub pattern OnRenamed on C {
            time at;
            within 1m;
            begin sales: Sale{2};
            having sum(sales.amount) < 9;
        }
    }
}

#[test]
fn a_type_of_the_users_may_gain_fields_but_a_new_name_is_noticed() {
    let mut old = Matcher::<own::OnOld>::new();
    let items = vec![own::Item { price: 3 }, own::Item { price: 4 }];
    old.push(own::Old::Sale { at: 1, amount: 7, items }, |_| {});
    let snapshot = old.snapshot().unwrap();

    let mut grown = Matcher::<own::OnGrown>::new();
    grown.restore(&snapshot).unwrap();
    assert_eq!(grown.stats().live_runs, 1);
    let error = Matcher::<own::OnRenamed>::new().restore(&snapshot).unwrap_err().to_string();
    assert!(error.contains("the saved events come back with another `amount`"), "{error}");
}
