//! Where a `cep!` can stand.

use crate::{count, matches};

#[test]
fn in_a_function_with_local_types_and_functions() {
    struct Local(u8);
    fn is_odd(n: u8) -> bool {
        n % 2 == 1
    }
    let (event, pattern) = (Local(3), Local(4));
    cep_runtime::cep! {
        event Number = Local { n: u8 = 0 }
        extern fn is_odd(u8) -> bool = is_odd;
        pattern Odd on Number { processing_time; begin number where is_odd(n); }
    }
    assert_eq!(matches::<Odd, _>([event, pattern], |found| found.number().0), [3]);
}

struct Outer {
    n: u8,
}

#[no_implicit_prelude]
mod bare {
    pub mod inner {
        ::cep_runtime::cep! {
            enum Size { Small, Large }
            event Inner = super::super::Outer { n: u8 }
            pub(in crate::places) pattern Rising on Inner {
                param label: str = "up";
                param size: Size? = Size::Small;
                processing_time;
                begin steps{2} consecutive where n > (max(steps.n) ?? 0) && 8 / n in [1, 2, 8];
                emit { label, size, product: sum(steps.n) * 9_000_000_000_000_000_000 };
            }
        }
    }
}

#[test]
fn in_a_module_without_a_prelude() {
    let found = matches::<bare::inner::Rising, _>([1, 4, 2].map(|n| Outer { n }), |found| {
        format!("{:?}", found.emit().into_owned())
    });
    assert_eq!(
        found,
        [r#"RisingEmitOwned { label: "up", size: Some(Small), product: 9223372036854775807 }"#]
    );
}

macro_rules! threshold {
    ($(#[$doc:meta])* $visible:vis $name:ident: $own:ty, $field:ident: $type:ty, $times:literal in $window:tt if $test:expr, $check:path) => {
        cep_runtime::cep! {
            event Measured = $own { $field: $type }
            extern fn check($type) -> bool = $check;
            extern fn always(u8) -> bool = $crate::places::always;
            $(#[$doc])*
            $visible pattern $name on Measured {
                time $field in seconds; within $window;
                begin high{$times} where $test && check($field) && always(0);
                emit { $field, most: max(high.$field) };
            }
        }
    };
}

fn always(_: u8) -> bool {
    true
}

#[test]
fn in_a_macro_with_fragments_of_every_kind() {
    threshold!(#[doc = "Two in a row."] Twice: Outer, n: u8, 2 in 10s if n == 3 || n > 3, u8::is_power_of_two);
    let events = || [2, 3, 4, 8, 32].map(|n| Outer { n });
    assert_eq!(
        matches::<Twice, _>(events(), |found| (found.emit().n, found.emit().most)),
        [(8, 8)]
    );
    assert_eq!(count::<Twice>(events().into_iter().skip(3)), 0);
}
