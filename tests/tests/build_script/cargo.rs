//! A user's crate, built by Cargo.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{BURST, EVENTS, Scratch, WARNS, assert_has, places};

const BUILD: &str = r#"fn main() { cep_dsl::build::compile("patterns"); }"#;

const MAIN: &str = r#"
#![deny(warnings)]
use cep::{Matcher, Output, Pattern, include_cep};

include_cep!("events");
include_cep!("burst");

mod auth {
    use super::{Login, Outcome};
    cep::include_cep!("auth/recovery");
}

pub struct Payment { cents: u32 }
include_cep!("payments");

include_cep!("pricey");
include_cep!("spree");
include_cep!("guard");

fn is_large(cents: u32) -> bool { cents > 100 }

fn matches<P: Pattern>(events: impl IntoIterator<Item = P::Event>) -> usize {
    let (mut matcher, mut count) = (Matcher::<P>::new(), 0);
    for event in events {
        matcher.push(event, |output| count += usize::from(matches!(output, Output::Match(_))));
    }
    count
}

fn main() {
    let logins = [Outcome::Refused, Outcome::Refused, Outcome::Refused, Outcome::Granted]
        .map(|outcome| Login { user: 7, outcome, at: 0 });
    let (bursts, recoveries) = (matches::<Burst>(logins.clone()), matches::<auth::Recovery>(logins));
    let mut guard = Matcher::<Guard>::new();
    [5, 500, 600].into_iter().for_each(|cents| guard.push(Payment { cents }, |_| {}));
    assert_eq!(Vec::from_iter(guard.stats_by_rule().iter().map(|it| it.1.matches)), [2, 2, 1]);
    print!("{bursts} {recoveries} {}", matches::<Large>([5, 500].map(|cents| Payment { cents })));
}
"#;

const RECOVERY: &str = "\
//! Getting in after all.
pub pattern Recovery on Login {
    key user; time at; within 1m;
    begin refused where outcome == Outcome::Refused;
    next granted where outcome == Outcome::Granted;
}
// The file ends without a line end.";

const PAYMENTS: &str = "\
// On a type of the user's own.
event Payment = crate::Payment { cents: u32 }
pattern Large on Payment { processing_time; begin payment where is_large(cents); }
extern fn is_large(u32) -> bool = crate::is_large;
";

const PRICEY: &str = "\
const LEAST = 50;
pattern Pricey on Payment { processing_time; begin payment where cents > LEAST; emit Spent { cents }; }
";

struct Run {
    /// What the program printed, if it was built.
    printed: Option<String>,
    log: String,
}

impl Run {
    #[track_caller]
    fn expect(&self, printed: &str, rebuilt: bool) {
        assert_eq!(self.printed.as_deref(), Some(printed), "{}", self.log);
        assert_eq!(self.log.contains("Compiling scratch"), rebuilt, "{}", self.log);
    }

    #[track_caller]
    fn expect_failure(&self) -> &str {
        assert_eq!(self.printed, None, "{}", self.log);
        &self.log
    }
}

fn user_crate() -> Scratch {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let manifest = format!(
        "package = {{ name = 'scratch', edition = '2021' }}\n\
         dependencies.cep = {{ package = 'cep-runtime', path = {:?} }}\n\
         build-dependencies.cep-dsl.path = {:?}\n\
         profile.dev = {{ debug = false, incremental = false }}\n\
         [workspace]\n",
        workspace.join("cep-runtime"),
        workspace.join("cep-dsl"),
    );
    Scratch::with(&[
        ("Cargo.toml", &manifest),
        ("Cargo.lock", &fs::read_to_string(workspace.join("Cargo.lock")).unwrap()),
        ("build.rs", BUILD),
        ("src/main.rs", MAIN),
        ("patterns/events.cep", EVENTS),
        ("patterns/burst.cep", BURST),
        ("patterns/auth/recovery.cep", RECOVERY),
        ("patterns/pricey.cep", PRICEY),
        ("patterns/spree.cep", "pattern Spree on Spent { within 1h; begin spent{2}; }"),
        ("patterns/guard.cep", "ruleset Guard { Large, Pricey, Spree }"),
        ("patterns/payments.cep", &format!("\u{FEFF}{}", PAYMENTS.replace('\n', "\r\n"))),
    ])
}

fn cargo_run(scratch: &Scratch) -> Run {
    // With trybuild's folder and the same profile, the dependencies are built only once.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tests").join("trybuild");
    let output = Command::new(env!("CARGO"))
        .args(["run", "--offline", "--color=never", "--target-dir"])
        .arg(target)
        .env("CARGO_TERM_QUIET", "false")
        .current_dir(&scratch.0)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap().replace('\\', "/");
    Run { printed: output.status.success().then(|| text(output.stdout)), log: text(output.stderr) }
}

#[test]
fn a_crate_follows_its_pattern_files() {
    let scratch = user_crate();
    let run = || cargo_run(&scratch);
    run().expect("2 1 1", true);

    // Other files rebuild nothing.
    run().expect("2 1 1", false);
    scratch.write("README.md", "Patterns.");
    scratch.write("drafts/draft.cep", "unfinished");
    run().expect("2 1 1", false);

    // An edit does. The stray doc comment must not go to the imported event.
    scratch.write("patterns/burst.cep", BURST.replace("{2}", "{3}") + "/// More to come.");
    run().expect("1 1 1", true);

    // So does a new file, and its warning shows once, although the file is included too.
    scratch.write("patterns/auth/endless.cep", WARNS);
    run().expect("1 1 1", true);
    scratch.write("src/main.rs", format!("{MAIN}include_cep!(\"auth/endless\");"));
    let warned = run();
    warned.expect("1 1 1", true);
    assert_eq!(warned.log.matches("allow endless_wait;").count(), 1, "{}", warned.log);
    assert_has(&warned.log, "--> patterns/auth/endless.cep:5:");

    // A removed file can no longer be included.
    fs::remove_file(scratch.path("patterns/auth/endless.cep")).unwrap();
    assert_has(run().expect_failure(), "cep/auth/endless.cep");
    scratch.write("src/main.rs", MAIN);

    // A mistake in a pattern is shown against the real path.
    scratch.write("patterns/payments.cep", PAYMENTS.replace("(cents)", "(cent)"));
    assert_eq!(places(run().expect_failure()), ["patterns/payments.cep:3:74"]);

    // One that only rustc can see is shown at the user's line and column.
    ["pricey", "spree", "guard"]
        .iter()
        .for_each(|it| scratch.write(&format!("patterns/{it}.cep"), ""));
    let lines = MAIN.lines().filter(|line| !line.contains("guard.") && !line.contains("<Guard>"));
    scratch.write("src/main.rs", Vec::from_iter(lines).join("\n"));
    scratch.write("patterns/payments.cep", PAYMENTS.replace("cents", "euros"));
    let failed = run();
    assert_has(failed.expect_failure(), "no field `euros`");
    let places = places(&failed.log);
    assert!(matches!(places[..], [only] if only.ends_with("/payments.cep:2:34")), "{}", failed.log);
}
