//! Printing results.

use std::fmt::{Arguments, Debug};
use std::io::{self, ErrorKind, Write};
use std::process;

use cep_runtime::{Output, Pattern, Stats};

/// Like `println!`, which would panic when the reader leaves early, as `head` does.
#[macro_export]
macro_rules! say {
    ($($format:tt)*) => { $crate::print_line(format_args!($($format)*)) };
}

#[doc(hidden)]
pub fn print_line(line: Arguments<'_>) {
    match writeln!(io::stdout(), "{line}") {
        Ok(()) => {}
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => process::exit(0),
        Err(cause) => {
            eprintln!("Error: cannot write the results: {cause}");
            process::exit(1)
        }
    }
}

/// Prints an event or a run that the matcher had to leave out, which may have cost a match.
pub fn report_loss<'a, P>(output: Output<'a, P>)
where
    P: Pattern<Event: Debug, Partial<'a>: Debug>,
{
    if let Some(line) = describe_loss(output) {
        say!("{line}");
    }
}

fn describe_loss<'a, P>(output: Output<'a, P>) -> Option<String>
where
    P: Pattern<Event: Debug, Partial<'a>: Debug>,
{
    match output {
        Output::Late(event) => Some(format!("late, not matched: {event:?}")),
        Output::Rejected(event, why) => Some(format!("rejected, as {why}: {event:?}")),
        Output::Dropped(run, why) => Some(format!("dropped, as {why}: {run:?}")),
        Output::Forgotten(event, why) => Some(format!("forgotten, as {why}: {event:?}")),
        _ => None,
    }
}

/// Prints a matcher's counts.
pub fn report_summary(stats: Stats) {
    let Stats { events, matches, timeouts, late, dropped, rejected, .. } = stats;
    say!(
        "events: {events}, matches: {matches}, timeouts: {timeouts}, \
         late: {late}, dropped: {dropped}, rejected: {rejected}"
    );
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use cep_runtime::{Matcher, cep};

    cep! {
        event Tick { id: u8, at: i64 }
        pattern Twice on Tick { key id; time at in seconds; within 1m; begin one; next two; }
    }

    #[test]
    fn each_kind_of_loss_is_described() {
        let builder = Matcher::<Twice>::builder().max_runs(1).max_jump(Duration::from_secs(60));
        let (mut matcher, mut lines) = (builder.build(), Vec::new());
        for (id, at) in [(1, 5), (2, 6), (3, 4), (4, 999), (2, 6)] {
            matcher.push(Tick { id, at }, |output| lines.extend(super::describe_loss(output)));
        }
        let expected = [
            r#"dropped, as the limit on runs was reached: {"one": Tick { id: 1, at: 5 }}"#,
            "late, not matched: Tick { id: 3, at: 4 }",
            "rejected, as its time is too far ahead of the stream: Tick { id: 4, at: 999 }",
        ];
        assert_eq!(lines.len(), expected.len(), "{lines:#?}");
        for (line, start) in lines.iter().zip(expected) {
            assert!(line.starts_with(start), "{line}");
        }
    }
}
