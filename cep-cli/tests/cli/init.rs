//! `cep init`. Each declaration that it prints is also run on the file that it is for.

use parquet::basic::Compression;
use serde_json::{Value, json};

use crate::{Folder, formats};

/// The declaration, and the events that it reads.
#[track_caller]
fn declare(name: &str, content: impl AsRef<[u8]>) -> (String, Value) {
    let folder = Folder::new("").with(name, content);
    let declared = folder.cep(&format!("init {name}")).text().to_owned();
    let event = declared.split_once("event ").unwrap().1.split(' ').next().unwrap();
    let pattern = format!("{declared} pattern P on {event} {{ processing_time; begin e; }}");
    let events = folder.with("p.cep", pattern).run(&format!("{name} --year 2026"), "").events();
    (declared, events)
}

#[test]
fn types_formats_and_names_come_from_the_cells() {
    let text = "Start time,User ID,type,price,paid,zip,2nd \"note\"\n\
                01/03/2026 09:00,7,web,1.5,true,01234,\n\
                13/03/2026 09:00,-8,app,2,false,10115,a\n";
    let (declared, events) = declare("web-orders.csv", text);
    assert_eq!(
        declared,
        r#"event WebOrders {
    start_time: timestamp("%d/%m/%Y %H:%M") from "Start time",
    user_id: i64 from "User ID",
    type: str,
    price: f64,
    paid: bool,
    zip: str,
    column_2nd_note: str? from "2nd \"note\"",
}
"#
    );
    assert_eq!(events[1]["start_time"], "2026-03-13T09:00:00Z");
}

#[test]
fn members_of_objects_get_paths() {
    let text = r#"{"@timestamp":"2026-03-02T09:00:00Z","user":{"name":"ada"},"code":"404"}
                  {"@timestamp":"2026-03-02T09:00:01Z","user":{"name":"bob"},"bytes":3}"#;
    let (declared, events) = declare("in.jsonl", text);
    assert!(declared.contains("user_name: str from \"user.name\","), "{declared}");
    assert_eq!(
        events[1],
        json!({"timestamp": "2026-03-02T09:00:01Z", "user_name": "bob", "code": null, "bytes": 3})
    );
}

#[test]
fn the_common_logs_of_text_are_known() {
    let access =
        r#"192.0.2.7 - - [02/Mar/2026:10:00:00 +0100] "GET /a?b HTTP/1.1" 404 - "-" "curl""#;
    assert_eq!(
        declare("access.log", access).1,
        json!([{"at": "2026-03-02T09:00:00Z", "client": "192.0.2.7", "user": null, "method": "GET",
                "path": "/a?b", "status": 404, "bytes": null}])
    );
    assert_eq!(
        declare("auth.log", include_str!("../inputs/sshd.log")).1[1],
        json!({"at": "2026-12-31T23:59:59Z", "host": "gate", "program": "CRON", "pid": 812,
               "message": "session opened for user root"})
    );
}

#[test]
fn zeek_and_parquet_are_declared() {
    assert_eq!(
        declare("conn.log", include_str!("../inputs/zeek.log")).1[0],
        json!({"at": "2026-03-02T09:00:01.25Z", "user": "bob", "status": "fail", "bytes": null})
    );
    assert_eq!(
        declare("sales.parquet", formats::sales(Compression::SNAPPY)).1[0],
        json!({"at": "2026-03-02T09:00:02Z", "buyer_name": "bob", "price": 12.5, "day": "2026-03-02T00:00:00Z"})
    );
}

#[test]
fn a_date_that_could_be_either_way_round_is_not_guessed() {
    let outcome = Folder::new("").piped("init -", "at\n02/03/2026\n");
    outcome.prints("%d/%m/%Y").prints("%m/%d/%Y");
}
