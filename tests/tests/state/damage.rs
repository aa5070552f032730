//! What is not a sound snapshot of the pattern is refused, and changes nothing.

use allocation_counter::measure;
use cep_runtime::snapshot::{Error, merge, split};
use cep_runtime::{Matcher, Pattern, cep};
use fastrand::Rng;

use crate::{Ev, Funnel, Quiet, event, for_each_pattern, stream};

fn busy<P: Pattern<Event = Ev>>(rng: &mut Rng) -> Matcher<P> {
    let mut matcher = Matcher::new();
    stream(rng).into_iter().take(40).for_each(|event| matcher.push(event, |_| {}));
    matcher
}

pub fn reseal(bytes: &mut [u8]) {
    let (content, checksum) = bytes.split_at_mut(bytes.len() - 4);
    checksum.copy_from_slice(&crc32fast::hash(content).to_le_bytes());
}

/// With another fingerprint, as after an edit of `emit`, so that each run is tried again.
fn as_edited(snapshot: &[u8]) -> Vec<u8> {
    let mut bytes = snapshot.to_vec();
    bytes[12] ^= 1;
    reseal(&mut bytes);
    bytes
}

for_each_pattern!(trying_runs_again_under_the_same_rules_changes_no_output, try_again, 6);

fn try_again<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    let (mut unbroken, mut carried) = (Matcher::<P>::new(), Matcher::<P>::new());
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    for event in stream(rng) {
        if rng.u8(..8) == 0 {
            carried.restore(&as_edited(&carried.snapshot().unwrap())).unwrap();
            carried.__check_invariants();
        }
        unbroken.push(event.clone(), |output| expected.push(crate::show(output)));
        carried.push(event, |output| found.push(crate::show(output)));
    }
    assert_eq!((found, carried.stats()), (expected, unbroken.stats()));
}

#[test]
fn every_cut_and_every_flipped_bit_is_noticed() {
    let mut matcher = busy::<Quiet>(&mut Rng::with_seed(0));
    let sound = matcher.snapshot().unwrap();
    for at in 0..sound.len() {
        assert_eq!(matcher.restore(&sound[..at]), Err(Error::Cut));
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(matches!(
            matcher.restore(&flipped),
            Err(Error::Damaged | Error::Cut | Error::NotASnapshot)
        ));
    }
    assert_eq!(matcher.restore(&[&sound[..], &[0]].concat()), Err(Error::Damaged));
    assert_eq!(matcher.restore(b"user,ok\n"), Err(Error::NotASnapshot));
    assert_eq!(matcher.snapshot().unwrap(), sound);
}

#[test]
fn a_newer_version_is_named() {
    let mut bytes = Matcher::<Funnel>::new().snapshot().unwrap();
    bytes[8] = 3;
    reseal(&mut bytes);
    let error = Matcher::<Funnel>::new().restore(&bytes).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the snapshot is in version 3 of the format, and this release reads up to version 2"
    );
}

for_each_pattern!(damage_under_a_right_checksum_causes_no_panic_or_huge_allocation, mangle, 3);

fn mangle<P: Pattern<Event = Ev>>(rng: &mut Rng) {
    let mut matcher = busy::<P>(rng);
    let sound = matcher.snapshot().unwrap();
    for round in 0..250 {
        let mut bytes = if round % 2 == 0 { sound.clone() } else { as_edited(&sound) };
        let at = rng.usize(28..bytes.len() - 4);
        // Small numbers, `null`, and the heads of a huge list, text and number.
        bytes[at] = [rng.u8(..6), rng.u8(..6), rng.u8(..), 0xF6, 0x9B, 0x7B, 0x1A][rng.usize(..7)];
        reseal(&mut bytes);
        let memory = measure(|| {
            if let Ok(parts) = split::<P>(&bytes, 2, |_| 1) {
                merge::<P>(parts).ok();
            }
            if matcher.restore(&bytes).is_ok() {
                ('a'..='d').for_each(|kind| matcher.push(event(0, 1, kind, 5), |_| {}));
                matcher.finish(|output| drop(crate::show(output)));
                matcher.restore(&sound).unwrap();
            }
        });
        assert!(memory.bytes_max < 4 << 20);
        assert_eq!(matcher.snapshot().unwrap(), sound);
    }
}

mod plain {
    super::cep! {
        event Ev = crate::Ev { kind: char, v: i32, t: i64 }
        pub(crate) pattern P on Ev {
            time t;
            within 90s;
            param k: char = 'a';
            begin a{0,3} where kind == k;
            next b where v > sum(a.v);
        }
    }
}

mod restyled {
    super::cep! {
        /// Comments, names of types, layout and spelling differ.
        event Other = crate::Ev { kind: char, v: i32, t: i64 }
        pub(crate) pattern Q on Other {
            param k: char = '\x61';
            let total = sum(a.v);
            within 1m30s;
            skip none;
            time t in millis;

            begin a{1,3} optional where (kind == k);
            next b where v > total;
        }
    }
}

#[test]
fn only_the_meaning_of_a_pattern_counts() {
    let snapshot = Matcher::<plain::P>::new().snapshot().unwrap();
    assert_eq!(Matcher::<restyled::Q>::new().restore(&snapshot), Ok(()));
    assert!(matches!(Matcher::<Funnel>::new().restore(&snapshot), Err(Error::Edited { .. })));
}

#[test]
fn every_change_of_meaning_changes_the_fingerprint() {
    const TEXT: &str = "event Ev { k: u8, v: i32, w: i32, t: i64 } pattern P on Ev { key k; time t; ties by v; out_of_order 1s; \
        within 9s; skip to_first(b); param p: i32 = 1; begin a where v > p; followed_by b{2,3} gap 2s where v > avg(a.v) as i32 until w == 0; \
        next c? within 3s where (v + w) * 2 > last(b.w) || v == 0 && w == 1; emit { e: v }; }";
    let changes = [
        ("key k", "key k, w"),
        ("time t", "time t in seconds"),
        ("by v", "by w"),
        ("order 1s", "order 2s"),
        ("9s", "8s"),
        ("to_first", "to_last"),
        ("= 1; begin", "= 2; begin"),
        ("v > p", "v >= p"),
        ("followed_by", "followed_by_any"),
        ("{2,3}", "{2,4}"),
        ("{2,3}", "{1,3}"),
        ("{2,3}", "{2,3} greedy"),
        ("{2,3}", "{2,3} consecutive"),
        ("gap 2s", "gap 3s"),
        ("gap 2s", "starts_within 2s"),
        ("avg(a.v) as i32", "(sum(a.v) / count(a) ?? 0)"),
        ("as i32", "as i8"),
        ("w == 0", "w != 0"),
        ("c?", "c"),
        ("c?", "d?"),
        ("within 3s", "within 4s"),
        ("(v + w) * 2", "v + w * 2"),
        ("last(b.w)", "first(b.w)"),
        ("|| v == 0 &&", "&& v == 0 ||"),
        ("e: v", "e: w"),
        ("w: i32", "w: i16"),
    ];
    each_has_its_own_fingerprint(TEXT, &changes);
}

#[test]
fn so_does_a_change_of_windows_keys_or_searches() {
    const TEXT: &str = "table one: set<str>; table other: set<str>; event Ev { k: u8, j: u8, s: str, d: duration, l: [u8], t: i64 } \
        pattern P on Ev { param n: u8 = 2; key lower(s); time t; within 9s; window w 1m by k where j > 0 until j == 0; mute 1s; \
        begin a{n} by k where s like 'a*' && s in one && s in cidr['10.0.0.0/8'] && any(l, e => e > 1) && hour(t, 'Asia/Tokyo') > 1; \
        followed_by b by j within last(a.d) where sum(w.j) > 1 && lag(k) == last(a.k, 1); emit on timeout { e: k }; }";
    let changes = [
        ("lower", "upper"),
        ("1m", "2m"),
        ("1m by k", "1m by j"),
        ("j > 0", "j > 1"),
        ("j == 0", "j == 1"),
        ("mute 1s", "mute 2s"),
        ("mute 1s", "mute 1s renewed"),
        ("{n}", "{2}"),
        ("{n}", "{n,}"),
        ("like", "ilike"),
        ("a*", "b*"),
        ("in one", "in other"),
        ("/8", "/9"),
        ("any", "all"),
        ("e > 1", "e > 2"),
        ("Tokyo", "Seoul"),
        ("b by j", "b by k"),
        ("last(a.d)", "first(a.d)"),
        ("sum(w.j)", "sum(w.k)"),
        ("sum(w.j)", "sum(a.j)"),
        ("lag(k)", "lag(k, 2)"),
        ("a.k, 1", "a.k, 2"),
        ("e: k", "e: j"),
        ("on timeout", ""),
        ("[u8]", "[u16]"),
    ];
    each_has_its_own_fingerprint(&TEXT.replace('\'', "\""), &changes);
}

#[test]
fn so_does_a_change_of_choices_or_subsets() {
    const TEXT: &str = "event Ev { v: i32, n: i32?, t: i64 } pattern P on Ev { time t; ties by v, n desc; choose preferred; \
        until v == 0; subset s = a, b; begin a+ consecutive; next b; next c where count(s.n) > 1 && n? != 1; }";
    let changes = [
        ("v, n desc", "v"),
        (" desc", ""),
        ("preferred", "newest"),
        ("choose preferred;", "skip to_next;"),
        ("until", "unless"),
        ("v == 0", "v == 1"),
        ("a, b;", "a;"),
        ("consecutive", "consecutive reluctant"),
        ("s.n", "s"),
        ("s.n", "run.n"),
        ("n? !=", "n !="),
    ];
    each_has_its_own_fingerprint(TEXT, &changes);
}

fn each_has_its_own_fingerprint(text: &str, changes: &[(&str, &str)]) {
    let fingerprint = |text: &str| {
        let program = cep_dsl::internal::compile(text).program.unwrap_or_else(|| panic!("{text}"));
        program.patterns[0].fingerprint(&program.schema)
    };
    let mut seen = std::collections::HashSet::from([fingerprint(text)]);
    for (old, new) in changes {
        assert!(seen.insert(fingerprint(&text.replace(old, new))), "`{old}` as `{new}`");
    }
}

#[test]
fn the_normal_form_of_conditions_is_fixed() {
    let normal = |condition: &str| {
        let text = format!(
            "event E {{ v: i8, s: str, c: char, x: f64 }} pattern P on E {{ time v; begin a where {condition}; }}"
        );
        let program = cep_dsl::internal::compile(&text).program.unwrap();
        let form = program.patterns[0].normal_form(&program.schema);
        form.split_once(" where ").unwrap().1.trim_end_matches(';').to_owned()
    };
    let cases = [
        ("!v in [1]", "!v in [1]"),
        ("!(v in [1])", "!(v in [1])"),
        ("v > 0 && (v > 1 && (v > 2 || v > 3))", "(v > 0) && (v > 1) && ((v > 2) || (v > 3))"),
        (r#"s == "é\u{301}\"'\\\n\0""#, "s == \"é\u{301}\\\"'\\\\\\n\\u{0}\""),
        (r"c in ['\'', 'é']", r"c in ['\'', 'é']"),
        ("x in [0.0, 2.0, 0.25, 1e300, -0.000_000_1]", "x in [0.0, 2.0, 0.25, 1e300, -1e-7]"),
    ];
    for (written, expected) in cases {
        assert_eq!(normal(written), expected);
    }
}
