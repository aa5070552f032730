//! Feeds the compiler patterns that have been mangled at random.

#[path = "../../mistakes/files.rs"]
mod files;
mod promises;

use std::panic;

use fastrand::Rng;

const SEED: u64 = 0x5EED;
const DICTIONARY: &str = include_str!("words.dict");

/// With them, most mangled texts get past the parser.
const VALID: [&str; 6] = [
    r#"enum Status { Good, Bad }
    #[derive(Clone)] pub event Login { user: u64, ip: str?, status: Status, score: f64, at: timestamp("%s") from "t" }
    extern fn local(str, u64?) -> bool = crate::net::local::<u8>;
    /// Doc.
    pub(crate) pattern Takeover on Login {
        param limit: u64 = 3; let bad = status == Status::Bad; key user, status; time at; ties by user;
        out_of_order 5s; within 10m; skip to_last(fails);
        begin fails{3,} consecutive gap 30s where bad && local(ip ?? "", none) until score > 0.5;
        not_next slip where user % 2 in [0, 1];
        followed_by success within 1m where at - last(fails.at) > 1s || count(fails) as f64 > -score;
        emit Alert { user, ip, tries: sum(fails.user) * limit, best: max(fails.score) };
    }"#,
    "event Order = shop::Order { at: i64 = meta.0.time(), Open(Open) { id: u32 }, Close { id: u32, why: char } }
    pattern Paid on Order {
        key id; time at in seconds; within 1h;
        begin open: Open; followed_by close: Close + greedy where why != 'x' && id == open.id;
        not_followed_by again: Open within 5m;
    }",
    "event E { n: i8 } pattern Groups on E {
        processing_time; skip past_last; allow endless_wait;
        begin a ?; next ( begin b * greedy; followed_by_any c {2,3} combinations; not_followed_by d; next i; ) {2} until n < 0;
        followed_by ( begin ( begin e; next f ?; ) + consecutive; next g; ) optional; next h where abs(n) > prev(n);
        emit { n, e: first(e.n), mean: avg(c.n) };
    }",
    "enum S { A, B } event E { Up { at: timestamp, n: u8, s: S? }, Down { at: timestamp } } pattern Choices on E {
        param w: duration = 5s; time at; within w; unless is Up && n == 0;
        begin all_of ( a: Up + gap w where !(n in a.n); any_of ( b within w; ( begin c: Down; not_next d; ); ) {2}; ) consecutive;
        followed_by any_of ( e where seconds(at - last(a.at)) > 1; f: Up where s is A; ) ?;
        having distinct(a.s) > if e is Up { 1 } else if is Down { 2 } else { sum(a.n * 2) };
    }",
    "type Money = a::B: Ord + Add; event E { id: u32, to: u32?, sum: Money, sla: duration, at: i64 } pattern Looking on E {
        param n: u8 = 2; key id / 2; time at; within 1m; skip to_next; mute 5s renewed;
        window w 1m by id where sum > 1 until to == none;
        begin a{n} by id where id in w.id && (lag(id, 2) ?? 0) > count(w);
        followed_by b by to within last(a.sla); having sum(w.sum) > 5;
        emit { all: collect(w.to), second: first(a.id, 1) }; emit on timeout { id };
    }",
    r#"const L = ["a*", "b"]; table t: map<str, i64>; event E { s: str?, l: [str], p: ip, at: timestamp } pattern Texts on E {
        time at; begin a where lower(s) like L || l matches r"^a" || p in cidr["10.0.0.0/8"] || any(l, v => v in t);
        next b where s in a.l && (t[trim(s)] ?? 0) > hour(at, "UTC") && sqrt(len(l) as f64) > 1; emit { l, u: upper(s) };
    }"#,
];

/// Splits into words and single other characters, each with the spaces after it.
fn pieces(text: &str) -> Vec<&str> {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let (mut pieces, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (at, character) in text.char_indices() {
        if at > 0 && !character.is_whitespace() && !(is_in_word(previous) && is_in_word(character))
        {
            pieces.push(&text[start..at]);
            start = at;
        }
        previous = character;
    }
    pieces.push(&text[start..]);
    pieces
}

fn mangled(text: &str, words: &[String], rng: &mut Rng) -> String {
    let mut pieces = pieces(text);
    for _ in 0..rng.usize(1..=2) {
        let [here, there] = [(); 2].map(|()| rng.usize(..pieces.len()));
        let word = &words[rng.usize(..words.len())][..];
        match rng.u8(..7) {
            0 => pieces[here] = "",
            1 => pieces[here] = word,
            2 => pieces.insert(here, word),
            3 => pieces.swap(here, there),
            4 => pieces[here] = pieces[there],
            // A whole clause is dropped or copied.
            choice => {
                let after_end = |from: usize| {
                    let end = pieces[from..].iter().position(|piece| piece.starts_with(';'));
                    end.map_or(pieces.len(), |end| from + end + 1)
                };
                let (start, target) = (after_end(here), after_end(there));
                let clause = start..after_end(start);
                if choice == 5 {
                    pieces.drain(clause);
                } else {
                    pieces.splice(target..target, pieces[clause].to_vec());
                }
            }
        }
    }
    pieces.concat()
}

/// The share of the mangled texts that compiled.
fn feed(texts: &[&str], rounds: u32) -> f64 {
    let words: Vec<_> = DICTIONARY
        .lines()
        .map(|line| {
            format!("{} ", line[1..line.len() - 1].replace("\\\"", "\"").replace("\\\\", "\\"))
        })
        .collect();
    let (mut rng, mut compiled) = (Rng::with_seed(SEED), 0);
    for _ in 0..rounds {
        let text = mangled(texts[rng.usize(..texts.len())], &words, &mut rng);
        match panic::catch_unwind(|| promises::check(&text)) {
            Ok(is_valid) => compiled += u32::from(is_valid),
            Err(_) => panic!("a promise is broken for:\n{text}"),
        }
    }
    f64::from(compiled) / f64::from(rounds)
}

#[test]
fn mangled_valid_patterns() {
    for text in VALID {
        assert!(promises::check(text), "{:?}", cep_dsl::internal::compile(text).diagnostics);
    }
    assert!(feed(&VALID, 3000) > 0.03, "too few texts reach the generator");
}

#[test]
fn mangled_mistakes() {
    let files = files::all("mistakes");
    feed(&Vec::from_iter(files.iter().map(|(_, text)| &text[..])), 300);
}

#[test]
fn every_beginning_of_a_text() {
    let text = VALID[0];
    for (end, _) in text.char_indices() {
        promises::check(&text[..end]);
    }
}
