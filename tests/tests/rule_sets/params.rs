//! Parameters that are set by name.

use std::time::Duration;

use cep_dynamic::Builder;
use cep_runtime::{Matcher, ParamValue, cep};

use crate::load;

both! {
    #[derive(serde::Serialize, serde::Deserialize)]
    enum Unit { Celsius, Kelvin }

    #[derive(serde::Serialize, serde::Deserialize)]
    event Reading { degrees: f64, unit: Unit, at: i64 }

    pattern Hot on Reading {
        param limit: f64 = 90;
        param wanted: Unit = Unit::Celsius;
        param times: u32 = 1;
        param span: duration = 1s;
        time at; within span;
        begin hot{times} where degrees > limit && unit == wanted;
    }

    pattern Cold on Reading { param limit: i8? = none; time at; begin cold where degrees < (limit ?? 0) as f64; }

    ruleset Plant { Hot, Cold }
}

fn matches(matcher: &mut Matcher<Plant>, degrees: f64) -> Vec<&'static str> {
    let mut rules = Vec::new();
    matcher
        .push(Reading { degrees, unit: Unit::Kelvin, at: 0 }, |output| rules.extend(output.rule()));
    rules
}

#[test]
fn a_name_reaches_one_rule_or_all_that_have_it() {
    let mut matcher = Matcher::<Plant>::new();
    let saved = matcher.snapshot().unwrap();
    matcher.set_param("wanted", "Kelvin").unwrap();
    matcher.set_param("limit", 50).unwrap();
    matcher.restore(&saved).unwrap();
    assert_eq!([matches(&mut matcher, 60.0), matches(&mut matcher, 40.0)], [["Hot"], ["Cold"]]);
    matcher.set_param("Hot.limit", 30.5).unwrap();
    assert_eq!(matches(&mut matcher, 40.0), ["Hot", "Cold"]);
    matcher.set_param("Cold.limit", None::<i8>).unwrap();
    assert_eq!(matches(&mut matcher, 40.0), ["Hot"]);
}

#[test]
fn a_value_that_does_not_fit_changes_nothing() {
    let mut matcher = Matcher::<Plant>::new();
    matcher.set_param("wanted", "Kelvin").unwrap();
    let refused: [(&str, ParamValue<'_>, &str); 6] = [
        ("limit", (-200).into(), "the parameter `limit: i8?` of `Cold` cannot hold Int(-200)"),
        (
            "wanted",
            "Rankine".into(),
            "the parameter `wanted: Unit` of `Hot` cannot hold Text(\"Rankine\")",
        ),
        ("span", 5.into(), "the parameter `span: duration` of `Hot` cannot hold Int(5)"),
        (
            "times",
            2.into(),
            "the parameter `times: u32` of `Hot` is a count or a length of time, so only the builder can set it",
        ),
        ("Cold.times", 2.into(), "there is no parameter `Cold.times`"),
        ("limt", 2.into(), "there is no parameter `limt`"),
    ];
    let mut loaded = Builder::from(load(TEXT)).build();
    for (name, value, error) in refused {
        assert_eq!(matcher.set_param(name, value).unwrap_err().to_string(), error);
        assert!(loaded.set_param(name, value).is_err(), "{name}");
    }
    assert_eq!(matches(&mut matcher, 10.0), [""; 0]);
}

#[test]
fn the_builder_also_sets_counts_and_lengths_of_time() {
    let error = Matcher::<Hot>::builder().set_param("times", 0).unwrap_err();
    assert!(error.to_string().ends_with("is a count, so it has to be from 1 to 65535"));

    let builder = Matcher::<Hot>::builder().set_param("times", 2).unwrap();
    let mut generated = builder.set_param("span", Duration::from_secs(9)).unwrap().clone().build();
    let set = load(TEXT);
    let reading = set.event_type("Reading").unwrap();
    let builder = Builder::from(set).set_param("times", 2).unwrap();
    let mut loaded = builder.set_param("Hot.span", Duration::from_secs(9)).unwrap().clone().build();
    for at in [0, 5_000] {
        generated.push(Reading { degrees: 99.0, unit: Unit::Celsius, at }, |_| {});
        loaded.push(reading.record([99.into(), "Celsius".into(), at.into()]).unwrap(), |_| {});
    }
    assert_eq!((generated.stats().matches, loaded.stats().matches), (1, 1));
}
