//! Patterns on another's `emit`, and `ruleset`s.

use serde_json::json;

use crate::Folder;

const LOGIN: &str = "event Login { user: u32, at: i64 }";
const BURST: &str = "pattern Burst on Login {
    key user; time at; out_of_order 5ms; within 10s; skip past_last; begin e{2}; emit Alarm { user }; }";
const SIEGE: &str = "pattern Siege on Alarm { key user; within 1h; skip past_last; begin alarms{2}; emit Crisis { user }; }";
const PANIC: &str = "pattern Panic on Crisis { begin e; }";
const ROWS: &str = "user,at\n7,1\n7,2\n8,3\n7,4\n7,5\n8,6\n";

fn one_file() -> Folder {
    Folder::new(&format!("{LOGIN} {SIEGE} {BURST} {PANIC} ruleset Guard {{ Burst, Siege }}"))
}

/// The first and the last of the chain are in one file.
fn folder() -> Folder {
    Folder::new(&format!("{LOGIN} {BURST}"))
        .with("r/a.cep", SIEGE)
        .with("r/b.cep", format!("{PANIC} {BURST}"))
        .with("r/c.cep", format!("{LOGIN} ruleset Guard {{ Burst, Siege }}"))
}

#[test]
fn a_chain_runs_from_a_file_or_a_folder_and_prints_what_is_asked_for() {
    for (folder, rules) in [(one_file(), "p.cep"), (folder(), "r")] {
        let run = |flags| folder.piped(&format!("run {rules} {flags}"), ROWS);
        let sorted = |flags| {
            let mut names =
                Vec::from_iter(run(flags).lines().iter().map(|it| it["pattern"].to_string()));
            names.sort();
            names.join(" ").replace('"', "")
        };
        assert_eq!(sorted(""), "Burst Burst Burst Panic Siege");
        assert_eq!(sorted("--pattern Guard"), "Burst Burst Burst Siege");
        assert_eq!(sorted("--pattern Panic --timeouts --finish"), "Panic");
        let outcome = run("--pattern Siege");
        assert_eq!(
            outcome.each("/stages/alarms/1"),
            json!([{"user": 7, "time": "1970-01-01T00:00:00.005Z"}])
        );
        outcome.tells("Burst: events: 6, matches: 3").tells("Siege: events: 3, matches: 1");
        run("--pattern Gaurd").fails("did you mean `Guard`?");
        run("Alarm=-").fails("no input can hold an event `Alarm`");
    }
}

#[test]
fn a_loss_of_the_feeder_is_printed_though_its_matches_are_not() {
    let outcome = one_file().run("--pattern Siege", "user,at\n7,100\n7,1\n").incomplete();
    assert_eq!(
        (outcome.each("/type"), outcome.each("/pattern")),
        (json!(["late"]), json!(["Burst"]))
    );
}

#[test]
fn an_included_file_may_feed_a_pattern() {
    let folder = folder().with("s/siege.cep", SIEGE);
    for rules in ["s", "s/siege.cep"] {
        let outcome = folder.piped(&format!("run {rules} --include p.cep"), ROWS);
        assert_eq!(outcome.each("/pattern"), json!(["Siege"]));
    }
    folder.cep("expand s/siege.cep --include p.cep").prints("struct Siege");
}

#[test]
fn files_may_each_have_an_emit_of_one_name() {
    let other = format!("{BURST} {SIEGE}").replace("Burst", "Spurt").replace("Siege", "Storm");
    let folder = Folder::new("")
        .with("r/a.cep", format!("{LOGIN} {BURST} {SIEGE}"))
        .with("r/b.cep", other.replace("e{2}", "e{9}"));
    let outcome = folder.piped("run r --pattern Siege --pattern Storm", ROWS);
    assert_eq!(outcome.each("/pattern"), json!(["Siege"]));
}

#[test]
fn a_chain_goes_on_from_its_state() {
    let (folder, (first, rest)) = (folder(), ROWS.split_at(ROWS.find("7,4").unwrap()));
    assert_eq!(folder.piped("run r --pattern Siege --state s", first).text(), "");
    let outcome = folder.piped("run r --pattern Siege --state s --no-header --finish", rest);
    assert_eq!(outcome.each("/key"), json!([7]));
}

#[test]
fn the_other_commands_know_it() {
    let folder = folder();
    let story = folder.piped("explain r --pattern Siege --key 7", ROWS);
    story
        .prints("Siege for user=7: 1 match in 2 events")
        .prints("#2 1970-01-01T00:00:00.005Z  from Burst");
    folder
        .piped("explain r --pattern Siege --key 9", ROWS)
        .fails("the first keys are user=7, user=8");
    folder
        .piped("explain r --pattern Siege --key 7", "user,at\n7,1")
        .fails("`Burst` has emitted nothing");
    let graph = folder.cep("graph r --pattern Siege");
    assert_eq!(graph.prints("Siege, on the Alarm of Burst").out.matches("subgraph").count(), 1);
    assert_eq!(folder.cep("check r --plan").text().matches("pattern Burst").count(), 1);
    one_file().cep("expand p.cep").prints("struct Guard");
}
