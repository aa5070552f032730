//! `x?`, and `count` of a value.

use cep_runtime::cep;

cep! {
    table quotas: map<str, i64>;
    event Upload {
        user: str?,
        size: i64?,
        limit: i64?,
        is_public: bool?,
        ratio: f64?,
        parts: [i64],
        at: i64,
    }

    pattern Tests on Upload {
        time at;
        let kilos = size? / 1024;
        begin upload;
        emit {
            over: kilos > limit?,
            not_over: !(kilos > limit?),
            unequal: size? != 1,
            either: size? > 0 || at == 1,
            listed: size? in [0, 2048],
            alike: user? like "a*",
            prefixed: starts_with(user?, "a"),
            hidden: !is_public?,
            in_a_part: any(parts, part => part < size?),
            allowed: quotas[user?]? > 1,
        };
    }
    test with_values for Tests {
        set quotas["ann"] = 2;
        given Upload { user: "ann", size: 2048, limit: 1, is_public: false, parts: [5], at: 0 };
        expect match {
            over: true,
            not_over: false,
            unequal: true,
            either: true,
            listed: true,
            alike: true,
            prefixed: true,
            hidden: true,
            in_a_part: true,
            allowed: true,
        };
    }
    test only_the_nearest_test_is_false for Tests {
        set quotas[""] = 2;
        given Upload { limit: -1, parts: [-5], at: 1 };
        expect match {
            over: false,
            not_over: true,
            unequal: false,
            either: true,
            listed: false,
            alike: false,
            prefixed: false,
            hidden: false,
            in_a_part: false,
            allowed: false,
        };
    }

    pattern Values on Upload {
        time at;
        begin uploads{3} consecutive;
        emit {
            spare: limit? - size?,
            or_else: (size? + 1) ?? -1,
            chosen: if at > 0 { size? * 2 } else { 0 },
            name: upper(user?),
            length: len(user?),
            half: ratio? / 2,
            flag: is_public?,
            total: sum(uploads.size? * 2),
            sized: count(uploads.size),
            both: count(uploads.size? + uploads.limit?),
            all: count(uploads.at),
        };
    }
    test without_a_test_the_value_is_absent for Values {
        given Upload { size: 3, at: 1 };
        given Upload { size: 4, limit: 9, at: 2 };
        given Upload { size: none, at: 3 };
        expect match {
            spare: none,
            or_else: -1,
            chosen: none,
            name: none,
            length: none,
            half: none,
            flag: none,
            total: 14,
            sized: 2,
            both: 1,
            all: 3,
        };
        given Upload { user: "bo", size: 5, ratio: 1.0, is_public: true, at: 4 };
        expect match {
            spare: 4,
            or_else: 6,
            chosen: 10,
            name: "BO",
            length: 2,
            half: 0.5,
            flag: true,
            total: 18,
            sized: 2,
            both: 2,
            all: 3,
        };
    }

    pattern Keyed on Upload {
        key size? / 10;
        time at;
        window recent 1s;
        begin upload where is_public?;
        having count(recent.limit) == 2;
        emit { at };
    }
    test an_absent_part_leaves_an_event_without_a_key for Keyed {
        given Upload { limit: 1, is_public: true, at: 1 };
        given Upload { at: 2 };
        given Upload { size: 1, at: 3 };
        given Upload { size: 2, is_public: none, at: 4 };
        given Upload { size: 3, limit: none, is_public: true, at: 5 };
        expect match { at: 5 };
    }
}

#[test]
fn the_interpreter_agrees() {
    crate::assert_the_interpreter_passes::<Tests>();
}
