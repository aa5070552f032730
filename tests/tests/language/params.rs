//! Values that the program changes while a pattern runs.

use std::time::{Duration, UNIX_EPOCH};

use cep_runtime::{Matcher, Output, TimeDelta, Timestamp, cep};

use crate::matches_of;

cep! {
    enum Mode { Quiet, Loud }
    event Tick { value: i32, at: i64 }

    pattern Every on Tick {
        param flag: bool = true;
        param letter: char = 'x';
        param small: i8 = -128;
        param large: u64 = 18_446_744_073_709_551_615;
        param narrow: f32 = -1.5;
        param wide: f64 = 2;
        param text: str = "start";
        param since: timestamp = 1_500;
        param span: duration = -1m;
        param mode: Mode = Mode::Quiet;
        param number: u8? = 7;
        param note: str? = none;
        param label: str? = "label";
        param until: timestamp? = none;
        param other: Mode? = Mode::Loud;
        time at;
        begin tick;
        emit {
            flag,
            letter,
            small,
            large,
            narrow,
            wide,
            text,
            since,
            span,
            mode,
            number,
            note,
            label,
            until,
            other,
        };
    }

    pattern Jump on Tick {
        param floor: i32 = 0;
        param step: u8 = 10;
        time at;
        out_of_order 5ms;
        within 1s;
        allow quadratic_cost;
        begin low where value >= floor;
        followed_by high where value - low.value >= step;
    }
}

fn emitted(matcher: Matcher<Every>) -> EveryEmitOwned {
    matches_of(matcher, [Tick { value: 0, at: 0 }], |found| found.emit().into_owned()).remove(0)
}

#[test]
fn a_param_of_any_type_starts_at_its_default() {
    let expected = EveryEmitOwned {
        flag: true,
        letter: 'x',
        small: i8::MIN,
        large: u64::MAX,
        narrow: -1.5,
        wide: 2.0,
        text: "start".into(),
        since: Timestamp::from_millis(1_500),
        span: TimeDelta::from_secs(-60),
        mode: Mode::Quiet,
        number: Some(7),
        note: None,
        label: Some("label".into()),
        until: None,
        other: Some(Mode::Loud),
    };
    assert_eq!(emitted(Matcher::new()), expected);
}

#[test]
fn a_param_of_any_type_can_be_set() {
    let mut matcher = Matcher::<Every>::new();
    let params = matcher.params_mut();
    params.set_flag(false);
    params.set_letter('y');
    params.set_small(1);
    params.set_large(2);
    params.set_narrow(3.0);
    params.set_wide(4.0);
    params.set_text(5.to_string());
    params.set_since(UNIX_EPOCH + Duration::from_secs(6));
    params.set_span(Duration::from_secs(7));
    params.set_mode(Mode::Loud);
    params.set_number(None);
    params.set_note(Some("note".into()));
    params.set_label(None);
    params.set_until(Some(Timestamp::MAX));
    params.set_other(None);
    let expected = EveryEmitOwned {
        flag: false,
        letter: 'y',
        small: 1,
        large: 2,
        narrow: 3.0,
        wide: 4.0,
        text: "5".into(),
        since: Timestamp::from_secs(6),
        span: TimeDelta::from_secs(7),
        mode: Mode::Loud,
        number: None,
        note: Some("note".into()),
        label: None,
        until: Some(Timestamp::MAX),
        other: None,
    };
    assert_eq!(emitted(matcher), expected);
}

#[test]
fn a_new_value_counts_for_live_runs_and_buffered_events() {
    let mut matcher = Matcher::<Jump>::new();
    let nothing: crate::Sink<'_, Jump> = &mut |output: Output<'_, Jump>| panic!("{output:?}");
    for (value, at) in [(1, 0), (4, 10), (5, 20)] {
        matcher.push(Tick { value, at }, &mut *nothing);
    }
    matcher.params_mut().set_step(3);
    matcher.params_mut().set_floor(6);
    let found = matches_of(matcher, [Tick { value: 9, at: 30 }], |found| {
        (found.low().value, found.high().value)
    });
    assert_eq!(found, [(1, 5), (4, 9)]);
}
