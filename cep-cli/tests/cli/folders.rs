//! A folder of rules.

use serde_json::json;

use crate::Folder;

const EVENTS: &str = "event E { n: u32, t: i64 } const LOW = 2; table wanted: set<u32>;";

fn rule(name: &str, condition: &str) -> String {
    format!("pattern {name} on E {{ time t; begin e where {condition}; }}")
}

fn folder() -> Folder {
    Folder::new("")
        .with("rules/z/events.cep", EVENTS)
        .with("rules/low.cep", rule("Low", "n < LOW"))
        .with("rules/more/high.cep", rule("High", "n >= LOW"))
        .with("rules/.low.cep", "an editor's backup")
        .with("rules/README.md", "no rule")
        .with("rows.csv", "n,t\n1,1\n2,2\n")
}

#[test]
fn its_files_share_their_declarations() {
    let folder = folder().with("rules/listed.cep", rule("Listed", "n in wanted")).with("set", "2");
    let outcome = folder.cep("run rules rows.csv --table wanted=set");
    assert_eq!(outcome.each("/pattern"), json!(["Low", "Listed", "High"]));
    assert_eq!(folder.cep("run rules rows.csv --pattern High").field("n"), json!([2]));
    folder.cep("run rules rows.csv").fails("`Listed` reads the table `wanted`");
}

#[test]
fn the_other_commands_take_it() {
    let folder = folder();
    folder.cep("graph rules").prints("\"Low\"").prints("\"High\"");
    folder.cep("explain rules rows.csv --pattern Low").prints("Low: 1 match");
    folder.cep("explain rules rows.csv").fails("choose one of `Low`, `High` with --pattern");
    folder.cep("expand rules").fails("rules is a folder");
}

#[test]
fn an_included_file_gives_its_declarations_and_not_its_patterns() {
    let folder = Folder::new(&format!("{EVENTS} {}", rule("Other", "true")))
        .with("rules/low.cep", rule("Low", "n < LOW"));
    let outcome = folder.piped("run rules --include p.cep", "n,t\n1,1");
    assert_eq!(outcome.each("/pattern"), json!(["Low"]));
}

#[test]
fn mistakes_are_shown_in_their_own_files() {
    let run = |name, text: &str| folder().with(name, text).cep("run rules rows.csv");
    run("rules/bad.cep", &rule("Bad", "m > 1")).fails("bad.cep:1:");
    run("rules/twin.cep", &rule("Low", "true"))
        .fails("low.cep has a pattern `Low` too")
        .tells("twin.cep:1:9");
    let own = |column| format!("event F {{ t: i64 from \"{column}\" }}");
    let folder = folder().with("rules/a.cep", own("a")).with("rules/b.cep", own("b"));
    folder.cep("run rules rows.csv").fails("a.cep has `F` in another way").tells("b.cep:1:7");
    Folder::new("").with("rules/x.txt", "").cep("run rules").fails("rules has no pattern");
}

#[test]
fn files_may_repeat_an_event_and_have_their_own_constants() {
    let file = |name, least| {
        format!("event E {{ n: u32, t: i64 }} const N = {least}; {}", rule(name, "n == N"))
    };
    let folder = Folder::new("").with("r/a.cep", file("A", 1)).with("r/b.cep", file("B", 2));
    assert_eq!(folder.piped("run r", "n,t\n2,1\n1,2").each("/pattern"), json!(["B", "A"]));
}

#[test]
fn the_summary_of_many_rules_is_short() {
    let folder = (0..1100).fold(Folder::new("").with("r/events.cep", EVENTS), |folder, n| {
        let text = format!("const N{n} = {n}; {}", rule(&format!("R{n}"), &format!("n == N{n}")));
        folder.with(&format!("r/{n}.cep"), text)
    });
    let rows = String::from_iter((0..30).chain([7]).map(|n| format!("{n},1\n")));
    let outcome = folder.piped("run r --no-header", rows);
    let summary = Vec::from_iter(outcome.err.lines());
    assert_eq!((outcome.lines().len(), summary.len()), (31, 22));
    assert!(summary[0].starts_with("R7: events: 31, matches: 2,"));
    assert_eq!(summary[20], "and 10 more with matches or losses");
    assert!(summary[21].starts_with("all 1100 patterns: events: 31, matches: 31,"));
}
