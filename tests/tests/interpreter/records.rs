//! Making and reading records.

use cep_dynamic::{Output, PatternSet, Value};

const ORDERS: &str = "
    enum Method { Card, Cash }
    event Order { Created { id: u8, at: i64, note: str? }, Paid { at: i64, id: u8, amount: f32, method: Method } }
    pattern Paid on Order {
        key id; time at; within 1s;
        begin created: Created;
        followed_by paid: Paid where method == Method::Card;
        emit { amount, note: created.note };
    }";

fn orders() -> PatternSet {
    let mut set = PatternSet::new();
    set.add(ORDERS).unwrap();
    set
}

#[test]
fn variants_have_their_own_fields() {
    let mut set = orders();
    let [created, paid] =
        ["Order::Created", "Order::Paid"].map(|name| set.event_type(name).unwrap());
    assert_eq!(Vec::from_iter(paid.fields()), ["at", "id", "amount", "method"]);
    set.push(created.record_by_name([("at", 0.into()), ("id", 7.into())]).unwrap(), |_, _| {})
        .unwrap();
    set.restore(&set.snapshot().unwrap()).unwrap();

    let (payment, mut found) =
        (paid.record([5.into(), 7.into(), 12.into(), "Card".into()]).unwrap(), 0);
    assert_eq!(format!("{payment:?}"), "Order::Paid { at: 5, id: 7, amount: 12.0, method: Card }");
    let sink = |_: &str, output: Output<'_>| {
        let Output::Match(run) = output else { panic!("{output:?}") };
        assert_eq!(Vec::from_iter(run.key()), [Value::Int(7)]);
        assert_eq!(
            Vec::from_iter(run.emit().unwrap()),
            [("amount", Value::F32(12.0)), ("note", Value::None)]
        );
        assert_eq!(Vec::from_iter(run.stages()), ["created", "paid"]);
        assert_eq!(Vec::from_iter(run.stage("paid")), [&payment]);
        found += 1;
    };
    set.push(payment.clone(), sink).unwrap();
    assert_eq!(found, 1);
}

#[test]
fn a_wrong_record_is_refused_with_the_cause() {
    let set = orders();
    let paid = set.event_type("Order::Paid").unwrap();
    let errors = [
        set.event_type("Order").unwrap_err(),
        set.event_type("Order::Payd").unwrap_err(),
        paid.record([5.into(), 256.into(), 1.into(), "Card".into()]).unwrap_err(),
        paid.record([5.into(), 7.into(), 1.into(), "Cheque".into()]).unwrap_err(),
        paid.record([5.into()]).unwrap_err(),
        paid.record([5.into(), 7.into(), 1.into(), "Card".into(), 0.into()]).unwrap_err(),
        paid.record_by_name([("amont", 1.into())]).unwrap_err(),
        paid.record_by_name([("at", 1.into()), ("at", 2.into())]).unwrap_err(),
    ];
    let expected = [
        "`Order` has variants; name one, as in `Order::Created`",
        "unknown variant `Payd`; did you mean `Paid`?",
        "the field `id: u8` of `Order::Paid` cannot hold 256",
        "the field `method: Method` of `Order::Paid` cannot hold \"Cheque\"",
        "the field `id: u8` of `Order::Paid` has no value",
        "there are more values than the 4 fields of `Order::Paid`",
        "unknown field `amont`; did you mean `amount`?",
        "the field `at` of `Order::Paid` is given twice",
    ];
    assert_eq!(errors.map(|error| error.to_string()), expected);
}

#[test]
fn a_record_of_another_set_has_to_be_declared_in_the_same_way() {
    let record = |set: PatternSet| {
        set.event_type("Order::Created").unwrap().record([1.into(), 0.into(), Value::None]).unwrap()
    };
    let (mut set, mut other) = (orders(), PatternSet::new());
    other.add(&ORDERS.replace("id: u8", "id: u16")).unwrap();
    assert!(set.push(record(other), |_, _| {}).is_err());
    set.push(record(orders()), |_, _| {}).unwrap();
    assert_eq!(set.stats("Paid").unwrap().live_runs, 1);
}

#[test]
fn a_set_can_move_between_threads() {
    let set = orders();
    assert_eq!(std::thread::spawn(move || set.patterns().len()).join().unwrap(), 1);
}
