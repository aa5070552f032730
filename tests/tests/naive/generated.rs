//! Runs a script on the code generated for the patterns that the build script drew.

#![allow(deprecated, reason = "random patterns earn warnings")]

use std::time::Duration;

use cep_runtime::{
    Matcher, Output, PartialRun, Pattern, Pooled, RunView, Storage, TimeDelta, Timestamp,
};

use crate::halve;
use crate::outputs::{Outcome, Outputs, Report};
use crate::patterns::Family;
use crate::patterns::tree::{Value, Variant};
use crate::product::{Given, answer, limited, millis};
use crate::script::{Call, Event, Script, Setup};

pub struct Compiled {
    pub family: Family,
    pub seed: u64,
    /// Some families have it only with the feature `every-storage`.
    pub pooled: Option<fn(&Script) -> Outputs>,
    pub fixed: fn(&Script) -> Outputs,
}

/// What the generated types have in common beyond `Pattern`.
trait Drawn: Pattern<Event = Ev> {
    fn matcher<S: Storage>(setup: Setup) -> Matcher<Self, S>;
    /// Changes a parameter, or a table if the pattern reads that.
    fn change(&mut self, call: &Call);
    /// Gives the parts of the key, and the values of `emit`.
    fn read_match(run: &Self::Match<'_>) -> [Vec<Value>; 2];
    fn read_timeout(run: &Self::Partial<'_>) -> [Vec<Value>; 2];
}

/// Enough for what the naive matcher lets a script of each family grow to.
mod fixed_for {
    pub type General = cep_runtime::Fixed<1024, 32, 1024, 32>;
    pub type Loops = cep_runtime::Fixed<2048, 200, 8192, 64>;
    pub type Joins = Loops;
    pub type Mixed = cep_runtime::Fixed<1024, 512, 2048, 32>;
    pub type LongMixed = cep_runtime::Fixed<2048, 2048, 8192, 64>;
    pub type Subsets = LongMixed;
    pub type Newest = LongMixed;
    pub type Preferred = LongMixed;
    pub type Streaks = LongMixed;
}

/// Each pattern comes with the names of what it has: two constants, two tables and the fields of its
/// two `emit`s.
macro_rules! compiled {
    ($(
        $family:ident $seed:literal $pattern:ident
        [$($pause:ident)?] [$($times:ident)?] [$($names:ident)?] [$($quotas:ident)?]
        [$($emitted:ident)*] [$($on_timeout:ident)*],
    )*) => {
        $(impl Drawn for $pattern {
            fn matcher<S: Storage>(setup: Setup) -> Matcher<Self, S> {
                let builder = limited(Matcher::<Self, S>::builder(), setup.room);
                $(let builder = match setup.pause {
                    Some(pause) => builder.fix(Self::$pause, Duration::from_millis(pause as u64)),
                    None => builder,
                };)?
                $(let builder = match setup.times {
                    Some(times) => builder.fix(Self::$times, times),
                    None => builder,
                };)?
                builder.build()
            }

            #[allow(clippy::single_match, reason = "not all patterns read a table")]
            fn change(&mut self, call: &Call) {
                match *call {
                    Call::SetBound(bound) => self.set_bound(bound),
                    $(Call::SetName(name, true) => _ = self.$names().insert(name),
                    Call::SetName(name, false) => _ = self.$names().remove(name),)?
                    $(Call::SetQuota(key, Some(quota)) => _ = self.$quotas().insert(key, quota),
                    Call::SetQuota(key, None) => _ = self.$quotas().remove(key),)?
                    _ => {}
                }
            }

            fn read_match(run: &Self::Match<'_>) -> [Vec<Value>; 2] {
                let emit = run.emit();
                [run.key().parts(), vec![$(emit.$emitted.value()),*]]
            }

            fn read_timeout(run: &Self::Partial<'_>) -> [Vec<Value>; 2] {
                [run.key().parts(), vec![$(run.emit().$on_timeout.value()),*]]
            }
        })*

        pub const COMPILED: &[Compiled] = &[$(Compiled {
            family: Family::$family,
            seed: $seed,
            pooled: match Family::$family {
                Family::General | Family::Mixed | Family::Subsets | Family::Newest | Family::Preferred if !cfg!(feature = "every-storage") => None,
                _ => Some(outputs::<$pattern, Pooled>),
            },
            fixed: outputs::<$pattern, fixed_for::$family>,
        }),*];
    };
}

include!(concat!(env!("OUT_DIR"), "/naive.rs"));

fn outputs<P: Drawn, S: Storage>(script: &Script) -> Outputs {
    let (mut matcher, mut outputs) = (P::matcher::<S>(script.setup), Vec::new());
    for call in &script.calls {
        let (mut reports, promised) = (Vec::new(), matcher.output_watermark());
        let sink = |output: Output<'_, P>| reports.push(report(output));
        match call {
            Call::Push(event) => matcher.push(typed(event), sink),
            Call::AdvanceTo(time) => matcher.advance_to(Timestamp::from_millis(*time), sink),
            Call::SetBound(_) | Call::SetName(..) | Call::SetQuota(..) => {
                matcher.params_mut().change(call)
            }
            Call::Restart => {
                let snapshot = matcher.snapshot().unwrap();
                matcher = P::matcher(script.setup);
                matcher.restore(&snapshot).unwrap();
            }
            Call::Finish => matcher.finish(sink),
            Call::EndLog => matcher.end_log(sink),
        }
        matcher.__check_invariants();
        outputs.push(answer(reports, matcher.stats(), promised));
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
    fn of<'a, P: Drawn>(
        run: impl RunView<'a, P>,
        outcome: Outcome,
        [key, emit]: [Vec<Value>; 2],
    ) -> Report {
        let events = run.events().map(|(stage, event)| (stage.to_owned(), id_and_time(event).0));
        Report { outcome, key, events: events.collect(), time: millis(run.time()), emit }
    }
    match output {
        Output::Match(run) => of(run, Outcome::Match, P::read_match(&run)),
        Output::Timeout(run) => {
            of(run, Outcome::Timeout { has_matched: run.has_matched() }, P::read_timeout(&run))
        }
        Output::Late(event) => {
            let (id, at) = id_and_time(&event);
            Report::late(id, millis(at))
        }
        _ => Report::lost(),
    }
}

fn id_and_time(event: &Ev) -> (u32, Timestamp) {
    let (Ev::Idle { id, at, .. } | Ev::Paid { id, at, .. } | Ev::Sent { id, at, .. }) = *event;
    (id, at)
}
