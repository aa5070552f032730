//! The cookbook's samples and results.

use std::collections::HashMap;
use std::fmt::Debug;
use std::str::FromStr;

use cep_runtime::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use regex::Regex;

const PAGE: &str = include_str!("../../../docs/cookbook.md");

/// The cells of a row of CSV, or the named groups of a line of a log.
pub struct Row(HashMap<String, String>);

impl Row {
    pub fn get<T: FromStr<Err: Debug>>(&self, column: &str) -> T {
        self.optional(column).unwrap()
    }

    pub fn optional<T: FromStr<Err: Debug>>(&self, column: &str) -> Option<T> {
        self.0.get(column).filter(|cell| !cell.is_empty()).map(|cell| cell.parse().unwrap())
    }

    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    /// The time in ISO 8601, or as a web server or syslog writes it.
    pub fn at(&self) -> Timestamp {
        let text = self.text("at");
        if let Ok(time) = jiff::Timestamp::strptime("%d/%b/%Y:%T %z", text) {
            return time.into();
        }
        let syslog = |_| DateTime::strptime("%Y %b %e %T", format!("2026 {text}"));
        Offset::UTC.to_timestamp(text.parse().or_else(syslog).unwrap()).unwrap().into()
    }
}

/// What the page shows for the first command that runs a file.
pub struct Session {
    /// The rule's last block of CSV, or its log.
    pub sample: Vec<Row>,
    /// The table's rows, with single spaces.
    results: Vec<String>,
}

impl Session {
    pub fn of(name: &str) -> Self {
        let run = format!("cep run {name}.cep");
        let (before, after) = PAGE.split_once(&run).expect("the page runs this file");
        let (_, rule) = before.rsplit_once("\n## ").unwrap();
        let sample = match last_block(rule, "log") {
            Some(log) => read_log(log, last_block(rule, "cep").unwrap()),
            None => read_csv(last_block(rule, "csv").unwrap()),
        };
        let rows = until_fence(after).lines().skip(2);
        let results = rows.map(|row| Vec::from_iter(row.split_whitespace()).join(" ")).collect();
        Self { sample, results }
    }

    /// The rows of one type, such as `match`, and of one pattern, without those two cells.
    pub fn results(&self, kind: &str, pattern: &str) -> Vec<&str> {
        let start = format!("{kind} {pattern} ");
        self.results.iter().filter_map(|row| row.strip_prefix(&start)).collect()
    }
}

fn read_csv(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(|row| Row(row.unwrap())).collect()
}

/// Reads each line with the first `matching` of `source` that fits it.
fn read_log(log: &str, source: &str) -> Vec<Row> {
    let note = Regex::new(r##"matching r#?"(.*)"#? \{"##).unwrap();
    let formats = Vec::from_iter(note.captures_iter(source).map(|it| Regex::new(&it[1]).unwrap()));
    let read = |line, format: &Regex| {
        let groups = format.captures(line)?;
        let cell = |name: &str| Some((name.to_owned(), groups.name(name)?.as_str().to_owned()));
        Some(Row(format.capture_names().flatten().filter_map(cell).collect()))
    };
    log.lines().filter_map(|line| formats.iter().find_map(|format| read(line, format))).collect()
}

fn last_block<'a>(text: &'a str, language: &str) -> Option<&'a str> {
    text.rsplit_once(&format!("```{language}\n")).map(|(_, block)| until_fence(block))
}

fn until_fence(text: &str) -> &str {
    text.split_once("```").unwrap().0
}
