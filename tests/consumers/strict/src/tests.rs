use std::time::UNIX_EPOCH;

use patterns::{Matcher, Output, Pattern, Timestamp};

use crate::own::{Message, Side, Trade};
use crate::shadowed::{Device, Halted, Login, Order, Outcome, Takeover, Unpaid};

fn matches<P: Pattern, T>(
    events: impl IntoIterator<Item = P::Event>,
    read: impl Fn(P::Match<'_>) -> T,
) -> Vec<T> {
    let (mut matcher, mut results) = (Matcher::<P>::new(), Vec::new());
    let mut sink = |output: Output<'_, P>| {
        if let Output::Match(found) = output {
            results.push(read(found));
        }
    };
    for event in events {
        matcher.push(event, &mut sink);
    }
    matcher.finish(&mut sink);
    results
}

#[test]
fn a_generated_struct() {
    let logins = (0..4).map(|second| Login {
        user: 6,
        ip: if second < 3 { "home" } else { "far" }.to_owned(),
        outcome: if second < 3 { Outcome::Denied } else { Outcome::Granted },
        device: Some(Device::Phone),
        score: 0.5,
        grade: 'a',
        at: Timestamp::from_secs(second),
    });
    let alerts = matches::<Takeover, _>(logins, |found| found.emit().into_owned());
    let alerts: Vec<_> = alerts.iter().map(|it| (it.tries, &*it.from, it.share)).collect();
    assert_eq!(alerts, [(3, "far", Some(12))]);
}

#[test]
fn a_generated_enum() {
    let placed = |id| Order::Placed { id, at: 0, gift: false };
    let orders = [placed(1), placed(2), Order::Paid { id: 1, at: 60 }];
    assert_eq!(
        matches::<Unpaid, _>(orders, |found| (found.key(), found.time().as_secs())),
        [(2, 900)]
    );
}

#[test]
fn the_users_own_enum() {
    let trade = |quantity| {
        let (symbol, lot) = ("ACME".into(), (250.0, quantity));
        Message::Trade(Trade { symbol, side: Side::Buy, lot, venue: None, at: UNIX_EPOCH })
    };
    let messages =
        [trade(100), trade(7), Message::Heartbeat, trade(300), Message::Halt { minutes: 5 }];
    let found = matches::<Halted, _>(messages, |found| (found.emit().side, found.emit().volume));
    assert_eq!(found, [(Side::Buy, 400)]);
}
