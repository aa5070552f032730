//! Records and runs use their storage again.

use allocation_counter::measure;
use cep_dynamic::{Output, PatternSet, Timestamp, Value};

#[test]
fn a_warm_record_and_its_push_allocate_nothing() {
    let mut set = PatternSet::new();
    let text = "
        enum Kind { A, B, C }
        event Ev { user: str, page: str?, kind: Kind, size: u64, v: f32, t: i64 }
        pattern Small on Ev { key user; time t; within 50ms; begin a{3} where kind is A; }
        pattern ManyTotals on Ev {
            key user; time t; out_of_order 5ms; within 60ms; skip past_last;
            begin a{1,4} where kind is B;
            followed_by b where kind is C && size < sum(a.size) + max(a.size) + first(a.t) + last(a.t);
            having (min(a.page) ?? last(a.page) ?? first(a.page)) != none && avg(a.v) > 0.0;
            emit { pages: distinct(a.page) };
        }";
    set.add(text).unwrap();
    let ty = set.event_type("Ev").unwrap();
    let mut round = |number: i64| {
        let mut rng = fastrand::Rng::with_seed(1);
        for t in (number * 2_000..).take(1_000) {
            let user = ["ann@example.com", "bob@example.com"][rng.usize(..2)];
            let page = ["/a page whose name is long/one", "/a page whose name is long/two"];
            let (page, kind) = (page[rng.usize(..2)], ["A", "B", "C"][rng.usize(..3)]);
            let values = [user.into(), page.into(), kind.into(), 7.into(), 1.into(), t.into()];
            let sink = |_: &str, output: Output<'_>| {
                if let Output::Match(run) = output {
                    run.emit().into_iter().flatten().for_each(drop);
                }
            };
            set.push(ty.record(values).unwrap(), sink).unwrap();
        }
    };
    (0..2).for_each(&mut round);
    assert_eq!(measure(|| (2..6).for_each(&mut round)).count_total, 0);
    assert!(set.patterns().all(|pattern| set.stats(pattern).unwrap().matches > 100));
}

#[test]
fn a_record_shows_nothing_of_those_before_it() {
    let mut set = PatternSet::new();
    let text = "
        event Wide { a: str, b: str?, c: u64, d: timestamp, e: i8?, f: f64, g: bool, h: char, i: i64, j: str }
        event Choice { One { text: str, at: i64 }, Two { number: u64?, at: i64 } }";
    set.add(text).unwrap();
    let wide = |text: &'static str, b: Option<&'static str>, e: Option<i8>, i: i64| {
        let d = Timestamp::from_secs(i.signum()).into();
        let (g, h) = (true.into(), 'é'.into());
        let head = [text.into(), b.into(), u64::MAX.into(), d, e.into(), 0.5.into(), g, h];
        ("Wide", [&head[..], &[i.into(), text.into()]].concat())
    };
    let cases = [
        wide("é and more", Some("b"), Some(-1), i64::MIN),
        wide("", None, None, i64::MAX),
        ("Choice::One", vec!["text".into(), 1.into()]),
        ("Choice::Two", vec![Value::None, 2.into()]),
        ("Choice::Two", vec![u64::MAX.into(), 3.into()]),
    ];
    for (path, values) in cases.iter().flat_map(|one| cases.iter().flat_map(move |it| [one, it])) {
        let record = set.event_type(path).unwrap().record(values.iter().copied()).unwrap();
        assert_eq!(record.event_type().to_string(), *path);
        assert_eq!(Vec::from_iter(record.fields().map(|(_, value)| value)), *values);
    }
}

#[test]
fn a_clone_outlives_its_original_and_its_thread() {
    let mut set = PatternSet::new();
    set.add("event Note { text: str }").unwrap();
    let ty = set.event_type("Note").unwrap();
    let make = move || {
        let clone = ty.record(["kept".into()]).unwrap().clone();
        drop(ty.record(["later".into()]).unwrap());
        clone
    };
    let clone = std::thread::spawn(make).join().unwrap();
    drop(set);
    assert_eq!(clone.get("text"), Some(Value::Text("kept")));
}
