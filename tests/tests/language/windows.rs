//! Windows, `lag`, offsets and `collect`.

use std::time::Duration;

use cep_runtime::{Matcher, cep};

use crate::{matches, matches_of};

cep! {
    event Pay { user: u8, cents: i32, rate: f64, country: str?, ok: bool, at: i64 }

    pattern Totals on Pay {
        key user;
        time at;
        window pays 10ms where ok until cents == 0;
        begin pay;
        emit {
            count: count(pays),
            sum: sum(pays.cents),
            avg: avg(pays.cents),
            rates: sum(pays.rate),
            least: min(pays.cents),
            most: max(pays.country),
            countries: distinct(pays.country),
            first: first(pays.cents),
            second_last: last(pays.cents, 1),
            all: collect(pays.country),
        };
    }
    pattern NewCountry on Pay {
        param memory: duration = 1s;
        key user;
        time at;
        window seen memory;
        begin pay where count(seen) > 0 && !((country ?? "") in seen.country);
    }
    pattern Jump on Pay {
        key user;
        time at;
        within 10ms;
        begin pay where cents > 2 * (lag(cents) ?? cents);
        emit { from: lag(cents), before: lag(cents, 2) };
    }
    pattern Ends on Pay {
        time at;
        skip past_last;
        begin pays{3};
        emit {
            second: first(pays.cents, 1),
            fourth: last(pays.cents, 3),
            doubled: collect(pays.cents * 2),
        };
    }
    pattern Held on Pay {
        time at;
        within 10ms;
        skip to_next;
        window pays 1s;
        begin any_of (
            ( begin slow where cents == 1; followed_by never where cents < 0; );
            quick where cents == 2;
        );
        emit { total: sum(pays.cents), all: collect(pays.cents) };
    }

    event Net { Lookup { host: str, at: i64 }, Connect { host: str, at: i64 } }
    pattern Blind on Net {
        key host;
        time at;
        window lookups: Lookup 5ms;
        begin connect: Connect where count(lookups) == 0;
    }
}

fn pay(cents: i32, at: i64) -> Pay {
    Pay { user: 1, cents, rate: 0.1, country: None, ok: true, at }
}

fn from(country: &str, pay: Pay) -> Pay {
    Pay { country: Some(country.into()), ..pay }
}

#[test]
fn every_function_reads_what_is_less_than_the_length_old() {
    let pays = [
        from("se", pay(1, 0)),
        from("no", pay(20, 1)),
        Pay { ok: false, ..pay(7, 2) },
        Pay { user: 2, ..pay(9, 3) },
        pay(300, 4),
        from("dk", pay(4_000, 10)),
    ];
    let last = matches::<Totals, _>(pays, |found| found.emit().into_owned()).pop().unwrap();
    let expected = TotalsEmitOwned {
        count: 3,
        sum: 4_320,
        avg: Some(1_440.0),
        rates: 0.1 * 3.0,
        least: Some(20),
        most: Some("no".into()),
        countries: 2,
        first: Some(20),
        second_last: Some(300),
        all: vec!["no".into(), "dk".into()],
    };
    assert_eq!(last, expected);
}

#[test]
fn until_empties_a_window() {
    let pays = [pay(5, 0), pay(0, 1), pay(7, 2)];
    let read = |found: TotalsMatch<'_>| (found.emit().sum, found.emit().least);
    assert_eq!(matches::<Totals, _>(pays, read), [(5, Some(5)), (0, None), (7, Some(7))]);
}

#[test]
fn a_condition_does_not_see_its_own_event() {
    let pays = || {
        [("se", 0), ("se", 1), ("no", 2), ("se", 3), ("no", 9)]
            .map(|(country, at)| from(country, pay(1, at)))
    };
    assert_eq!(matches::<NewCountry, _>(pays(), |found| found.pay().at), [2]);
    let forgetful =
        Matcher::<NewCountry>::builder().fix(NewCountry::MEMORY, Duration::from_millis(7));
    assert_eq!(matches_of(forgetful.build(), pays(), |found| found.pay().at), [2, 9]);
}

#[test]
fn an_absence_can_lie_in_the_past() {
    let connect = |host: &str, at| Net::Connect { host: host.into(), at };
    let events = [
        Net::Lookup { host: "a".into(), at: 0 },
        connect("b", 1),
        connect("a", 4),
        connect("a", 5),
    ];
    assert_eq!(matches::<Blind, _>(events, |found| found.time().as_millis()), [1, 5]);
}

#[test]
fn lag_reads_events_that_no_run_took() {
    let pays = [pay(1, 0), pay(2, 1), pay(9, 2), pay(90, 12), pay(900, 13)];
    let read = |found: JumpMatch<'_>| (found.emit().from, found.emit().before);
    assert_eq!(matches::<Jump, _>(pays, read), [(Some(2), Some(1)), (Some(90), None)]);
}

#[test]
fn offsets_count_from_zero() {
    let found =
        matches::<Ends, _>([1, 2, 3].map(|cents| pay(cents, 0)), |found| found.emit().into_owned());
    assert_eq!(found, [EndsEmitOwned { second: 2, fourth: None, doubled: vec![2, 4, 6] }]);
}

#[test]
fn a_held_match_has_the_window_of_its_completion() {
    let pays = [pay(1, 0), pay(2, 1), pay(50, 2), pay(50, 20)];
    let found = matches::<Held, _>(pays, |found| found.emit().into_owned());
    assert_eq!(found, [HeldEmitOwned { total: 3, all: vec![1, 2] }]);
}
