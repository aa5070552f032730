//! Packed files, UTF-16, Zeek's logs and Parquet.

use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use serde_json::json;

use crate::{Folder, IN_TIME, gzip};

const TEXTS: [&str; 2] =
    ["t,s\r\n1,é\r\n2,😀\r\n", "{\"t\":1,\"s\":\"é\"}\n{\"t\":2,\"s\":\"😀\"}\n"];

fn zstd(content: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(content.as_ref(), 1).unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(bytes).collect()
}

#[test]
fn packing_and_utf16_make_no_difference() {
    for text in TEXTS {
        let (start, rest) = text.split_at(3);
        for bytes in [
            gzip(text),
            zstd(text),
            [gzip(start), gzip(rest)].concat(),
            [zstd(start), zstd(rest)].concat(),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            gzip(utf16(text, u16::to_le_bytes)),
        ] {
            let folder = Folder::new(IN_TIME).with("in", &bytes);
            for input in ["in", "-"] {
                assert_eq!(folder.run(input, &bytes).field("s"), json!(["é", "😀"]), "{bytes:?}");
            }
        }
    }
}

#[test]
fn a_packed_file_that_is_cut_short_is_refused() {
    for bytes in [gzip(TEXTS[0]), zstd(TEXTS[0])] {
        let folder = Folder::new(IN_TIME).with("in", &bytes[..bytes.len() - 3]);
        folder.run("in --skip-bad", "").fails("it is packed, and cut short or damaged");
    }
}

#[test]
fn a_zeek_log_is_read_by_its_own_declarations() {
    let log = |fields, row| {
        format!(
            "#separator \\x09\n#empty_field\t(empty)\n#unset_field\t-\n#fields\t{fields}\n{row}\n#close\tx\n"
        )
    };
    let text = log("ts\tid.orig_h\tquery\tok", "1772442001.25\t192.0.2.7\t\"a\\x09b\tT")
        + &log("ok\tquery\tid.orig_h\tts", "F\t(empty)\t-\t1772442002");
    let folder =
        Folder::echo(r#"ts: timestamp, host: str? from "id.orig_h", query: str, ok: bool"#);
    assert_eq!(
        folder.run("", text).events(),
        json!([
            {"ts": "2026-03-02T09:00:01.25Z", "host": "192.0.2.7", "query": "\"a\tb", "ok": true},
            {"ts": "2026-03-02T09:00:02Z", "host": null, "query": "", "ok": false},
        ])
    );
}

const SALE: &str = r#"at: timestamp, user: str? from "buyer.name", price: f64, day: timestamp"#;

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, &mut Vec<u8>>,
    values: &[T::T],
    levels: Option<&[i16]>,
) {
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, levels, None).unwrap();
    column.close().unwrap();
}

/// Two groups of two rows, with the newer group first.
pub fn sales(compression: Compression) -> Vec<u8> {
    let schema = "message sale {
        required int64 at (TIMESTAMP(MILLIS, true));
        optional group buyer { optional binary name (STRING); }
        required int32 price (DECIMAL(9, 2));
        required int32 day (DATE);
    }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let properties = Arc::new(WriterProperties::builder().set_compression(compression).build());
    let mut bytes = Vec::new();
    let mut file = SerializedFileWriter::new(&mut bytes, schema, properties).unwrap();
    for (at, name) in [(1_772_442_002_000, "bob"), (1_772_442_001_000, "ada")] {
        let mut group = file.next_row_group().unwrap();
        write_column::<Int64Type>(&mut group, &[at, at + 500], None);
        write_column::<ByteArrayType>(&mut group, &[name.into()], Some(&[2, 0]));
        write_column::<Int32Type>(&mut group, &[1250, -5], None);
        write_column::<Int32Type>(&mut group, &[20_514, 20_514], None);
        group.close().unwrap();
    }
    file.close().unwrap();
    bytes
}

fn of_sales(bytes: &[u8]) -> Folder {
    Folder::new(&format!("event E {{ {SALE} }} pattern P on E {{ time at; begin e; }}"))
        .with("in", bytes)
}

#[test]
fn parquet_is_read_by_its_logical_types() {
    let bytes = sales(Compression::SNAPPY);
    let sale = |seconds, user: Option<&str>, price| json!({"at": format!("2026-03-02T09:00:{seconds}Z"), "user": user, "price": price, "day": "2026-03-02T00:00:00Z"});
    let expected = json!([
        sale("01", Some("ada"), 12.5),
        sale("01.5", None, -0.05),
        sale("02", Some("bob"), 12.5),
        sale("02.5", None, -0.05),
    ]);
    let folder = of_sales(&bytes);
    for flags in ["in", "--sort", "in --state s"] {
        assert_eq!(folder.run(flags, &bytes).events(), expected, "{flags}");
    }
    assert_eq!(folder.run("in --state s", "").text(), "");
    folder.run("in --follow", "").fails("Parquet cannot be followed");
}

#[test]
fn damaged_parquet_is_refused_without_a_panic() {
    let sound = sales(Compression::UNCOMPRESSED);
    of_sales(&sound[..sound.len() - 9])
        .run("in", "")
        .fails("it is cut short, damaged, or not Parquet");
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..150 {
        let (mut bytes, place) = (sound.clone(), random.usize(4..sound.len()));
        bytes[place] = random.u8(..);
        let outcome = of_sales(&bytes).run("in", "");
        let is_orderly =
            matches!(outcome.code, Some(0 | 1 | 3)) && !outcome.err.contains("panicked");
        assert!(is_orderly, "byte {place} as {}: {}", bytes[place], outcome.err);
    }
}
