//! Runs a script on the code generated for the patterns that the build script drew.

#![allow(deprecated, reason = "random patterns earn warnings")]

use std::time::Duration;

use cep_runtime::{
    Matcher, Output, PartialRun, Pattern, Pooled, RunView, Storage, TimeDelta, Timestamp,
};

use crate::halve;
use crate::interpreter::{emitted, millis};
use crate::patterns::Family;
use crate::patterns::tree::{Value, Variant};
use crate::script::{Call, Event, Outcome, Outputs, Report, Script};

pub struct Compiled {
    pub family: Family,
    pub seed: u64,
    /// The general family has it only with the feature `every-storage`.
    pub pooled: Option<fn(&Script) -> Outputs>,
    pub fixed: fn(&Script) -> Outputs,
}

/// What the generated types have in common beyond `Pattern`.
trait Drawn: Pattern<Event = Ev> {
    fn matcher<S: Storage>(pause: Option<Duration>) -> Matcher<Self, S>;
    fn set_bound<S: Storage>(matcher: &mut Matcher<Self, S>, bound: i64);
    fn emitted(found: &Self::Match<'_>) -> Vec<Value>;
}

/// Enough for what the naive matcher lets a script of each family grow to.
mod fixed_for {
    pub type General = cep_runtime::Fixed<1024, 32, 1024, 32>;
    pub type Loops = cep_runtime::Fixed<2048, 200, 8192, 64>;
    pub type Joins = Loops;
}

macro_rules! compiled {
    ($($family:ident $seed:literal $pattern:ident $($pause:ident)?,)*) => {
        $(impl Drawn for $pattern {
            fn matcher<S: Storage>(pause: Option<Duration>) -> Matcher<Self, S> {
                let builder = Matcher::<Self, S>::builder();
                match pause {
                    $(Some(pause) => builder.fix(Self::$pause, pause).build(),)?
                    _ => builder.build(),
                }
            }

            fn set_bound<S: Storage>(matcher: &mut Matcher<Self, S>, bound: i64) {
                matcher.params_mut().set_bound(bound);
            }

            fn emitted(found: &Self::Match<'_>) -> Vec<Value> {
                let emit = found.emit();
                vec![emitted(emit.e0), emitted(emit.e1), emitted(emit.e2)]
            }
        })*

        pub const COMPILED: &[Compiled] = &[$(Compiled {
            family: Family::$family,
            seed: $seed,
            pooled: match Family::$family {
                Family::General if !cfg!(feature = "every-storage") => None,
                _ => Some(outputs::<$pattern, Pooled>),
            },
            fixed: outputs::<$pattern, fixed_for::$family>,
        }),*];
    };
}

include!(concat!(env!("OUT_DIR"), "/naive.rs"));

fn outputs<P: Drawn, S: Storage>(script: &Script) -> Outputs {
    let pause = script.pause.map(|pause| Duration::from_millis(pause as u64));
    let (mut matcher, mut outputs) = (P::matcher::<S>(pause), Vec::new());
    for call in &script.calls {
        let mut reports = Vec::new();
        let sink = |output: Output<'_, P>| reports.push(report(output));
        match call {
            Call::Push(event) => matcher.push(typed(event), sink),
            Call::AdvanceTo(time) => matcher.advance_to(Timestamp::from_millis(*time), sink),
            Call::SetBound(bound) => P::set_bound(&mut matcher, *bound),
            Call::Restart => {
                let snapshot = matcher.snapshot().unwrap();
                matcher = P::matcher(pause);
                matcher.restore(&snapshot).unwrap();
            }
            Call::Finish => matcher.finish(sink),
            Call::EndLog => matcher.end_log(sink),
        }
        matcher.__check_invariants();
        outputs.push(reports);
    }
    outputs
}

fn typed(event: &Event) -> Ev {
    let Event { id, key, size, rank, score, cents, .. } = *event;
    let (at, took) = (Timestamp::from_millis(event.at), TimeDelta::from_millis(event.took));
    let (kind, name, note) = (event.kind.into(), event.name.into(), event.note.map(String::from));
    let (colour, to) = (if event.red { Colour::Red } else { Colour::Green }, event.to.into());
    macro_rules! event {
        ($variant:ident $($own:ident)?) => {
            Ev::$variant { id, key, at, kind, colour, took, size, rank, score, name, note, $($own)? }
        };
    }
    match event.variant {
        Variant::Idle => event!(Idle),
        Variant::Paid => event!(Paid cents),
        Variant::Sent => event!(Sent to),
    }
}

fn report<P: Drawn>(output: Output<'_, P>) -> Report {
    fn of<'a, P: Drawn>(run: impl RunView<'a, P>, outcome: Outcome) -> Report {
        let events = run.events().map(|(stage, event)| (stage.to_owned(), id_and_time(event).0));
        Report { outcome, events: events.collect(), time: millis(run.time()) }
    }
    match output {
        Output::Match(run) => of(run, Outcome::Match { emit: P::emitted(&run) }),
        Output::Timeout(run) => of(run, Outcome::Timeout { has_matched: run.has_matched() }),
        Output::Late(event) => {
            let (id, at) = id_and_time(&event);
            Report::late(id, millis(at))
        }
        _ => panic!("an event or a run was lost"),
    }
}

fn id_and_time(event: &Ev) -> (u32, Timestamp) {
    let (Ev::Idle { id, at, .. } | Ev::Paid { id, at, .. } | Ev::Sent { id, at, .. }) = *event;
    (id, at)
}
