//! Fields of the type `[T]`, in each format.

use std::sync::Arc;

use parquet::data_type::{ByteArrayType, Int32Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::json;

use crate::Folder;

#[test]
fn json_has_arrays_lone_values_and_none() {
    let input = r#"{"tags": ["a", "b\n\ud83d", null, 7], "ports": [80, "443"]}
        {"tags": "[a]", "ports": 22}
        {"tags": null, "ports": []}
        {"other": 1}"#;
    assert_eq!(
        Folder::echo("tags: [str], ports: [u16]").run("", input).events(),
        json!([
            {"tags": ["a", "b\n\u{FFFD}", "7"], "ports": [80, 443]},
            {"tags": ["[a]"], "ports": [22]},
            {"tags": [], "ports": []},
            {"tags": [], "ports": []},
        ])
    );
}

#[test]
fn a_bad_element_is_named() {
    let folder = Folder::echo("ports: [u16]");
    folder.run("", r#"{"ports": [1, 70000]}"#).fails(r#":1: field `ports`: cannot read "70000""#);
    folder.run("", r#"{"ports": [{"n": 1}]}"#).fails("is not a single value");
    folder.run("", r#"{"ports": [[1]]}"#).fails("is not a single value");
    folder.run("", "ports\n\"[1, x]\"").fails(r#":2: column 1 (`ports`): cannot read "x""#);
    Folder::echo("tags: [str]").run("", "tags\n['a' 'b']").fails("a comma or a quote is missing");
    Folder::echo("tags: str").run("", r#"{"tags": ["a"]}"#).fails("a type such as `[str]`");
}

#[test]
fn a_cell_has_a_list_in_brackets_or_a_lone_value() {
    for (cell, expected) in [
        (r#"["a", "b,\"c\u00e9"]"#, json!(["a", "b,\"cé"])),
        (r#"['a', "it's", 'x\'y', None]"#, json!(["a", "it's", "x'y"])),
        ("[a, b c]", json!(["a", "b c"])),
        (r#"[""]"#, json!([""])),
        ("a, b", json!(["a, b"])),
        ("[]", json!([])),
        ("", json!([])),
        ("-", json!([])),
    ] {
        let input = format!("n,tags\n1,\"{}\"", cell.replace('"', "\"\""));
        let outcome = Folder::echo("n: u8, tags: [str]").run("", input);
        assert_eq!(outcome.field("tags"), json!([expected]), "{cell}");
    }
}

#[test]
fn numbers_and_addresses_need_no_brackets() {
    let input = "ports,hops,levels\n\"80,443\",10.0.0.1; ::1,low|very high\n";
    assert_eq!(
        Folder::echo("ports: [u32], hops: [ip], levels: [Level]").run("", input).events(),
        json!([{"ports": [80, 443], "hops": ["10.0.0.1", "::1"], "levels": ["Low", "VeryHigh"]}])
    );
}

#[test]
fn a_list_gathers_columns_matches_and_groups() {
    let folder = Folder::echo(r#"ends: [ip] from "a" "b", jobs: [u8] from "s" matching r"j(\d+)""#);
    assert_eq!(
        folder.run("", "a,b,s\n::1,::2,j1 and j2\n,::3,none\n").events(),
        json!([{"ends": ["::1", "::2"], "jobs": [1, 2]}, {"ends": ["::3"], "jobs": []}])
    );
    let folder = Folder::new(
        r#"event E matching r"^go(?: via (?<hops>.*))?" { hops: [ip] }
           pattern All on E { processing_time; begin e; }"#,
    );
    assert_eq!(folder.run("", "go via ::1, ::2\ngo\n").field("hops"), json!([["::1", "::2"], []]));
}

const ZEEK: &str = "#separator \\x09\n#set_separator\t,\n#fields\tquery\tanswers\tttls\n\
    #types\tstring\tset[string]\tvector[count]\n\
    a,b\tx,y\\x2cz\t1,-,2\nc\t(empty)\t-\n";

#[test]
fn zeek_has_sets_and_vectors() {
    assert_eq!(
        Folder::echo("query: [str], answers: [str], ttls: [u32]").run("", ZEEK).events(),
        json!([
            {"query": ["a,b"], "answers": ["x", "y,z"], "ttls": [1, 2]},
            {"query": ["c"], "answers": [], "ttls": []},
        ])
    );
    assert_eq!(Folder::echo("ttls: str?").run("", ZEEK).field("ttls"), json!(["1,-,2", null]));
}

/// Its `tags` are `["a", null, "b"]`, empty, null and `["c"]`.
fn parquet() -> Vec<u8> {
    let schema = "message row {
        optional group tags (LIST) { repeated group list { optional binary element (STRING); } }
        repeated int32 ports;
    }";
    let (schema, mut bytes) = (Arc::new(parse_message_type(schema).unwrap()), Vec::new());
    let mut file = SerializedFileWriter::new(&mut bytes, schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let (tags, present, repeats) =
        (["a", "b", "c"].map(Into::into), [3, 2, 3, 1, 0, 3], [0, 1, 1, 0, 0, 0]);
    column.typed::<ByteArrayType>().write_batch(&tags, Some(&present), Some(&repeats)).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let (present, repeats) = ([1, 1, 0, 1, 1], [0, 1, 0, 0, 0]);
    column.typed::<Int32Type>().write_batch(&[1, 2, 3, 4], Some(&present), Some(&repeats)).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.close().unwrap();
    bytes
}

#[test]
fn parquet_has_lists() {
    assert_eq!(
        Folder::echo("tags: [str], ports: [u16]").run("", parquet()).events(),
        json!([
            {"tags": ["a", "b"], "ports": [1, 2]},
            {"tags": [], "ports": []},
            {"tags": [], "ports": [3]},
            {"tags": ["c"], "ports": [4]},
        ])
    );
    Folder::echo("tags: str").run("", parquet()).fails("the column `tags` is a list");
}

#[test]
fn init_knows_lists_and_addresses() {
    let json = r#"{"host": "10.0.0.1", "tags": [], "hops": "::1", "text": "a", "items": [{"n": 1}]}
        {"host": "::1", "tags": ["a"], "hops": ["::2"], "text": [104, 27], "ports": [80]}"#;
    let folder =
        Folder::new("").with("e.jsonl", json).with("e.log", ZEEK).with("e.parquet", parquet());
    assert_eq!(
        folder.cep("init e.jsonl").text(),
        "event E {\n    host: ip,\n    hops: [ip],\n    text: str,\n    tags: [str],\n    ports: [i64],\n}\n"
    );
    folder.cep("init e.log").prints("query: str,\n    answers: [str],\n    ttls: [i64],");
    folder.cep("init e.parquet").prints("tags: [str],\n    ports: [i64],");
}

#[test]
fn lists_are_matched_sorted_saved_and_printed() {
    let folder = Folder::new(
        r#"event E { t: i64, tags: [str] }
           pattern P on E { time t; begin e{2} where "x" in tags; emit { times: collect(e.t), tags: first(e.tags) }; }"#,
    )
    .with("a.jsonl", r#"{"t": 2, "tags": ["y"]} {"t": 1, "tags": ["x", "\u001b"]}"#)
    .with("b.jsonl", r#"{"t": 3, "tags": "x"}"#);
    folder.run("a.jsonl b.jsonl --format table", "").prints(r#"times=[1, 3] tags=["x", "\u{1b}"]"#);
    assert_eq!(folder.run("a.jsonl --state s", "").text(), "");
    assert_eq!(
        folder.run("b.jsonl --state s", "").each("/emit"),
        json!([{"times": [1, 3], "tags": ["x", "\u{1b}"]}])
    );
}
