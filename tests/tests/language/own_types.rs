//! The user's own structs and enums. None of them is `Clone` or `Debug`.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use cep_runtime::cep;

use crate::matches;

struct Meta {
    sender: String,
    route: (u16, Box<Hop>),
}

struct Hop(u8);

struct Mail {
    at: i64,
    meta: Meta,
    size: Option<u32>,
    body: Vec<u8>,
}

impl Mail {
    fn length(&self) -> u64 {
        self.body.len() as u64
    }

    fn domain(&self) -> Option<&str> {
        self.meta.sender.split_once('@').map(|(_, domain)| domain)
    }

    fn meta(&self) -> &Meta {
        &self.meta
    }
}

cep! {
    event Post = Mail {
        at: i64,
        size: u32?,
        sender: str = meta.sender,
        port: u16 = meta.route.0,
        hops: u8 = meta.route.1.0,
        length: u64 = length(),
        domain: str? = domain(),
        trimmed: str = meta().sender.trim(),
        empty: bool = body.is_empty(),
    }

    pattern Read on Post {
        key domain;
        time at;
        begin mail where !empty && port == 25;
        emit { size, sender, hops, length, domain, trimmed };
    }

    event Shared = Arc<Mail> { at: i64, length: u64 = length() }
    pattern Long on Shared { time at; begin mail where length > 2; }
}

fn mail(sender: &str, body: &[u8]) -> Mail {
    let meta = Meta { sender: sender.to_owned(), route: (25, Box::new(Hop(3))) };
    Mail { at: 0, meta, size: Some(9), body: body.to_vec() }
}

#[test]
fn fields_may_be_nested_or_come_from_methods() {
    let events = [mail(" ada@example.org", b"hi"), mail("bob", b"")];
    let expected = ReadEmitOwned {
        size: Some(9),
        sender: " ada@example.org".into(),
        hops: 3,
        length: 2,
        domain: Some("example.org".into()),
        trimmed: "ada@example.org".into(),
    };
    assert_eq!(matches::<Read, _>(events, |found| found.emit().into_owned()), [expected]);
}

#[test]
fn an_event_may_be_behind_a_pointer_and_is_let_go() {
    let events = [b"hi", &b"hello"[..]].map(|body| Arc::new(mail("ada", body)));
    assert_eq!(matches::<Long, _>(events.clone(), |found| found.mail().length()), [5]);
    assert_eq!(events.each_ref().map(Arc::strong_count), [1, 1]);
}

struct Code([u8; 2]);

impl AsRef<str> for Code {
    fn as_ref(&self) -> &str {
        str::from_utf8(&self.0).unwrap()
    }
}

struct Texts<'a, T> {
    owned: String,
    borrowed: &'a str,
    boxed: Box<str>,
    counted: Arc<str>,
    cow: Cow<'a, str>,
    custom: T,
    maybe_owned: Option<String>,
    maybe_borrowed: Option<&'a str>,
    maybe_boxed: Option<Box<str>>,
    maybe_counted: Option<Arc<str>>,
    maybe_cow: Option<Cow<'a, str>>,
    maybe_custom: Option<T>,
}

cep! {
    event AllTexts = Texts<'static, Code> {
        owned: str,
        borrowed: str,
        boxed: str,
        counted: str,
        cow: str,
        custom: str,
        maybe_owned: str?,
        maybe_borrowed: str?,
        maybe_boxed: str?,
        maybe_counted: str?,
        maybe_cow: str?,
        maybe_custom: str?,
    }

    pattern Spelled on AllTexts {
        key custom, maybe_cow ?? "";
        processing_time;
        begin only where owned < borrowed && maybe_boxed != boxed;
        emit {
            owned,
            borrowed,
            boxed,
            counted,
            cow,
            custom,
            maybe_owned,
            maybe_borrowed,
            maybe_boxed,
            maybe_counted,
            maybe_cow,
            maybe_custom,
        };
    }
}

#[test]
fn text_is_anything_that_is_as_ref_str() {
    let texts = Texts {
        owned: "a".into(),
        borrowed: "b",
        boxed: "c".into(),
        counted: "d".into(),
        cow: "e".into(),
        custom: Code(*b"fg"),
        maybe_owned: Some("h".into()),
        maybe_borrowed: Some("i"),
        maybe_boxed: Some("j".into()),
        maybe_counted: Some("k".into()),
        maybe_cow: None,
        maybe_custom: Some(Code(*b"lm")),
    };
    let spelled = matches::<Spelled, _>([texts], |found| {
        let it = found.emit();
        let plain = [it.owned, it.borrowed, it.boxed, it.counted, it.cow, it.custom];
        let optional = [
            it.maybe_owned,
            it.maybe_borrowed,
            it.maybe_boxed,
            it.maybe_counted,
            it.maybe_cow,
            it.maybe_custom,
        ];
        plain.concat() + &optional.map(|text| text.unwrap_or("-")).concat()
    });
    assert_eq!(spelled, ["abcdefghijk-lm"]);
}

struct Opened {
    user: u64,
    meta: Meta,
}

struct Closed {
    user: u64,
}

impl Closed {
    fn is_admin(&self) -> bool {
        self.user == 0
    }
}

enum Session {
    Open(Opened),
    Click { user: u64, target: (String, u8) },
    Scroll(u64, i32),
    Close(Box<Closed>),
    Ping,
}

impl Session {
    fn user(&self) -> u64 {
        match self {
            Self::Open(Opened { user, .. }) | Self::Click { user, .. } | Self::Scroll(user, _) => {
                *user
            }
            Self::Close(closed) => closed.user,
            Self::Ping => 1,
        }
    }
}

cep! {
    event Listed = Session {
        Open(Opened) { user: u64, sender: str = meta.sender },
        Click { user: u64, target: str = target.0 },
        Scroll { user: u64 = 0, by: i32 = 1 },
        Close(Box<Closed>) { user: u64, admin: bool = is_admin() },
        Ping { user: u64 = user() },
    }

    pattern Visit on Listed {
        key user;
        processing_time;
        begin open: Open;
        next click: Click;
        next scroll: Scroll;
        next ping: Ping;
        next close: Close where !admin;
        emit { sender: open.sender, target: click.target, by: scroll.by };
    }

    event Few = Session { who: u64 = user(), Click { target: str = target.0 }, Ping }

    pattern Idle on Few {
        key who;
        processing_time;
        begin click: Click;
        next other;
        next ping: Ping;
        emit { target: click.target };
    }

    event One = Session { Scroll { by: i32 = 1 } }

    pattern Scrolled on One {
        processing_time;
        begin scroll: Scroll{2} consecutive where by > prev(by) ?? 0;
        emit { by, total: sum(scroll.by) };
    }
}

fn session() -> [Session; 6] {
    [
        Session::Open(Opened { user: 1, meta: mail("ada", b"").meta }),
        Session::Click { user: 1, target: ("buy".into(), 0) },
        Session::Scroll(2, 3),
        Session::Scroll(1, 4),
        Session::Ping,
        Session::Close(Box::new(Closed { user: 1 })),
    ]
}

#[test]
fn variants_may_be_structs_tuples_wrappers_or_units() {
    let expected = VisitEmitOwned { sender: "ada".into(), target: "buy".into(), by: 4 };
    assert_eq!(matches::<Visit, _>(session(), |found| found.emit().into_owned()), [expected]);
}

#[test]
fn an_unlisted_variant_fits_only_a_stage_without_a_variant() {
    assert_eq!(matches::<Idle, _>(session(), |found| found.emit().target.to_owned()), ["buy"]);
}

#[test]
fn a_field_of_every_listed_variant_needs_no_others_if_stages_pick_those() {
    let found = matches::<Scrolled, _>(session(), |found| (found.emit().by, found.emit().total));
    assert_eq!(found, [(4, 7)]);
}

#[repr(C, packed)]
struct Wire {
    kind: u8,
    price: u64,
}

struct Guarded {
    count: u32,
    note: Option<String>,
    wait: Option<Duration>,
}

impl Guarded {
    fn count(&self) -> &u32 {
        &self.count
    }

    fn note(&self) -> &Option<String> {
        &self.note
    }

    fn wait(&self) -> &Option<Duration> {
        &self.wait
    }
}

cep! {
    event Packed = Wire { kind: u8, price: u64 }
    pattern Priced on Packed { processing_time; begin wire where kind == 1; emit { price }; }

    event Lent = Guarded {
        count: u32 = count(),
        note: str? = note(),
        wait: duration? = wait(),
        same: duration? = wait.as_ref(),
        #[cfg(any())]
        gone: u8,
    }
    pattern Got on Lent {
        processing_time;
        begin lent where wait == 1s && same == 1s;
        emit { count, note };
    }
}

#[test]
fn a_struct_may_be_packed() {
    assert_eq!(matches::<Priced, _>([Wire { kind: 1, price: 9 }], |found| found.emit().price), [9]);
}

#[test]
fn a_method_may_return_a_reference() {
    let event = Guarded { count: 2, note: Some("note".into()), wait: Some(Duration::from_secs(1)) };
    let expected = GotEmitOwned { count: 2, note: Some("note".into()) };
    assert_eq!(matches::<Got, _>([event], |found| found.emit().into_owned()), [expected]);
}
