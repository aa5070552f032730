//! The formatter keeps every comment, is stable, and changes no meaning.

use cep_dsl::internal::compile;
use cep_dsl::internal::editor::Document;
use cep_dsl::internal::format::{Setting, format};

pub fn formatted(text: &str) -> Option<String> {
    format(text, Setting::File).ok()
}

/// The tokens and the comments, as the compiler sees them.
fn split(text: &str) -> [Vec<String>; 2] {
    let document = Document::new("p.cep".as_ref(), text);
    [document.tokens(), document.comments()]
        .map(|spans| spans.iter().map(|it| text[it.range()].trim_end().to_owned()).collect())
}

/// All that the compiler makes of a text, without its positions.
fn meaning(text: &str) -> Vec<String> {
    let compiled = compile(text);
    let patterns = compiled.program.iter().flat_map(|program| {
        program.planned().map(|(it, plan)| {
            it.description(&program.schema, plan) + &plan.describe(&program.schema, it)
        })
    });
    patterns.chain(compiled.diagnostics.iter().map(|it| it.message.clone())).collect()
}

/// The same tokens, with other layout and numbered comments between them.
fn scrambled(text: &str, rng: &mut fastrand::Rng) -> String {
    let document = Document::new("p.cep".as_ref(), text);
    let (mut scrambled, mut end, rarity) = (String::new(), 0, [4, 30, 1_000][rng.usize(..3)]);
    for (number, token) in document.tokens().iter().enumerate() {
        let gaps = [" ", "\n", "\t ", "\n\n\n", "\r\n", ""];
        scrambled.push_str(gaps[rng.usize(..gaps.len() - usize::from(token.start > end))]);
        while rng.u32(..rarity) == 0 {
            scrambled += &match rng.u8(..4) {
                0 => format!(" // {number} {{ \"\n"),
                1 => format!("\n// {number}\n\n"),
                2 => format!(" /* {number} */ "),
                _ => format!(" /* {number}\n /* inner */ */\n"),
            };
        }
        scrambled.push_str(&text[token.range()]);
        scrambled.extend(text[token.range()].starts_with("//").then_some('\n'));
        end = token.end;
    }
    scrambled
}

#[track_caller]
fn check(text: &str, setting: Setting) {
    let once = format(text, setting).unwrap();
    assert_eq!(format(&once, setting).as_ref(), Ok(&once), "it is not stable on\n{text}");
    let ([old_tokens, old_comments], [new_tokens, new_comments]) = (split(text), split(&once));
    assert_eq!(old_comments, new_comments, "in\n{once}");
    let [old, new] = [old_tokens, new_tokens].map(|tokens| {
        let is_spare = |at: usize| {
            tokens[at] == ","
                && tokens.get(at + 1).is_some_and(|it| it.starts_with([')', ']', '}', '/', '#']))
        };
        String::from_iter((0..tokens.len()).filter(|&at| !is_spare(at)).map(|at| &tokens[at][..]))
    });
    assert_eq!(old, new);
    assert_eq!(meaning(text), meaning(&once), "in\n{once}");
}

#[test]
fn layout_and_comments_anywhere() {
    let seed = std::env::var("FORMAT_SEED").map_or(1, |it| it.parse().unwrap());
    let (mut rng, texts) = (fastrand::Rng::with_seed(seed), crate::sound_texts());
    let cases = include_str!("../../conformance/random.jsonl").lines().step_by(3);
    let corpus = cases.map(|it| {
        serde_json::from_str::<serde_json::Value>(it).unwrap()["source"]
            .as_str()
            .unwrap()
            .to_owned()
    });
    let mut checked = 0;
    for text in texts.iter().cycle().take(3 * texts.len()).cloned().chain(corpus) {
        // A gap inside a token of the grammar, as in `#[`, may make another text of it.
        let text = Some(scrambled(&text, &mut rng)).filter(|it| formatted(it).is_some());
        if let Some(text) = text {
            check(&text, if rng.bool() { Setting::File } else { Setting::Macro(8) });
            checked += 1;
        }
    }
    assert!(checked > 3 * texts.len(), "only {checked} texts were checked");
}

#[test]
fn the_style() {
    let style = include_str!("style.cep");
    assert_eq!(formatted(style).unwrap(), style);
    assert_eq!(formatted(&style.replace('\n', "\r\n")).unwrap(), style.replace('\n', "\r\n"));
    assert_eq!(
        formatted("event E{n:i64,}pattern P on E{time n;begin a{ 2 , }where-n>1&&!(n in[1,2,]);}")
            .unwrap(),
        "event E { n: i64 }\n\npattern P on E {\n    time n;\n    begin a{2,} where -n > 1 && !(n in [1, 2]);\n}\n"
    );
}

#[test]
fn a_short_pattern_in_a_macro_may_stay_on_its_line() {
    let short = "    pattern P on E { time n; begin a; }\n";
    assert_eq!(format(short, Setting::Macro(4)).unwrap(), short);
}

#[test]
fn a_comment_stays_with_its_operand() {
    let text = "const C = a || // one\n b || // two\n c; // three\n";
    assert_eq!(
        formatted(text).unwrap(),
        "const C = a // one\n    || b // two\n    || c; // three\n"
    );
}

#[test]
fn a_sum_breaks_at_an_operator_rather_than_in_a_call() {
    let text =
        formatted(&format!("const C = {};", ["some_function(argument)"; 9].join(" + "))).unwrap();
    assert!(text.lines().skip(1).all(|it| it.starts_with("    + ")), "{text}");
}

#[test]
fn no_text_is_made_too_long_to_be_read() {
    let deep = format!("const C = {}{}{};", "f(".repeat(20), "a,".repeat(15_000), ")".repeat(20));
    let errors = format(&deep, Setting::File).unwrap_err();
    assert!(errors[0].message.starts_with("formatted, the text would be longer"), "{errors:?}");
}

#[test]
fn texts_without_items() {
    for (text, expected) in [("", ""), (" \n", ""), ("\n\n// Nothing yet.  ", "// Nothing yet.\n")]
    {
        assert_eq!(formatted(text).unwrap(), expected);
    }
}

#[test]
fn a_mistake_of_syntax_is_refused() {
    for text in ["event E { n: i64", "event E { n }} ", "pattern P on E { time n begin a; }"] {
        assert_eq!(formatted(text), None, "{text}");
    }
}
