//! Finds failed logins in quick succession, with a pattern in the `cep!` macro.

use cep_examples::{Error, Table, report_loss, report_summary, say};
use cep_runtime::{Matcher, Output, cep};

cep! {
    event Login { user: u64, ip: str, status: str, at: i64 }

    /// Two failed logins in a row, less than three seconds apart.
    pattern DoubleFailure on Login {
        key user;
        time at in seconds;
        out_of_order 10s;
        within 3s;

        begin fails{2} consecutive where status == "fail";

        emit { user, from: first(fails.ip), to: last(fails.ip) };
    }
}

const SAMPLE: &str = include_str!("../../data/logins.csv");

fn main() -> Result<(), Error> {
    let table = Table::from_args(&["user", "ip", "status", "at"], SAMPLE)?;
    let mut matcher = Matcher::<DoubleFailure>::new();
    for row in table.rows() {
        let row = row?;
        let login = Login {
            user: row.whole_number("user")?,
            ip: row.text("ip")?,
            status: row.one_of("status", &["success", "fail"])?,
            at: row.unix_seconds("at")?,
        };
        matcher.push(login, report);
    }
    matcher.finish(report);
    report_summary(matcher.stats());
    Ok(())
}

fn report(output: Output<'_, DoubleFailure>) {
    match output {
        Output::Match(found) => {
            let DoubleFailureEmit { user, from, to, .. } = found.emit();
            say!("{} user {user} failed twice, from {from} and {to}", found.time());
        }
        // A failure that no second one followed in time.
        Output::Timeout(_) => {}
        other => report_loss(other),
    }
}
