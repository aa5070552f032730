//! Runs a script on a `PatternSet`.

use cep_dynamic::{Output, PatternSet, Record, Run, TimeDelta, Timestamp, Value};

use crate::outputs::{Outcome, Outputs, Report};
use crate::patterns::DECLARATIONS;
use crate::patterns::tree::{self, Pattern};
use crate::product::{Given, answer, limited, millis};
use crate::script::{Call, Event, Room, Script, Setup};

pub struct Interpreter {
    /// It serves for all patterns with the default limits, which spares compiling the declarations.
    usual: PatternSet,
    cramped: PatternSet,
}

/// One of the plans that can take a pattern, and how many further each restart goes.
#[derive(Clone, Copy)]
pub struct Way {
    plan: usize,
    hop: usize,
}

type Loaded<Run> = Result<(Vec<Way>, Run), cep_dynamic::Error>;

impl Interpreter {
    pub fn new() -> Self {
        Self { usual: with_declarations(None), cramped: PatternSet::new() }
    }

    /// Gives each way to run this pattern, and what runs a script in one. Or the checker's refusal.
    pub fn load(
        &mut self,
        pattern: &Pattern,
        setup: Setup,
    ) -> Loaded<impl FnMut(Way, &Script) -> Outputs> {
        let (mut set, name) = (&mut self.usual, &pattern.name);
        if setup.room.is_some() {
            self.cramped = with_declarations(setup.room);
            set = &mut self.cramped;
        }
        for earlier in Vec::from_iter(set.patterns().map(str::to_owned)) {
            set.remove(&earlier, |_, _| {}).unwrap();
        }
        set.restore(&PatternSet::new().snapshot().unwrap()).unwrap();
        set.add(&pattern.to_string())?;
        if let Some(times) = setup.times {
            set.set_param(name, "times", times).unwrap();
        }
        if let Some(pause) = setup.pause {
            set.set_param(name, "pause", TimeDelta::from_millis(pause)).unwrap();
        }
        let unused = set.snapshot().unwrap();
        let plans = set.__use_plan(0);
        let alone = (0..plans).map(|plan| Way { plan, hop: 0 });
        // The same runs may need more room under another plan.
        let can_hop = plans > 1 && setup.room.is_none();
        let ways = alone.chain(can_hop.then_some(Way { plan: 0, hop: 1 })).collect();
        Ok((ways, move |Way { mut plan, hop }, script: &Script| {
            set.__use_plan(plan);
            set.restore(&unused).unwrap();
            // What an earlier script has set wins over a snapshot.
            set.set_param(name, "bound", 1).unwrap();
            for table in ["names", "quotas"] {
                set.table_mut(table).unwrap().clear();
            }
            let make = |call: &Call| {
                let (mut reports, promised) = (Vec::new(), set.output_watermark());
                let sink = |_: &str, output: Output<'_>| reports.push(report(output));
                match call {
                    Call::Push(event) => set.push(record(set, event), sink).unwrap(),
                    Call::AdvanceTo(time) => set.advance_to(Timestamp::from_millis(*time), sink),
                    Call::SetBound(bound) => set.set_param(name, "bound", *bound).unwrap(),
                    Call::SetName(..) | Call::SetQuota(..) => change_table(set, call),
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
                answer(reports, set.stats(name).unwrap(), promised)
            };
            script.calls.iter().map(make).collect()
        }))
    }
}

fn with_declarations(room: Option<Room>) -> PatternSet {
    let mut set = PatternSet::with_settings(limited(PatternSet::settings(), room));
    set.register("halve(i64) -> i64", |arguments| match *arguments {
        [Value::Int(number)] => crate::halve(number as i64).into(),
        _ => unreachable!("the signature says otherwise"),
    });
    set.add(DECLARATIONS).unwrap();
    set
}

fn change_table(set: &mut PatternSet, call: &Call) {
    let name = if let Call::SetName(..) = call { "names" } else { "quotas" };
    let mut table = set.table_mut(name).unwrap();
    match *call {
        Call::SetName(name, true) => table.insert(name).unwrap(),
        Call::SetName(name, false) => table.remove(name),
        Call::SetQuota(key, Some(quota)) => table.set(key, quota).unwrap(),
        Call::SetQuota(key, None) => table.remove(key),
        _ => unreachable!("{call:?} changes no table"),
    };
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
        key: run.key().map(Given::value).collect(),
        events: run.events().map(|(stage, record)| (stage.to_owned(), id(record))).collect(),
        time: millis(run.time()),
        emit: run.emit().into_iter().flatten().map(|(_, value)| value.value()).collect(),
    };
    match output {
        Output::Match(run) => of(run, Outcome::Match),
        Output::Timeout(run) => of(run, Outcome::Timeout { has_matched: run.has_matched() }),
        Output::Late(record) => match record.get("at") {
            Some(Value::Timestamp(at)) => Report::late(id(&record), millis(at)),
            other => panic!("{other:?} is no time"),
        },
        _ => Report::lost(),
    }
}
