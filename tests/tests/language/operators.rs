//! Operators, casts and the built-in functions, with the type of each result.

use crate::matches;

struct Sample {
    yes: bool,
    no: bool,
    letter: char,
    byte: u8,
    minus: i32,
    huge: u64,
    half: f32,
    real: f64,
    nan: f64,
    text: &'static str,
    some: Option<u16>,
    nothing: Option<u16>,
    word: Option<&'static str>,
    unknown: Option<f32>,
}

const SAMPLE: Sample = Sample {
    yes: true,
    no: false,
    letter: 'é',
    byte: 200,
    minus: -7,
    huge: u64::MAX,
    half: 0.5,
    real: -2.75,
    nan: f64::NAN,
    text: "héllo",
    some: Some(3),
    nothing: None,
    word: Some("word"),
    unknown: None,
};

/// A test that emits each expression for `SAMPLE`. The expected values fix the types too.
macro_rules! values {
    ($test:ident: $($name:ident: ($($expression:tt)*) => $expected:expr;)*) => {
        #[test]
        fn $test() {
            cep_runtime::cep! {
                event Input = Sample {
                    yes: bool, no: bool, letter: char, byte: u8, minus: i32, huge: u64, half: f32,
                    real: f64, nan: f64, text: str, some: u16?, nothing: u16?, word: str?, unknown: f32?,
                }
                pattern Values on Input {
                    allow optional_comparison;
                    processing_time;
                    begin only;
                    emit { $($name: $($expression)*),* };
                }
            }
            let checked = matches::<Values, _>([SAMPLE], |found| {
                $(assert_eq!([found.emit().$name], [$expected], "{}", stringify!($($expression)*));)*
            });
            assert_eq!(checked.len(), 1);
        }
    };
}

values! { numbers_follow_rusts_operators_and_precedence:
    product_first: (1 + 2 * 3 - 4) => 3i64;
    from_the_left: (100 - 10 - 1 + 100 / 10 / 5) => 91i64;
    parentheses: ((1 + 2) * -minus) => 21i64;
    truncated: (minus / 2) => -3i64;
    remainder: (minus % 4) => -3i64;
    unknown_divisor: (byte / minus) => Some(-28i64);
    zero_divisor: (byte % (minus + 7)) => None::<i64>;
    literal_zero: (1 / 0) => None::<i64>;
    bits: (byte & 0x0f | 0b1_0000 + 0o1) => 25i64;
    and_before_or: (1 | 6 & 12) => 5i64;
    bits_before_comparison: (byte & 8 == 8) => true;
    complement: (byte & !8) => 192i64;
    no_wrap: (byte + byte) => 400i64;
    saturated: (huge + 1) => i64::MAX;
    kept: (huge) => u64::MAX;
    suffixed: (-128i8) => i8::MIN;
    size: (abs(minus)) => 7i64;
    narrow: (half * 3 + 0.25) => 1.75f32;
    wide: (-real / 2 - 1e-1 % 1) => 1.275f64;
    float_remainder: (real % 2) => -0.75f64;
    float_size: (abs(real)) => 2.75f64;
    adapted: (1 / 2 + half) => 1.0f32;
    infinite: (half / 0) => f32::INFINITY;
}

values! { comparisons_and_logic:
    equal: (byte == 200 && minus != 7) => true;
    ordered: (minus < byte && byte <= 200 && huge > minus && huge >= huge) => true;
    signs_do_not_wrap: (huge == -1 || byte == -56 || byte > 300) => false;
    and_before_or: (yes || yes && no) => true;
    negated: (!no && !(byte < 1) && !!yes) => true;
    eager: (yes & no | yes) => true;
    truths: (no < yes && yes == true && no == false) => true;
    letters: (letter > 'z' && letter == '\u{e9}') => true;
    texts: (text > "h" && text <= "i" && text != "hello") => true;
    nan_is_unordered: (nan == nan || nan < 0 || nan >= 0) => false;
    nan_differs: (nan != nan) => true;
    narrow_literal: (half + 0.1 == 0.6) => true;
}

values! { lists:
    numbers: (minus in [1, -7, -7]) => true;
    wide: (byte in [-56, 456]) => false;
    computed: (byte + 1 in [huge, minus + 208,]) => true;
    floats: (half in [1, 0.5]) => true;
    texts: (text in ["a", "héllo"] && !(text in [word])) => true;
    letters: (letter in ['e']) => false;
    truths: (yes in [no, true]) => true;
    spans: (60s in [1m]) => true;
    empty: (byte in []) => false;
    present: (some in [3, 4]) => true;
    absent: (nothing in [3, 4]) => false;
    listed_none: (nothing in [3, none]) => true;
    before_and: (yes && byte in [200]) => true;
}

values! { absent_values:
    kept: (some) => Some(3u16);
    equal: (some == 3 && word == "word" && nothing != 3) => true;
    is_none: (nothing == none && none != some && unknown == none) => true;
    none_is_itself: (none == none && nothing == nothing) => true;
    both: (some == nothing) => false;
    never_none: (byte == none) => false;
    unused_default: (some ?? 9) => 3u16;
    used_default: (nothing ?? 9) => 9u16;
    wider_default: (nothing ?? -1) => -1i64;
    float_default: (unknown ?? 1) => 1f32;
    text_default: (word ?? text) => "word";
    chained: (nothing ?? some ?? 9) => 3u16;
    still_optional: (nothing ?? nothing) => None::<u16>;
    on_a_plain_value: (byte ?? 9) => 200u8;
    looser_than_sum: (some ?? 1 + 1) => 3u16;
    tighter_than_comparison: (nothing ?? 1 < 2) => true;
    quotient: (byte / (minus + 7) ?? -1) => -1i64;
    beside_bits: ((some ?? 0) & 1) => 1i64;
}

values! { casts:
    wraps: (byte as i8) => -56i8;
    extends: (minus as u64) => u64::MAX - 6;
    cuts: ((huge + 2) as u16) => 1u16;
    literal: (300 as u8) => 44u8;
    chained: (minus as u8 as i16) => 249i16;
    after_minus: (-byte as u8) => 56u8;
    before_product: (byte as f64 * real) => -550f64;
    truncates: (real as i32) => -2i32;
    saturates: (real as u8) => 0u8;
    nan_is_zero: (nan as i64) => 0i64;
    widens: (half as f64) => 0.5f64;
    narrows: (real as f32) => -2.75f32;
    rounds: (huge as f32) => u64::MAX as f32;
    truth: (yes as u8 + no as u8) => 1i64;
    code: (letter as u32) => 0xe9u32;
    from_byte: (byte as char) => 'È';
    from_literal: (97 as char) => 'a';
    to_itself: (text as str) => "héllo";
}

values! { functions_on_text:
    bytes: (len(text)) => 6i64;
    empty: (len("") - len(word ?? "")) => -4i64;
    inside: (contains(text, "éll") && contains(text, "") && !contains("éll", text)) => true;
    start: (starts_with(text, "hé") && !starts_with(text, "lo")) => true;
    end: (ends_with(text, "lo") && !ends_with(text, "hé")) => true;
}
