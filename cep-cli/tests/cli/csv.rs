//! CSV as people save it.

use serde_json::json;

use crate::Folder;

const FIELDS: &str = "user_id: u32, note: str?, name: str";

#[test]
fn the_ways_of_saving_a_file_give_the_same_events() {
    let expected = json!([{"user_id": 1, "note": null, "name": "a b"}, {"user_id": 2, "note": "x", "name": "é"}]);
    for (flags, text) in [
        ("", "user_id,note,name\n1,,a b\n2,x,é"),
        ("", "\u{FEFF}user_id,note,name\r\n1,,a b\r\n\r\n2,x,\"é\"\r\n,,\r\n"),
        ("", "user_id,note,name\r1,,a b\r2,x,é\r"),
        ("", "\n \nuser_id\tnote\tname\n\n1\t\ta b\n2\tx\té\n\n"),
        ("", " Name ;extra, with, commas;NOTE;User ID\na b;1,5;;1\né;;x;2\n"),
        ("", "\"userId\"|\"note\"|\"name\"\n\"1\"|\"\"|\"a b\"|\n2|x|é\n"),
        ("", "user_id, note, name\n1, , a b\n2, x, é\n"),
        ("--no-header", "\u{FEFF}1;;a b;more\n2;x;é;more\n"),
        ("", "\"user_id\", \"note\", \"name\"\r\n1, \"\", \"a b\"\r\n2, \"x\", é\r\n"),
        ("", "\u{FEFF}sep=;\r\nuser_id;note;name\r\n1;;a b\r\n2;x;é\r\n"),
        ("", "\u{FEFF}user_id,note,name\r\n1,,a b\r\n\u{FEFF}user_id,note,name\n2,x,é\n"),
        ("--no-header --delimiter :", "1::a b\n2:x:é\n"),
    ] {
        assert_eq!(Folder::echo(FIELDS).run(flags, text).events(), expected, "{text:?}");
    }
}

#[test]
fn text_keeps_its_spaces_quotes_and_line_ends() {
    let outcome = Folder::echo("a: str from \"case:name\", b: str")
        .run("", "case:name,b\r\n\" x,\"\"y\"\"\r\nz \",\r\n");
    assert_eq!(outcome.events(), json!([{"a": " x,\"y\"\r\nz ", "b": ""}]));
}

#[test]
fn a_bad_cell_is_placed_whatever_comes_before_it() {
    for end in ["\n", "\r\n"] {
        let text = "\nuser_id,note,name\n1,\"two\nlines\",a\n\n\nx7,\"b\nc\",d".replace('\n', end);
        let outcome = Folder::echo(FIELDS).with("in.csv", text).run("in.csv", "");
        outcome.fails("error: in.csv:7: column 1 (`user_id`): cannot read \"x7\" as `u32`");
        assert_eq!(outcome.out.lines().count(), 1);
    }
}

#[test]
fn a_quote_that_a_space_has_hidden_is_refused_if_it_matters() {
    let outcome = Folder::echo(FIELDS).run("--no-header", "1, \"a, b\", c\n");
    outcome.fails("column 2 (`note`)").tells("has a space before its opening quote");
}

#[test]
fn a_header_that_is_taken_for_an_event_is_pointed_out() {
    let folder = Folder::echo(FIELDS);
    folder.run("--no-header", "user_id,note,name\n").fails("leave out --no-header");
    assert!(!folder.run("--no-header", "x,y,z\n").fails("\"x\"").err.contains("--no-header"));
}

#[test]
fn bad_rows_can_be_skipped_and_are_counted() {
    let text = b"user_id,note,name\n1,,a\n-1,,b\n2,c\n3,,d,e\n4,,\xE9\n5,,f\n";
    let outcome = Folder::echo(FIELDS).run("--skip-bad", text);
    assert_eq!(outcome.each("/stages/e/0/user_id"), json!([1, 5]));
    (outcome.tells("skipped <stdin>:3: column 1 (`user_id`): cannot read \"-1\""))
        .tells("<stdin>:4: the row has 2 columns, but the first row has 3")
        .tells("<stdin>:5: the row has 4 columns")
        .tells("<stdin>:6: column 3 (`name`): \"\u{FFFD}\" is not UTF-8")
        .tells("events: 2,")
        .tells("skipped: 4");
}

#[test]
fn a_header_that_does_not_fit_is_refused() {
    let folder = Folder::echo(FIELDS);
    folder.run("", "1,,a\n").fails("there is no column `user_id` or `name`").tells("--no-header");
    folder.run("", "user_id,name,name\n").fails("columns 2 and 3 are both called `name`");
    folder.run("", b"u\0s\0e\0r\0").fails("it is not text in UTF-8");
    folder.run("--no-header", "1,x\n").fails("the row has 2 columns, but `name` is column 3");
    let outcome = folder.run("", "user_id,NAME,name\n1,a,b\n");
    assert_eq!(outcome.events(), json!([{"user_id": 1, "note": null, "name": "b"}]));
    outcome.tells("there is no column `note`, so it is always absent");
}

#[test]
fn a_quote_that_is_never_closed_does_not_swallow_the_rest() {
    let (folder, start) = (Folder::echo(FIELDS), "user_id,note,name\n1,,\"a\n");
    for (rows, end) in [(1, ""), (3, "2,\"x\",b\n"), (3, "2,,6\" nail\n"), (1100, "")] {
        let text = format!("{start}{}{end}", format!("2,,{}\n", "b".repeat(1000)).repeat(rows));
        folder.run("", &text).fails("<stdin>:2: a quote in this row is never closed");
        let skipping = folder.run("--skip-bad", &text);
        let kept = rows + end.lines().count();
        assert_eq!(skipping.tells("skipped: 1").field("user_id"), json!(vec![2; kept]), "{end}");
    }
}

#[test]
fn in_tsv_a_quote_that_does_not_enclose_its_cell_is_text() {
    let text = "a\tb\n\"odd\tx\n\"whole\"\t\"big\" order\ny\todd\"\n";
    assert_eq!(
        Folder::echo("a: str, b: str").run("", text).events(),
        json!([{"a": "\"odd", "b": "x"}, {"a": "whole", "b": "\"big\" order"}, {"a": "y", "b": "odd\""}])
    );
}

#[test]
fn a_column_is_given_by_its_number() {
    let folder = Folder::echo("a: u8 from 3, b: str from 1");
    let expected = json!([{"a": 3, "b": "x"}]);
    assert_eq!(folder.run("--no-header", "x,2,3\n").events(), expected);
    assert_eq!(folder.run("", "p,q,r\nx,2,3\n").events(), expected);
    let named = Folder::echo("a: u8 from \"second\"");
    named.run("--no-header", "1,2\n").fails("with --no-header no column is called");
}

#[test]
fn a_field_is_joined_from_columns_or_cut_from_one() {
    let folder = Folder::echo(
        r#"at: timestamp from "Date" "Time", job: u8? from "Content" matching r"job=(\w+)""#,
    );
    let text =
        "Date,Time,Content\n2026-03-02,09:00:01,started job=7 now\n2026-03-02,09:00:02,idle\n";
    assert_eq!(
        folder.run("", text).events(),
        json!([{"at": "2026-03-02T09:00:01Z", "job": 7}, {"at": "2026-03-02T09:00:02Z", "job": null}])
    );
}

#[test]
fn a_variant_is_known_by_a_value_and_other_values_are_passed_over() {
    let folder = Folder::echo(r#"Logon from "4624" { n: u8 }, Failure from "4625" { n: u8 }"#);
    let outcome = folder.run("--variant-field id", "id,n\n4625,1\n4672,x\n4624,3\n");
    assert_eq!(outcome.events(), json!([{"id": "Failure", "n": 1}, {"id": "Logon", "n": 3}]));
    outcome.tells("passed over: 1");
}

#[test]
fn input_of_which_every_row_is_skipped_is_not_a_success() {
    let folder = Folder::echo("n: u8");
    folder.run("--skip-bad", "n\nx\ny\n").incomplete().tells("no row was read as an event");
    assert_eq!(folder.run("--skip-bad", "n\n").text(), "");
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let folder = Folder::echo("n: u8");
    let text = |bytes: usize| format!("n,pad\n1,{}\n2,\nx,\n", "p".repeat(bytes - 2));
    assert_eq!(folder.run("--skip-bad", text(1 << 20)).events(), json!([{"n": 1}, {"n": 2}]));
    for bytes in [(1 << 20) + 2, 3 << 20] {
        folder.run("", text(bytes)).fails("<stdin>:2: the line is longer than the limit of 1 MiB");
        let outcome = folder.run("--skip-bad", text(bytes));
        assert_eq!(outcome.tells("<stdin>:4: column 1").events(), json!([{"n": 2}]));
    }
    folder.run("", "n".repeat(3 << 20)).fails("<stdin>:1: the line is longer");
}

#[test]
fn a_column_names_the_variant() {
    let folder = Folder::echo("Opened { id: u8 }, PaidOut { id: u8, sum: f64 }");
    let expected = json!([{"type": "Opened", "id": 1}, {"type": "PaidOut", "id": 1, "sum": 2.5}]);
    assert_eq!(folder.run("", "id,sum,Type\n1,,opened\n1,2.5,PAID_OUT").events(), expected);
    assert_eq!(folder.run("--no-header", "Opened,1\nPaidOut,1,2.5").events(), expected);
    let outcome = folder.run("--variant-field kind", "kind,id\nOpened,1");
    assert_eq!(outcome.events(), json!([{"kind": "Opened", "id": 1}]));
    folder.run("", "kind,id\n").fails("--variant-field");
    (folder.run("", "type,id\nOpend,1").incomplete())
        .tells("\"Opend\" is not a variant, so such rows are passed over; did you mean `Opened`?");
    folder.run("", "type,id\nPaidOut,1").fails("<stdin>:2: there is no column `sum`");
}
