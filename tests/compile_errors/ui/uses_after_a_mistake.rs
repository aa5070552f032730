// One mistake in the macro is one error, however its types are used afterwards.
use cep_runtime::{Matcher, Output, cep};

cep! {
    enum Status { Good, Bad }
    event Login { user: u64, status: Status, at: timestamp }
    pattern Burst on Login {
        param least: u64 = 1;
        time at;
        begin fails{3} consecutive where usr > least;
        emit Alert { user };
    }
}

fn tries(found: &BurstMatch<'_>, _: Option<BurstPartial<'_>>) -> usize {
    found.fails().len()
}

fn keep(alert: Alert<'_>) -> AlertOwned {
    alert.into_owned()
}

fn main() {
    let mut matcher = Matcher::<Burst>::new();
    let mut sink = |output: Output<'_, Burst>| {
        if let Output::Match(found) = output {
            println!("{} {}", tries(&found, None), keep(found.emit()).user);
        }
    };
    let at = cep_runtime::Timestamp::from_millis(0);
    matcher.push(Login { user: 7, status: Status::Bad, at }, &mut sink);
}
