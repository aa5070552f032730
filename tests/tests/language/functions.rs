//! `extern fn`.

use cep_runtime::{TimeDelta, Timestamp, cep};

use crate::{count, matches};

mod helpers {
    pub fn host(address: &str) -> Option<&str> {
        address.split_once('@').map(|(_, host)| host)
    }

    pub fn longer<'a>(one: &'a str, other: Option<&'a str>) -> &'a str {
        other.filter(|other| other.len() > one.len()).unwrap_or(one)
    }
}

fn answer() -> u8 {
    42
}

fn midway(start: Timestamp, span: TimeDelta) -> Timestamp {
    start + TimeDelta::from_nanos(span.as_nanos() / 2)
}

/// Panics if it is called where it should have been skipped.
fn divides_100(divisor: u32) -> bool {
    100 % divisor == 0
}

cep! {
    event Item { name: str, n: u32, x: f64, at: timestamp }

    extern fn host(str) -> str? = helpers::host;
    extern fn longer(one: str, other: str?) -> str = self::helpers::longer;
    extern fn answer() -> u8 = answer;
    extern fn midway(timestamp, duration) -> timestamp = crate::functions::midway;
    extern fn sqrt(f64) -> f64 = f64::sqrt;
    extern fn same(u8) -> u8 = ::std::convert::identity;
    extern fn most(i64, i64) -> i64 = std::cmp::max::<i64>;
    extern fn divides(u32) -> bool = divides_100;

    pattern Calls on Item {
        time at;
        begin item where host(name) == "example.org" && sqrt(x) == 3;
        emit {
            host: host(name),
            longer: longer("ab", host(name)),
            plain: longer("ab", "abc"),
            absent: longer("ab", none),
            answer: answer(),
            midway: midway(at, 4s),
            root: sqrt(16),
            widened: most(n, -1),
            saturated: same(n + 1),
        };
    }

    pattern AfterAnd on Item { time at; begin item where n != 0 && divides(n); }
    pattern AfterOr on Item { time at; begin item where n == 0 || divides(n); }
    pattern AfterRun on Item {
        time at;
        begin one;
        next other where n > one.n && divides(n);
    }
    pattern Nested on Item {
        let fits = divides(n);
        time at;
        begin one;
        next other where (n <= prev(n) || fits) && x == 0 && !(n > one.n && !fits);
    }
    pattern InUntil on Item {
        time at;
        within 1s;
        allow overlapping_matches;
        begin some+ consecutive until n > (prev(n) ?? 0) && divides(n);
    }

    event Input { Number { n: u32? }, Blank }
    pattern AfterDefault on Input {
        processing_time;
        begin number: Number where n != 0 && divides(n ?? 1);
        emit { skipped: n != 0 || divides(0) };
    }
}

fn items<const N: usize>(numbers: [u32; N]) -> [Item; N] {
    numbers.map(|n| Item { name: String::new(), n, x: 0.0, at: Timestamp::from_secs(0) })
}

#[test]
fn arguments_and_results_may_be_of_any_type() {
    let item = Item { name: "ada@example.org".into(), n: 300, x: 9.0, at: Timestamp::from_secs(1) };
    let expected = CallsEmitOwned {
        host: Some("example.org".into()),
        longer: "example.org".into(),
        plain: "abc".into(),
        absent: "ab".into(),
        answer: 42,
        midway: Timestamp::from_secs(3),
        root: 4.0,
        widened: 300,
        saturated: 255,
    };
    assert_eq!(matches::<Calls, _>([item], |found| found.emit().into_owned()), [expected]);
}

#[test]
fn a_function_is_not_called_where_it_would_be_skipped() {
    let numbers = [0, 5, 0, 7, 0, 0];
    assert_eq!(count::<AfterAnd>(items(numbers)), 1);
    assert_eq!(count::<AfterOr>(items(numbers)), 5);
    assert_eq!(count::<AfterRun>(items(numbers)), 1);
    assert_eq!(count::<Nested>(items(numbers)), 4);
    assert_eq!(count::<InUntil>(items(numbers)), 11);

    let inputs = [Input::Blank, Input::Number { n: Some(0) }, Input::Number { n: None }];
    assert_eq!(matches::<AfterDefault, _>(inputs, |found| found.emit().skipped), [true]);
}
