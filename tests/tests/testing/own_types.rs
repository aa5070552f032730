//! Tests of rules on the user's own events, values and functions.

#![allow(dead_code, reason = "most of the events get a stand-in")]

use std::sync::Arc;
use std::time::SystemTime;

use cep_dynamic::testing::Verdict;
use cep_runtime::cep;
use rust_decimal::Decimal;
use uuid::Uuid;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Account(u32);

enum Outcome {
    Served,
    Denied,
}

struct Peer {
    host: Box<str>,
}

struct Request {
    peer: Peer,
    outcome: Outcome,
    body: Vec<u8>,
    received: SystemTime,
}

impl Request {
    fn size(&self) -> u64 {
        self.body.len() as u64
    }

    fn domain(host: &str) -> &str {
        host.split_once('.').map_or(host, |it| it.1)
    }
}

fn request(size: usize) -> Request {
    let peer = Peer { host: "a.example.org".into() };
    Request {
        peer,
        outcome: Outcome::Denied,
        body: vec![7; size],
        received: SystemTime::UNIX_EPOCH,
    }
}

fn has_sevens(request: &Request) -> bool {
    request.body.contains(&7)
}

struct Payment {
    id: Uuid,
    account: Account,
    amount: Decimal,
    note: Option<Box<str>>,
    at: i64,
}

fn is_old(account: &Account) -> bool {
    account.0 < 100
}

fn has_note(payment: &Payment) -> bool {
    payment.note.is_some()
}

struct Close {
    code: u16,
}

enum Frame {
    Open,
    Close(Close),
}

impl Frame {
    fn socket(&self) -> u8 {
        0
    }
}

cep! {
    type Id = Uuid;
    type Owner = Account;
    type Money = Decimal: Ord + Add;
    enum Ending = Outcome { Served, Denied }
    extern fn domain(str) -> str = Request::domain;
    extern fn has_sevens(Request) -> bool = has_sevens;
    extern fn is_old(Owner) -> bool = is_old;
    extern fn has_note(Pay) -> bool = has_note;

    event Request = Request {
        host: str = peer.host,
        outcome: Ending,
        size: u64 = size(),
        received: timestamp,
    }

    pattern Probing on Request {
        time received;
        begin denied where outcome == Ending::Denied && domain(host) == "example.org";
        next bigger where size > denied.size;
        emit { outcome };
    }

    test accessors_and_a_function for Probing {
        given Request { host: "a.example.org", outcome: Denied, size: 1, received: 0s };
        given Request { outcome: Served, size: 2 };
        expect match { outcome: Ending::Served };
    }

    #[should_panic(expected = "(host = \"a.example.com\", domain(host) = \"example.com\")")]
    test the_story_calls_the_function for Probing {
        given Request { host: "a.example.com", outcome: Denied, size: 1, received: 0s };
        expect match;
    }

    pattern Lucky on Request { time received; begin lucky where has_sevens(event); }

    test events_that_rust_makes for Lucky {
        given Request = request(0);
        given Request = request(1);
        expect match;
    }

    #[should_panic(expected = "`has_sevens(event)` is false")]
    test the_story_passes_the_whole_event for Lucky {
        given Request = request(0);
        expect match;
    }

    event Pay = Payment { id: Id, account: Owner, amount: Money, note: str?, at: i64 }

    pattern Overspent on Pay {
        key account;
        time at;
        window pays 1h;
        begin pay where is_old(account);
        having sum(pays.amount) > 100;
        emit { id, account, total: sum(pays.amount) };
    }

    test values_of_own_types for Overspent {
        given Pay {
            id: "67e55044-10b1-426f-9247-bb680e5fe0c8",
            account: Account(7),
            amount: 99.9,
            at: 0,
        };
        given Pay { amount: Decimal::new(60, 2) };
        expect match {
            id: "67E55044-10B1-426F-9247-BB680E5FE0C8",
            account: Account(7),
            total: "100.5",
        };
    }

    #[should_panic(expected = "`is_old(account)` is false")]
    test the_story_passes_a_value_of_an_own_type for Overspent {
        given Pay { id: Uuid::nil(), account: Account(700), amount: 500, at: 0 };
        expect match;
    }

    pattern Noted on Pay { time at; begin pay where has_note(event); }

    test a_whole_event_from_its_fields for Noted {
        given Pay { id: Uuid::nil(), account: Account(7), amount: 1, at: 0 };
        given Pay { note: "rent" };
        expect match;
    }

    event Wire = Arc<Frame> { socket: u8 = socket(), Open, Close(..) { code: u16 } }

    pattern Refused on Wire {
        key socket;
        processing_time;
        begin open: Open;
        next close: Close where code > 1_000;
    }

    test variants_behind_a_pointer for Refused {
        given Open { socket: 3 };
        given Close { code: 1_002 };
        expect match;
    }
}

#[test]
fn the_interpreter_leaves_those_with_functions_to_rust() {
    let verdicts = crate::verdicts::<Probing>();
    let passed = verdicts.iter().filter(|it| !matches!(it.1, Verdict::NeedsRust(_)));
    let passed = passed.map(|(name, it)| (&name[..], matches!(it, Verdict::Passed(_))));
    assert_eq!(Vec::from_iter(passed), [("variants_behind_a_pointer", true)]);
}
