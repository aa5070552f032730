//! A module for each rule, with its generated code.

use cep_runtime::{Output, include_cep};

use crate::page::Row;
use crate::{Cell, Sample, flood};

mod ssh {
    use super::*;
    include_cep!("ssh");

    fn auth(row: &Row) -> Auth {
        let (at, source) = (row.at(), row.get("source"));
        match row.optional("user") {
            Some(user) => Auth::Accepted { at, source, user },
            None => Auth::Failed { at, source, times: row.optional("times") },
        }
    }

    #[test]
    fn gives_what_is_shown() {
        Sample::<Ban>::of("ssh", auth).assert_matches(emitted!(tries));
        Sample::<Guessed>::of("ssh", auth).assert_matches(emitted!(user, tries));
    }

    #[test]
    fn an_attack_is_one_ban_at_the_fifth_failure() {
        assert_eq!(flood::<Ban>(|_, at| Auth::Failed { at, source: "a".into(), times: None }), [4]);
    }
}

mod password_spraying {
    use super::*;
    include_cep!("password_spraying");

    #[test]
    fn gives_what_is_shown() {
        Sample::<PasswordSpraying>::of("password_spraying", reader!(Login { source, user, ok }))
            .assert_matches(emitted!(since));
    }

    #[test]
    fn an_attack_is_one_alert_at_the_fifth_user() {
        let attack = |users: u16| {
            flood::<PasswordSpraying>(|number, at| Login {
                source: [192, 0, 2, 1].into(),
                user: (number % users).to_string(),
                ok: false,
                at,
            })
        };
        assert_eq!(attack(4), []);
        assert_eq!(attack(1_000), [4]);
    }
}

mod new_country {
    use super::*;
    include_cep!("new_country");

    #[test]
    fn gives_what_is_shown() {
        Sample::<NewCountry>::of("new_country", reader!(Login { user, country }))
            .assert_matches(emitted!(country));
    }
}

mod impossible_travel {
    use super::*;
    include_cep!("impossible_travel");

    #[test]
    fn gives_what_is_shown() {
        Sample::<ImpossibleTravel>::of(
            "impossible_travel",
            reader!(Login { user, city, lat, lon }),
        )
        .assert_matches(emitted!(from, to, km, took));
    }
}

mod port_scan {
    use super::*;
    include_cep!("port_scan");

    #[test]
    fn gives_what_is_shown() {
        Sample::<PortScan>::of("port_scan", reader!(Connection { source, target, port }))
            .assert_matches(emitted!(ports));
    }

    #[test]
    fn a_scan_is_one_alert_at_the_fifth_port() {
        let scan = |port: fn(u16) -> u16| {
            flood::<PortScan>(|number, at| Connection {
                source: [192, 0, 2, 1].into(),
                target: "web".into(),
                port: port(number),
                at,
            })
        };
        assert_eq!(scan(|n| n), [4]);
        assert_eq!(scan(|n| n / 2), [8]);
        assert_eq!(scan(|n| n % 4), []);
    }
}

mod web_probing {
    use super::*;
    include_cep!("web_probing");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| Request {
            at: row.at(),
            client: row.get("client"),
            path: row.optional("path"),
            status: row.get("status"),
        };
        Sample::<Probing>::of("web_probing", event).assert_matches(emitted!(paths));
    }
}

mod no_lookup {
    use super::*;
    include_cep!("no_lookup");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| match row.text("type") {
            "Lookup" => reader!(Traffic::Lookup { host, address })(row),
            _ => reader!(Traffic::Connect { host, address, port })(row),
        };
        Sample::<NoLookup>::of("no_lookup", event).assert_matches(emitted!(port));
    }
}

mod office_shell {
    use super::*;
    include_cep!("office_shell");

    #[test]
    fn gives_what_is_shown() {
        Sample::<OfficeShell>::of("office_shell", reader!(Process { host, pid, ppid, image }))
            .assert_matches(emitted!(child, image));
    }
}

mod card_testing {
    use super::*;
    include_cep!("card_testing");

    #[test]
    fn gives_what_is_shown() {
        Sample::<CardTesting>::of("card_testing", reader!(Payment { card, merchant, cents }))
            .assert_matches(emitted!(probes, merchant, cents));
    }

    #[test]
    fn a_spree_is_one_alert_at_the_first_purchase() {
        let alerts = flood::<CardTesting>(|number, at| Payment {
            card: 1,
            merchant: (number % 3).to_string(),
            cents: if number % 10 == 9 { 50_000 } else { 100 },
            at,
        });
        assert_eq!(alerts, [9]);
    }
}

mod velocity {
    use super::*;
    include_cep!("velocity");

    #[test]
    fn gives_what_is_shown() {
        let mut sample = Sample::<Velocity>::of("velocity", |row| Payment {
            customer: row.optional("customer"),
            cents: row.get("cents"),
            at: row.at(),
        });
        for line in include_str!("../../cookbook/limits.csv").lines().skip(1) {
            let (customer, cents) = line.split_once(',').unwrap();
            sample.matcher.params_mut().limits_mut().insert(customer, cents.parse().unwrap());
        }
        sample.assert_matches(emitted!(cents, limit));
    }

    #[test]
    fn a_spree_is_one_alert_at_the_payment_that_passes_the_limit() {
        let alerts =
            flood::<Velocity>(|_, at| Payment { customer: Some("a".into()), cents: 100, at });
        assert_eq!(alerts, [500]);
    }
}

mod transfer_chain {
    use super::*;
    include_cep!("transfer_chain");

    #[test]
    fn gives_what_is_shown() {
        Sample::<Chain>::of("transfer_chain", reader!(Transfer { payer, payee, cents }))
            .assert_matches(emitted!(from, through, to, cents));
    }

    #[test]
    fn a_long_chain_is_one_alert_at_the_third_transfer() {
        let alerts = flood::<Chain>(|number, at| Transfer {
            payer: number.to_string(),
            payee: (u32::from(number) + 1).to_string(),
            cents: 5_000_000,
            at,
        });
        assert_eq!(alerts, [2]);
    }

    #[test]
    fn many_payments_to_one_account_are_one_chain() {
        let alerts = flood::<Chain>(|number, at| {
            let (payer, payee) = match u16::MAX - number {
                0 => ("cy".into(), "dee"),
                1 => ("bob".into(), "cy"),
                _ => (number.to_string(), "bob"),
            };
            Transfer { payer, payee: payee.into(), cents: 5_000_000, at }
        });
        assert_eq!(alerts, [u16::MAX]);
    }
}

mod spoofing {
    use super::*;
    include_cep!("spoofing");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| Order {
            action: match row.text("action") {
                "place" => Action::Place,
                "fill" => Action::Fill,
                "cancel" => Action::Cancel,
                other => panic!("unknown action {other}"),
            },
            side: if row.text("side") == "buy" { Side::Buy } else { Side::Sell },
            trader: row.get("trader"),
            symbol: row.get("symbol"),
            id: row.get("id"),
            size: row.get("size"),
            at: row.at(),
        };
        Sample::<Spoofing>::of("spoofing", event).assert_matches(emitted!(bait, traded, ms));
    }
}

mod settled_order {
    use super::*;
    include_cep!("settled_order");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| match row.text("type") {
            "Placed" => reader!(Order::Placed { id, cents })(row),
            "Paid" => reader!(Order::Paid { id, cents })(row),
            "Receipt" => reader!(Order::Receipt { id })(row),
            "Cancelled" => reader!(Order::Cancelled { id })(row),
            other => panic!("unknown type {other}"),
        };
        Sample::<Settled>::of("settled_order", event).assert_matches(emitted!(cents, took));
        Sample::<Settled>::of("settled_order", event).assert_timeouts(emitted!(lacks));
    }
}

mod checkout_funnel {
    use super::*;
    include_cep!("checkout_funnel");

    #[test]
    fn gives_what_is_shown() {
        let sample = || Sample::<Checkout>::of("checkout_funnel", reader!(Click { user, action }));
        sample().assert_matches(emitted!(route, took));
        sample().assert_timeouts(emitted!(reached));
    }
}

mod silent_sensor {
    use super::*;
    include_cep!("silent_sensor");

    #[test]
    fn gives_what_is_shown() {
        Sample::<SilentSensor>::of(
            "silent_sensor",
            reader!(Report { sensor, battery, signing_off }),
        )
        .assert_matches(emitted!(last_heard, battery));
    }
}

mod outage {
    use super::*;
    include_cep!("outage");

    #[test]
    fn gives_what_is_shown() {
        let event = reader!(Check { service, ok });
        Sample::<Down>::of("outage", event).assert_matches(emitted!(since));
        Sample::<Outage>::of("outage", event).assert_matches(emitted!(since, checks));
    }

    #[test]
    fn a_streak_is_one_alert_at_its_third_failure_and_one_report_at_its_end() {
        let check = |number, at| Check { service: "api".into(), ok: number == u16::MAX, at };
        assert_eq!(flood::<Down>(check), [2]);
        assert_eq!(flood::<Outage>(check), [u16::MAX]);
    }
}

mod rack {
    use super::*;

    include_cep!("rack_alert");

    fn readings() -> Sample<RackWarning> {
        Sample::of("rack_alert", reader!(Reading { rack, degrees }))
    }

    #[test]
    fn warnings_are_those_shown() {
        readings().assert_matches(emitted!(rack, degrees));
    }

    #[test]
    fn alerts_are_those_shown() {
        let (Sample { session, events, .. }, mut rows) = (readings(), Vec::new());
        let mut sink = |output: RacksOutput<'_>| {
            if let RacksOutput::RackAlert(Output::Match(it)) = output {
                let RackAlertEmit { from, to, .. } = it.emit();
                rows.push(crate::row(it.time(), it.key(), format!("from={from} to={to}")));
            }
        };
        let mut matcher = cep_runtime::Matcher::<Racks>::new();
        events.into_iter().for_each(|event| matcher.push(event, &mut sink));
        matcher.end_log(sink);
        assert!(!rows.is_empty());
        assert_eq!(rows, session.results("match", "RackAlert"));
    }
}
