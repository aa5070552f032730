//! One output of a pattern, as both formats see it.

use cep_dsl::internal::plan::EventTime;
use cep_dynamic::explain::KeyReader;
use cep_dynamic::{Output, Record, Run, Timestamp, Value};

use crate::rules::Rule;

pub struct Report<'a> {
    pub kind: &'static str,
    pub pattern: &'a str,
    pub key: Vec<Value<'a>>,
    /// `None` for an event in processing time.
    pub time: Option<Timestamp>,
    pub subject: Subject<'a>,
    pub reason: Option<String>,
    /// The same each time that Kafka has it delivered.
    pub id: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Run(Run<'a>),
    Event(&'a Record),
}

impl<'a> Report<'a> {
    /// `None` for a kind of output that the command does not know.
    pub fn new(rule: &'a Rule, keys: &'a mut KeyReader, output: &'a Output<'a>) -> Option<Self> {
        let (kind, subject, reason) = match output {
            Output::Match(run) => ("match", Subject::Run(*run), None),
            Output::Timeout(run) => ("timeout", Subject::Run(*run), None),
            Output::Dropped(run, why) => ("dropped", Subject::Run(*run), Some(why.to_string())),
            Output::Abandoned(run) => {
                ("abandoned", Subject::Run(*run), Some("its pattern has changed".to_owned()))
            }
            Output::Late(record) => {
                let why = "it is further behind than `out_of_order` allows";
                ("late", Subject::Event(record), Some(why.to_owned()))
            }
            Output::Rejected(record, why) => {
                ("rejected", Subject::Event(record), Some(why.to_string()))
            }
            Output::Forgotten(record, why) => {
                ("forgotten", Subject::Event(record), Some(why.to_string()))
            }
            _ => return None,
        };
        let (key, time) = match subject {
            Subject::Run(run) => (run.key().collect(), Some(run.time())),
            Subject::Event(record) => {
                let read =
                    |field| record.get(&rule.event().fields[field].name).unwrap_or(Value::None);
                let time = EventTime::new(rule.pattern().settings.time)
                    .and_then(|time| instant(time, read(time.field)));
                (keys.first(record).into_vec(), time)
            }
        };
        Some(Self { kind, pattern: rule.name(), key, time, subject, reason, id: None })
    }
}

/// What the value of the time's field stands for.
fn instant(time: EventTime, value: Value<'_>) -> Option<Timestamp> {
    match value {
        Value::Int(count) => Some(Timestamp::from_nanos(time.nanos(count))),
        Value::Timestamp(instant) => Some(instant),
        _ => None,
    }
}
