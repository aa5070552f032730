//! What `snapshot` saves can be restored, and what could not be is refused when it is saved.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::net::IpAddr;
use std::time::Duration;

use cep_runtime::snapshot::{Error, split};
use cep_runtime::{Matcher, Output, cep};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Peer {
    address: IpAddr,
    session: Uuid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Packet {
    Sent {
        at: i64,
        #[serde(flatten)]
        peer: Peer,
        patch: Option<Option<u8>>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Forgetful {
    at: i64,
    #[serde(skip)]
    amount: u32,
    #[serde(skip)]
    cache: u32,
}

cep! {
    event Wire = Packet { Sent { at: i64 } }
    pattern Twice on Wire { time at; within 1m; begin packets: Sent{2}; }

    event Lossy = Forgetful { at: i64, amount: u32 }
    pattern Total on Lossy { time at; within 1m; begin sales{2}; having sum(sales.amount) > 5; }
    pattern Counted on Lossy { time at; within 1m; begin sales{2}; }

    #[derive(Serialize, Deserialize)]
    event Tick { at: i64 }
    pattern Each on Tick { time at; begin tick; }
}

fn peer() -> Peer {
    Peer { address: "203.0.113.7".parse().unwrap(), session: Uuid::from_u128(0xFEED << 70) }
}

/// As a handler's state, which may be of any type, and by way of a split, which does not know that.
fn through_snapshot<T: Serialize + DeserializeOwned>(value: T) -> Result<T, Error> {
    let new = || Matcher::<Each>::new().with_state::<T>(Duration::from_secs(1));
    let (mut before, mut after, mut value) = (new(), new(), Some(value));
    before.push(Tick { at: 0 }, |_, mut state| state.set(value.take().unwrap()));
    let parts = split::<Each>(&before.snapshot()?, 1, |()| 0).unwrap();
    after.restore(&parts[0]).unwrap();
    after.push(Tick { at: 0 }, |_, mut state| value = state.take());
    Ok(value.unwrap())
}

#[track_caller]
fn survives<T: Serialize + DeserializeOwned + Debug>(value: T) {
    let shown = format!("{value:?}");
    assert_eq!(format!("{:?}", through_snapshot(value).unwrap()), shown);
}

#[test]
fn a_tagged_event_with_an_address_and_a_uuid_is_restored() {
    let packet = |at| Packet::Sent { at, peer: peer(), patch: Some(None) };
    let (mut before, mut after, mut found) =
        (Matcher::<Twice>::new(), Matcher::<Twice>::new(), vec![]);
    before.push(packet(1), |_| {});
    after.restore(&before.snapshot().unwrap()).unwrap();
    after.push(packet(2), |output| {
        if let Output::Match(run) = output {
            found.extend(run.events().map(|(_, packet)| packet.clone()));
        }
    });
    assert_eq!(found, [packet(1), packet(2)]);
}

#[test]
fn every_shape_of_serde_survives() {
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Address(IpAddr),
        Peer(Peer),
        Nothing,
    }
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        Unit,
        Pair(Uuid, char),
    }
    #[derive(Debug, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
    enum External {
        Unit,
        New(()),
        Tuple(u8, i8),
        Named { id: u64 },
    }
    #[derive(Debug, Serialize, Deserialize)]
    struct Rest {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        #[serde(flatten)]
        rest: BTreeMap<String, serde_json::Value>,
    }

    survives([Untagged::Address(peer().address), Untagged::Peer(peer()), Untagged::Nothing]);
    survives([Adjacent::Unit, Adjacent::Pair(peer().session, 'é')]);
    survives([
        External::Unit,
        External::New(()),
        External::Tuple(1, -1),
        External::Named { id: 2 },
    ]);
    survives(Rest {
        note: None,
        rest: [("a".into(), json!({"b": [null, -1, 0.1, u64::MAX]}))].into(),
    });
    survives([None, Some(None), Some(Some(None)), Some(Some(Some(())))]);
    survives(Some(serde_json::Value::Null));
    survives((i128::MIN, i128::MAX, u128::MAX, -(1_i128 << 64), 1_i128 << 64, i64::MIN));
    survives((f64::NAN, f64::NEG_INFINITY, -0.0, 0.1_f32, f64::MIN_POSITIVE));
    survives((BTreeMap::from([((1, 2), 'a')]), BTreeMap::from([(External::Unit, 3)])));
    survives((HashMap::from([(7_u32, peer())]), "long ".repeat(10_000), c"bytes".to_owned()));
    survives(serde_json::value::to_raw_value(&json!({"raw": [1]})).unwrap());
}

#[test]
fn what_is_nested_deeper_than_json_goes_survives_or_is_refused() {
    let nested = |depth| (0..depth).fold(json!(1), |inner, _| json!({ "in": inner }));
    survives(nested(256));
    let error = through_snapshot(nested(257)).unwrap_err().to_string();
    assert!(
        error.ends_with("cannot be written: it is nested more than 256 levels deep"),
        "{error}"
    );
}

#[test]
fn what_cannot_be_read_back_is_refused_when_it_is_saved() {
    #[derive(Debug, Serialize, Deserialize)]
    struct OneWay {
        #[serde(rename(serialize = "ID"))]
        id: u8,
    }
    let error = through_snapshot(OneWay { id: 1 }).unwrap_err().to_string();
    assert!(error.ends_with("OneWay` cannot be read back: missing field `id`"), "{error}");
}

#[test]
fn a_skipped_field_is_refused_only_if_the_pattern_reads_it() {
    let sale = Forgetful { at: 1, amount: 3, cache: 9 };
    let (mut total, mut counted) = (Matcher::<Total>::new(), Matcher::<Counted>::new());
    total.push(sale.clone(), |_| {});
    counted.push(sale, |_| {});
    let error = total.snapshot().unwrap_err().to_string();
    assert!(error.contains("would be restored with another `amount`"), "{error}");
    assert_eq!(counted.restore(&counted.snapshot().unwrap()), Ok(()));
}
