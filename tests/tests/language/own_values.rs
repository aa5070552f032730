//! The user's own types as fields and keys, and accessors that pass through wrappers.

use std::sync::Arc;

use cep_runtime::cep;
use rust_decimal::Decimal;
use uuid::Uuid;

use crate::matches;

/// It is not even `Clone`.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Sku(String);

struct Geo {
    country: Option<String>,
    zip: u32,
}

struct Payment {
    customer: Uuid,
    referrer: Option<Uuid>,
    amount: Decimal,
    tip: Option<Decimal>,
    sku: Box<Sku>,
    trace: u128,
    geo: Option<Arc<Geo>>,
    note: Option<Option<String>>,
    at: i64,
}

enum Message {
    Opened(Box<Payment>),
    Closed { customer: Uuid, at: i64 },
}

fn is_round(amount: Decimal) -> bool {
    amount.fract().is_zero()
}

fn is_known(customer: &Uuid) -> bool {
    !customer.is_nil()
}

fn same_trace(one: &Payment, other: &Payment) -> bool {
    one.trace == other.trace
}

cep! {
    type Id = Uuid;
    type Money = Decimal: Ord + Add;
    type Product = Sku: Ord;
    type TraceId = u128;

    event Pay = Payment {
        customer: Id,
        referrer: Id?,
        amount: Money,
        tip: Money?,
        sku: Product,
        trace: TraceId,
        country: str? = geo?.country,
        zip: u32? = geo?.zip,
        note: str? = note?,
        at: i64,
    }
    event Shared = Arc<Message> {
        Opened(..) { customer: Id, amount: Money, at: i64 },
        Closed { customer: Id, at: i64 },
    }

    extern fn round_sum(Money) -> bool = is_round;
    extern fn known(Id) -> bool = is_known;
    extern fn linked(Pay, Pay) -> bool = same_trace;

    pattern Spending on Pay {
        key customer;
        time at;
        within 1s;
        window recent 1s;
        begin pays{2} where known(customer) && referrer != customer;
        having sum(pays.amount) > 10 && round_sum(sum(recent.amount));
        emit {
            customer,
            total: sum(pays.amount),
            tips: sum(pays.tip),
            most: max(recent.amount),
            first: min(pays.sku),
            products: distinct(recent.sku),
            country,
            zip,
            note,
            trace,
        };
    }
    pattern Traced on Pay { time at; within 1s; begin one; next other where linked(one, event); }
    pattern Brief on Shared {
        key customer;
        time at;
        within 1s;
        begin opened: Opened where amount > 1;
        next closed: Closed;
        emit { amount: opened.amount };
    }
}

fn payment(customer: u128, amount: &str, sku: &str) -> Payment {
    Payment {
        customer: Uuid::from_u128(customer),
        referrer: None,
        amount: amount.parse().unwrap(),
        tip: None,
        sku: Sku(sku.into()).into(),
        trace: u128::MAX - customer,
        geo: None,
        note: Some(None),
        at: 0,
    }
}

#[test]
fn own_types_are_keys_and_are_summed_exactly() {
    let geo = Some(Geo { country: Some("se".into()), zip: 7 }.into());
    let last = Payment { geo, note: Some(Some("hi".into())), ..payment(1, "0.9", "a") };
    let found =
        matches::<Spending, _>([payment(1, "10.1", "b"), payment(2, "50", "c"), last], |found| {
            let it = found.emit();
            assert_eq!(
                (found.key(), it.customer, *it.trace),
                (&Uuid::from_u128(1), &Uuid::from_u128(1), u128::MAX - 1)
            );
            assert_eq!(
                (&it.first.0[..], it.products, it.country, it.zip, it.note),
                ("a", 2, Some("se"), Some(7), Some("hi"))
            );
            [it.total, it.tips, it.most.unwrap()].map(|money| money.to_string())
        });
    assert_eq!(found, [["11.0", "0", "10.1"]]);
}

#[test]
fn a_function_takes_whole_events() {
    let payments = [2, 1, 1].map(|customer| payment(customer, "1", "a"));
    assert_eq!(matches::<Traced, _>(payments, |found| found.other().customer.as_u128()), [1]);
}

#[test]
fn variants_are_found_behind_pointers() {
    let closed = Message::Closed { customer: Uuid::from_u128(1), at: 0 };
    let messages = [Message::Opened(payment(1, "2.5", "a").into()), closed].map(Arc::new);
    assert_eq!(matches::<Brief, _>(messages, |found| found.emit().amount.to_string()), ["2.5"]);
}
