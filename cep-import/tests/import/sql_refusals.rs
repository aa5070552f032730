//! What is refused, where, and by which name.

const TABLE: &str = "CREATE TABLE t (k INT, id INT, v INT, d DECIMAL(9, 2), s TEXT, ts TIMESTAMP, m MAP<INT, INT>);\n";

/// Each case stands for the `…` of `form`.
#[track_caller]
fn assert_refused(form: &str, cases: &[(&str, &str)]) {
    let (before, after) = form.split_once('…').unwrap();
    for (part, words) in cases {
        crate::assert_refused("q.sql", &[(&format!("{TABLE}{before}{part}{after}"), words)]);
    }
}

#[test]
fn row_patterns() {
    assert_refused(
        "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY id PATTERN … DEFINE A AS v > 1)",
        &[("§(A*)", "empty matches"), ("§(A | ())", "empty matches")],
    );
    assert_refused(
        "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY id PATTERN (…) DEFINE A AS v > 1)",
        &[
            ("§^A", "anchor"),
            ("A §$", "anchor"),
            ("A §{- B -} C", "exclusion"),
            ("A §(B?)*", "no row"),
            ("A§{3,2}", "least"),
        ],
    );
}

#[test]
fn conditions() {
    assert_refused(
        "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY id PATTERN (A B) DEFINE B AS …)",
        &[
            ("v > §NEXT(v)", "NEXT"),
            ("§CLASSIFIER() = 'A'", "CLASSIFIER"),
            ("§MATCH_NUMBER() > 1", "MATCH_NUMBER"),
            ("v > FINAL §LAST(A.v)", "FINAL"),
            ("§v IN (SELECT 1)", "subquery"),
            ("§SOUNDEX(s) = 'a'", "SOUNDEX"),
            ("§s || 'a' = 'b'", "||"),
            ("§SUM(v) OVER () > 1", "OVER"),
            ("§d / 2 > 1", "decimal"),
            ("§AVG(d) > 1", "AVG of decimals"),
            ("§w > 1", "column"),
            ("§C.v > 1", "variable"),
            ("§v + 1", "expected a condition"),
            ("v = §s", "does not go with"),
        ],
    );
}

#[test]
fn clauses() {
    assert_refused(
        "SELECT * FROM t MATCH_RECOGNIZE (… PATTERN (A B) DEFINE B AS v > 1)",
        &[
            ("ORDER BY id §ALL ROWS PER MATCH", "ALL ROWS"),
            ("ORDER BY §id DESC", "descending"),
            ("ORDER BY §s", "time or an integer"),
            ("ORDER BY id §AFTER MATCH SKIP TO FIRST A", "first row"),
            ("ORDER BY id AFTER MATCH SKIP TO LAST §Z", "variable"),
        ],
    );
}

#[test]
fn what_is_around_the_clause() {
    assert_refused(
        "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY id PATTERN (A) DEFINE A AS v > 1) …",
        &[("§WHERE k = 1", "WHERE"), ("m §JOIN t", "JOIN"), ("§LIMIT 1", "LIMIT")],
    );
    assert_refused(
        "SELECT … (ORDER BY id MEASURES v AS w PATTERN (A) DEFINE A AS v > 1)",
        &[
            ("§DISTINCT w FROM t MATCH_RECOGNIZE", "DISTINCT"),
            ("w §+ 1 FROM t MATCH_RECOGNIZE", "expression"),
            ("§x FROM t MATCH_RECOGNIZE", "neither a measure"),
            ("* FROM §u MATCH_RECOGNIZE", "table"),
        ],
    );
    crate::assert_refused("q.sql", &[("§", "CREATE TABLE"), ("SELECT * FROM §t", "CREATE TABLE")]);
}

#[test]
fn a_column_is_refused_only_if_it_is_read() {
    let query = "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY id PATTERN (A) DEFINE A AS v > 1)";
    crate::imported("q.sql", &format!("CREATE TABLE t (id INT, v INT, w ARRAY<INT>); {query}"));
    for (ty, words) in
        [("§ARRAY<INT>", "this type"), ("§DECIMAL(30, 2)", "15"), ("§AS id + 1", "computed column")]
    {
        let marked = format!("CREATE TABLE t (id INT, v {ty}); {query}");
        crate::assert_refused("q.sql", &[(&marked, words)]);
    }
}

#[test]
fn deep_nesting_is_refused_before_it_overflows_the_stack() {
    let nested = |inner| format!("{}{inner}{}", "(".repeat(20_000), ")".repeat(20_000));
    let chain = format!("v{} > 1", " + v".repeat(50_000));
    for (pattern, condition) in
        [(&nested("A")[..], "v > 1"), ("A", &nested("v > 1")), ("A", &chain)]
    {
        let query = format!(
            "{TABLE}SELECT * FROM t MATCH_RECOGNIZE (ORDER BY id PATTERN ({pattern}) DEFINE A AS {condition})"
        );
        assert!(crate::refusal("q.sql", &query).message.contains("the limit"));
    }
}
