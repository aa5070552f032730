//! `if`, `is`, `seconds` and `millis`.

use cep_runtime::{TimeDelta, cep};

use crate::{count, matches};

enum Message {
    Open { price: f32 },
    Close { code: u8 },
    Other,
}

fn never() -> i64 {
    panic!("its branch was not chosen")
}

cep! {
    enum Level { Low, High }
    event Ev { n: u8, big: u64, x: f32, text: str, level: Level?, is: bool, span: duration }
    extern fn never() -> i64 = never;

    pattern Values on Ev {
        processing_time;
        begin a where is;
        emit {
            grade: if n > 9 { "high" } else if n > 4 { text } else { "low" },
            wide: if is { big } else { -1 },
            own: if n > 4 { n } else { 0 },
            float: x * if n > 4 { 2 } else { 0.5 },
            maybe: if n > 4 { none } else { text },
            lazy: if n < 200 { 1 } else { never() } + 1,
            high: level is High && !(level is Low) && is in [true],
            secs: seconds(span),
            ms: millis(-span),
        };
    }

    // It leaves out a variant, and reads fields only where `is` has shown them to be there.
    event Own = Message { Open { price: f32 }, Close { code: u8 } }
    pattern Session on Own {
        processing_time;
        allow endless_wait, overlapping_matches;
        let cheap = is Open && price < 1;
        unless is Close && code == 0;
        begin first where !is Close;
        followed_by rest+ greedy
            where if is Open { price > 1 } else { true }
            until cheap && price > 0;
        next end? where is Open;
        emit {
            opened: first is Open,
            ended: end is Open,
            total: sum(if rest is Open { rest.price } else { 0 }),
            codes: sum(if rest is Close && rest.code > 1 { 1 } else { 0 }),
        };
    }

    pattern Earlier on Own {
        processing_time;
        allow endless_wait, overlapping_matches, quadratic_cost;
        let unused = more.code * 2;
        begin code;
        next maybe? where code is Open && code.price > 1 && is Close;
        next more: Close+ consecutive where !(code is Close && code.code == code);
        emit {
            price: if code is Open { code.price } else { -1 },
            maybe: if maybe is Close { maybe.code } else { 0 },
        };
    }
}

#[test]
fn a_branch_gives_its_value_in_the_common_type() {
    let span = TimeDelta::from_millis(1_500);
    let event = |n, level| Ev { n, big: 7, x: 3.0, text: "mid".into(), level, is: true, span };
    let found = matches::<Values, _>([event(5, Some(Level::High)), event(0, None)], |it| {
        it.emit().into_owned()
    });
    let middle = ValuesEmitOwned {
        grade: "mid".into(),
        wide: 7i64,
        own: 5u8,
        float: 6.0f32,
        maybe: None,
        lazy: 2,
        high: true,
        secs: 1.5,
        ms: -1_500.0,
    };
    let low = ValuesEmitOwned {
        grade: "low".into(),
        own: 0,
        float: 1.5,
        maybe: Some("mid".into()),
        high: false,
        ..middle
    };
    assert_eq!(found, [middle, low]);
}

#[test]
fn is_opens_the_fields_of_a_variant() {
    use Message::*;
    let stream = [Other, Close { code: 2 }, Open { price: 3.0 }, Close { code: 1 }];
    let found = matches::<Session, _>(stream, |it| {
        let emit = it.emit();
        (it.events().len(), emit.opened, emit.ended, emit.total, emit.codes)
    });
    assert_eq!(found, [(4, false, false, 3.0, 1), (2, true, false, 0.0, 0)]);
    assert_eq!(count::<Session>([Other, Close { code: 2 }, Close { code: 0 }]), 0);
}

#[test]
fn is_opens_the_fields_of_an_earlier_event() {
    use Message::*;
    let read = |it: EarlierMatch<'_>| (it.events().len(), it.emit().price, it.emit().maybe);
    let found = matches::<Earlier, _>([Other, Close { code: 1 }, Close { code: 1 }], read);
    assert_eq!(found, [(2, -1.0, 0), (3, -1.0, 0)]);
    let found =
        matches::<Earlier, _>([Open { price: 2.0 }, Close { code: 7 }, Close { code: 7 }], read);
    assert_eq!(found, [(2, 2.0, 0), (3, 2.0, 7), (3, 2.0, 0)]);
}
