//! Tables, and what a held match keeps of them and of the parameters.

use cep_runtime::{Matcher, Output, cep};

use crate::drive;

cep! {
    table blocked: set<ip>;
    table limits: map<str, i64>;

    event Pay { customer: str, source: ip?, cents: i64, at: i64 }

    pattern Refused on Pay {
        time at;
        begin pay where source in blocked || cents > limits[lower(customer)] ?? 500;
    }
    pattern Held on Pay {
        param floor: i64 = 10;
        time at;
        within 1s;
        skip to_next;
        begin any_of (
            ( begin slow where cents == 0; followed_by never where cents < 0; );
            large where cents > floor;
        );
        emit { floor, limit: limits[customer] };
    }
}

fn pay(customer: &str, cents: i64) -> Pay {
    Pay { customer: customer.into(), source: None, cents, at: 0 }
}

#[test]
fn a_table_changes_between_two_pushes() {
    let is_refused = |matcher: &mut Matcher<Refused>, pay| {
        let before = matcher.stats().matches;
        matcher.push(pay, |_| {});
        matcher.stats().matches > before
    };
    let (matcher, address) = (&mut Matcher::new(), [192, 0, 2, 1].into());
    let remote = || Pay { source: Some(address), ..pay("bob", 1) };
    assert!(is_refused(matcher, pay("Ann", 501)) && !is_refused(matcher, remote()));

    matcher.params_mut().limits_mut().insert("ann", 900);
    matcher.params_mut().blocked_mut().insert(address);
    assert!(!is_refused(matcher, pay("Ann", 501)) && is_refused(matcher, remote()));

    assert!(matcher.params_mut().blocked_mut().remove(address));
    assert!(!is_refused(matcher, remote()));
}

#[test]
fn a_held_match_emits_the_limits_that_it_passed() {
    let mut matcher = Matcher::<Held>::new();
    matcher.params_mut().limits_mut().insert("ann", 1);
    [pay("ann", 0), pay("ann", 11)].into_iter().for_each(|pay| matcher.push(pay, |_| {}));
    matcher.params_mut().set_floor(1_000);
    matcher.params_mut().limits_mut().insert("ann", 2);

    let mut found = Vec::new();
    drive(&mut matcher, vec![pay("ann", 1_001)], &mut |output| {
        if let Output::Match(held) = output {
            found.push((held.emit().floor, held.emit().limit));
        }
    });
    assert_eq!(found, [(10, Some(1)), (1_000, Some(2))]);
}
