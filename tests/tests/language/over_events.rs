//! `distinct`, `x in stage.field`, and aggregates over expressions.

use std::cell::Cell;

use cep_runtime::{Matcher, Output, cep};

use crate::matches;

thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });

fn fee(size: u32) -> u32 {
    CALLS.set(CALLS.get() + 1);
    size / 10
}

cep! {
    enum Side { Buy, Sell }
    event Trade { price: f64, size: u32, venue: str?, side: Side, at: i64 }
    extern fn fee(u32) -> u32 = fee;

    pattern Summary on Trade {
        time at;
        let notional = t.price * t.size as f64;
        begin t{4} consecutive;
        emit {
            notional: sum(notional),
            net: sum(if t.side is Buy { t.size } else { -t.size }),
            bought: avg(if t.side is Buy { t.price } else { none }),
            largest: max(t.size * t.size),
            sizes: distinct(t.size),
            tens: distinct(t.size / 10),
            venues: distinct(t.venue),
            sides: distinct(t.side),
            has_whole: 2 in t.price,
            has_huge: 5_000_000_000 in t.size,
            has_unknown: none in t.venue,
            has_b: "b" in t.venue,
            has_sale: Side::Sell in t.side,
        };
    }
    pattern Prices on Trade {
        time at;
        begin t{4} consecutive;
        having distinct(t.price) == 1;
        emit { prices: distinct(t.price) };
    }
    pattern New on Trade { time at; begin t{3} consecutive where !(size in t.size); }
    pattern Large on Trade {
        param large: u32 = 100;
        time at;
        begin t{2} consecutive;
        next u
            where sum(if t.size >= large { 1 } else { 0 }) == 2
                && distinct(t.size / large ?? 0) == 2;
    }
    pattern Lazy on Trade {
        time at;
        begin t{2} consecutive;
        next u where size == 0 && sum(fee(t.size)) == 3;
    }
}

fn trade(price: f64, size: u32) -> Trade {
    Trade { price, size, venue: None, side: Side::Buy, at: 0 }
}

#[test]
fn an_expression_is_worked_out_for_each_event() {
    let at = |venue: &str, trade| Trade { venue: Some(venue.into()), ..trade };
    let sale = Trade { side: Side::Sell, ..trade(4.0, 15) };
    let trades =
        [at("a", trade(1.0, 10)), at("b", trade(2.0, 10)), at("a", sale), trade(3.0, 100_000)];
    let expected = SummaryEmitOwned {
        notional: 300_090.0,
        net: 100_005,
        bought: Some(2.0),
        largest: 10_000_000_000,
        sizes: 3,
        tens: 2,
        venues: 2,
        sides: 2,
        has_whole: true,
        has_huge: false,
        has_unknown: true,
        has_b: true,
        has_sale: true,
    };
    assert_eq!(matches::<Summary, _>(trades, |found| found.emit().into_owned()), [expected]);
}

#[test]
fn distinct_passes_over_nan_and_has_one_zero() {
    let trades = [f64::NAN, 0.0, f64::NAN, -0.0].map(|price| trade(price, 1));
    assert_eq!(matches::<Prices, _>(trades, |found| found.emit().prices), [1]);
}

#[test]
fn in_does_not_count_the_event_being_tried() {
    let trades = [1, 2, 1, 3, 3].map(|size| trade(0.0, size));
    assert_eq!(
        matches::<New, _>(trades, |it| Vec::from_iter(it.t().map(|it| it.size))),
        [[2, 1, 3]]
    );
}

#[test]
fn a_parameter_has_its_present_value_for_all_events() {
    let (mut matcher, mut sizes) = (Matcher::<Large>::new(), Vec::new());
    matcher.push(trade(0.0, 10), |_| {});
    matcher.push(trade(0.0, 20), |_| {});
    matcher.params_mut().set_large(10);
    matcher.push(trade(0.0, 0), |output| {
        if let Output::Match(found) = output {
            sizes.extend(found.t().map(|it| it.size));
        }
    });
    assert_eq!(sizes, [10, 20]);
}

#[test]
fn a_function_is_not_called_until_its_aggregate_is_read() {
    let found = |sizes: [u32; 3]| crate::count::<Lazy>(sizes.map(|size| trade(0.0, size)));
    assert_eq!((found([10, 20, 5]), CALLS.get()), (0, 0));
    assert_eq!(found([10, 20, 0]), 1);
}
