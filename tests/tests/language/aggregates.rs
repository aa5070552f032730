//! Values over the run so far. A condition keeps totals and `emit` folds over the match, so each
//! aggregate is read both ways.

use cep_runtime::{Matcher, TimeDelta, Timestamp, cep};

use crate::{matches, matches_of};

cep! {
    enum Color { Red, Green }

    event Item {
        kind: char,
        n: i32,
        x: f32,
        text: str,
        maybe: u8?,
        note: str?,
        span: duration,
        color: Color,
        at: timestamp,
    }
}

fn item(kind: char, n: i32) -> Item {
    Item {
        kind,
        n,
        x: n as f32,
        text: format!("t{n}"),
        maybe: u8::try_from(n).ok(),
        note: (n >= 0).then(|| format!("n{n}")),
        span: TimeDelta::from_secs(n.into()),
        color: if n < 0 { Color::Red } else { Color::Green },
        at: Timestamp::from_secs(0),
    }
}

/// Makes `$function`, which gives the aggregates over a stage that takes all of its argument. The
/// last stage's condition shows its own values to `record`, to be compared with those of `emit`.
macro_rules! over {
    ($function:ident -> $owned:ident $emit:ident $pattern:ident $count:tt
     $($name:ident: $rust:ty, [$($type:tt)*] = $aggregate:ident $argument:tt;)*) => {
        thread_local!(static SEEN: std::cell::RefCell<String> = Default::default());

        #[allow(clippy::too_many_arguments)]
        fn record($($name: $rust),*) -> bool {
            SEEN.set(format!("{:?}", [$(format!("{:?}", $name)),*]));
            true
        }

        cep! {
            enum Color = super::Color { Red, Green }
            event Input = super::Item {
                kind: char, n: i32, x: f32, text: str, maybe: u8?, note: str?, span: duration,
                color: Color, at: timestamp,
            }
            extern fn record($($($type)*),*) -> bool = record;

            pub(super) pattern $pattern on Input {
                time at; within 1s;
                allow quadratic_cost;
                begin start where kind == '(';
                next s $count consecutive where kind == 's';
                next end where kind == ')' && record($($aggregate $argument),*);
                emit $emit { $($name: $aggregate $argument),* };
            }
        }

        pub(super) fn $function(items: Vec<super::Item>) -> $owned {
            let events = [vec![super::item('(', 99)], items, vec![super::item(')', 99)]].concat();
            let mut found = crate::matches::<$pattern, _>(events, |found| found.emit().into_owned());
            assert_eq!(found.len(), 1);
            assert_eq!(SEEN.take(), format!("{:?}", [$(format!("{:?}", found[0].$name)),*]));
            found.remove(0)
        }
    };
}

mod sure {
    use super::*;

    over! { totals -> TotalsOwned Totals Sure +
        count: i64, [i64] = count(s);
        first: i32, [i32] = first(s.n);
        last: i32, [i32] = last(s.n);
        min: i32, [i32] = min(s.n);
        max: i32, [i32] = max(s.n);
        sum: i64, [i64] = sum(s.n);
        avg: f64, [f64] = avg(s.n);
        min_x: f32, [f32] = min(s.x);
        max_x: f32, [f32] = max(s.x);
        sum_x: f32, [f32] = sum(s.x);
        avg_x: f64, [f64] = avg(s.x);
        first_text: &str, [str] = first(s.text);
        last_text: &str, [str] = last(s.text);
        min_text: &str, [str] = min(s.text);
        max_text: &str, [str] = max(s.text);
        first_maybe: Option<u8>, [u8?] = first(s.maybe);
        last_maybe: Option<u8>, [u8?] = last(s.maybe);
        min_maybe: Option<u8>, [u8?] = min(s.maybe);
        sum_maybe: i64, [i64] = sum(s.maybe);
        avg_maybe: Option<f64>, [f64?] = avg(s.maybe);
        first_note: Option<&str>, [str?] = first(s.note);
        max_note: Option<&str>, [str?] = max(s.note);
        sum_span: TimeDelta, [duration] = sum(s.span);
        min_span: TimeDelta, [duration] = min(s.span);
        first_color: Color, [Color] = first(s.color);
    }
}

mod unsure {
    use super::*;

    over! { totals -> TotalsOwned Totals Unsure *
        count: i64, [i64] = count(s);
        sum: i64, [i64] = sum(s.n);
        sum_x: f32, [f32] = sum(s.x);
        first: Option<i32>, [i32?] = first(s.n);
        last: Option<&str>, [str?] = last(s.text);
        min: Option<f32>, [f32?] = min(s.x);
        max: Option<Timestamp>, [timestamp?] = max(s.at);
        avg: Option<f64>, [f64?] = avg(s.n);
        color: Option<Color>, [Color?] = last(s.color);
    }
}

fn items(numbers: &[i32]) -> Vec<Item> {
    numbers.iter().map(|&n| item('s', n)).collect()
}

#[test]
fn every_aggregate_of_every_type() {
    let expected = sure::TotalsOwned {
        count: 4,
        first: -1,
        last: 3,
        min: -4,
        max: 8,
        sum: 6,
        avg: 1.5,
        min_x: -4.0,
        max_x: 8.0,
        sum_x: 6.0,
        avg_x: 1.5,
        first_text: "t-1".into(),
        last_text: "t3".into(),
        min_text: "t-1".into(),
        max_text: "t8".into(),
        first_maybe: None,
        last_maybe: Some(3),
        min_maybe: Some(3),
        sum_maybe: 11,
        avg_maybe: Some(5.5),
        first_note: None,
        max_note: Some("n8".into()),
        sum_span: TimeDelta::from_secs(6),
        min_span: TimeDelta::from_secs(-4),
        first_color: Color::Red,
    };
    assert_eq!(sure::totals(items(&[-1, 8, -4, 3])), expected);
}

#[test]
fn absent_values_are_passed_over() {
    let it = sure::totals(items(&[-1, -2]));
    assert_eq!((it.min_maybe, it.sum_maybe, it.avg_maybe, it.max_note), (None, 0, None, None));
}

#[test]
fn min_and_max_pass_over_nan() {
    let over =
        |values: &[f32]| sure::totals(values.iter().map(|&x| Item { x, ..item('s', 0) }).collect());
    let mixed = over(&[f32::NAN, 2.0, f32::NAN, 1.0, 3.0, f32::NAN]);
    assert_eq!((mixed.min_x, mixed.max_x), (1.0, 3.0));
    assert!(mixed.sum_x.is_nan() && mixed.avg_x.is_nan());
    assert!(over(&[f32::NAN]).min_x.is_nan());
}

#[test]
fn an_empty_stage_gives_absent_values_and_zeros() {
    let it = unsure::totals(Vec::new());
    assert_eq!((it.count, it.sum, it.sum_x), (0, 0, 0.0));
    assert_eq!(
        (it.first, it.last, it.min, it.max, it.avg, it.color),
        (None, None, None, None, None, None)
    );

    let it = unsure::totals(items(&[2, 3]));
    assert_eq!((it.first, it.last.as_deref(), it.avg), (Some(2), Some("t3"), Some(2.5)));
}

cep! {
    event Plain = Item { kind: char, n: i32, text: str, at: timestamp }

    pattern Budget on Plain {
        param most: i32 = 10;
        time at;
        within 1s;
        skip past_last;
        allow quadratic_cost;
        begin s+ consecutive greedy where sum(s.n) + n <= most && text > (max(s.text) ?? "");
        emit { taken: count(s) };
    }

    pattern Rounds on Plain {
        time at;
        within 1s;
        begin (
            begin a where kind == 'a' && n > (last(b.n) ?? 0);
            next b where kind == 'b' && n > last(a.n);
        ){2} consecutive;
        emit { a: sum(a.n), b: first(b.n) };
    }

    pattern Detour on Plain {
        time at;
        within 1s;
        begin a where kind == 'a';
        next ( begin b where kind == 'b'; next c where n > b.n + a.n; )?;
        next d where kind == 'd' && n > prev(n);
        not_next e where n == d.n;
        emit { a: a.n, c: c.n, d: d.n, previous: prev(kind) };
    }
}

#[test]
fn a_stage_reads_its_own_earlier_repeats() {
    let found =
        matches_of(Matcher::<Budget>::new(), items(&[1, 2, 3, 5, 4]), |found| found.emit().taken);
    assert_eq!(found, [3, 1, 1]);
}

#[test]
fn aggregates_cover_every_repeat_of_a_group() {
    let rounds = |third| [item('a', 1), item('b', 3), item('a', third), item('b', 9)];
    let sums = |events| matches::<Rounds, _>(events, |found| (found.emit().a, found.emit().b));
    assert_eq!(sums(rounds(4)), [(5, 3)]);
    assert_eq!(sums(rounds(2)), []);
}

#[test]
fn a_value_is_optional_only_where_its_stage_may_be_empty() {
    let events = [('a', 1), ('d', 2), ('a', 1), ('b', 2), ('c', 4), ('d', 5), ('x', 0)];
    let found = matches::<Detour, _>(events.map(|(kind, n)| item(kind, n)), |found| {
        found.emit().into_owned()
    });
    let expected = |c, d| DetourEmitOwned { a: 1, c, d, previous: 'd' };
    assert_eq!(found, [expected(None, 2), expected(Some(4), 5)]);
}
