//! Plain enums as the types of fields.

use std::io::ErrorKind;

use cep_runtime::{Matcher, cep};

use crate::{count, matches, matches_of};

cep! {
    #[derive(Default, PartialOrd)]
    enum Status { #[default] Open, Held, Closed, #[cfg(any())] Lost }
    event Ticket { status: Status, before: Status?, at: i64 }

    pattern Change on Ticket {
        time at;
        begin one where status == Status::Open || before in [Status::Held, none];
        next other where status != one.status && status != prev(status);
        emit { from: one.status, to: status, before, settled: before ?? Status::Closed };
    }
}

#[test]
fn a_generated_enum_is_compared_and_emitted() {
    use Status::*;
    let events =
        [(Open, Some(Open)), (Open, Some(Open)), (Held, Some(Open)), (Closed, None), (Open, None)];
    let events = events.map(|(status, before)| Ticket { status, before, at: 0 });
    let found = matches::<Change, _>(events, |found| {
        let ChangeEmit { from, to, before, settled, .. } = found.emit();
        (from, to, before, settled)
    });
    assert_eq!(found, [(Open, Held, Some(Open), Open), (Closed, Open, None, Closed)]);
    assert!(Status::default() < Held);
}

/// It has no trait at all.
enum Side {
    Buy,
    Sell,
}

struct Trade {
    side: Side,
    hedge: Option<Side>,
}

impl Trade {
    fn opposite(&self) -> Side {
        flip(if matches!(self.side, Side::Buy) { Side::Buy } else { Side::Sell })
    }
}

fn flip(side: Side) -> Side {
    match side {
        Side::Buy => Side::Sell,
        Side::Sell => Side::Buy,
    }
}

cep! {
    enum Way = Side { Buy, Sell }
    event Deal = Trade { side: Way, hedge: Way?, opposite: Way = opposite() }
    extern fn flip(Way) -> Way = flip;

    pattern Hedged on Deal {
        param watched: Way = Way::Buy;
        key side;
        processing_time;
        begin deal where side == watched && hedge == opposite && flip(side) == opposite;
        emit { side, hedge };
    }

    event Quote { side: Way, at: i64 }
    pattern Bid on Quote { time at; begin quote where side == Way::Buy; }

    enum Kind = ErrorKind { NotFound, TimedOut }
    event Failure = std::io::Error { kind: Kind = kind() }
    pattern Retry on Failure { processing_time; begin failure where kind != Kind::NotFound; }
}

#[test]
fn the_users_own_enum_needs_no_trait() {
    let trades = || {
        let trades =
            [(Side::Buy, None), (Side::Buy, Some(Side::Sell)), (Side::Sell, Some(Side::Buy))];
        trades.map(|(side, hedge)| Trade { side, hedge })
    };
    let is_buy = |found: HedgedMatch<'_>| {
        (
            matches!(found.key(), Side::Buy),
            matches!(found.emit().into_owned().hedge, Some(Side::Buy)),
        )
    };
    assert_eq!(matches::<Hedged, _>(trades(), is_buy), [(true, false)]);

    let mut matcher = Matcher::<Hedged>::new();
    matcher.params_mut().set_watched(Side::Sell);
    assert_eq!(matches_of(matcher, trades(), is_buy), [(false, true)]);
    assert_eq!(count::<Bid>([Side::Buy, Side::Sell].map(|side| Quote { side, at: 0 })), 1);
}

#[test]
fn variants_that_no_pattern_names_may_be_left_out() {
    let kinds = [ErrorKind::NotFound, ErrorKind::TimedOut, ErrorKind::BrokenPipe];
    let found = matches::<Retry, _>(kinds.map(Into::into), |found| found.failure().kind());
    assert_eq!(found, kinds[1..]);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Level {
    Low,
    High,
}

cep! {
    enum Height = Level { Low, High }
    event Reading { level: Height, at: i64 }
    event Gauge { Read { level: Height?, #[cfg(any())] raw: u8 }, Reset, #[cfg(any())] Lost }
    pattern Seen on Reading { time at; begin reading; emit { level }; }
}

#[test]
fn generated_types_have_the_traits_that_the_users_enum_has() {
    let reading = Reading { level: Level::High, at: 0 };
    assert_eq!(format!("{reading:?}"), "Reading { level: High, at: 0 }");
    assert_ne!(reading, Reading { level: Level::Low, at: 0 });
    let gauges = [Gauge::Read { level: Some(Level::Low) }, Gauge::Reset];
    assert_eq!(format!("{:?}", gauges.clone()), "[Read { level: Some(Low) }, Reset]");
    assert!(gauges[0] != gauges[1] && gauges[1] == Gauge::Reset);
    let found = matches::<Seen, _>([reading.clone()], |found| {
        let (emitted, owned) = (found.emit(), found.emit().into_owned());
        assert_eq!([emitted, emitted], [found.emit(); 2]);
        assert_eq!(owned.clone(), SeenEmitOwned { level: Level::High });
        format!("{emitted:?} {owned:?}")
    });
    assert_eq!(found, ["SeenEmit { level: High } SeenEmitOwned { level: High }"]);
}
