//! What is refused, where, and by which name.

use cep_import::{MOST_BYTES, Sample, import};

use crate::{assert_refused, refusal};

#[test]
fn bad_syntax() {
    assert_refused(
        "rule.eql",
        &[
            ("§", "found the end of the query"),
            ("process§.name : x", "expected `where`"),
            ("a where b §= 1", "compare with `==`"),
            ("a where b == §'x'", "double quotes"),
            ("a where b == §\"x\n\"", "close the text"),
            ("a where b §AND c", "write `and`"),
            ("a where b §/* c", "close the comment"),
            ("a where 1 < b §< 3", "found `<`"),
            ("sequence [a where b\n§[a where c]", "`]`"),
            ("a where b == \"é§\\d\"", "not an escape"),
            ("a where b == \"§\\u{d800}\"", "not an escape"),
            ("a where b == §99999999999999999999", "too large"),
            ("a where §b in ()", "the list is empty"),
            ("sequence with maxspan=§1.5s [a where b] [a where c]", "whole number and a unit"),
            ("sequence with maxspan=§5 [a where b] [a where c]", "whole number and a unit"),
            ("sequence [a where b] with runs=§101", "from 1 to 100"),
        ],
    );
}

#[test]
fn what_elasticsearch_lacks_or_a_pattern_cannot_do() {
    assert_refused(
        "rule.eql",
        &[
            ("a where b\n§| unique b | head 2", "the pipe `unique`"),
            ("§join [a where b] [a where c]", "`join`"),
            ("a where §child of [a where b]", "`child of`"),
            ("a where not §descendant  of [a where b]", "`descendant of`"),
            ("a where §event of [a where b]", "`event of`"),
            ("sequence [a where b] §fork [a where c]", "`fork`"),
            ("sequence [a where b] §as p [a where c]", "`as`"),
            ("a where §arraySearch(b, c, c > 1)", "`arraySearch`"),
            ("a where §match(b, \"x\")", "`match`"),
            ("a where §startWith(b, \"x\")", "did you mean `startsWith`?"),
            ("a where §length(b, 1) > 1", "give it 1"),
            ("a where §@timestamp > \"2026\"", "the time `@timestamp`"),
            ("a where §(b > 1) == (c > 1)", "a condition that is used as a value"),
            ("a where §b in (c, 1)", "a list of literals"),
            ("a where b : (§c)", "a text in quotes"),
            ("a where §b < c", "--sample"),
            ("a where §b < true", "no order"),
            ("a where length(b) == §\"1\"", "expected a number, found a text"),
            ("a where §number(b) / 2 > 1", "each event decides"),
            ("a where §number(b) == 9007199254740993", "not exact"),
            ("a where number(b, §c) > 1", "not a base"),
            ("a where between(b, \"x\", \"y\", §c) == \"\"", "greedy"),
            ("a where string(§b + 1) == \"2\"", "`string`"),
            ("a where §concat(b, c) regex \"x\"", "`concat`"),
            ("a where cidrMatch(b, §\"10.0.0.0/33\")", "not a network"),
            ("a where b regex §\"a~b\"", "complement"),
            ("a where b regex (\"a\", §\"a&b\")", "intersection"),
            ("a where b regex §\"<1-5>\"", "interval"),
            ("a where b regex §\"(?i)a\"", "repeats nothing"),
            ("a where b regex §\"[a\"", "not closed"),
            ("a where b regex §\"\\\\bx\"", "no class `\\b`"),
        ],
    );
}

#[test]
fn sequences_without_a_form() {
    let timed = "sequence with maxspan=1s";
    assert_refused(
        "rule.eql",
        &[
            ("§sequence [a where b]", "two events"),
            ("§sample by k [a where b]", "two events"),
            ("sample by k with §maxspan=1s [a where b] [a where c]", "cannot have `maxspan`"),
            ("sample [a where b] §![a where c]", "cannot have a missing event"),
            ("sequence [a where b] §![a where c]", "needs `maxspan`"),
            (&format!("§{timed} ![a where b] ![a where c]"), "all events"),
            (
                &format!("{timed} [a where b] with runs=2 ![a where c] until §[a where d]"),
                "`until`",
            ),
            (&format!("{timed} [a where b] [a where c] until §![a where d]"), "`until`"),
            ("sequence [a where b] by k §[a where c]", "has 0 keys, but the first has 1"),
            ("sequence by §process.args [a where b] [a where c]", "several values"),
        ],
    );
}

#[test]
fn a_rule_file_is_refused_at_the_place_in_it() {
    assert_refused(
        "rule.toml",
        &[
            ("[rule]\nname = §\n", "not TOML"),
            ("§[hunt]\nquery = 'a where b'", "no `[rule]`"),
            ("§[rule]\ntype = 'eql'", "no `query`"),
            ("[rule]\nquery = §1", "not a text"),
            ("[rule]\ntype = 'query'\nlanguage = §'kuery'", "KQL"),
            ("[rule]\ntype = §'machine_learning'", "`machine_learning`"),
            ("[rule]\nquery = 'a where b'\n[[rule.§filters]]\nx = 1", "`filters`"),
            ("[rule]\nquery = 'a where b'\n[rule.§alert_suppression]", "`mute`"),
            ("[rule]\nquery = '''\na where\n  b == \"é\\\\\" §| tail 1\n'''", "pipe"),
            ("[rule]\nquery = \"a where b == \\\"\\u00e9\\\"\\n§| tail 1\"", "pipe"),
            ("[rule]\nquery = \"\"\"\na where \\\n\n   §f(b)\"\"\"", "unknown function"),
            ("[rule]\nquery = 'a where §'", "the end of the query"),
        ],
    );
}

#[test]
fn a_rule_past_a_limit_is_refused_without_a_crash() {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "b" + &close.repeat(depth);
    let fields = |count| Vec::from_iter((0..count).map(|number| format!("f{number}")));
    for (rule, words) in [
        (format!("a where {}", nested("(", ")", 50_000)), "brackets are nested deeper"),
        (format!("a where {}", nested("not ", "", 50_000)), "operators are nested deeper"),
        (format!("a where {} > 1", nested("", " + 1", 50_000)), "operators are nested deeper"),
        (format!("a where {} == \"\"", nested("between(", ", \"x\", \"y\")", 30)), "longer than"),
        (format!("a where concat(b, c, d, e) : \"{}\"", "?".repeat(99)), "too many tests"),
        (format!("a where {}", fields(2_000).join(" or ")), "more fields than the limit"),
        (format!("a where b regex \"{}\"", nested("(", ")", 5_000)), "would not compile"),
        (format!("sequence {}", "[a where b]".repeat(300)), "limit of 256"),
        (format!("sequence by {} [a where b] [a where c]", fields(13).join(",")), "limit of 12"),
        (" ".repeat(MOST_BYTES + 1), "longer than the limit"),
    ] {
        let message = refusal("rule.eql", &rule).message;
        assert!(message.contains(words), "{words}: {message}");
    }
    let deepest = format!("a where {}", nested("not (c or ", ")", 30));
    assert!(import("rule.eql", &deepest, &Sample::default()).is_ok());
}
