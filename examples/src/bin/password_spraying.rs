//! Feeds one pattern's matches into a second: bursts of failed logins for each user, and then
//! addresses that cause bursts for several users.

use cep_examples::{Error, Table, report_loss, report_summary, say};
use cep_runtime::{Matcher, Output, cep};

cep! {
    event Login { user: u64, ip: str, status: str, at: i64 }

    /// Three failed logins in a row, within ten seconds.
    pattern Burst on Login {
        key user;
        time at in seconds;
        out_of_order 10s;
        within 10s;
        skip past_last;

        begin fails{3} consecutive where status == "fail";

        // `at` is the time of the last event, which for this pattern is the time of the match.
        emit Alarm { user, ip, at };
    }
}

cep! {
    event Raised = AlarmOwned { user: u64, ip: str, at: i64 }

    /// Bursts against two users from one address, within an hour.
    pattern Spraying on Raised {
        key ip;
        time at in seconds;
        within 1h;

        begin one;
        followed_by another where user != one.user;
    }
}

const SAMPLE: &str = include_str!("../../data/spraying.csv");

fn main() -> Result<(), Error> {
    let table = Table::from_args(&["user", "ip", "status", "at"], SAMPLE)?;
    let mut bursts = Matcher::<Burst>::new();
    // A skip strategy can let matches out of time order, so alarms must not move this watermark.
    let mut spraying = Matcher::<Spraying>::builder().manual_watermarks().build();
    for row in table.rows() {
        let row = row?;
        let login = Login {
            user: row.whole_number("user")?,
            ip: row.text("ip")?,
            status: row.one_of("status", &["success", "fail"])?,
            at: row.unix_seconds("at")?,
        };
        bursts.push(login, |output| pass_on(output, &mut spraying));
        spraying.advance_to(bursts.output_watermark(), report);
    }
    bursts.finish(|output| pass_on(output, &mut spraying));
    spraying.finish(report);
    report_summary(bursts.stats());
    report_summary(spraying.stats());
    Ok(())
}

fn pass_on(output: Output<'_, Burst>, spraying: &mut Matcher<Spraying>) {
    match output {
        Output::Match(burst) => {
            let alarm = burst.emit().into_owned();
            say!("{} burst against user {} from {}", burst.time(), alarm.user, alarm.ip);
            spraying.push(alarm, report);
        }
        // Fewer than three failures in time.
        Output::Timeout(_) => {}
        other => report_loss(other),
    }
}

fn report(output: Output<'_, Spraying>) {
    match output {
        Output::Match(found) => {
            let (at, one, another) = (found.time(), found.one().user, found.another().user);
            say!("{at} {} is SPRAYING: users {one} and {another}", found.key());
        }
        // An address that kept to one user.
        Output::Timeout(_) => {}
        other => report_loss(other),
    }
}
