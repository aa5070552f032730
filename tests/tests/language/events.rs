//! Generated structs and enums.

use std::collections::HashSet;

use cep_runtime::{TimeDelta, Timestamp, cep};

use crate::{count, matches};

mod declared {
    cep_runtime::cep! {
        /// One field of every type.
        #[derive(Default)]
        pub event Every {
            flag: bool,
            letter: char,
            a: i8,
            b: i16,
            c: i32,
            d: i64,
            e: u8,
            f: u16,
            g: u32,
            h: u64,
            x: f32,
            y: f64,
            text: str,
            at: timestamp("%Y%m%d%H%M"),
            span: duration,
            maybe: u8?,
            note: str? from "case:note",
        }

        #[derive(Eq, Hash, Clone, serde::Deserialize)]
        #[serde(rename_all = "UPPERCASE")]
        pub(crate) event Row { #[serde(rename = "n")] id: u64, name: str }

        event Hidden { at: i64 }
        pub pattern Shown on Hidden { time at; begin only; }

        #[cfg(any())]
        event Absent = no::such::Type { at: i64 }
        #[cfg(any())]
        pattern Gone on Absent { time at; begin only; emit { at }; }
    }
}

#[test]
fn a_struct_has_public_fields_of_rusts_types() {
    let every = declared::Every {
        flag: true,
        letter: 'é',
        a: i8::MIN,
        b: i16::MIN,
        c: i32::MIN,
        d: i64::MIN,
        e: u8::MAX,
        f: u16::MAX,
        g: u32::MAX,
        h: u64::MAX,
        x: f32::MAX,
        y: f64::MAX,
        text: String::from("text"),
        at: Timestamp::from_secs(1),
        span: TimeDelta::from_secs(2),
        maybe: Some(3u8),
        note: Some(String::from("note")),
    };
    assert_eq!(every.clone(), every);
    assert_ne!(every, declared::Every::default());
}

#[test]
fn attributes_pass_through() {
    let row: declared::Row = serde_json::from_str(r#"{"n": 7, "NAME": "ada"}"#).unwrap();
    assert_eq!(format!("{row:?}"), r#"Row { id: 7, name: "ada" }"#);
    assert_eq!(HashSet::from([row.clone(), row]).len(), 1);
}

#[test]
fn an_event_is_as_visible_as_its_patterns() {
    assert_eq!(count::<declared::Shown>([declared::Hidden { at: 0 }]), 1);
}

cep! {
    event Shop {
        Order { id: u64, at: i64, total: u32, note: str? },
        Payment { id: u64, at: i64, total: f64, card: str },
        Cancel { id: u64, at: i64 },
        #[cfg(any())]
        Refund { id: u64, at: i64, reason: str },
    }

    pattern Paid on Shop {
        key id;
        time at;
        within 1s;
        allow quadratic_cost;
        begin order: Order where total > 10;
        not_followed_by cancel: Cancel;
        followed_by payment: Payment
            where total >= order.total as f64 && len(card) > prev(total) / 100;
        emit { id, ordered: order.total, paid: total, card, note: order.note };
    }

    pattern Instalments on Shop {
        key id;
        time at;
        within 1s;
        allow overlapping_matches;
        begin order: Order;
        followed_by parts: Payment+ until at > 5;
        followed_by any where at > 5;
        emit { paid: sum(parts.total), at };
    }

    event Signal { Start, Level { value: u8 }, Stop {} }

    pattern Cycle on Signal {
        processing_time;
        begin start: Start;
        next level: Level where value > 1;
        next stop: Stop;
    }
}

fn order(id: u64, at: i64, total: u32) -> Shop {
    Shop::Order { id, at, total, note: None }
}

fn payment(id: u64, at: i64, total: f64) -> Shop {
    Shop::Payment { id, at, total, card: "visa".into() }
}

#[test]
fn a_stage_picks_a_variant_and_reads_its_fields() {
    let events = [
        order(1, 0, 20),
        order(2, 1, 20),
        order(3, 2, 5),
        Shop::Cancel { id: 2, at: 3 },
        payment(1, 4, 19.5),
        payment(1, 5, 20.5),
        payment(2, 6, 20.0),
        payment(3, 7, 20.0),
    ];
    let expected =
        PaidEmitOwned { id: 1, ordered: 20, paid: 20.5, card: "visa".into(), note: None };
    assert_eq!(matches::<Paid, _>(events, |found| found.emit().into_owned()), [expected]);
}

#[test]
fn until_and_a_stage_without_a_variant_see_every_variant() {
    let events =
        [order(1, 0, 9), payment(1, 1, 4.0), Shop::Cancel { id: 1, at: 6 }, payment(1, 7, 5.0)];
    let found = matches::<Instalments, _>(events, |found| (found.emit().paid, found.emit().at));
    assert_eq!(found, [(4.0, 6)]);
}

#[test]
fn a_variant_needs_no_fields() {
    let cycle = |value| [Signal::Start, Signal::Level { value }, Signal::Stop {}];
    assert_eq!(count::<Cycle>([cycle(1), cycle(2)].concat()), 1);
}
