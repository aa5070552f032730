//! `cep import` for SQL. Each query is imported, and then run on rows as they stand.

use serde_json::{Value, json};

use crate::Folder;

/// Each line has a `rule`, and the sorted `rows` that Trino 434 gave for it on the ticks.
const CASES: &str = include_str!("../imports/sql.jsonl");
const TICKS: &str = include_str!("../imports/ticks.csv");

/// The key, if there is one, and the measures of each match.
#[track_caller]
fn run(query: &str, table: &str) -> Vec<Vec<Value>> {
    let folder = Folder::new("").with("query.sql", query).with("in.csv", table);
    folder.append("p.cep", folder.cep("import query.sql").text());
    let row = |line: &str| {
        let (found, printed): (Value, _) =
            (line.parse().unwrap(), line.split_once("\"emit\":").unwrap().1);
        let mut measures = Vec::from_iter(found["emit"].as_object().unwrap());
        measures.sort_by_key(|(name, _)| printed.find(&format!("\"{name}\":")));
        let key = query.contains("PARTITION").then(|| &found["key"]);
        Vec::from_iter(key.into_iter().chain(measures.iter().map(|it| it.1)).cloned())
    };
    folder.run("in.csv", "").text().lines().map(row).collect()
}

/// The measures on rows a second apart, which have an `id` and these values as `v`. `-` is NULL.
#[track_caller]
fn measures(ty: &str, values: &str, clauses: &str) -> Value {
    let rows = values.split(' ').enumerate().map(|(id, v)| {
        format!("{id},{},2026-03-02 00:00:{id:02}\n", if v == "-" { "" } else { v })
    });
    let query = format!(
        "CREATE TABLE t (id INT, v {ty}, ts TIMESTAMP);
         SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES {clauses})"
    );
    json!(run(&query, &format!("id,v,ts\n{}", String::from_iter(rows))))
}

/// The first and last row of each match.
#[track_caller]
fn spans(values: &str, clauses: &str) -> Value {
    measures("INT", values, &format!("FIRST(id) AS a, LAST(id) AS z {clauses}"))
}

#[test]
fn queries_give_the_rows_of_trino() {
    assert_eq!(CASES.lines().count(), 200);
    for line in CASES.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let query = case["rule"].as_str().unwrap();
        let mut rows = run(query, TICKS);
        rows.sort_by_key(|row| Vec::from_iter(row.iter().map(Value::as_i64)));
        assert_eq!(json!(rows), case["rows"], "{query}");
    }
}

#[test]
fn a_condition_that_is_null_does_not_hold() {
    for (condition, ids) in [
        ("v <> 1", json!([[2]])),
        ("NOT (v = 1)", json!([[2]])),
        ("NOT (v = 1 AND id = 0)", json!([[1], [2]])),
        ("v = 1 OR id = 1", json!([[0], [1]])),
        ("v NOT IN (1, NULL)", json!([])),
        ("v IS DISTINCT FROM 1", json!([[1], [2]])),
        ("PREV(v) IS NULL", json!([[0], [2]])),
        ("COALESCE(v, 5) NOT BETWEEN 1 AND 2", json!([[1]])),
    ] {
        let clauses = format!("id AS a PATTERN (A) DEFINE A AS {condition}");
        assert_eq!(measures("INT", "1 - 2", &clauses), ids, "{condition}");
    }
}

#[test]
fn aggregates_pass_over_null_and_are_null_without_rows() {
    let clauses = "COUNT(A.*) AS a, COUNT(A.v) AS b, SUM(A.v) AS c, AVG(A.v) AS d, \
        SUM(B.v) AS e, COUNT(B.v) AS f, LAST(A.v, 1) AS g, FIRST(A.v, 7) AS h \
        PATTERN (A+ B?) DEFINE B AS v > 9";
    assert_eq!(measures("INT", "1 - 2", clauses), json!([[3, 2, 3, 1.5, null, 0, null, null]]));
}

#[test]
fn a_condition_counts_the_row_that_is_tried() {
    assert_eq!(
        spans("2 2 2 2 2", "PATTERN (A+) DEFINE A AS SUM(A.v) <= 4"),
        json!([[0, 1], [2, 3], [4, 4]])
    );
}

#[test]
fn each_skip() {
    for (skip, expected) in [
        ("", json!([[0, 3]])),
        ("AFTER MATCH SKIP PAST LAST ROW", json!([[0, 3]])),
        ("AFTER MATCH SKIP TO NEXT ROW", json!([[0, 3], [1, 4], [2, 5], [3, 6]])),
        ("AFTER MATCH SKIP TO FIRST B", json!([[0, 3], [1, 4], [2, 5], [3, 6]])),
        ("AFTER MATCH SKIP TO LAST B", json!([[0, 3], [2, 5]])),
        ("AFTER MATCH SKIP TO C", json!([[0, 3], [3, 6]])),
        ("AFTER MATCH SKIP TO LAST U", json!([[0, 3], [2, 5]])),
    ] {
        let clauses = format!("{skip} PATTERN (A B{{2}} C) SUBSET U = (A, B) DEFINE A AS v = 1");
        assert_eq!(spans("1 1 1 1 1 1 1", &clauses), expected, "{skip}");
    }
}

#[test]
fn within_leaves_out_its_end() {
    let clauses = "PATTERN (A+ B) WITHIN INTERVAL '3' SECOND DEFINE A AS v = 0, B AS v = 1";
    assert_eq!(spans("0 0 0 1", clauses), json!([[1, 3]]));
}

#[test]
fn a_table_with_a_watermark_has_the_default_skip_and_the_mean_of_flink() {
    let query = "CREATE TABLE t (v INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND);
        SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES AVG(A.v) AS m PATTERN (A{2} B) DEFINE A AS AVG(A.v) < 9)";
    let rows =
        [1, 2, -5, 2].iter().enumerate().map(|(id, v)| format!("{v},2026-03-02 00:00:0{id}\n"));
    assert_eq!(
        json!(run(query, &format!("v,ts\n{}", String::from_iter(rows)))),
        json!([[1], [-1]])
    );
}

#[test]
fn prev_reaches_before_the_match_however_long_ago() {
    let clauses = "PATTERN (A) WITHIN INTERVAL '1' SECOND DEFINE A AS v > PREV(v, 2)";
    assert_eq!(spans("1 5 2 0", clauses), json!([[2, 2]]));
    let clauses = "PREV(FIRST(B.v), 2) AS a PATTERN (A B+) DEFINE A AS v = 5";
    assert_eq!(measures("INT", "1 5 2 0", clauses), json!([[1]]));
}

#[test]
fn decimals_are_exact() {
    let clauses = "SUM(v) AS a PATTERN (A B) DEFINE B AS A.v + B.v = 0.3";
    assert_eq!(measures("DECIMAL(9, 2)", "0.1 0.2", clauses), json!([[0.3]]));
}

#[test]
fn rows_are_sorted_and_a_null_key_is_a_partition() {
    let query = "CREATE TABLE t (k INT, day INT, n INT NOT NULL);
        SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY day, n DESC
            MEASURES A.n AS a, B.n AS b PATTERN (A B) DEFINE A AS true)";
    let table = "k,day,n\n0,2,5\n,1,1\n,1,2\n0,1,6\n";
    assert_eq!(json!(run(query, table)), json!([[null, 2, 1], [0, 6, 5]]));
}

#[test]
fn a_file_with_a_byte_order_mark_and_other_line_ends() {
    let query = "\u{FEFF}create table t (\r\n\tID int\r\n)\r\n;\r\n-- é\rselect * from T \
        match_recognize(order by id measures A.id a pattern(a) define A as Id = 2)\r\n";
    assert_eq!(json!(run(query, "ID\r\n1\r\n2\r\n")), json!([[2]]));
}
