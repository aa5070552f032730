//! Imported rules as generated code, held to the answers of Trino and of the `eql` package.

use cep_runtime::Timestamp;
use serde_json::{Value, json};

const TICKS: &str = include_str!("../../../cep-cli/tests/imports/ticks.csv");
const EVENTS: &str = include_str!("../../../cep-cli/tests/imports/events.jsonl");

/// The type of a field.
trait Cell {
    fn read(value: &Value) -> Self;
}

impl Cell for i64 {
    fn read(value: &Value) -> Self {
        value.as_i64().unwrap()
    }
}

impl Cell for f64 {
    fn read(value: &Value) -> Self {
        value.as_f64().unwrap()
    }
}

impl Cell for String {
    fn read(value: &Value) -> Self {
        value.as_str().map_or_else(|| value.to_string(), str::to_owned)
    }
}

impl Cell for Timestamp {
    fn read(value: &Value) -> Self {
        Self::from_secs(String::read(value).parse::<jiff::Timestamp>().unwrap().as_second())
    }
}

impl<T: Cell> Cell for Option<T> {
    fn read(value: &Value) -> Self {
        (!value.is_null()).then(|| T::read(value))
    }
}

impl<T: Cell> Cell for Vec<T> {
    fn read(value: &Value) -> Self {
        Self::from_iter(Option::read(value))
    }
}

fn ticks() -> Vec<Value> {
    let row = |line| {
        let [k, id, v]: [i64; 3] = serde_json::from_str(&format!("[{line}]")).unwrap();
        json!({"k": k, "id": id, "v": v})
    };
    TICKS.lines().skip(1).map(row).collect()
}

fn events() -> Vec<Value> {
    EVENTS.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn position(time: Timestamp) -> i64 {
    events().iter().position(|it| Timestamp::read(&it["@timestamp"]) == time).unwrap() as i64
}

/// `$row` gives the numbers that stand for a match.
macro_rules! case {
    ($name:ident $rows:literal $input:ident [$($field:ident $column:literal)*] |$found:ident| $row:expr, $($text:tt)*) => {
        mod $name {
            use cep_runtime::{Matcher, Output};

            cep_runtime::cep! { $($text)* }

            #[test]
            fn gives_the_rows_of_its_engine() {
                let (mut matcher, mut rows) = (Matcher::<Rule>::new(), Vec::<Vec<i64>>::new());
                let mut sink = |output: Output<'_, Rule>| match output {
                    Output::Match($found) => rows.push($row),
                    other => assert!(matches!(other, Output::Timeout(_)), "{other:?}"),
                };
                for row in crate::$input() {
                    matcher.push(RuleInput { $($field: crate::Cell::read(&row[$column])),* }, &mut sink);
                }
                matcher.finish(&mut sink);
                rows.sort();
                assert_eq!(serde_json::to_string(&rows).unwrap(), $rows);
            }
        }
    };
}

macro_rules! sql_case {
    ($name:ident $rows:literal $fields:tt [$($measure:ident)*] $($text:tt)*) => {
        case! {
            $name $rows ticks $fields
            |found| serde_json::from_value(serde_json::json!([found.key(), $(found.emit().$measure),*])).unwrap(),
            $($text)*
        }
    };
}

macro_rules! eql_case {
    ($name:ident $rows:literal $fields:tt [] $($text:tt)*) => {
        case! {
            $name $rows events $fields
            |found| found.events().map(|(_, event)| crate::position(event.timestamp)).collect(),
            $($text)*
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/imports.rs"));
