//! Positions in a text, its parts, and the number that it spells.

use cep_runtime::cep;

use crate::matches;

cep! {
    event Line { text: str?, from: i64, at: i64 }

    pattern Parts on Line {
        time at;
        begin line;
        emit {
            letters: char_count(upper(text)),
            rest: substring(text, from, 99),
            start: substring(upper(text), 0, from),
            next: index_of(lower(text), "é", from),
            last: last_index_of(text, "é"),
            number: parse_number(text),
            integer: parse_integer(text, from),
        };
    }
}

fn parts(text: Option<&str>, from: i64) -> PartsEmitOwned {
    let line = Line { text: text.map(str::to_owned), from, at: 0 };
    matches::<Parts, _>([line], |found| found.emit().into_owned()).remove(0)
}

#[test]
fn positions_count_the_characters_before_a_change_of_case() {
    let it = parts(Some("ßéaÉb"), 2);
    assert_eq!((it.letters, it.next, it.last), (Some(5), Some(3), Some(1)));
    assert_eq!([it.start.unwrap(), it.rest.unwrap()], ["SSÉ", "aÉb"]);
}

#[test]
fn a_position_may_be_negative_or_outside_the_text() {
    let rests = [-1, i64::MIN, 2, i64::MAX].map(|from| parts(Some("aé"), from).rest.unwrap());
    assert_eq!(rests, ["é", "aé", "", ""]);
    assert_eq!(
        [-5, 1, 2, 3].map(|from| parts(Some("aé"), from).next),
        [Some(1), Some(1), None, None]
    );
}

#[test]
fn only_a_number_is_parsed() {
    let numbers = [" -1.5e3 ", "+0x1f", ".5"].map(|text| parts(Some(text), 10).number);
    assert_eq!(numbers, [-1500.0, 31.0, 0.5].map(Some));
    for text in ["", "inf", "NaN", "--1", "0x+1", "1e999", "1 2"] {
        assert_eq!((parts(Some(text), 16).number, parts(Some(text), 10).integer), (None, None));
    }
    let integers = [("-9223372036854775808", 10), ("0xFF", 16), ("z", 36), ("1", 37), ("1.0", 10)];
    let parsed = integers.map(|(text, base)| parts(Some(text), base).integer);
    assert_eq!(parsed, [Some(i64::MIN), Some(255), Some(35), None, None]);
}

#[test]
fn an_absent_text_has_no_parts() {
    let it = parts(None, 2);
    assert_eq!((it.letters, it.rest, it.next, it.number), (None, None, None, None));
}
