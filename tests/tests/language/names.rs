//! Any name may be the user's: keywords of the language and of Rust, and those of generated code.

#![allow(non_camel_case_types)]

use crate::matches;

#[test]
fn keywords_of_the_language() {
    cep_runtime::cep! {
        event event {
            key: u8,
            time: i64,
            count: u8,
            within: u8,
            until: u8,
            emit: u8,
            from: u8,
            nonempty: bool,
        }
        pattern pattern on event {
            param param: u8 = 1;
            let skip = count + param;
            key key;
            time time in seconds;
            ties by within;
            within 1m;
            begin begin where nonempty;
            next next where until == begin.until && skip > count(begin);
            next optional optional where emit > 9;
            next greedy{1,2} where from > 0 until until > 5;
            emit emit { emit, key, skip, count: count(greedy) };
        }
    }
    let step = |time| event {
        key: 1,
        time,
        count: 1,
        within: 0,
        until: 2,
        emit: 3,
        from: 4,
        nonempty: true,
    };
    let found = matches::<pattern, _>([0, 1, 2].map(step), |found| {
        (
            found.begin().time,
            found.next().time,
            found.optional().is_none(),
            found.emit().into_owned(),
        )
    });
    assert_eq!(found, [(0, 1, true, emitOwned { emit: 3, key: 1, skip: 2, count: 1 })]);
}

#[test]
fn keywords_of_rust() {
    struct Own {
        r#type: u8,
        r#in: (u8,),
    }
    cep_runtime::cep! {
        enum mod { fn, r#true }
        event struct { match { type: mod, r#if: u8, r#none: bool, gen: str }, loop { r#if: u8 } }
        extern fn unsafe(u8) -> bool = u8::is_power_of_two;
        pattern impl on struct {
            param ref: u8 = 2;
            let async = r#if + ref;
            key r#if;
            processing_time;
            begin while: match where type == mod::r#true && r#none && unsafe(r#if);
            next for: loop where async == 6;
            emit trait { type: while.type, async, r#else: while.gen, ref };
        }
        event Theirs = Own { type: u8, dyn: u8 = r#in.0 }
        pattern use on Theirs { processing_time; begin move where type < dyn; }
    }
    let events = [
        r#struct::r#match { r#type: r#mod::r#true, r#if: 4, none: true, r#gen: "g".into() },
        r#struct::r#loop { r#if: 4 },
    ];
    let found = matches::<r#impl, _>(events, |found| {
        assert_eq!(found.r#for(), &r#struct::r#loop { r#if: 4 });
        assert_eq!(found.events().next().unwrap().0, "while");
        found.emit().into_owned()
    });
    assert_eq!(
        found,
        [traitOwned { r#type: r#mod::r#true, r#async: 6, r#else: "g".into(), r#ref: 2 }]
    );
    assert_eq!(
        matches::<r#use, _>([Own { r#type: 1, r#in: (2,) }], |found| found.r#move().r#type),
        [1]
    );
}

#[test]
fn the_users_names_shadow_built_in_ones() {
    fn characters(text: &str) -> u64 {
        text.chars().count() as u64
    }
    cep_runtime::cep! {
        enum duration { Short, Long }
        event Note { text: str, length: duration, abs: i8, prev: i8 }
        extern fn len(str) -> u64 = characters;
        extern fn max(i8, i8) -> i8 = i8::max;
        pattern Shadows on Note {
            let sum = abs(abs) + prev;
            processing_time;
            begin first where length == duration::Long;
            emit { len: len(text), max: max(abs, prev), sum, first: first(first.abs) };
        }
    }
    let note = Note { text: "éé".into(), length: duration::Long, abs: -3, prev: 1 };
    let found = matches::<Shadows, _>([note], |found| found.emit().into_owned());
    assert_eq!(found, [ShadowsEmitOwned { len: 2, max: 1, sum: 4, first: -3 }]);
}

#[test]
fn names_that_generated_code_uses() {
    fn discriminant(value: u8) -> u8 {
        value + 1
    }
    cep_runtime::cep! {
        enum Option { None, Some }
        enum Timestamp { Set }
        event Facts {
            event: u8,
            pattern: Option,
            value: u8?,
            trace: str,
            id: Timestamp,
            __borrows: u8,
        }
        extern fn function(u8) -> u8 = discriminant;
        extern fn This(u8) -> u8 = discriminant;
        pattern This on Facts {
            param offer: u8 = 1;
            param set_offer: str = "t";
            let total = sum(trace.event);
            processing_time;
            begin trace{2} consecutive where pattern == Option::Some && trace == set_offer;
            next clone where total > offer && id == Timestamp::Set;
            next has_matched;
            next fmt;
            next end;
            emit Totals {
                event,
                total,
                into_owned: function(This(event)),
                f: value ?? 0,
                fields: pattern,
                __borrows,
            };
        }
    }
    let facts = Facts {
        event: 1,
        pattern: Option::Some,
        value: None,
        trace: "t".into(),
        id: Timestamp::Set,
        __borrows: 5,
    };
    let found = matches::<This, _>(vec![facts; 6], |found| {
        assert_eq!(
            (found.trace().len(), found.clone(), found.has_matched()),
            (2, found.fmt(), found.end())
        );
        found.emit().into_owned()
    });
    assert_eq!(
        found,
        [TotalsOwned {
            event: 1,
            total: 2,
            into_owned: 3,
            f: 0,
            fields: Option::Some,
            __borrows: 5
        }]
    );
}

#[test]
fn names_beyond_ascii() {
    cep_runtime::cep! {
        event Maß { größe: u8, 時刻: i64 }
        pattern Größer on Maß { time 時刻; begin début where größe > 1; emit { größe }; }
    }
    let found = matches::<Größer, _>([Maß { größe: 2, 時刻: 5 }], |found| {
        (found.début().時刻, found.emit().größe)
    });
    assert_eq!(found, [(5, 2)]);
}

#[test]
fn items_with_the_names_of_generated_locals() {
    macro_rules! units {
        ($($name:ident)*) => { $(#[allow(dead_code)] struct $name;)* };
    }
    units!(best completes elapsed event f facts id left memory offer one other pattern place);
    units!(position right run stage total trace value variant variants verdict wait);
    units!(index past sought);
    cep_runtime::cep! {
        enum Kind { Plain }
        event Input { Number { n: u8?, at: i64, kind: Kind } }
        pattern Locals on Input {
            param least: u8 = 1;
            time at;
            ties by n;
            within 1s;
            allow quadratic_cost;
            begin numbers{2} gap 1ms where 8 / (n ?? 0) ?? 0 > max(numbers.n) ?? least;
            next last;
            having 1 in numbers.n;
            emit { kind, sum: sum(numbers.n) };
        }
    }
    let inputs = [2, 1, 3].map(|n| Input::Number { n: Some(n), at: 0, kind: Kind::Plain });
    assert_eq!(matches::<Locals, _>(inputs, |found| found.emit().sum), [3]);
}
