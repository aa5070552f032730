//! Runs a script on a `PatternSet`.

use cep_dynamic::{Output, PatternSet, Record, Run, TimeDelta, Timestamp, Value};

use crate::patterns::DECLARATIONS;
use crate::patterns::tree::{self, Millis, Pattern};
use crate::script::{Call, Event, Outcome, Outputs, Report, Script};

/// One set serves for all patterns, which spares compiling the declarations each time.
pub struct Interpreter(PatternSet);

/// One of the plans that can take a pattern, and how many further each restart goes.
#[derive(Clone, Copy)]
pub struct Way {
    plan: usize,
    hop: usize,
}

type Loaded<Run> = Result<(Vec<Way>, Run), cep_dynamic::Error>;

impl Interpreter {
    pub fn new() -> Self {
        let mut set = PatternSet::new();
        set.register("halve(i64) -> i64", |arguments| match *arguments {
            [Value::Int(number)] => crate::halve(number as i64).into(),
            _ => unreachable!("the signature says otherwise"),
        });
        set.add(DECLARATIONS).unwrap();
        Self(set)
    }

    /// Gives each way to run this pattern, and what runs a script in one. Or the checker's refusal.
    pub fn load(
        &mut self,
        pattern: &Pattern,
        pause: Option<Millis>,
    ) -> Loaded<impl FnMut(Way, &Script) -> Outputs> {
        let (set, name) = (&mut self.0, &pattern.name);
        for earlier in Vec::from_iter(set.patterns().map(str::to_owned)) {
            set.remove(&earlier, |_, _| {}).unwrap();
        }
        set.restore(&PatternSet::new().snapshot().unwrap()).unwrap();
        set.add(&pattern.to_string())?;
        if let Some(pause) = pause {
            set.set_param(name, "pause", TimeDelta::from_millis(pause)).unwrap();
        }
        let unused = set.snapshot().unwrap();
        let plans = set.__use_plan(0);
        let alone = (0..plans).map(|plan| Way { plan, hop: 0 });
        let ways = alone.chain((plans > 1).then_some(Way { plan: 0, hop: 1 })).collect();
        Ok((ways, move |Way { mut plan, hop }, script: &Script| {
            set.__use_plan(plan);
            set.restore(&unused).unwrap();
            let make = |call: &Call| {
                let mut reports = Vec::new();
                let sink = |_: &str, output: Output<'_>| reports.push(report(output));
                match call {
                    Call::Push(event) => set.push(record(set, event), sink).unwrap(),
                    Call::AdvanceTo(time) => set.advance_to(Timestamp::from_millis(*time), sink),
                    Call::SetBound(bound) => set.set_param(name, "bound", *bound).unwrap(),
                    Call::Restart => {
                        let snapshot = set.snapshot().unwrap();
                        plan += hop;
                        set.__use_plan(plan);
                        set.restore(&snapshot).unwrap();
                    }
                    Call::Finish => set.finish(sink),
                    Call::EndLog => set.end_log(sink),
                }
                set.__check_invariants();
                reports
            };
            script.calls.iter().map(make).collect()
        }))
    }
}

fn record(set: &PatternSet, event: &Event) -> Record {
    let ty = set.event_type(&format!("Ev::{}", event.variant)).unwrap();
    let common = [
        event.id.into(),
        event.key.into(),
        Timestamp::from_millis(event.at).into(),
        event.kind.into(),
        Value::Variant(if event.red { "Red" } else { "Green" }),
        TimeDelta::from_millis(event.took).into(),
        event.size.into(),
        event.rank.into(),
        event.score.into(),
        event.name.into(),
        event.note.into(),
    ];
    let own = match event.variant {
        tree::Variant::Idle => None,
        tree::Variant::Paid => Some(event.cents.into()),
        tree::Variant::Sent => Some(event.to.into()),
    };
    ty.record(common.into_iter().chain(own)).unwrap()
}

fn report(output: Output<'_>) -> Report {
    let id = |record: &Record| record.get("id").unwrap().to_string().parse().unwrap();
    let of = |run: Run<'_>, outcome| Report {
        outcome,
        events: run.events().map(|(stage, record)| (stage.to_owned(), id(record))).collect(),
        time: millis(run.time()),
    };
    match output {
        Output::Match(run) => {
            let emit = run.emit().unwrap().map(|(_, value)| emitted(value)).collect();
            of(run, Outcome::Match { emit })
        }
        Output::Timeout(run) => of(run, Outcome::Timeout { has_matched: run.has_matched() }),
        Output::Late(record) => match record.get("at") {
            Some(Value::Timestamp(at)) => Report::late(id(&record), millis(at)),
            other => panic!("{other:?} is no time"),
        },
        other => panic!("something was lost: {other:?}"),
    }
}

pub fn millis(time: Timestamp) -> Millis {
    (time.as_nanos() / 1_000_000).try_into().unwrap_or(Millis::MAX)
}

pub fn emitted<'a>(value: impl Into<Value<'a>>) -> tree::Value {
    match value.into() {
        Value::None => tree::Value::Absent,
        Value::Bool(value) => tree::Value::Bool(value),
        Value::Int(value) => tree::Value::Int(value.try_into().unwrap()),
        Value::F64(value) => tree::Value::Float(value),
        Value::Text(value) => tree::Value::Text(value.to_owned()),
        Value::Duration(value) => tree::Value::Duration((value.as_nanos() / 1_000_000) as Millis),
        other => panic!("no pattern emits {other:?}"),
    }
}
