//! Many patterns behind one matcher, on generated code and in the interpreter.

/// Generates the code of some items, and keeps their `TEXT` for the interpreter.
macro_rules! both {
    ($($tokens:tt)*) => {
        cep! { $($tokens)* }
        const TEXT: &str = stringify!($($tokens)*);
    };
}

mod chains;
mod changes;
mod dispatch;
mod edits;
mod generated;
mod params;
mod parts;
mod preferred;
mod sharing;

use cep_dynamic::{Output, PatternSet};

fn load(text: &str) -> PatternSet {
    let mut set = PatternSet::new();
    set.add(text).unwrap_or_else(|error| panic!("{error}"));
    set
}

/// As `Burst match 5 {user: ann}`, with the time in milliseconds.
fn show(rule: &str, output: &Output<'_>) -> String {
    let (kind, run) = match output {
        Output::Match(run) => ("match", run),
        Output::Timeout(run) => ("timeout", run),
        Output::Abandoned(run) => ("abandoned", run),
        other => return format!("{rule} {other:?}"),
    };
    let emitted = run.emit().into_iter().flatten().map(|(name, value)| format!(" {name}={value}"));
    format!("{rule} {kind} {}{}", run.time().as_millis(), String::from_iter(emitted))
}
