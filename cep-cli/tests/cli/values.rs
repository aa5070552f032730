//! The spellings of each type but `timestamp`.

use serde_json::{Value, json};

use crate::{Folder, Outcome};

pub fn read(ty: &str, flags: &str, cells: &[&str]) -> Outcome {
    let rows: String = cells.iter().map(|cell| format!("{cell};0\n")).collect();
    Folder::echo(&format!("v: {ty}")).run(flags, format!("v;other\n{rows}"))
}

/// Also checks that the output can be read back.
#[track_caller]
pub fn assert_reads(ty: &str, flags: &str, cells: &[&str], expected: Value) {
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
    read("f64", "--decimal-comma", &["1.25"]).fails("point");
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
fn thousands_are_read_where_they_cannot_be_a_fraction() {
    let cells = ["1,204,000", "1 204 000", "1\u{A0}204\u{A0}000", "1'204'000"];
    assert_reads("u32", "", &cells, json!(vec![1_204_000; 4]));
    assert_reads("f64", "", &["1,204.5", "-1,204,000"], json!([1204.5, -1_204_000.0]));
    assert_reads("f64", "--decimal-comma", &["1.204,5", "1.234"], json!([1204.5, 1234.0]));
    assert_reads("f64", "--decimal-point", &["1,234"], json!([1234.0]));
    read("f64", "", &["1,234"]).fails("--decimal-comma").tells("--decimal-point");
    read("u32", "", &["1,20,4"]).fails("cannot read");
}

#[test]
fn the_usual_words_for_no_value_are_absent() {
    let cells = ["-", "N/A", "n/a", "#N/A", "NA", "null", "NULL", "\\N"];
    assert_reads("u8?", "", &cells, json!(vec![Value::Null; 8]));
    assert_reads("timestamp?", "", &cells, json!(vec![Value::Null; 8]));
    // Namibia's code is NA, and some people are called Null.
    assert_reads("str?", "", &["-", "N/A", "NA", "Null"], json!([null, null, "NA", "Null"]));
    assert_reads("str", "", &["-", "N/A"], json!(["-", "N/A"]));
    read("u8", "", &["N/A"]).fails("declare it as `u8?`");
}
