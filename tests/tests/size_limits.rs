//! At each limit a text compiles. Past it, by a little or by a lot, comes one clear error.
//!
//! Everything runs on a small stack, so unbounded recursion fails here.

use std::thread;

use cep_dsl::internal::{compile, generate_from_text, render};

const STACK_BYTES: usize = 2 << 20;
const TEXT_BYTES: usize = 1 << 20;

/// The messages of the errors, after code has been generated or the errors rendered.
fn errors(text: String) -> Vec<String> {
    let work = move || {
        let compiled = compile(&text);
        if let Some(program) = &compiled.program {
            assert!(!generate_from_text(program, &text).is_empty());
        }
        let errors: Vec<_> =
            compiled.diagnostics.into_iter().filter(|it| it.warning.is_none()).collect();
        if let Some(first) = errors.first() {
            assert!(render(first, "large.cep", &text).contains(&first.message));
        }
        errors.into_iter().map(|it| it.message).collect()
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap()
}

#[track_caller]
fn assert_compiles(text: String) {
    assert_eq!(errors(text), [""; 0]);
}

#[track_caller]
fn assert_refused(text: String, words: &str) {
    let errors = errors(text);
    assert!(matches!(&errors[..], [only] if only.contains(words)), "{errors:?}");
}

/// `text` makes a text of a size. `largest` compiles, and what is larger is refused with `words`.
#[track_caller]
fn assert_limit(largest: usize, words: &str, text: impl Fn(usize) -> String) {
    assert_compiles(text(largest));
    assert_refused(text(largest + 1), words);
    assert_refused(text(largest + 3000), "the limit of");
}

fn pattern(body: &str) -> String {
    format!("event E {{ n: i64, m: i64?, ok: bool }}\npattern P on E {{ time n;\n{body}\n}}")
}

fn condition(condition: &str) -> String {
    pattern(&format!("begin a where {condition};"))
}

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn nested(depth: usize, opening: &str, inner: &str, closing: &str) -> String {
    [&opening.repeat(depth), inner, &closing.repeat(depth)].concat()
}

#[test]
fn length_of_text() {
    let padded = |bytes: usize| {
        let text = pattern("begin a;");
        format!("{text}{}", "\n".repeat(bytes - text.len()))
    };
    assert_compiles(padded(TEXT_BYTES));
    assert_refused(padded(TEXT_BYTES + 1), "longer than the limit of 1048576 bytes");
}

#[test]
fn stages_and_groups() {
    assert_limit(256, "more stages than the limit of 256", |count| {
        pattern(&format!("begin a; {}", each(count - 1, |i| format!("next s{i} where n > {i};\n"))))
    });
    assert_limit(256, "more groups than the limit of 256", |count| {
        let pairs = each(count / 2, |i| format!("next (begin (begin s{i};););\n"));
        pattern(&format!("begin {}; {pairs}", if count % 2 == 0 { "a" } else { "(begin a;)" }))
    });
}

#[test]
fn counts() {
    for form in ["a{N}", "a{N,}", "a{1,N}", "(begin (begin a{N}; next b;){65535}; next c;){65535}"]
    {
        let text = |count: &str| pattern(&format!("begin {};", form.replace('N', count)));
        assert_compiles(text("65535"));
        assert_refused(text("65536"), "above the limit of 65535");
        assert_refused(text(&"9".repeat(100)), "too large");
    }
}

#[test]
fn nested_groups() {
    assert_limit(16, "groups are nested deeper than the limit of 16", |depth| {
        pattern(&nested(depth, "begin (", "begin a;", "){2};"))
    });
    // As deep as brackets go, and with the deepest expression that is left.
    let deepest = format!("begin a where {}ok;", "!".repeat(99));
    assert_refused(pattern(&nested(63, "begin (", &deepest, ");")), "groups are nested deeper");
}

#[test]
fn members_of_choices() {
    let choice = |word: &str, count| {
        pattern(&format!("begin {word} ({})+;", each(count, |i| format!("m{i} where n == {i};\n"))))
    };
    assert_limit(64, "more members than the limit of 64", |count| choice("all_of", count));
    assert_limit(256, "more stages than the limit of 256", |count| choice("any_of", count));
}

#[test]
fn nested_members() {
    let text = |depth| {
        pattern(&format!(
            "begin {}a;{}",
            "all_of (".repeat(depth),
            each(depth, |i| format!("m{i}; ){{2}};"))
        ))
    };
    assert_compiles(text(12));
    assert_refused(text(13), "counts and `all_of`s are nested deeper than the limit of 24");
}

#[test]
fn chains_of_if() {
    let words = "nested deeper than the limit of 100";
    assert_limit(99, words, |count| {
        condition(&format!("{}{{ ok }}", "if ok { ok } else ".repeat(count)))
    });
    assert_refused(
        condition(&nested(5_000, "if ", "ok", " { ok } else { ok }")),
        "expected a value",
    );
    assert_compiles(condition(&nested(63, "if ok { ", "ok", " } else { ok }")));
}

#[test]
fn nested_brackets() {
    // The pattern's own braces are one level.
    let words = "brackets are nested deeper than the limit of 64";
    assert_limit(63, words, |depth| condition(&nested(depth, "(", "ok", ")")));
    assert_limit(63, words, |depth| condition(&format!("{} > 0", nested(depth, "abs(", "n", ")"))));
    assert_limit(63, words, |depth| condition(&nested(depth, "ok in [", "true", "]")));
    assert_limit(63, words, |depth| format!("#[a{}] event E {{}}", nested(depth, "(", "", ")")));
}

#[test]
fn nested_comments_have_no_limit() {
    assert_compiles(nested(20_000, "/* ", "", " */"));
}

#[test]
fn paths() {
    let words = "path is longer than the limit of 48 tokens";
    let event = |path: String| format!("event E = {path} {{ n: i64 }}");
    assert_limit(15, words, |depth| event(nested(depth, "A<", "B", " >")));
    assert_limit(44, words, |depth| event(format!("A<{}B>", "& ".repeat(depth))));
}

#[test]
fn chains_of_operators() {
    let words = "nested deeper than the limit of 100";
    assert_limit(99, words, |length| condition(&format!("{}ok", "!".repeat(length))));
    assert_limit(98, words, |length| condition(&format!("{}n > 0", "-".repeat(length))));
    assert_limit(98, words, |length| condition(&format!("n{} > 0", " + n".repeat(length))));
    assert_limit(98, words, |length| condition(&format!("n{} > 0", " * n".repeat(length))));
    assert_limit(98, words, |length| condition(&format!("n{} > 0", " as i64".repeat(length))));
    assert_limit(98, words, |length| condition(&format!("{}0 > 0", "m ?? ".repeat(length))));
}

#[test]
fn size_of_expressions() {
    let words = "larger than the limit of 50000";
    for operator in [" && ok", " || ok"] {
        let chain = |terms: usize| condition(&format!("ok{}", operator.repeat(terms - 1)));
        assert_compiles(chain(49_999));
        assert_refused(chain(50_000), words);
    }
    let list = |length| condition(&format!("n in [{}]", each(length, |i| format!("{i},"))));
    assert_compiles(list(10_000));
    assert_refused(list(50_000), words);
}

#[test]
fn chains_of_lets() {
    let chain = |length: usize, step: &str| {
        let lets = each(length, |i| {
            format!("let v{} = {};\n", i + 1, step.replace('V', &format!("v{i}")))
        });
        pattern(&format!("let v0 = n; {lets} begin a where v{length} > 0;"))
    };
    assert_compiles(chain(13, "V + V"));
    assert_refused(chain(14, "V + V"), "larger than the limit of 50000");
    assert_refused(chain(40, "V + V"), "larger than the limit of 50000");
    assert_refused(chain(1000, "V + V"), "nested deeper than the limit of 100");
    assert_compiles(chain(90, "V"));
    assert_refused(chain(1000, "V"), "nested deeper than the limit of 100");
}

#[test]
fn members() {
    let limit = |what: &str, whole: &str, part: &str| {
        assert_limit(1024, &format!("more {what} here than the limit of 1024"), |count| {
            whole.replace('@', &each(count, |i| part.replace('@', &i.to_string())))
        });
    };
    limit("fields", "event E { @ }", "f@: u8,\n");
    limit("variants", "event E { @ }", "V@,\n");
    limit("variants", "enum E { @ }", "V@,\n");
    limit("fields", &pattern("begin a; emit { @ };"), "f@: n,\n");
    limit("parameters and `let`s", &pattern("@ begin a;"), "param p@: u8 = 1;\n");
    limit("parameters and `let`s", &pattern("@ begin a;"), "let v@ = 1;\n");
    limit("events", "@", "event E@ {}\n");
    limit("enums", "@", "enum E@ { A }\n");
    limit("functions", "@", "extern fn f@() -> u8 = f;\n");
    limit("patterns", "event E { n: i64 } @", "pattern P@ on E { time n; begin a; }\n");
}

#[test]
fn fields_of_a_key() {
    assert_limit(12, "key has more fields than the limit of 12", |count| {
        let (fields, key) =
            (each(13, |i| format!("f{i}: u8,")), each(count - 1, |i| format!(", f{}", i + 1)));
        format!(
            "event E {{ {fields} }} pattern P on E {{ key f0{key}; processing_time; begin a; }}"
        )
    });
}

#[test]
fn errors_stop_at_a_hundred() {
    for text in
        [pattern(&"begin a wher ok;\n".repeat(200)), "€ ".repeat(20_000), "x;".repeat(20_000)]
    {
        assert_eq!(errors(text).len(), 100);
    }
}

#[test]
fn windows_and_routes() {
    assert_limit(32, "the limit of 32", |count| {
        pattern(&(each(count, |it| format!("window w{it} 1s;")) + "begin a;"))
    });
    let routes = |count: usize| {
        pattern(
            &("begin a by n;".to_owned()
                + &each(count - 1, |it| format!("next s{it} by n + {it};"))),
        )
    };
    assert_compiles(routes(32));
    assert_refused(routes(33), "the limit of 32");
}

#[test]
fn size_of_a_regular_expression() {
    let repeated = |count| condition(&format!("\"a\" matches \"(a{{1000}}){{{count}}}\""));
    assert_compiles(repeated(100));
    assert_refused(repeated(1_000), "the limit of");
}
