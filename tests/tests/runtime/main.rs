//! The runtime around one key's matching: keys, time and limits.

mod busy_keys;
mod endings;
mod event_time;
mod keys;
mod leaps;
mod limits;
mod processing_time;
mod properties;
mod streaks;
mod time_values;

use cep_runtime::{Matcher, Output, Pattern, RunView, Storage};

cep_runtime::cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Ev { id: u32, key: u32, name: str, kind: char, v: i32, t: i64 }
}

/// Reads `a@10 b7@12`: a kind, a key (0 if left out) and a time. An event's id is its position.
fn events(stream: &str) -> Vec<Ev> {
    let read = |(word, id): (&str, u32)| {
        let (head, time) = word.split_once('@').unwrap();
        event(
            id,
            head[1..].parse().unwrap_or(0),
            head.chars().next().unwrap(),
            time.parse().unwrap(),
        )
    };
    stream.split_whitespace().zip(0..).map(read).collect()
}

fn event(id: u32, key: u32, kind: char, t: i64) -> Ev {
    Ev { id, key, name: format!("user {key}"), kind, v: (id % 7) as i32, t }
}

fn show<P: Pattern<Event = Ev>>(output: Output<'_, P>) -> String {
    fn run<'a, P: Pattern<Event = Ev>>(run: impl RunView<'a, P>) -> String {
        let ids: Vec<String> = run.events().map(|(_, event)| event.id.to_string()).collect();
        format!("{} @{}", ids.join(" "), run.time().as_millis())
    }
    match output {
        Output::Match(found) => format!("match {}", run(found)),
        Output::Timeout(partial) => format!("timeout {}", run(partial)),
        Output::Dropped(partial, why) => format!("dropped {} {why:?}", run(partial)),
        Output::Late(event) => format!("late {}", event.id),
        Output::Rejected(event, why) => format!("rejected {} {why:?}", event.id),
        _ => unreachable!("there is no other output"),
    }
}

/// A matcher whose methods return their outputs as text.
struct Probe<P: Pattern, S: Storage = cep_runtime::Pooled>(Matcher<P, S>);

impl<P: Pattern<Event = Ev>, S: Storage> Probe<P, S> {
    fn new() -> Self {
        Self(Matcher::new())
    }

    fn collect(
        &mut self,
        call: impl FnOnce(&mut Matcher<P, S>, &mut dyn FnMut(Output<'_, P>)),
    ) -> Vec<String> {
        let mut outputs = Vec::new();
        call(&mut self.0, &mut |output| outputs.push(show(output)));
        // The check reads all state, which would make a test of many runs quadratic.
        if self.0.stats().live_runs < 500 {
            self.0.__check_invariants();
        }
        outputs
    }

    fn push_all(&mut self, events: Vec<Ev>) -> Vec<String> {
        let each =
            events.into_iter().map(|event| self.collect(|matcher, sink| matcher.push(event, sink)));
        each.flatten().collect()
    }

    fn push(&mut self, stream: &str) -> Vec<String> {
        self.push_all(events(stream))
    }

    fn advance_to(&mut self, millis: i64) -> Vec<String> {
        self.collect(|matcher, sink| {
            matcher.advance_to(cep_runtime::Timestamp::from_millis(millis), sink)
        })
    }

    fn flush(&mut self) -> Vec<String> {
        self.collect(|matcher, sink| matcher.flush(sink))
    }

    fn finish(&mut self) -> Vec<String> {
        self.collect(|matcher, sink| matcher.finish(sink))
    }

    fn run(mut self, events: Vec<Ev>) -> Vec<String> {
        [self.push_all(events), self.finish()].concat()
    }
}

const NOTHING: [&str; 0] = [];
