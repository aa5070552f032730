//! JSON, in lines and in documents.

use serde_json::json;

use crate::Folder;

#[test]
fn paths_reach_into_objects_and_arrays() {
    let folder = Folder::echo(r#"id: u64 from "user.id", sku: str from "items.1.sku", note: str?"#);
    let text = concat!(
        "\u{FEFF}",
        r#"{"user":{"id":18446744073709551615},"items":[0,{"sku":"a\n\u00e9"}],"note":"","x":[]}"#,
        "\r\n\r\n",
        r#"{"user.id":"7","Items":[0,{"SKU":1.50}],"note":null}"#,
    );
    assert_eq!(
        folder.run("", text).events(),
        json!([{"id": u64::MAX, "sku": "a\né", "note": ""}, {"id": 7, "sku": "1.50", "note": null}])
    );
}

#[test]
fn a_path_goes_on_in_each_object_of_an_array() {
    let folder = Folder::echo(r#"ids: [u8] from "to.id", first: u8? from "to.0.n""#);
    let text = r#"{"to":[{"id":1,"n":7},3,{"id":[]},{"id":[2,3],"n":8}]}
        {"to":[{"id":4}]}
        {"to":{"id":5}}"#;
    assert_eq!(
        folder.run("", text).events(),
        json!([{"ids": [1, 2, 3], "first": 7}, {"ids": [4], "first": null}, {"ids": [5], "first": null}])
    );
}

#[test]
fn an_optional_field_takes_an_array_of_at_most_one_value() {
    let folder = Folder::echo(r#"id: str? from "to.id""#);
    let text = "{\"to.id\":[\"a\"]}\n{\"to.id\":[]}\n{\"to\":[{\"id\":65}]}";
    assert_eq!(folder.run("", text).field("id"), json!(["a", null, "65"]));
    folder.run("", r#"{"to":[{"id":"a"},{"id":"b"}]}"#).fails("is not a single value");
}

#[test]
fn bad_lines_are_placed() {
    let long = format!("{{\"n\":1,\"pad\":\"{}\"}}", "p".repeat(2 << 20));
    let lines = [
        r#"{"n":1}"#,
        "",
        r#"{"n":1.5}"#,
        r#"{"m":1}"#,
        r#"{"n":null}"#,
        r#"{"n":[1]}"#,
        r#"{"n":1"#,
        "7",
        &long,
        r#"{"n":2}"#,
    ];
    let folder = Folder::echo("n: u8").with("in.log", lines.join("\n"));
    folder.run("in.log", "").fails("in.log:3: field `n`: cannot read \"1.5\" as `u8`");
    let outcome = folder.run("in.log --skip-bad", "");
    assert_eq!(outcome.events(), json!([{"n": 1}, {"n": 2}]));
    (outcome.tells("in.log:4: field `n`: it is missing; the object has [\"m\"]"))
        .tells("in.log:5: field `n`: it is null")
        .tells("in.log:6: field `n`: \"[1]\" is not a single value")
        .tells("in.log:7: column 6: ")
        .tells("in.log:8: \"7\" is not a JSON object")
        .tells("in.log:9: the line is longer than the limit")
        .tells("skipped: 7");
}

#[test]
fn the_shapes_of_a_document_give_the_same_events() {
    let (a, b) = (r#"{"n":1,"s":"]}\",{["}"#, "{\n  \"n\": 2,\n  \"s\": \"\"\n}");
    for text in [
        format!("[{a},{b}]"),
        format!("\u{FEFF}[\r\n  {a},\r\n  {b}\r\n]\r\n"),
        format!("[{a}]\n[]\n[{b}]"),
        format!("{a}{b}"),
        format!("{}\n{b}\n", a.replacen('{', "{\n", 1)),
        format!(r#"{{"Records":[{a},{b}]}}"#),
        format!("{{\"Records\":[{a}]}}\n{{\"Records\":[{b}]}}"),
        format!(r#"{{"took":3,"tags":["x"],"data":{{"hits":[{a},{b}],"total":2}},"next":null}}"#),
    ] {
        let events = Folder::echo("n: u8, s: str").run("", &text).events();
        assert_eq!(events, json!([{"n": 1, "s": "]}\",{["}, {"n": 2, "s": ""}]), "{text}");
    }
}

#[test]
fn a_document_on_one_line_may_be_longer_than_a_row() {
    let records = vec![format!(r#"{{"n":1,"pad":"{}"}}"#, "p".repeat(1000)); 3000].join(",");
    for text in [format!("[{records}]"), format!(r#"{{"Records":[{records}]}}"#)] {
        assert_eq!(Folder::echo("n: u8").run("", text).field("n"), json!(vec![1; 3000]));
    }
}

#[test]
fn a_document_that_is_cut_short_is_refused() {
    for text in ["[\n{\"n\":1},\n{\"n\":2", "[\n{\"n\":1},\n", "{\"Records\":[{\"n\":1}"] {
        let outcome = Folder::echo("n: u8").run("", text);
        assert_eq!(outcome.fails("<stdin>:").out.lines().count(), 1, "{text}");
    }
}

#[test]
fn half_a_character_is_replaced() {
    let record = r#"{"s":"\ud83d \\ud83d \ud83d\ude00\uDE00"}"#;
    for text in [record, &format!("[{record}]"), &format!("{{\"all\":[{record}]}}")] {
        assert_eq!(
            Folder::echo("s: str").run("", text).field("s"),
            json!(["\u{FFFD} \\ud83d 😀\u{FFFD}"])
        );
    }
}

#[test]
fn a_member_that_is_not_read_may_hold_anything() {
    let text = b"{\"x\":\"\\ud83d \xFF\",\"n\":1,\"y\":1e999,\"z\":NaN}\n";
    assert_eq!(Folder::echo("n: u8").run("", text).events(), json!([{"n": 1}]));
}

#[test]
fn the_flag_goes_before_the_extension() {
    let folder = Folder::echo("n: u8").with("in.csv", r#"{"n":1}"#);
    folder.run("in.csv", "").fails("there is no column `n`");
    assert_eq!(folder.run("in.csv --input-format jsonl", "").events(), json!([{"n": 1}]));
}

#[test]
fn a_member_or_a_wrapper_names_the_variant() {
    let folder = Folder::echo("A { n: u8 }, B { m: u8 }");
    let outcome = folder.run("", "{\"type\":\"a\",\"n\":1}\n{\"B\":{\"m\":2}}");
    assert_eq!(outcome.events(), json!([{"type": "A", "n": 1}, {"type": "B", "m": 2}]));
    folder.run("", "{\"n\":1}").fails("field `type`: it is missing");
}

#[test]
fn a_path_that_leads_nowhere_is_pointed_out() {
    let rows = "{\"a\":{\"idd\":1}}\n{\"a\":{},\"b\":null}\n";
    Folder::echo("id: u8 from \"a.id\"").run("", rows).fails(r#"`a` is "{\"idd\":1}""#);
    let outcome = Folder::echo("id: u8? from \"a.id\", b: u8?").run("", rows);
    outcome.tells("warning: <stdin>: no object has `a.id`, so it was always absent").text();
    assert_eq!(outcome.err.matches("warning").count(), 1);
}
