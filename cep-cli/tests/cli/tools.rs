//! `check`, `expand`, `graph`, `completions` and mistakes on the command line.

use crate::{Folder, LOGINS};

#[test]
fn check_reports_mistakes_and_warnings_in_files_and_folders() {
    let folder = Folder::new(LOGINS)
        .with("rules/events.cep", "event E { t: i64 }")
        .with(
            "rules/more/open.cep",
            "pattern P on E { time t; begin a; followed_by b where t > 5; }",
        )
        .with("bad.cep", "event E { t: i64 }\npattern P on E { time x; begin a; }");
    let clean = folder.cep("check p.cep");
    assert_eq!((clean.text(), &clean.err[..]), ("", ""));
    assert_eq!(folder.cep("check rules").tells("warning: ").tells("open.cep:1:").code, Some(0));
    folder.cep("check rules --deny-warnings").fails("warning: ");
    folder.cep("check p.cep bad.cep").fails("bad.cep:2:23");
    folder.cep("check missing.cep").fails("missing.cep");
    folder.with("in.csv", "1,2").cep("check p.cep in.csv").fails("in.csv is a file of events");
}

#[test]
fn check_writes_nothing_and_takes_files_of_one_name() {
    let folder = Folder::new(LOGINS).with("old/p.cep", LOGINS).with("bad/p.cep", "event {");
    let mut command = folder.command("check p.cep old/p.cep");
    assert!(command.env("TMPDIR", "missing").env("OUT_DIR", "out").status().unwrap().success());
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 3);
    folder.cep("check p.cep bad/p.cep").fails("p.cep:1:7");
}

#[test]
fn check_prints_the_plan_of_each_pattern() {
    let folder = Folder::new(LOGINS)
        .with("rules/events.cep", "event E { k: u8, c: char, v: i64, t: i64 }")
        .with(
            "rules/two.cep",
            "pattern P on E {
                key k, c; time t; within 1m;
                begin a{3} consecutive gap 5s;
                followed_by b where v > 0 && v > max(a.v);
            }
            pattern Q on E { time t; begin a; }",
        )
        .with("bad.cep", "pattern R on Missing { time t; begin a; }");
    (folder.cep("check --plan rules"))
        .prints("pattern P\n  strategy: ")
        .prints("\n  an event costs: ")
        .prints("  the key is packed into 40 bits\n")
        .prints("  a run keeps: repeats[0], max(a.v)\n  timers: 5s\n")
        .prints("  b.where = once an event: v > 0; for each run: v > max(a.v)\n")
        .prints("\n\npattern Q\n  strategy: ");
    let refused = folder.cep("check --plan rules bad.cep");
    refused.fails("bad.cep:1:14");
    assert_eq!(refused.out, "");
}

#[test]
fn expand_prints_rust() {
    let outcome = Folder::new(LOGINS).cep("expand p.cep");
    syn::parse_file(outcome.prints("struct Login {\n").prints("struct TwiceEmit").text()).unwrap();
}

const DRAWN: &str = r#"event E { s: str, t: i64 }
    pattern P on E {
        time t; within 5s;
        begin a{2} where s == "<i>\"&lt;\\`";
        not_followed_by x where t == 0;
        next b;
    }"#;

#[test]
fn graph_draws_each_kind_of_edge_in_mermaid() {
    (Folder::new(DRAWN)
        .cep("graph p.cep")
        .prints("flowchart TB\n  subgraph p0 [\"P, within 5s\"]"))
    .prints(r#"|"take<br>s == #34;#60;i#62;#92;#34;#38;lt#59;#92;#92;#96;#34;"| p0_s0"#)
    .prints(r#"-.->|"ignore<br>other events"|"#)
    .prints(r#"p0_s0 -->|"proceed<br>if at least 2 × a"|"#)
    .prints(r#"|"forbid<br>not_followed_by x<br>t == 0"| p0_over"#)
    .prints(r#"p0_s2 -->|"proceed"| p0_match"#);
}

#[test]
fn graph_draws_members_and_what_ends_whole_runs() {
    let pattern = "event E { n: u8, t: i64 } pattern P on E {
        param w: duration = 5s; time t; within w; unless n == 0;
        begin all_of ( a where n == 1; b where n == 2; ); having a.t > b.t;
    }";
    (Folder::new(pattern).cep("graph p.cep").prints("P, within w"))
        .prints("followed_by b<br>closes when any open member of its all_of fits")
        .prints(r#"p0_s1 -->|"proceed<br>if b is missing"|"#)
        .prints(r#"|"proceed<br>if all_of(a #46;#46;) is complete"| p0_having"#)
        .prints(r#"p0_having -->|"proceed<br>a.t #62; b.t"| p0_match"#)
        .prints(r#"|"forbid<br>unless<br>n == 0"| p0_over"#);
}

#[test]
fn graph_escapes_text_in_dot() {
    (Folder::new(DRAWN).cep("graph p.cep --format dot").prints("digraph patterns {"))
        .prints(r#"-> p0_s0 [style=bold, label="take\ns == \"<i>\\\"&amp;lt;\\\\`\""];"#);
}

#[test]
fn help_and_completions_succeed_and_bad_usage_exits_with_2() {
    let folder = Folder::new(LOGINS);
    folder.cep("completions bash").prints("--skip-bad");
    folder.cep("explain --help").prints("--key <VALUE>");
    folder.cep("--version").prints(env!("CARGO_PKG_VERSION"));
    for line in [
        "",
        "run",
        "run p.cep --param x",
        "run p.cep --state -",
        "run p.cep --out-of-order=-1s",
        "graph p.cep --format png",
    ] {
        assert_eq!(folder.cep(line).code, Some(2), "{line}");
    }
}
