//! `cep import` for EQL. Each rule is imported, and then run on events as they stand.

use serde_json::{Value, json};

use crate::Folder;

/// Each line has a `rule`, and the `rows` that the `eql` package 1.0.1 gave for it on the events.
const CASES: &str = include_str!("../imports/eql.jsonl");
const EVENTS: &str = include_str!("../imports/events.jsonl");

fn parsed(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The events of a match by their positions, which their times tell.
fn positions(found: &Value, events: &[Value]) -> Vec<usize> {
    let taken = found["stages"].as_object().unwrap().values().flat_map(|it| it.as_array().unwrap());
    let position = |it: &Value| events.iter().position(|own| own["@timestamp"] == it["timestamp"]);
    let mut positions = Vec::from_iter(taken.map(|event| position(event).unwrap()));
    positions.sort();
    positions
}

/// The sorted matches of a rule. `flags` are those of `cep import`.
#[track_caller]
fn run(flags: &str, rule: &str, events: &[Value]) -> Value {
    let lines = String::from_iter(events.iter().map(|event| format!("{event}\n")));
    let folder = Folder::new("").with("rule.eql", rule).with("in.jsonl", lines);
    folder.append("p.cep", folder.cep(&format!("import rule.eql {flags}")).text());
    let found = folder.run("in.jsonl --finish", "").lines();
    let mut rows = Vec::from_iter(found.iter().map(|found| positions(found, events)));
    rows.sort();
    json!(rows)
}

/// The same on events that get times a second apart.
#[track_caller]
fn matches_with(flags: &str, rule: &str, mut events: Value) -> Value {
    let events = events.as_array_mut().unwrap();
    for (second, event) in events.iter_mut().enumerate() {
        event["@timestamp"] = format!("2026-03-02T00:00:{second:02}Z").into();
    }
    run(flags, rule, events)
}

#[track_caller]
fn matches(rule: &str, events: Value) -> Value {
    matches_with("", rule, events)
}

/// The positions of the events that fit a condition.
#[track_caller]
fn fitting(condition: &str, events: &Value) -> Value {
    let rows = matches(&format!("any where {condition}"), events.clone());
    rows.as_array().unwrap().iter().map(|row| row[0].clone()).collect()
}

/// Events of one field `s`.
fn texts(texts: &[&str]) -> Value {
    texts.iter().map(|text| json!({"s": text})).collect()
}

/// An event for each word, which has each of its letters as a category.
fn story(words: &str) -> Value {
    let event = |word: &str| json!({"event": {"category": Vec::from_iter(word.chars())}});
    words.split(' ').map(event).collect()
}

#[test]
fn sequences_give_the_matches_of_the_eql_package() {
    let (cases, events) = (parsed(CASES), parsed(EVENTS));
    assert_eq!(cases.len(), 100);
    for case in cases {
        let rule = case["rule"].as_str().unwrap();
        assert_eq!(run("", rule, &events), case["rows"], "{rule}");
    }
}

#[test]
fn a_test_of_an_absent_field_is_null() {
    let events = json!([{"a": 1, "b": 1}, {"a": 2}, {"a": 1, "b": null}, {"a": [], "b": 2}]);
    for (condition, expected) in [
        ("a != 1", json!([1])),
        ("b not in (1, 3)", json!([3])),
        ("not (a == 1 and b == 1)", json!([1, 3])),
        ("not (a == 1 or b == 3)", json!([])),
        ("not not a > 1.5", json!([1])),
        ("?b == null", json!([1, 2])),
        ("a + b != null", json!([0])),
        ("not 2 / (a - 1) == 1", json!([1])),
        ("not 2.0 / (a - 1) > 5", json!([1])),
        ("not a < null", json!([])),
        (r#"not startsWith(b, "1")"#, json!([3])),
        (r#"not stringContains(b, "1")"#, json!([1, 2, 3])),
        (r#"not cidrMatch(ip, "::/0")"#, json!([0, 1, 2, 3])),
    ] {
        assert_eq!(fitting(condition, &events), expected, "{condition}");
    }
}

#[test]
fn a_field_may_have_one_value_or_several() {
    let events = json!([
        {"p": {"args": ["sh", "-c"]}},
        {"p.args": "-C"},
        {"p": [{"args": "ls"}, {"args": ["-l", 7]}]},
    ]);
    assert_eq!(fitting(r#"p.args == "sh" and p.args : "-C""#, &events), json!([0]));
    assert_eq!(fitting(r#"p.args != "-c""#, &events), json!([1, 2]));
    assert_eq!(
        fitting(r#"p.args == 7 or p.args[1] == "-c" or p.args like "x""#, &events),
        json!([0, 2])
    );
}

#[test]
fn searches_fit_the_whole_text() {
    let events = texts(&["a.b", "A.B", "a*", "xa.b", "a\\b", "^a", "", "é9"]);
    for (condition, expected) in [
        (r#"s like "a?b""#, json!([0, 4])),
        (r#"s : ("A.b", "a\\*")"#, json!([0, 1, 4])),
        (r#"s in~ ("A*", "\u{c9}9")"#, json!([2, 7])),
        (r#"s regex """a\.b|^a""""#, json!([0, 5])),
        (r#"s regex~ """"a."@""""#, json!([0, 1])),
        (r#"s regex "(a[*&]+?)?|#""#, json!([2, 6])),
        (r#"s regex """\W[\d]""""#, json!([7])),
    ] {
        assert_eq!(fitting(condition, &events), expected, "{condition}");
    }
}

#[test]
fn the_functions_on_texts() {
    let events = texts(&["é-Ab-c", "0x1f", "-7", "ab"]);
    for (condition, expected) in [
        ("length(s) == 6", json!([0])),
        (r#"substring(s, -4, -2) == "Ab""#, json!([0])),
        (r#"indexOf~(s, "AB") == 2"#, json!([0])),
        (r#"not indexOf(s, "-", 1) == 0"#, json!([0])),
        (r#"between~(s, "É-", "-") == "Ab""#, json!([0])),
        (r#"between(s, "é", "-", true) == "-Ab""#, json!([0])),
        (r#"between(substring(s, indexOf(s, "x")), "y", "z") == """#, json!([1])),
        ("number(s) > 30", json!([1])),
        ("number(s, 10) / 2 == -3 and number(s, 10) % 2 == -1", json!([2])),
        (r#"concat(s, "/", 1) : "*B/?""#, json!([3])),
        (r#"endsWith(concat("x", s, s), concat("b", s))"#, json!([3])),
        (r#"startsWith(s, "0") == false and string(s) > "b""#, json!([0])),
    ] {
        assert_eq!(fitting(condition, &events), expected, "{condition}");
    }
}

#[test]
fn only_an_optional_key_joins_nulls() {
    let events = json!([{}, {"k": ""}, {"k": null}, {"k": [""]}]);
    let rule = |key| format!("sequence by {key} [any where true] [any where true]");
    assert_eq!(matches(&rule("k"), events.clone()), json!([[1, 3]]));
    assert_eq!(matches(&rule("length(k) + 1"), events.clone()), json!([[1, 3]]));
    assert_eq!(matches(&rule("?k"), events), json!([[0, 2], [1, 3]]));
}

#[test]
fn a_missing_event_is_sought_strictly_between_its_neighbours() {
    let rule = "sequence with maxspan=9s [a where true] with runs=2 ![n where true]
        [b where true] [c where true]";
    assert_eq!(matches(rule, story("a n an bn n c")), json!([[0, 2, 3, 5]]));
    assert_eq!(matches(rule, story("a a n b c")), json!([]));

    // The second event is spared only if the next step takes it under the same key.
    let rule = "sequence with maxspan=9s [any where s == 0] by a ![any where s == 1] by a
        [any where s in (1, 2)] by b [any where s == 3] by a";
    let events =
        |b| json!([{"s": 0, "a": 1}, {"s": 1, "a": 1, "b": b}, {"s": 2, "b": 1}, {"s": 3, "a": 1}]);
    assert_eq!(matches(rule, events(1)), json!([[0, 1, 3]]));
    assert_eq!(matches(rule, events(2)), json!([]));
}

#[test]
fn a_missing_event_at_an_end_is_sought_as_far_as_maxspan_reaches() {
    let rule =
        |steps: &str| format!("sequence with maxspan=3s {}", steps.replace(']', " where true]"));
    assert_eq!(matches(&rule("[a] ![n]"), story("a a a x n")), json!([[0]]));
    assert_eq!(matches(&rule("![n] [a] [b]"), story("n a x b an n b")), json!([[4, 6]]));
    assert_eq!(matches(&rule("![n] [a] ![m]"), story("n a x m x n a x x m")), json!([[6]]));
}

#[test]
fn a_sample_has_different_events_and_comes_once_for_a_key() {
    let rule = "sample [a where true] [b where true]";
    assert_eq!(matches(rule, story("ab x")), json!([]));
    assert_eq!(matches(rule, story("ab a b a")), json!([[0, 1]]));
}

#[test]
fn a_sample_of_events_gives_the_types_that_the_rule_leaves_open() {
    let events = json!([{"v": 1.5, "w": 10, "code": "x"}, {"v": 3, "w": 2, "code": "7"}]);
    let fitting = |condition| {
        matches_with("--sample in.jsonl", &format!("any where {condition}"), events.clone())
    };
    assert_eq!(fitting("v / 2 == 1.5"), json!([[1]]));
    assert_eq!(fitting("v < w"), json!([[0]]));
    assert_eq!(fitting("code == 7"), json!([[1]]));

    let folder = Folder::new("").with("r.eql", "sample by k [a where true] [b where true]");
    folder.piped("import r.eql --sample -", r#"{"k":[1]}"#).prints("k: i64?");
    folder.piped("import r.eql --sample -", r#"{"k":[1,2]}"#).fails("which has several values");
}

#[test]
fn a_rule_file_can_name_the_fields_of_time_category_and_order() {
    let rule = "[rule]\ntype = 'eql'\nquery = 'sequence [a where true] [b where true]'
        timestamp_field = 'at'\nevent_category_override = 'kind'\ntiebreaker_field = 'serial'";
    let folder = Folder::new("").with("rule.toml", rule);
    folder.append("p.cep", folder.cep("import rule.toml").text());
    let events = "at,kind,serial\n2026-03-02,b,2\n2026-03-02,a,1";
    assert_eq!(folder.run("", events).each("/stages/b/0/serial"), json!([2]));
}

#[test]
fn a_rule_is_read_in_any_encoding_and_refused_at_its_place() {
    let rule = "\u{FEFF}any where\r\n  s == \"é\" | head 1\r\n";
    let wide = Vec::from_iter(rule.encode_utf16().flat_map(u16::to_le_bytes));
    let folder = Folder::new("").with("a.eql", rule).with("b.EQL", wide).with("c.eql", [0xFF, 0]);
    folder.cep("import a.eql").fails("the pipe `head`").tells("a.eql:2:12");
    folder.cep("import b.EQL").fails("b.EQL:2:12").tells("2 |   s == \"é\" | head 1\n");
    folder.cep("import c.eql").fails("cannot read c.eql: it is not text");
    folder.cep("import p.cep").fails("does not tell the rule's language");
}
