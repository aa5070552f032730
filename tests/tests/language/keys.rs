//! Keys that are expressions, absent keys, and `by`.

use cep_runtime::{Matcher, cep};

use crate::{count, matches};

cep! {
    event Order { user: str?, cents: u32, at: i64 }

    pattern Twice on Order { key user; time at; within 1s; begin orders{2}; }
    pattern Together on Order { key user ?? ""; time at; within 1s; begin orders{2}; }
    pattern Alike on Order {
        key lower(trim(user ?? "")), cents / 100;
        time at;
        within 1s;
        begin orders{2};
    }

    event Start { host: u8, pid: u32, ppid: u32?, name: str, at: i64 }

    pattern Spawned on Start {
        key host;
        time at;
        within 1s;
        skip past_last;
        begin shell by pid where name == "sh";
        followed_by child by ppid where name == "curl";
    }
    pattern Busy on Start {
        time at;
        window children 1s by ppid;
        begin restart by pid where count(children) >= 2;
    }

    event Bank { Sent { from: u8, to: u8, at: i64 }, Closed { account: u8, at: i64 } }

    pattern Fled on Bank {
        time at;
        within 1s;
        begin received: Sent by to;
        next passed: Sent by from;
        followed_by closed: Closed by account;
    }
}

fn order(user: Option<&str>, cents: u32) -> Order {
    Order { user: user.map(str::to_owned), cents, at: 0 }
}

#[test]
fn events_without_a_key_join_no_run() {
    let orders = || [None, None, Some("ann"), None, Some("ann")].map(|user| order(user, 1));
    let mut matcher = Matcher::<Twice>::new();
    orders().into_iter().for_each(|order| matcher.push(order, |_| {}));
    assert_eq!((matcher.stats().matches, matcher.stats().keyless), (1, 3));
    assert_eq!(count::<Together>(orders()), 3);
}

#[test]
fn a_part_of_a_key_is_any_expression() {
    let orders = [order(Some(" ÅSA"), 150), order(Some("åsa"), 250), order(Some("Åsa "), 199)];
    let key = |found: AlikeMatch<'_>| (found.key().0.to_string(), found.key().1);
    assert_eq!(matches::<Alike, _>(orders, key), [("åsa".to_owned(), 1)]);
}

fn start(name: &str, pid: u32, ppid: u32) -> Start {
    Start { host: 1, pid, ppid: Some(ppid).filter(|&it| it > 0), name: name.into(), at: 0 }
}

#[test]
fn one_incident_does_not_drop_another() {
    let starts = [
        start("sh", 10, 0),
        start("sh", 20, 0),
        start("curl", 21, 20),
        start("curl", 5, 4),
        start("curl", 11, 10),
    ];
    assert_eq!(
        matches::<Spawned, _>(starts, |found| (found.key(), found.child().pid)),
        [((1, 20), 21), ((1, 10), 11)]
    );
}

#[test]
fn a_window_has_a_key_of_its_own() {
    let starts = [start("a", 2, 1), start("b", 3, 1), start("c", 1, 0), start("d", 2, 0)];
    assert_eq!(matches::<Busy, _>(starts, |found| found.key()), [1]);
}

#[test]
fn a_variant_has_the_keys_whose_fields_it_has() {
    let (sent, closed) =
        (|from, to| Bank::Sent { from, to, at: 0 }, |account| Bank::Closed { account, at: 0 });
    let events = [sent(1, 2), sent(7, 8), sent(2, 3), closed(3), closed(2), closed(8)];
    assert_eq!(matches::<Fled, _>(events, |found| found.key()), [2]);
}
