//! A pattern gives the same outputs among many others as it does alone, where no index is asked.

use cep_dynamic::{Output, PatternSet, Record, Timestamp, Value};
use fastrand::Rng;

use crate::load;

const EVENT: &str = "
    enum Level { Low, Mid, High }
    event Ev {
        Plain { id: u32, t: i64, k: u8, n: i32, o: i32?, x: f32, c: char, b: bool, s: str, a: ip, l: Level },
        Other { id: u32, t: i64, k: u8, n: i32, o: i32?, x: f32, c: char, b: bool, s: str, a: ip, l: Level, own: str? },
    }";
const TEXTS: [&str; 14] = [
    "",
    "ab",
    "AB",
    " ab ",
    "abc",
    "cab",
    "xaby",
    "ſk",
    "SK",
    "s\u{212A}",
    "Straße",
    "strasse",
    "éa",
    "日本語",
];
const ADDRESSES: [&str; 5] = ["10.0.0.1", "10.1.0.1", "192.168.0.1", "fe80::1", "::1"];
const FLOATS: [f32; 6] = [-0.0, 0.0, 0.1, 1.5, -2.0, f32::NAN];

fn one<'a, T>(rng: &mut Rng, of: &'a [T]) -> &'a T {
    &of[rng.usize(..of.len())]
}

fn test(rng: &mut Rng) -> String {
    let (n, text) = (rng.i32(-1..6), *one(rng, &TEXTS));
    let order = one(rng, &["==", "==", "!=", "<", "<=", ">", ">="]);
    let subject = one(rng, &["s", "s", "lower(s)", "upper(s)", "trim(s)", "lower(trim(s))"]);
    let wildcard = format!("{}{text}{}", one(rng, &["", "*", "?"]), one(rng, &["", "*", "*y"]));
    match rng.u8(..19) {
        0 => format!("n {order} {n}"),
        1 => format!("{n} {order} n"),
        2 => format!("n > {n} && n <= {}", n + rng.i32(0..3)),
        3 => format!("n in [{n}, 3]"),
        4 => format!("o {} {}", one(rng, &["==", "!="]), one(rng, &["1", "2", "none"])),
        5 => format!("x {order} {}", one(rng, &["0.0", "0.1", "1.5", "-2"])),
        6 => format!("c {order} '{}'", one(rng, &['a', 'b', 'é'])),
        7 => one(rng, &["b", "!b", "b == false"]).to_string(),
        8 => format!("{subject} {order} {text:?}"),
        9 => format!("{subject} in [{text:?}, \"abc\"]"),
        10 => {
            format!("{}({subject}, {text:?})", one(rng, &["contains", "starts_with", "ends_with"]))
        }
        11 => format!("{subject} like {wildcard:?}"),
        12 => format!("{subject} ilike [{wildcard:?}, \"c*\"]"),
        13 => format!(
            "{subject} matches \"{}{text}{}\"",
            one(rng, &["", "^", "(?i)", ".*", "c|"]),
            one(rng, &["", "$", "?y", "+.*"])
        )
        .replace("\"?", "\"a?")
        .replace("\"+", "\"a+")
        .replace("|?", "|a?")
        .replace("|+", "|a+")
        .replace(")?", ")a?")
        .replace(")+", ")a+"),
        14 => format!(
            "a in cidr[\"{}\"]",
            one(rng, &["10.0.0.0/16", "10.0.0.0/8", "fe80::/10", "::/0"])
        ),
        15 => format!("a == \"{}\"", one(rng, &ADDRESSES)),
        16 => format!("l == Level::{}", one(rng, &["Low", "High"])),
        17 => format!("is {}", one(rng, &["Plain", "Other"])),
        _ => format!("is Other && own == {text:?}"),
    }
}

fn condition(rng: &mut Rng) -> String {
    match rng.u8(..6) {
        0 => format!("({}) && ({})", test(rng), test(rng)),
        1 => format!("({}) || ({})", test(rng), test(rng)),
        2 => format!("!({}) && ({})", test(rng), test(rng)),
        _ => test(rng),
    }
}

fn pattern(rng: &mut Rng, name: &str) -> String {
    let [a, b, c] = [(); 3].map(|()| condition(rng));
    let body = match rng.u8(..8) {
        0 => format!("begin p where {a};"),
        1 => format!("begin p{{2}} consecutive where {a};"),
        2 => format!("begin p where {a}; next q where {b};"),
        3 => format!("begin p where {a}; not_followed_by q within 4ms where {b};"),
        4 => format!("skip past_last; begin p+ greedy where {a}; followed_by q? where {b};"),
        5 => format!(
            "window w 6ms where {a} until {b}; mute 3ms; begin p where {c}; having count(w) > 0;"
        ),
        6 => format!("unless {c}; begin p where {a}; followed_by q where {b};"),
        _ => format!("begin p where ({a}) && lag(n) == n;"),
    };
    let lag = one(rng, &["", "", "out_of_order 3ms;"]);
    format!("pattern {name} on Ev {{ key k; time t; within 9ms; {lag} {body} }}")
}

fn record(set: &PatternSet, rng: &mut Rng, id: u32) -> Record {
    let variant = *one(rng, &["Ev::Plain", "Ev::Other"]);
    let time = if rng.u8(..90) == 0 { 1 << 50 } else { i64::from(id) - rng.i64(0..5) };
    let values: [Value<'_>; 12] = [
        id.into(),
        time.into(),
        rng.u8(..2).into(),
        rng.i32(-1..7).into(),
        (*one(rng, &[None, Some(1), Some(2)])).into(),
        (*one(rng, &FLOATS)).into(),
        (*one(rng, &['a', 'b', 'é'])).into(),
        rng.bool().into(),
        (*one(rng, &TEXTS)).into(),
        (*one(rng, &ADDRESSES)).into(),
        (*one(rng, &["Low", "Mid", "High"])).into(),
        rng.bool().then(|| *one(rng, &TEXTS)).into(),
    ];
    let ty = set.event_type(variant).unwrap();
    ty.record(values.into_iter().take(ty.fields().len())).unwrap()
}

fn logger(log: &mut Vec<(String, String)>) -> impl FnMut(&str, Output<'_>) {
    |rule, output| log.push((rule.to_owned(), format!("{output:?}")))
}

#[test]
fn a_pattern_does_among_others_what_it_does_alone() {
    let mut outputs = 0;
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let names = Vec::from_iter((0..12).map(|it| format!("P{it}")));
        let texts = Vec::from_iter(names.iter().map(|name| pattern(&mut rng, name)));
        let starts =
            Vec::from_iter(names.iter().map(|_| if rng.u8(..4) == 0 { rng.u32(..60) } else { 0 }));
        let (mut all, mut each) = (load(EVENT), Vec::from_iter(names.iter().map(|_| load(EVENT))));
        let (mut together, mut alone) = (Vec::new(), Vec::new());
        for id in 0..120 {
            for at in (0..names.len()).filter(|&it| starts[it] == id) {
                all.add(&texts[at]).unwrap_or_else(|error| panic!("{error}"));
                each[at].add(&texts[at]).unwrap();
            }
            let mut record = record(&all, &mut rng, id);
            // A late comer measures leaps from where the others are, which it cannot do alone.
            while starts.contains(&id) && id > 0 && record.get("t") == Some(Value::Int(1 << 50)) {
                record = self::record(&all, &mut rng, id);
            }
            all.push(record.clone(), logger(&mut together)).unwrap();
            each.iter_mut().for_each(|set| set.push(record.clone(), logger(&mut alone)).unwrap());
            match rng.u8(..40) {
                0 => all.restore(&all.snapshot().unwrap()).unwrap(),
                1 => {
                    let time = Timestamp::from_millis(id.into());
                    all.advance_to(time, logger(&mut together));
                    each.iter_mut().for_each(|set| set.advance_to(time, logger(&mut alone)));
                }
                _ => all.__check_invariants(),
            }
        }
        for (name, set) in names.iter().zip(&each) {
            assert_eq!(
                all.stats(name).unwrap(),
                set.stats(name).unwrap(),
                "{name} of seed {seed}: {texts:#?}"
            );
        }
        all.finish(logger(&mut together));
        each.iter_mut().for_each(|set| set.finish(logger(&mut alone)));
        for (name, text) in names.iter().zip(&texts) {
            let [together, alone] = [&together, &alone]
                .map(|log| Vec::from_iter(log.iter().filter(|it| it.0 == *name)));
            assert_eq!(together, alone, "seed {seed}: {text}");
        }
        outputs += together.len();
    }
    assert!(outputs > 3_000, "only {outputs} outputs were compared");
}

/// The keys of these are absent, so each visit is counted.
#[test]
fn an_event_visits_only_the_rules_that_it_concerns() {
    type Condition = fn(u32) -> String;
    let conditions: [Condition; 8] = [
        |it| format!("kind == \"process\" && code == {it}"),
        |it| format!("code >= {it} && code < {}", it + 1),
        |it| format!("name == \"tool{it}.exe\""),
        |it| format!("lower(name) == \"tool{it}.exe\""),
        |it| format!("code > 0 && name ilike \"*L{it}.E*\""),
        |it| format!("name matches r\"^to+l{it}\\.\""),
        |it| format!("source in cidr[\"10.0.{it}.0/24\"]"),
        |it| format!("load > {it}.0 && load < {it}.9"),
    ];
    for condition in conditions {
        let mut set = load(
            "event Ev { user: str?, kind: str, code: u32, name: str, source: ip, load: f64, at: i64 }",
        );
        for it in 100..140 {
            let condition = condition(it);
            set.add(&format!("pattern P{it} on Ev {{ key user; time at; within 1m; begin a{{3}} consecutive where {condition}; }}")).unwrap();
        }
        let values = [
            Value::None,
            "process".into(),
            107.into(),
            "tool107.exe".into(),
            "10.0.107.1".into(),
            107.5.into(),
            0.into(),
        ];
        set.push(set.event_type("Ev").unwrap().record(values).unwrap(), |_, _| {}).unwrap();
        let visited =
            Vec::from_iter(set.patterns().filter(|it| set.stats(it).unwrap().keyless > 0));
        assert_eq!(visited, ["P107"], "{}", condition(107));
    }
}
