//! Keys, units of time, `ties by` and `let`.

use cep_runtime::{Pattern, RunView, Timestamp, cep};

use crate::matches;

cep! {
    enum Zone { North, South }

    #[derive(Copy)]
    event Cell { row: i8, column: i32, flag: bool, letter: char, at: u64 }
    event Visit { site: str, user: u64?, zone: Zone, day: timestamp, rank: f64?, at: i64 }

    pattern Packed on Cell { key row, column, flag; time at; begin one; next other; }
    pattern Wide on Cell { key at, letter; time row; begin one; next other; }
    pattern Mixed on Visit { key site, user, zone, day; time at; begin one; next other; }

    pattern Seconds on Cell { time at in seconds; begin only; }
    pattern Millis on Cell { time at in millis; begin only; }
    pattern Micros on Cell { time at in micros; begin only; }
    pattern Nanos on Cell { time at in nanos; begin only; }

    pattern BySite on Visit { ties by site; time at; begin only; }
    pattern ByRank on Visit { ties by rank; out_of_order 5ms; time at; begin only; }

    pattern Named on Cell {
        let is_rise = step > least;
        let step = column - (prev(column) ?? 0);
        let least = 2;
        let seen = count(rises);
        time at;
        begin start where column as f64 < least;
        next rises{2} consecutive where is_rise && seen < least;
        emit { least, seen, half: column / least };
    }
}

const CELL: Cell = Cell { row: 0, column: 0, flag: false, letter: 'a', at: 0 };

fn visit(site: &str, user: Option<u64>, zone: Zone) -> Visit {
    Visit { site: site.into(), user, zone, day: Timestamp::from_secs(1), rank: None, at: 0 }
}

#[test]
fn small_fields_of_a_key_stay_apart_even_if_negative() {
    let keys = [(-1, 0, false), (-1, -1, false), (-1, -1, true), (0, -1, true), (-1, 255, false)];
    let cells = keys.map(|(row, column, flag)| Cell { row, column, flag, ..CELL });
    assert_eq!(matches::<Packed, _>([cells, cells].concat(), |found| found.key()), keys);
}

#[test]
fn a_key_may_be_wider_than_a_word() {
    let keys = [(u64::MAX, 'a'), (u64::MAX, 'b'), (0, 'a')];
    let cells = keys.map(|(at, letter)| Cell { at, letter, ..CELL });
    assert_eq!(matches::<Wide, _>([cells, cells].concat(), |found| found.key()), keys);
}

#[test]
fn a_key_may_mix_text_options_enums_and_times() {
    let visits = [
        visit("a", Some(1), Zone::North),
        visit("a", Some(0), Zone::North),
        visit("a", None, Zone::North),
        visit("a", Some(1), Zone::South),
        visit("b", Some(1), Zone::North),
        visit("a", Some(1), Zone::North),
    ];
    let found = matches::<Mixed, _>(visits, |found| {
        found.key() == ("a", Some(1), Zone::North, Timestamp::from_secs(1))
    });
    assert_eq!(found, [true]);
}

#[test]
fn an_integer_time_is_exact_in_every_unit() {
    fn nanos<P: Pattern<Event = Cell>>() -> i128 {
        matches::<P, _>([Cell { at: u64::MAX, ..CELL }], |found| found.time().as_nanos())[0]
    }
    let found = [nanos::<Seconds>(), nanos::<Millis>(), nanos::<Micros>(), nanos::<Nanos>()];
    assert_eq!(found, [1_000_000_000, 1_000_000, 1_000, 1].map(|unit| i128::from(u64::MAX) * unit));
}

#[test]
fn ties_are_ordered_by_a_text() {
    let visits = [("c", 0), ("b", 0), ("d", 1), ("a", 1)];
    let visits = visits.map(|(site, at)| Visit { at, ..visit(site, None, Zone::North) });
    assert_eq!(
        matches::<BySite, _>(visits, |found| found.only().site.clone()),
        ["b", "c", "a", "d"]
    );
}

#[test]
fn ties_have_absent_values_first_and_nan_last() {
    let ranks =
        [("a", Some(f64::NAN)), ("b", Some(2.0)), ("c", None), ("d", Some(-1.0)), ("e", Some(2.0))];
    let visits = ranks.map(|(site, rank)| Visit { rank, ..visit(site, None, Zone::North) });
    assert_eq!(matches::<ByRank, _>(visits, |found| found.only().site.clone()).concat(), "cdbea");
}

#[test]
fn a_let_means_its_expression_at_each_use() {
    let cells = [0, 1, 4, 9, 0, 3, 5].map(|column| Cell { column, ..CELL });
    let found = matches::<Named, _>(cells, |found| found.emit().into_owned());
    assert_eq!(found, [NamedEmitOwned { least: 2, seen: 2, half: 4 }]);
}
