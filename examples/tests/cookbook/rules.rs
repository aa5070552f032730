//! A module for each rule, with its generated code.

use cep_runtime::{Output, include_cep};

use crate::page::{Row, Session};
use crate::{Cell, Load, assert_results, assert_sample, flood, run};

mod card_testing {
    use super::*;
    include_cep!("card_testing");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| Payment {
            card: row.get("card"),
            merchant: row.get("merchant"),
            cents: row.get("cents"),
            at: row.at(),
        };
        assert_sample::<CardTesting>("card_testing", event, emitted!(probes, merchant, cents));
    }

    #[test]
    fn a_card_has_at_most_twenty_runs() {
        let load = flood::<CardTesting>(|number, at| Payment {
            card: 1,
            merchant: (number % 3).to_string(),
            cents: if number == u16::MAX { 50_000 } else { 100 },
            at,
        });
        assert_eq!(load, Load { most_runs: 20, matches: 1 });
    }
}

mod impossible_travel {
    use super::*;
    include_cep!("impossible_travel");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| Login {
            user: row.get("user"),
            city: row.get("city"),
            lat: row.get("lat"),
            lon: row.get("lon"),
            at: row.at(),
        };
        assert_sample::<ImpossibleTravel>("impossible_travel", event, emitted!(from, to, took));
    }
}

mod password_spraying {
    use super::*;
    include_cep!("password_spraying");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| Login {
            source: row.get("source"),
            user: row.get("user"),
            ok: row.get("ok"),
            at: row.at(),
        };
        assert_sample::<PasswordSpraying>("password_spraying", event, emitted!(since));
    }

    #[test]
    fn an_address_has_at_most_four_runs() {
        let attack = |users: u16| {
            flood::<PasswordSpraying>(|number, at| Login {
                source: "a".into(),
                user: (number % users).to_string(),
                ok: false,
                at,
            })
        };
        assert_eq!(attack(1), Load { most_runs: 1, matches: 0 });
        assert_eq!(attack(4), Load { most_runs: 4, matches: 0 });
        assert_eq!(attack(1_000), Load { most_runs: 4, matches: 65_536 / 5 });
    }
}

mod port_scan {
    use super::*;
    include_cep!("port_scan");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| Connection {
            source: row.get("source"),
            target: row.get("target"),
            port: row.get("port"),
            at: row.at(),
        };
        assert_sample::<PortScan>("port_scan", event, emitted!(last_port, last_seen));
    }

    #[test]
    fn a_scan_of_any_length_has_five_runs_and_one_alert() {
        let scan = |port: fn(u16) -> u16| {
            flood::<PortScan>(|number, at| Connection {
                source: "a".into(),
                target: "b".into(),
                port: port(number),
                at,
            })
        };
        let (every_port, each_twice, round_and_round) =
            (scan(|n| n), scan(|n| n / 2), scan(|n| n % 5));
        for load in [every_port, each_twice, round_and_round] {
            assert_eq!(load, Load { most_runs: 5, matches: 1 });
        }
    }
}

mod settled_order {
    use super::*;
    include_cep!("settled_order");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| {
            let (id, at) = (row.get("id"), row.at());
            match row.text("type") {
                "Placed" => Order::Placed { id, cents: row.get("cents"), at },
                "Paid" => Order::Paid { id, cents: row.get("cents"), at },
                "Receipt" => Order::Receipt { id, at },
                "Cancelled" => Order::Cancelled { id, at },
                other => panic!("unknown type {other}"),
            }
        };
        assert_sample::<Settled>("settled_order", event, emitted!(cents, took));
    }
}

mod silent_sensor {
    use super::*;
    include_cep!("silent_sensor");

    #[test]
    fn gives_what_is_shown() {
        let event = |row: &Row| Report {
            sensor: row.get("sensor"),
            battery: row.get("battery"),
            signing_off: row.get("signing_off"),
            at: row.at(),
        };
        assert_sample::<SilentSensor>("silent_sensor", event, emitted!(last_heard, battery));
    }
}

mod rack {
    use super::*;
    include_cep!("rack_warning");
    include_cep!("rack_alert");

    fn reading(row: &Row) -> Reading {
        Reading { rack: row.get("rack"), degrees: row.get("degrees"), at: row.at() }
    }

    #[test]
    fn warnings_are_those_shown() {
        assert_sample::<RackWarning>("rack_warning", reading, emitted!(degrees));
    }

    #[test]
    fn alerts_are_those_shown() {
        let (session, mut warnings) = (Session::of("rack_alert"), Vec::new());
        run::<RackWarning>(session.sample.iter().map(reading), |output| {
            if let Output::Match(it) = output {
                warnings.push(Warning {
                    rack: it.key(),
                    degrees: it.emit().degrees,
                    at: it.time(),
                });
            }
        });
        assert_results::<RackAlert>(&session, warnings.into_iter(), emitted!(from, to));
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
            cents: row.get("cents"),
            at: row.at(),
        };
        assert_sample::<Spoofing>("spoofing", event, emitted!(bait, cents, ms));
    }
}

mod checkout_funnel {
    use super::*;
    include_cep!("checkout_funnel");

    #[test]
    fn gives_what_is_shown() {
        let event =
            |row: &Row| Click { visit: row.get("visit"), action: row.get("action"), at: row.at() };
        assert_sample::<Checkout>("checkout_funnel", event, emitted!(route, took));
    }
}

mod longest_streak {
    use super::*;
    include_cep!("longest_streak");

    #[test]
    fn gives_what_is_shown() {
        let event =
            |row: &Row| Check { service: row.get("service"), ok: row.get("ok"), at: row.at() };
        assert_sample::<Outage>("longest_streak", event, emitted!(since, checks));
    }

    #[test]
    fn a_streak_of_any_length_has_one_run() {
        let load = flood::<Outage>(|number, at| Check { service: "a".into(), ok: number == 0, at });
        assert_eq!(load, Load { most_runs: 1, matches: 1 });
    }
}
