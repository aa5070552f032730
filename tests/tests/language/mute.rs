//! `mute`, plain and renewed.

use cep_runtime::{Matcher, Timestamp, cep};

use crate::matches;

cep! {
    event Login { source: u8, ok: bool, at: i64 }

    pattern Ban on Login {
        key source;
        time at in seconds;
        window fails 10s where !ok until ok;
        mute 5s;
        begin failure where !ok;
        having count(fails) >= 3;
    }
    pattern Incident on Login {
        key source;
        time at in seconds;
        mute 5s renewed;
        begin failure where !ok;
    }
}

fn failures(source: u8, times: &[i64]) -> impl Iterator<Item = Login> {
    times.iter().map(move |&at| Login { source, ok: false, at })
}

#[test]
fn a_key_alerts_at_once_and_then_rests() {
    let logins =
        failures(1, &[0, 1, 2, 3, 6]).chain(failures(2, &[6, 6, 6])).chain(failures(1, &[7, 8]));
    assert_eq!(
        matches::<Ban, _>(logins, |ban| (ban.key(), ban.failure().at)),
        [(1, 2), (2, 6), (1, 7)]
    );
}

#[test]
fn an_incident_of_any_length_is_one_alert() {
    let logins = failures(1, &[0, 4, 8, 12, 17]);
    assert_eq!(matches::<Incident, _>(logins, |found| found.failure().at), [0, 17]);
}

#[test]
fn muted_matches_are_counted_and_a_quiet_key_is_forgotten() {
    let mut matcher = Matcher::<Ban>::new();
    failures(1, &[0, 1, 2, 3, 4]).for_each(|login| matcher.push(login, |_| {}));
    let stats = matcher.stats();
    assert_eq!((stats.matches, stats.muted, stats.remembered_keys), (1, 2, 1));

    matcher.advance_to(Timestamp::from_secs(14), |_| {});
    assert_eq!(matcher.stats().remembered_keys, 0);
}
