//! Whole files, to be read for their style.

use insta::assert_snapshot;

use crate::imported;

#[test]
fn a_rule_file() {
    let rule = r#"
[metadata]
maturity = "production"

[rule]
name = "Report Tool Fetches a Program"
description = """
The report tool starts a shell, whose child then talks to the outside.
It has no reason to do either.
"""
type = "eql"
language = "eql"
query = '''
sequence by host.id with maxspan=90s
  /* The tool itself runs no shell. */
  [process where event.type == "start" and process.parent.name : "Reporter*.exe" and
    process.name in~ ("cmd.exe", "pwsh.exe") and
    not process.args : (
      "C:\\Reports\\*.cmd", // the nightly job
      "/version"
    )
  ] by process.entity_id
  [network where destination.port >= 1024 and
    /* The proxy is inside. */
    not cidrMatch(destination.ip, "10.0.0.0/8", "::1")
  ] by process.parent.entity_id with runs=2
until [process where event.type == "end"] by process.entity_id
'''
"#;
    assert_snapshot!(imported("rules/report-tool.toml", rule));
}

#[test]
fn missing_events() {
    let rule = r#"
        // A door opens without a badge, and nobody looks.
        sequence by ?door with maxspan=1m
          ![badge where ok]
          [door where action == "opened"]
          ![guard where true]
          [door where action == "closed"] with runs=2"#;
    assert_snapshot!(imported("unwatched.eql", rule));
}

#[test]
fn a_sample_with_functions() {
    let rule = r#"sample by user.name
        [file where startsWith~(file.path, user.home) and length(file.name) > 40]
        [any where user.name regex "svc-[0-9]+" or size / 1024 > 5 or not indexOf(note, "x") > 1]"#;
    assert_snapshot!(imported("7 odd files.eql", rule));
}

#[test]
fn the_text_of_a_rule_stays_text() {
    let rule = r##"
[rule]
name = "*/ pattern X {\r}"
description = "\u202e\n\n    panic!()\n```"
query = '''
/* / */ "self" where `if`.`a``"b` == "\"#; begin x; \u{0}" /* ! */ and `in` like """"#\""" and self'''"##;
    assert_snapshot!(imported("self.toml", rule));
}
