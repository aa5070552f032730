//! The spellings of a time.

use serde_json::json;

use crate::Folder;
use crate::values::{assert_reads, read};

const NOON: &str = "2024-07-01T12:00:00Z";

#[test]
fn timestamps_without_an_offset_are_in_the_given_zone() {
    let cells = [
        "2024-07-01T12:00:00Z",
        "2024-07-01 14:00:00+02:00",
        "2024-07-01 12:00",
        "2024-07-01t12:00:00.25",
    ];
    let (noon, ten) = (NOON, "2024-07-01T10:00:00Z");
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
fn a_time_that_is_impossible_or_ambiguous_is_refused() {
    read("timestamp", "--timezone Europe/Paris", &["2024-03-31 02:30"]).fails("skip that time");
    read("timestamp", "", &["2024-02-30"]).fails("a real date");
    read("timestamp", "", &["45123"]).fails("a number this size could be in any unit");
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

#[test]
fn a_date_whose_order_is_plain_needs_no_format() {
    let cells = [
        "2024/07/01 12:00:00",
        "1 Jul 2024 12:00",
        "July 1, 2024 12:00:00 PM",
        "01-Jul-2024 12:00:00",
        "01/Jul/2024:14:00:00 +0200",
        "Mon, 01 Jul 2024 12:00:00 GMT",
        "Mon Jul  1 12:00:00 2024",
        "2024-07-01 12:00:00,000",
        "20240701T120000Z",
        "1719835200",
        "1719835200000",
        "1719835200000000",
        "1719835200000000000",
    ];
    for cell in cells {
        assert_reads("timestamp", "", &[cell], json!([NOON]));
    }
}

#[test]
fn the_line_that_a_message_offers_for_a_date_works() {
    let outcome = read("timestamp", "", &["01/07/2024 12:00"]);
    let offers = outcome.fails("differs between countries").err.split('`');
    let types = offers.filter_map(|it| it.strip_prefix("v: "));
    let times = Vec::from_iter(types.map(|ty| read(ty, "", &["01/07/2024 12:00"]).field("v")));
    assert_eq!(times, [json!([NOON]), json!(["2024-01-07T12:00:00Z"])]);
}

#[test]
fn a_zone_after_utc_is_east_of_it() {
    for zone in ["UTC+2", "GMT+2", "utc+02:00", "+2", "+0200"] {
        assert_reads(
            "timestamp",
            &format!("--timezone {zone}"),
            &["2024-07-01 14:00"],
            json!([NOON]),
        );
    }
    assert_reads("timestamp", "--timezone UTC-5", &["2024-07-01 07:00"], json!([NOON]));
}

#[test]
fn the_order_of_the_rows_tells_the_repeated_hour() {
    let local = ["01:59", "02:20", "02:50", "02:10", "02:55", "03:01"];
    let utc = ["26T23:59", "27T00:20", "27T00:50", "27T01:10", "27T01:55", "27T02:01"];
    let mut local = local.map(|it| format!("2024-10-27 {it}"));
    let mut utc = utc.map(|it| format!("2024-10-{it}:00Z"));
    for _ in ["oldest first", "newest first"] {
        let outcome =
            read("timestamp", "--timezone Europe/Paris", &local.each_ref().map(|it| &it[..]));
        assert_eq!(outcome.field("v"), json!(utc));
        local.reverse();
        utc.reverse();
    }
    let alone = read("timestamp", "--timezone Europe/Paris", &["2024-10-27 02:30"]);
    alone.tells("twice, and the order of the rows allows both");
}

#[test]
fn a_leap_second_stays_between_its_neighbours() {
    let folder =
        Folder::new("event E { at: timestamp, n: u8 } pattern P on E { time at; begin e; }");
    let rows = "2016-12-31 23:59:59.9,1\n2016-12-31 23:59:60.2,2\n2017-01-01 00:00:00,3\n";
    assert_eq!(folder.run("--no-header", rows).field("n"), json!([1, 2, 3]));
}

#[test]
fn unix_seconds_need_their_unit_stated() {
    let folder = |unit| {
        Folder::new(&format!("event E {{ t: i64 }} pattern P on E {{ time t {unit}; begin e; }}"))
    };
    folder("")
        .run("", "t\n1719835200\n")
        .fails("looks like Unix seconds")
        .tells("`time t in seconds;`");
    assert_eq!(folder("in seconds").run("", "t\n1719835200\n").each("/time"), json!([NOON]));
    assert_eq!(folder("").run("", "t\n1719835200000\n").each("/time"), json!([NOON]));
    assert_eq!(folder("in millis").run("", "t\n1719835200\n").lines().len(), 1);
}

#[test]
fn check_refuses_a_format_that_cannot_work() {
    for (format, why) in [
        ("%s %H:%M", "has `%s`"),
        ("%Y-%m-%d %H:%m", "has one part of the time twice"),
        ("%F %T %Z", "has `%Z`"),
        ("%F %I:%M", "has an hour up to 12"),
        ("yyyy-MM-dd", "p.cep:1:"),
        ("%H:%M", "p.cep:1:"),
        ("%F %!", "p.cep:1:"),
    ] {
        Folder::echo(&format!("at: timestamp({format:?})")).cep("check p.cep").fails(why);
    }
}
