//! Counts from a `param`, deadlines from an event, and `emit on timeout`.

use cep_runtime::{Matcher, Output, TimeDelta, cep};

use crate::{drive, matches, matches_of};

cep! {
    const PAIR = 2;

    event Order { id: u8, shipped: bool, sla: duration, at: i64 }

    pattern Streak on Order {
        param n: u16 = PAIR;
        time at;
        within 1s;
        skip past_last;
        begin orders{n};
    }
    pattern Late on Order {
        key id;
        time at;
        begin placed where !shipped;
        not_followed_by done within placed.sla where shipped;
    }
    pattern Fulfilled on Order {
        key id;
        time at;
        begin placed where !shipped;
        followed_by done within placed.sla * 2 where shipped;
        emit on timeout Overdue { id, promised: placed.sla };
    }
}

fn order(id: u8, shipped: bool, sla: i64, at: i64) -> Order {
    Order { id, shipped, sla: TimeDelta::from_millis(sla), at }
}

#[test]
fn a_count_is_fixed_when_the_matcher_is_made() {
    let orders = || (0..7).map(|at| order(1, false, 0, at));
    assert_eq!(matches::<Streak, _>(orders(), |found| found.orders().len()), [2, 2, 2]);
    let matcher = Matcher::<Streak>::builder().fix(Streak::N, 3).build();
    assert_eq!(matches_of(matcher, orders(), |found| found.orders().len()), [3, 3]);
}

#[test]
fn each_run_has_the_deadline_of_its_own_event() {
    let orders = [
        order(1, false, 50, 0),
        order(2, false, 5, 1),
        order(3, false, 20, 2),
        order(4, false, -9, 3),
        order(3, true, 0, 21),
    ];
    assert_eq!(
        matches::<Late, _>(orders, |found| (found.key(), found.time().as_millis())),
        [(4, 3), (2, 6), (1, 50)]
    );
}

#[test]
fn a_timeout_has_a_result_of_its_own() {
    let orders = vec![
        order(1, false, 5, 0),
        order(2, false, 6, 0),
        order(1, true, 0, 10),
        order(2, true, 0, 10),
    ];
    let mut overdue = Vec::new();
    drive(&mut Matcher::<Fulfilled>::new(), orders, &mut |output| {
        if let Output::Timeout(run) = output {
            overdue.push(run.emit().into_owned());
        }
    });
    assert_eq!(overdue, [OverdueOwned { id: 1, promised: TimeDelta::from_millis(5) }]);
}
