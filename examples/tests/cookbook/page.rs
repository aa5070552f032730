//! The cookbook's samples and results.

use std::collections::HashMap;
use std::fmt::Debug;
use std::str::FromStr;

use cep_runtime::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

const PAGE: &str = include_str!("../../../docs/cookbook.md");

pub struct Row(HashMap<String, String>);

impl Row {
    pub fn get<T: FromStr<Err: Debug>>(&self, column: &str) -> T {
        self.text(column).parse().unwrap()
    }

    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    pub fn at(&self) -> Timestamp {
        Offset::UTC.to_timestamp(self.get::<DateTime>("at")).unwrap().into()
    }
}

/// What the page shows for the first command that runs a file.
pub struct Session {
    pub sample: Vec<Row>,
    pub shows_timeouts: bool,
    /// The table's rows, with single spaces. Of a timeout's events, only the stages are kept.
    pub results: Vec<String>,
}

impl Session {
    pub fn of(name: &str) -> Self {
        let run = format!("cep run {name}.cep");
        let (before, after) = PAGE.split_once(&run).expect("the page runs this file");
        let (_, sample) = before.rsplit_once("```csv\n").unwrap();
        let mut sample = csv::Reader::from_reader(until_fence(sample).as_bytes());
        let mut lines = until_fence(after).lines();
        let shows_timeouts = lines.next().unwrap().contains("--timeouts");

        let mut results: Vec<String> = Vec::new();
        for line in lines.skip(1) {
            let without_event = line.split(": ").next().unwrap();
            let words = Vec::from_iter(without_event.split_whitespace()).join(" ");
            match results.last_mut() {
                Some(row) if line.starts_with(' ') => *row += &format!(" {words}"),
                _ => results.push(words),
            }
        }
        let sample = sample.deserialize().map(|row| Row(row.unwrap())).collect();
        Self { sample, shows_timeouts, results }
    }
}

fn until_fence(text: &str) -> &str {
    text.split_once("```").unwrap().0
}
