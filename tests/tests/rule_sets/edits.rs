//! Restoring a set's matcher after its rules or its event have been edited.

use std::time::Duration;

use cep_dynamic::{PatternSet, RuleOutput};
use cep_runtime::snapshot::Error;
use cep_runtime::{Builder, Matcher, Output, Rules, Timestamp};

use crate::{load, show};

macro_rules! version {
    ($name:ident { $($text:tt)* }) => {
        mod $name {
            cep_runtime::cep! { $($text)* }
            pub const TEXT: &str = stringify!($($text)*);
        }
    };
}

version!(old {
    table trusted: set<str>;
    #[derive(serde::Serialize, serde::Deserialize)]
    pub event Login { user: str, risk: u8, at: i64 }
    pub pattern Pair on Login {
        key user; time at in seconds; out_of_order 5s; within 1m;
        begin logins{2} where risk > 0 && !(user in trusted);
    }
    pub pattern Many on Login { key user; time at in seconds; out_of_order 5s; within 1m; begin logins{9}; }
    pub ruleset All { Pair, Many }
});

version!(new {
    table trusted: set<str>;
    #[derive(serde::Serialize, serde::Deserialize)]
    pub event Login { at: i64, country: str, user: str, risk: u8 }
    pub pattern Pair on Login {
        key user; time at in seconds; out_of_order 5s; within 1m;
        begin logins{2} where risk > 4 && !(user in trusted);
    }
    pub pattern Abroad on Login {
        key user; time at in seconds; out_of_order 5s;
        begin login where country != "NO" && !(user in trusted);
    }
    pub ruleset All { Pair, Abroad }
});

/// The last waits for the watermark.
const BEFORE: [(&str, u8, i64); 3] = [("ada", 1, 0), ("bo", 5, 1), ("cy", 5, 10)];
const AFTER: [(&str, &str, i64); 4] =
    [("ada", "NO", 11), ("bo", "NO", 12), ("cy", "SE", 13), ("di", "SE", 14)];

fn counts<R: Rules>(matcher: &Matcher<R>) -> Vec<String> {
    let each = matcher.stats_by_rule().into_iter();
    each.map(|(rule, it)| format!("{rule}: {} matches, {} abandoned", it.matches, it.abandoned))
        .collect()
}

const COUNTS: [&str; 2] = ["Pair: 2 matches, 1 abandoned", "Abroad: 1 matches, 0 abandoned"];

#[test]
fn a_ruleset_carries_adds_and_gives_up_rules() {
    let mut before = Matcher::<old::All>::new().with_state::<u8>(Duration::MAX);
    before.params_mut().trusted_mut().insert("di");
    for (user, risk, at) in BEFORE {
        before.push(old::Login { user: user.into(), risk, at }, |_, _| {});
    }
    let (snapshot, mut after) = (before.snapshot().unwrap(), Matcher::<new::All>::new());
    assert_eq!(after.restore(&snapshot), Err(Error::Removed { pattern: "Many".into() }));

    let mut abandoned = Vec::new();
    let mut sink = |output: new::AllOutput<'_>| {
        if let new::AllOutput::Pair(Output::Abandoned(run)) = output {
            abandoned.push(run.key().to_owned());
        }
    };
    assert!(after.restore_with(&snapshot, &[], &mut sink).is_err());
    after.restore_with(&snapshot, &["Many"], &mut sink).unwrap();
    assert_eq!(abandoned, ["ada"]);

    // The waiting event has no country, and the new rule must not take it for one from abroad.
    after.restore(&after.snapshot().unwrap()).unwrap();
    for (user, country, at) in AFTER {
        after.push(new::Login { at, country: country.into(), user: user.into(), risk: 9 }, |_| {});
    }
    after.advance_to(Timestamp::from_secs(20), |_| {});
    assert_eq!(counts(&after), COUNTS);
}

#[test]
fn so_does_the_matcher_of_loaded_patterns() {
    let (mut old, new) = (load(old::TEXT), load(new::TEXT));
    old.table_mut("trusted").unwrap().insert("di").unwrap();
    let (was, is) = (old.event_type("Login").unwrap(), new.event_type("Login").unwrap());
    let [mut before, mut after] = [old, new].map(|set| Builder::<PatternSet>::from(set).build());
    for (user, risk, at) in BEFORE {
        before.push(was.record([user.into(), risk.into(), at.into()]).unwrap(), |_| {});
    }
    let mut told = Vec::new();
    let sink = |it: RuleOutput<'_>| told.push(show(it.rule, &it.output));
    after.restore_with(&before.snapshot().unwrap(), &["Many"], sink).unwrap();
    assert!(matches!(&told[..], [only] if only.starts_with("Pair abandoned")), "{told:?}");
    for (user, country, at) in AFTER {
        after.push(is.record([at.into(), country.into(), user.into(), 9.into()]).unwrap(), |_| {});
    }
    after.advance_to(Timestamp::from_secs(20), |_| {});
    assert_eq!(counts(&after), COUNTS);
}
