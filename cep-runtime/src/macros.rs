//! The two ways in. Each passes `$crate` on, so the dependency may have any name.

/// Compiles events and patterns, written in the pattern language.
///
/// For a pattern `P` it generates the type `P`, the views `PMatch` and `PPartial`, and the structs
/// of its `emit`. The [crate's front page](crate) has an example.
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
