//! Tables, counts from parameters, lists and the user's own types in a set.

use cep_dynamic::{Decimal, Output, PatternSet, Value};

fn loaded(text: &str) -> PatternSet {
    let mut set = PatternSet::new();
    assert_eq!(set.add(text), Ok(Vec::new()));
    set
}

/// The key and the `emit` of each match or timeout that an event of the type `E` leads to.
fn push(set: &mut PatternSet, values: &[Value<'_>]) -> Vec<String> {
    let (record, mut shown) =
        (set.event_type("E").unwrap().record(values.iter().copied()).unwrap(), Vec::new());
    let sink = |_: &str, output: Output<'_>| {
        let (Output::Match(run) | Output::Timeout(run)) = output else { panic!("{output:?}") };
        let values = run.key().chain(run.emit().into_iter().flatten().map(|(_, value)| value));
        shown.push(Vec::from_iter(values.map(|value| value.to_string())).join(" "));
    };
    set.push(record, sink).unwrap();
    shown
}

const LIMITS: &str = "
    table limits: map<str, i64>;
    event E { user: str, cents: i64, at: i64 }
    pattern Over on E { time at; begin pay where cents > limits[user] ?? 5; emit { limit: limits[user] }; }";

#[test]
fn every_pattern_has_the_table_as_it_is_now() {
    let (mut set, pay) = (loaded(LIMITS), ["ann".into(), 8.into(), 0.into()]);
    assert_eq!(push(&mut set, &pay), ["none"]);
    set.table_mut("limits").unwrap().set("ann", 7).unwrap();
    set.add("pattern Listed on E { time at; begin pay where user in limits; emit { user }; }")
        .unwrap();
    assert_eq!(push(&mut set, &pay), ["7", "\"ann\""]);

    let mut restored = loaded(LIMITS);
    set.remove("Listed", |_, _| {}).unwrap();
    restored.restore(&set.snapshot().unwrap()).unwrap();
    assert_eq!(push(&mut restored, &pay), ["7"]);
    assert!(restored.table_mut("limits").unwrap().remove("ann"));
    assert_eq!(push(&mut restored, &pay), ["none"]);
}

#[test]
fn a_table_refuses_what_does_not_fit() {
    let mut set = loaded(LIMITS);
    assert_eq!(
        set.table_mut("limit").unwrap_err().to_string(),
        "unknown table `limit`; did you mean `limits`?"
    );
    let mut limits = set.table_mut("limits").unwrap();
    assert_eq!(limits.insert("ann").unwrap_err().to_string(), "`limits` is a map; call `set`");
    assert_eq!(
        limits.set("ann", "x").unwrap_err().to_string(),
        "the table `limits: map<str, i64>` cannot hold \"x\""
    );
    assert!(limits.is_empty());
}

#[test]
fn a_count_can_be_set_until_the_first_record() {
    let mut set = loaded(
        "event E { at: i64 } pattern P on E { param n: i64 = 2; time at; within 1s; skip past_last; begin all{n}; emit { n: count(all) }; }",
    );
    assert_eq!(
        set.set_param("P", "n", 0).unwrap_err().to_string(),
        "the count `n` has to be from 1 to 65535, and 0 is not"
    );
    set.set_param("P", "n", 3).unwrap();
    assert_eq!(Vec::from_iter((0..7).flat_map(|at| push(&mut set, &[at.into()]))), ["3", "3"]);
    assert!(set.set_param("P", "n", 2).is_err());
}

#[test]
fn a_constant_can_change_for_later_texts() {
    let mut set = loaded(
        "const LEAST = 1; event E { at: i64 } pattern Old on E { time at; begin a where at > LEAST; emit { least: LEAST }; }",
    );
    set.add("const LEAST = 2;").unwrap();
    set.add("pattern New on E { time at; begin a where at > LEAST; emit { least: LEAST }; }")
        .unwrap();
    assert_eq!(push(&mut set, &[3.into()]), ["1", "2"]);
}

#[test]
fn own_types_are_texts_and_exact_numbers() {
    let text = "
        type Id = uuid::Uuid;
        type Money = rust_decimal::Decimal: Ord + Add;
        event E { id: Id, amount: Money, tags: [str], peer: ip?, at: i64 }
        pattern P on E {
            key id; time at; within 5ms;
            begin pays{2};
            having sum(pays.amount) < 1;
            emit { total: sum(pays.amount), tags: first(pays.tags), peers: collect(pays.peer) };
            emit on timeout { amount };
        }";
    let (mut set, tags) = (loaded(text), ["a".into(), "b".into()]);
    assert!(
        push(
            &mut set,
            &[7.into(), "0.1".into(), tags[..].into(), "::ffff:10.0.0.1".into(), 0.into()]
        )
        .is_empty()
    );

    let mut restored = loaded(text);
    restored.restore(&set.snapshot().unwrap()).unwrap();
    let second =
        ["7".into(), Decimal::parse("0.2").unwrap().into(), "lone".into(), Value::None, 1.into()];
    assert_eq!(push(&mut restored, &second), [r#""7" 0.3 ["a", "b"] [10.0.0.1]"#]);
    assert_eq!(
        push(&mut restored, &[8.into(), 1.into(), Value::None, Value::None, 9.into()]),
        ["\"7\" 0.2"]
    );
}

#[test]
fn an_order_that_only_rust_knows_is_refused() {
    let text = "type V = semver::Version: Ord; event E { v: V, at: i64 } pattern P on E { time at; begin a; next b where v < a.v; }";
    let error = PatternSet::new().add(text).unwrap_err().to_string();
    assert!(error.contains("`P` needs the order of `V`, which only Rust knows"), "{error}");
}

#[test]
fn a_registered_function_takes_whole_records() {
    let mut set = PatternSet::new();
    set.register("rises(E, E) -> bool", |arguments| match arguments {
        [Value::Event(one), Value::Event(other)] => {
            (one.get("at") == Some(1.into()) && other.get("at") == Some(2.into())).into()
        }
        _ => unreachable!("the signature says otherwise"),
    });
    let text = "event E { at: i64 } extern fn rises(E, E) -> bool = rises;
        pattern P on E { time at; begin a; next b where rises(a, event); emit { at, back: rises(b, a) }; }";
    set.add(text).unwrap();
    assert_eq!(Vec::from_iter((0..4).flat_map(|at| push(&mut set, &[at.into()]))), ["2 false"]);
}
