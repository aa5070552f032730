//! The spellings of each type.

use serde_json::{Value, json};

use crate::{Folder, Outcome};

fn read(ty: &str, flags: &str, cells: &[&str]) -> Outcome {
    let rows: String = cells.iter().map(|cell| format!("{cell};0\n")).collect();
    Folder::echo(&format!("v: {ty}")).run(flags, format!("v;other\n{rows}"))
}

/// Also checks that the output can be read back.
#[track_caller]
fn assert_reads(ty: &str, flags: &str, cells: &[&str], expected: Value) {
    let outcome = read(ty, flags, cells);
    assert_eq!(outcome.each("/stages/e/0/v"), expected);
    if !ty.contains('%') {
        let again = Folder::echo(&format!("v: {ty} from \"stages.e.0.v\"")).run("", outcome.text());
        assert_eq!(again.each("/stages/e/0/v"), expected);
    }
}

#[test]
fn numbers() {
    assert_reads("i8?", "", &["-128", "+7", " 007 ", "12.0", ""], json!([-128, 7, 7, 12, null]));
    assert_reads(
        "f32",
        "",
        &["0.1", "1E3", "nan", "-inf"],
        json!([0.1, 1000.0, "NaN", "-Infinity"]),
    );
    assert_reads("f64", "--decimal-comma", &["1,25", "-3"], json!([1.25, -3.0]));
    read("i8", "", &["128"]).fails("it is not between -128 and 127");
    read("u32", "", &["1.000"]).fails("it is not a whole number");
    read("u32", "", &[""]).fails("declare it as `u32?`");
    read("f32", "", &["1e99"]).fails("it is too large");
    read("f64", "", &["1,25"]).fails("--decimal-comma");
    read("f64", "--decimal-comma", &["1.234"]).fails("it has a point");
}

#[test]
fn booleans_characters_enums_and_durations() {
    assert_reads("bool", "", &["TRUE", "no", "1", "f"], json!([true, false, true, false]));
    assert_reads("char", "", &["é", " ", " x "], json!(["é", " ", "x"]));
    assert_reads("Level", "", &["Low", "very_high"], json!(["Low", "VeryHigh"]));
    let durations = ["1h30m", "1.5s", "2d", "PT5S", "01:00:01", "-3ms", "0"];
    assert_reads(
        "duration",
        "",
        &durations,
        json!(["90m", "1500ms", "2d", "5s", "3601s", "-3ms", "0s"]),
    );
    read("bool", "", &["2"]).fails("write true or false");
    read("char", "", &["ab"]).fails("it is not one character");
    read("Level", "", &["Mid"]).fails("`Low`, `VeryHigh`");
    read("duration", "", &["5"]).fails("write it with units");
}

#[test]
fn timestamps_without_an_offset_are_in_the_given_zone() {
    let cells = [
        "2024-07-01T12:00:00Z",
        "2024-07-01 14:00:00+02:00",
        "2024-07-01 12:00",
        "2024-07-01t12:00:00.25",
    ];
    let (noon, ten) = ("2024-07-01T12:00:00Z", "2024-07-01T10:00:00Z");
    assert_reads("timestamp", "", &cells, json!([noon, noon, noon, "2024-07-01T12:00:00.25Z"]));
    assert_reads("timestamp", "--timezone Europe/Paris", &cells[..3], json!([noon, noon, ten]));
    assert_reads("timestamp", "--timezone -10:00", &["2024-07-01"], json!([ten]));
    assert_reads(
        "timestamp(\"%d/%m/%Y %H:%M\")",
        "--timezone +02:00",
        &["01/07/2024 12:00"],
        json!([ten]),
    );
    assert_reads(
        "timestamp(\"%d/%b/%Y:%T %z\")",
        "--timezone +05:00",
        &["01/Jul/2024:12:00:00 +0200"],
        json!([ten]),
    );
    assert_reads("timestamp(\"%s\")", "--timezone +05:00", &["1719835200"], json!([noon]));
    assert_reads(
        "timestamp(\"%s%.f\")",
        "",
        &["1719835200.25"],
        json!(["2024-07-01T12:00:00.25Z"]),
    );
}

#[test]
fn a_time_is_never_guessed() {
    read("timestamp", "--timezone Europe/Paris", &["2024-03-31 02:30"]).fails("skip that time");
    read("timestamp", "--timezone Europe/Paris", &["2024-10-27 02:30"])
        .fails("show that time twice");
    read("timestamp", "", &["01/02/2024"]).fails("give the field its format");
    read("timestamp", "", &["2024-02-30"]).fails("a real date");
    read("timestamp", "", &["20240201"]).fails("a number could be in any unit");
    read("timestamp(\"%d/%m/%Y\")", "", &["01/02/24"]).fails("no century");
    read("timestamp(\"%d/%m/%Y\")", "", &["2024-01-02"]).fails("does not fit the format");
    assert_eq!(read("timestamp", "--timezone Mars/Base", &[]).code, Some(2));
}

#[test]
fn an_offset_may_follow_a_space() {
    let rows = "2024-03-01 11:00:00 +0100\n2024-03-01 08:00:00 -02:00\n2024-03-01 10:00:00 UTC\n";
    let outcome = Folder::echo("at: timestamp").run("--no-header --timezone +05:00", rows);
    assert_eq!(outcome.each("/stages/e/0/at"), json!(vec!["2024-03-01T10:00:00Z"; 3]));
}
