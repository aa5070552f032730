//! Items, settings, expressions and `emit`, each shown by running generated code.

mod aggregates;
mod arithmetic;
mod branches;
mod choices;
mod choosing;
mod data_limits;
mod docs;
mod emit;
mod enums;
mod events;
mod fixed_params;
mod functions;
mod keys;
mod lists;
mod mute;
mod names;
mod numbers;
mod operators;
mod over_events;
mod own_types;
mod own_values;
mod params;
mod places;
mod positions;
mod searches;
mod settings;
mod size;
mod subsets;
mod tables;
mod text;
mod times;
mod tries;
mod views;
mod whole_runs;
mod windows;

use std::sync::Arc;

use cep_dynamic::testing::{Verdict, run};
use cep_runtime::{Matcher, Output, Pattern};

/// What `read` makes of each match in a whole stream.
fn matches<P: Pattern, T>(
    events: impl IntoIterator<Item = P::Event>,
    read: impl FnMut(P::Match<'_>) -> T,
) -> Vec<T> {
    matches_of(Matcher::<P>::new(), events, read)
}

fn matches_of<P: Pattern, T>(
    mut matcher: Matcher<P>,
    events: impl IntoIterator<Item = P::Event>,
    mut read: impl FnMut(P::Match<'_>) -> T,
) -> Vec<T> {
    let mut results = Vec::new();
    drive(&mut matcher, events.into_iter().collect(), &mut |output| match output {
        Output::Match(found) => results.push(read(found)),
        Output::Timeout(_) => {}
        _ => panic!("an event or a run was lost"),
    });
    results
}

/// How many matches a whole stream has.
fn count<P: Pattern>(events: impl IntoIterator<Item = P::Event>) -> usize {
    matches::<P, _>(events, |_| ()).len()
}

/// Runs the `test` items beside a pattern. As `#[test]`s they run generated code.
fn assert_the_interpreter_passes<P: Pattern>() {
    let text = P::__MIRROR.unwrap().text;
    let program = Arc::new(cep_dsl::internal::compile(text).program.unwrap());
    assert!(!program.tests.is_empty());
    for (number, test) in program.tests.iter().enumerate() {
        let name = &test.header.name;
        match run(&program, text, number, &|_| String::new()) {
            Verdict::Passed(_) => {}
            Verdict::Failed { message, story, .. } => panic!("{name}: {message}\n{story}"),
            Verdict::NeedsRust(why) => panic!("{name}: {why}"),
        }
    }
}

/// All tests go through one type of sink, so that each pattern's matcher is compiled once.
type Sink<'a, P> = &'a mut dyn FnMut(Output<'_, P>);

fn drive<P: Pattern>(matcher: &mut Matcher<P>, events: Vec<P::Event>, sink: Sink<'_, P>) {
    for event in events {
        matcher.push(event, &mut *sink);
    }
    matcher.finish(sink);
}
