//! The two ways in. Each passes `$crate` on, so the dependency may have any name.

/// Compiles events and patterns, written in the pattern language.
///
/// | for | it generates |
/// | --- | --- |
/// | `event E`, `enum E` | the type `E`, unless it is declared as one of your own |
/// | `pattern P` | `P` for [`Matcher<P>`](crate::Matcher), with a `set_` method for each `param` |
/// | | the views `PMatch` and `PPartial`, each a [`RunView`](crate::RunView) with a method for each stage |
/// | its `emit` | `PEmit`, which a match's `emit()` gives, and `PEmitOwned` |
/// | `ruleset R` | `R` for `Matcher<R>`, and `ROutput`; on several events also `REvent` and `RKey` |
/// | `test t for P` | the `#[test]` function `p_t` |
///
/// ```
/// use cep_runtime::{Matcher, Output, cep};
///
/// cep! {
///     event Trade { price: i32, at: i64 }
///
///     pattern Jump on Trade {
///         param least: i32 = 10;
///         time at;
///         begin low;
///         next high where price >= low.price + least;
///         emit { rise: high.price - low.price };
///     }
/// }
///
/// let mut matcher = Matcher::<Jump>::new();
/// matcher.params_mut().set_least(5);
/// let mut jumps = Vec::new();
/// for (price, at) in [(100, 0), (101, 1), (107, 2)] {
///     matcher.push(Trade { price, at }, |output| {
///         if let Output::Match(jump) = output {
///             jumps.push((jump.low().at, jump.emit().rise));
///         }
///     });
/// }
/// assert_eq!(jumps, [(1, 6)]);
/// ```
///
/// The language is described in `docs/language.md`, which comes with this crate.
#[macro_export]
macro_rules! cep {
    ($($tokens:tt)*) => { $crate::__private::expand! { [$crate] $($tokens)* } };
}

/// Brings in a `.cep` file that `cep_dsl::build::compile` has compiled in `build.rs`.
///
/// The name is the file's path below the compiled folder, without `.cep`: `include_cep!("fraud")`
/// for `patterns/fraud.cep`. Use it in a module, not in a function.
#[macro_export]
macro_rules! include_cep {
    ($name:literal $(,)?) => {
        #[allow(unused_imports)]
        use $crate::__private::file::*;
        ::core::include!(::core::concat!(
            ::core::env!("OUT_DIR", "call `cep_dsl::build::compile` in build.rs"),
            "/cep/",
            $name,
            ".cep"
        ));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __cep_checked_file {
    ($($tokens:tt)*) => { $crate::__private::expand_checked! { [$crate] $($tokens)* } };
}

#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_alloc {
    ($($tokens:tt)*) => { $($tokens)* };
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_alloc {
    ($($tokens:tt)*) => {};
}

// Each takes the errors to give without a feature.

#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_alloc {
    ($($errors:tt)*) => {};
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_alloc {
    ($($errors:tt)*) => { $($errors)* };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __needs_alloc_in_tests {
    ($($errors:tt)*) => { #[cfg(test)] $crate::__needs_alloc! { $($errors)* } };
}

#[cfg(feature = "search")]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_search {
    ($($errors:tt)*) => {};
}

#[cfg(not(feature = "search"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_search {
    ($($errors:tt)*) => { $($errors)* };
}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($tokens:tt)*) => { $($tokens)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($tokens:tt)*) => {};
}
