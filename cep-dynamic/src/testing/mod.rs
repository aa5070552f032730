//! Runs a `test` in the interpreter: for `cep test`, and for the story of one that has failed on
//! generated code. A `stage` holds its patterns, and `data` makes their values.

mod data;
mod stage;

use std::sync::Arc;

use cep_dsl::internal::model::{Given, Step, Test};
use cep_dsl::internal::{Program, compile};
use cep_runtime::__private::testing::{AnyEvent, Failure, Mirror};

use crate::explain::Narrator;
use crate::mirroring::{record_of, register, with_originals};
use crate::set::with_root;
use crate::{Error, PatternSet, Record};
use stage::Stage;

pub enum Verdict {
    /// With what the test seems to have overlooked.
    Passed(Option<String>),
    Failed {
        step: usize,
        message: String,
        story: String,
    },
    /// It can run only on generated code, for this reason.
    NeedsRust(String),
}

/// Runs the test of a number in a program, which has compiled from `text`. `place` says where a step stands.
pub fn run(
    program: &Arc<Program>,
    text: &str,
    number: usize,
    place: &dyn Fn(usize) -> String,
) -> Verdict {
    let play = Play::new(program, text, number, None);
    let attempt = || {
        let set = play.set()?;
        let events = play.test().steps.iter().filter_map(|step| match &step.value {
            Step::Give(given) => Some(data::record(&play.program.schema, &set, given)),
            Step::GiveMade(..) => Some(Err(Error("an event is made in Rust".to_owned()))),
            _ => None,
        });
        play.perform(&events.collect::<Result<Vec<_>, _>>()?, place)
    };
    attempt().unwrap_or_else(|why| Verdict::NeedsRust(why.to_string()))
}

pub fn story_of_failure(mirror: Mirror, number: usize, events: Vec<AnyEvent>) -> String {
    let program = Arc::new(compile(mirror.text).program.expect("it has compiled before"));
    let play = Play::new(&program, mirror.text, number, Some(mirror));
    let attempt = || {
        let set = play.set()?;
        let kinds = play.test().steps.iter().filter_map(|step| match step.value {
            Step::Give(Given { event, .. }) | Step::GiveMade(event, _) => {
                Some(&program.schema.events[event])
            }
            _ => None,
        });
        let originals =
            kinds.zip(events).map(|(kind, it)| Ok((record_of(mirror, &set, kind, &it)?, it)));
        let originals = originals.collect::<Result<_, Error>>()?;
        with_originals(originals, |records| play.perform(records, &|_| String::new()))
    };
    match attempt() {
        Ok(Verdict::Failed { story, .. }) => story,
        Ok(_) => {
            "There is no story: the interpreter, which has no types of yours, passes this test."
                .to_owned()
        }
        Err(why) => format!("There is no story: {why}."),
    }
}

/// A test, ready to be performed any number of times.
struct Play {
    program: Arc<Program>,
    number: usize,
    mirror: Option<Mirror>,
}

impl Play {
    fn new(program: &Arc<Program>, text: &str, number: usize, mirror: Option<Mirror>) -> Self {
        let first = &program.patterns[program.tests[number].cast.running[0]];
        let is_fed = program.schema.events[first.event].emitter.is_some();
        let program =
            if is_fed { with_root(text, &first.header.name.text) } else { program.clone() };
        Self { program, number, mirror }
    }

    fn test(&self) -> &Test {
        &self.program.tests[self.number]
    }

    fn set(&self) -> Result<PatternSet, Error> {
        let (program, running) = (&self.program, &self.test().cast.running);
        let mut set = stage::empty_set(program, running);
        let called =
            running.iter().find_map(|&it| program.patterns[it].called_functions().pop_first());
        match (self.mirror, called) {
            (Some(mirror), _) => register(mirror, &mut set, program, running)?,
            (None, Some(id)) => {
                return Err(Error(format!(
                    "it calls `{}`",
                    program.schema.functions[id].header.name
                )));
            }
            (None, None) => {}
        }
        set.add_compiled(program, running).map_err(|it| Error(it.message))?;
        Ok(set)
    }

    /// A failure is performed again, and watched.
    fn perform(
        &self,
        records: &[Record],
        place: &dyn Fn(usize) -> String,
    ) -> Result<Verdict, Error> {
        let (program, test) = (&*self.program, self.test());
        let mut stage = Stage::new(program, test, self.set()?, None)?;
        let Err(Failure { step, message, rule }) = stage.perform(records)? else {
            return Ok(Verdict::Passed(stage.oversight()));
        };
        let title =
            rule.unwrap_or_else(|| program.patterns[test.cast.judged[0]].header.name.text.clone());
        let mut stage = Stage::new(program, test, self.set()?, Some(&title))?;
        stage.perform(records).map(drop)?;
        let (story, steps, keyless) = stage.into_story(&title)?;
        let origins = (0..story.events.len())
            .map(|it| steps.get(it).map_or(String::new(), |&step| place(step)));
        let on_lateness = "Time has passed theirs, by a later event, an `expect` or an `advance`.";
        let story =
            Narrator { story: &story, keyless, on_lateness, title, origins: origins.collect() }
                .to_string();
        Ok(Verdict::Failed { step, message, story })
    }
}
