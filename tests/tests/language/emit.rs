//! `emit`, its owned twin, and patterns that work together.

use cep_runtime::{Matcher, Output, Timestamp, cep};

use crate::{matches, matches_of};

cep! {
    event Login { user: u64, ip: str, ok: bool, at: timestamp }

    /// Several failures in a row, then a success from another address.
    pub pattern Takeover on Login {
        param trusted: str = "10.0.0.1";
        key user;
        time at;
        out_of_order 5s;
        within 10m;
        skip past_last;

        begin fails{3,} consecutive gap 30s where !ok;
        next success where ok && ip != last(fails.ip) && ip != trusted;

        emit Alert { user, tries: count(fails), from: success.ip, at };
    }

    pattern Failure on Login {
        time at;
        begin fail where !ok;
        #[derive(serde::Serialize)]
        emit { #[serde(rename = "who")] user, ip };
    }

    pattern Nothing on Login { time at; begin any; emit {}; }

    event Raised = AlertOwned { from: str, tries: i64, at: timestamp }

    pattern Campaign on Raised {
        key from;
        time at;
        within 1h;
        begin alerts{2};
        emit { from, tries: sum(alerts.tries) };
    }
}

fn attack(user: u64, tries: i64, from: &str) -> Vec<Login> {
    let login = |step| {
        let (ok, at) = (step == tries, Timestamp::from_secs(user as i64 * 100 + step));
        Login { user, ip: if ok { from } else { "home" }.to_owned(), ok, at }
    };
    (0..=tries).map(login).collect()
}

#[test]
fn text_is_borrowed_from_the_event() {
    let found = matches::<Takeover, _>(attack(1, 4, "far"), |found| {
        let alert: Alert<'_> = found.emit();
        assert!(std::ptr::eq(alert.from, found.success().ip.as_str()));
        format!("{alert:?}")
    });
    assert_eq!(found, [r#"Alert { user: 1, tries: 4, from: "far", at: Timestamp(104s) }"#]);
}

#[test]
fn making_one_allocates_nothing() {
    let found = matches::<Takeover, _>(attack(1, 40, "far"), |found| {
        allocation_counter::measure(|| assert_eq!(found.emit().tries, 40)).count_total
    });
    assert_eq!(found, [0]);
}

#[test]
fn an_unnamed_one_is_called_after_its_pattern_and_attributes_go_to_the_twin() {
    let found = matches::<Failure, _>(attack(1, 1, "far"), |found| {
        let borrowed: FailureEmit<'_> = found.emit();
        let owned: FailureEmitOwned = borrowed.into_owned();
        serde_json::to_string(&owned).unwrap()
    });
    assert_eq!(found, [r#"{"who":1,"ip":"home"}"#]);
}

#[test]
fn it_has_a_lifetime_even_without_text() {
    let show = |emitted: NothingEmit<'_>| format!("{emitted:?}");
    assert_eq!(
        matches::<Nothing, _>(attack(1, 0, ""), |found| show(found.emit())),
        ["NothingEmit"]
    );
}

#[test]
fn the_twin_feeds_another_pattern() {
    let logins =
        [attack(1, 3, "far"), attack(2, 3, "10.0.0.1"), attack(3, 3, "near"), attack(4, 5, "far")];
    let (mut second, mut campaigns) = (Matcher::<Campaign>::new(), Vec::new());
    matches_of(Matcher::<Takeover>::new(), logins.concat(), |alert| {
        second.push(alert.emit().into_owned(), |output| {
            if let Output::Match(campaign) = output {
                campaigns.push(campaign.emit().into_owned());
            }
        });
    });
    assert_eq!(campaigns, [CampaignEmitOwned { from: "far".into(), tries: 8 }]);
}
