//! Integer arithmetic is that of a saturating `i128`, in whichever type the generator does it.

use cep_runtime::cep;

use crate::matches;

cep! {
    #[derive(Copy)]
    event Numbers { a: i8, b: u8, c: i16, d: u16, e: i32, f: u32, g: i64, h: u64, k: i64, l: u64 }
}

/// Each field is at or near an end of its range or 0, or else anywhere.
fn samples() -> Vec<Numbers> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut pick = |bits: u32| {
        let edge = [0, 1u64 << (bits - 1)][random.usize(..2)];
        if random.u8(..4) == 0 {
            random.u64(..)
        } else {
            edge.wrapping_add_signed(random.i64(-2..2))
        }
    };
    let sample = |_| Numbers {
        a: pick(8) as i8,
        b: pick(8) as u8,
        c: pick(16) as i16,
        d: pick(16) as u16,
        e: pick(32) as i32,
        f: pick(32) as u32,
        g: pick(64) as i64,
        h: pick(64),
        k: pick(64) as i64,
        l: pick(64),
    };
    (0..5_000).map(sample).collect()
}

/// The reference: every operand is in parentheses, a name or a literal.
macro_rules! exact {
    (($($inner:tt)*)) => { exact!($($inner)*) };
    ($value:tt) => { i128::from($value as i128) };
    (-$x:tt) => { exact!($x).saturating_neg() };
    (!$x:tt) => { !exact!($x) };
    (abs $x:tt) => { exact!($x).saturating_abs() };
    ($x:tt as $type:ty) => { exact!($x) as $type as i128 };
    ($x:tt + $y:tt) => { exact!($x).saturating_add(exact!($y)) };
    ($x:tt - $y:tt) => { exact!($x).saturating_sub(exact!($y)) };
    ($x:tt * $y:tt) => { exact!($x).saturating_mul(exact!($y)) };
    ($x:tt & $y:tt) => { exact!($x) & exact!($y) };
    ($x:tt | $y:tt) => { exact!($x) | exact!($y) };
    ($x:tt / $y:tt $(?? 0)?) => { match exact!($y) { 0 => 0, y => exact!($x).saturating_div(y) } };
    ($x:tt % $y:tt $(?? 0)?) => { match exact!($y) { 0 => 0, y => exact!($x).wrapping_rem(y) } };
    ($x:tt < $y:tt) => { i128::from(exact!($x) < exact!($y)) };
    ($x:tt == $y:tt) => { i128::from(exact!($x) == exact!($y)) };
}

/// Compares all 128 bits of each result, and its saturation in `emit`.
macro_rules! check {
    ($test:ident($($field:ident)*) $($name:ident $low:ident $high:ident: $expression:tt)*) => {
        #[test]
        fn $test() {
            cep! {
                event Input = Numbers { a: i8, b: u8, c: i16, d: u16, e: i32, f: u32, g: i64, h: u64, k: i64, l: u64 }
                pattern Exact on Input {
                    processing_time;
                    begin only;
                    emit { $(
                        $name: $expression + 0,
                        $low: $expression as u64,
                        $high: ($expression / 0x1_0000_0000_0000_0000) as i64,
                    )* };
                }
            }
            let checked = matches::<Exact, _>(samples(), |found| {
                let (emitted, input @ &Numbers { $($field,)* .. }) = (found.emit(), found.only());
                $(
                    let exact: i128 = exact!($expression);
                    assert_eq!(
                        (i128::from(emitted.$name), emitted.$low, i128::from(emitted.$high)),
                        (exact.clamp(i64::MIN.into(), i64::MAX.into()), exact as u64, exact / (1 << 64)),
                        "{} for {input:?}",
                        stringify!($expression),
                    );
                )*
            });
            assert_eq!(checked.len(), 5_000);
        }
    };
}

check! { sums_and_products(a b c d e f g h k l)
    n0 l0 h0: ((a + b) - (c * d))
    n1 l1 h1: (f * f)
    n2 l2 h2: (e * f)
    n3 l3 h3: ((e * e) + (e * e))
    n4 l4 h4: (g + k)
    n5 l5 h5: (h - l)
    n6 l6 h6: (g - 1)
    n7 l7 h7: (h * l)
    n8 l8 h8: (((g * h) * k) - l)
    n9 l9 h9: (((h * l) + (h * l)) - (g * k))
}

check! { signs(a e f g h k l)
    n0 l0 h0: (-g)
    n1 l1 h1: (-h)
    n2 l2 h2: (abs(g))
    n3 l3 h3: (abs(h - l))
    n4 l4 h4: (-((g * h) * l))
    n5 l5 h5: (abs((g * k) * k))
    n6 l6 h6: ((abs(a)) * (-e))
    n7 l7 h7: (-((e * e) * (-2)))
    n8 l8 h8: ((f as i32) * (h as i8))
    n9 l9 h9: (((g + k) as i64) + ((a as u64) as i64))
}

check! { quotients_and_remainders(a b e g h k l)
    n0 l0 h0: (g / k ?? 0)
    n1 l1 h1: (g % k ?? 0)
    n2 l2 h2: (g / (-1))
    n3 l3 h3: (g % (-1))
    n4 l4 h4: (h / a ?? 0)
    n5 l5 h5: (((g * h) * l) / a ?? 0)
    n6 l6 h6: (((g * h) * l) % a ?? 0)
    n7 l7 h7: ((g % e ?? 0) * (h % 4294967297))
    n8 l8 h8: ((g / b ?? 0) - (e % h ?? 0))
    n9 l9 h9: ((h / 2) + (a / e ?? 0))
}

check! { bits(a b e f g h k l)
    n0 l0 h0: (g & h)
    n1 l1 h1: (g | h)
    n2 l2 h2: (!h)
    n3 l3 h3: ((!g) + 1)
    n4 l4 h4: ((g & k) - 1)
    n5 l5 h5: ((a | e) * (g | k))
    n6 l6 h6: ((h & f) * (b | f))
    n7 l7 h7: ((f & a) * (f | 4294967296))
    n8 l8 h8: ((h * l) | (!(g * k)))
    n9 l9 h9: (((h < g) as u8) + (((l - h) == k) as u8))
}

cep! {
    event Input = Numbers { g: i64, h: u64, f: u32 }

    pattern Totals on Input {
        processing_time;
        begin four{4} consecutive;
        next after where sum(four.h) - 3 * h == h && sum(four.g) / 4 == g;
        emit {
            high: sum(four.h),
            low: sum(four.g),
            exact: sum(four.f),
            mean: avg(four.h),
            back: sum(four.h) - 4 * h,
        };
    }
}

#[test]
fn sums_do_not_overflow() {
    let ends = Numbers { g: i64::MIN, h: u64::MAX, f: u32::MAX, ..samples()[0] };
    let expected = TotalsEmitOwned {
        high: i64::MAX,
        low: i64::MIN,
        exact: 4 * i64::from(u32::MAX),
        mean: u64::MAX as f64,
        back: 0,
    };
    assert_eq!(matches::<Totals, _>([ends; 5], |found| found.emit().into_owned()), [expected]);
}
