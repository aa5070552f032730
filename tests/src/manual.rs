//! Tests the examples in the README and in `docs/`.
//!
//! | block | test |
//! | --- | --- |
//! | `rust` | is a doctest |
//! | `cep` | compiles with no error or warning, and its tests pass |
//! | `cep`, starting with `// patterns/..` | is that file of `tests/manual`, which build.rs compiles |
//! | `cep mistake` | gives the diagnostics in the block after it |
//!
//! The cookbook is run by `tests/cookbook.rs` of cep-cli and of cep-examples.

#[cfg(test)]
mod blocks;
#[cfg(test)]
mod matching_tables;
#[cfg(test)]
mod pages;

macro_rules! pages {
    ($($module:ident $path:literal)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $path))]
            mod $module {}
        )*

        #[cfg(test)]
        const PAGES: &[&str] = &[$($path),*];
    };
}

pages! {
    readme "README.md"
    cli "docs/cli.md"
    architecture "docs/architecture.md"
    benchmarks "docs/benchmarks.md"
    cookbook "docs/cookbook.md"
    dynamic "docs/dynamic.md"
    flink "docs/flink.md"
    importing "docs/importing.md"
    input "docs/input.md"
    keys "docs/keys.md"
    language "docs/language.md"
    matching "docs/matching.md"
    cost "docs/cost.md"
    production "docs/production.md"
    rule_sets "docs/rule-sets.md"
    runtime "docs/runtime.md"
    snapshots "docs/snapshots.md"
    values "docs/values.md"
    building "docs/building.md"
    editors "docs/editors.md"
    explaining "docs/explaining.md"
    formats "docs/formats.md"
    generated "docs/generated.md"
    service "docs/service.md"
    testing "docs/testing.md"
    tutorial "docs/tutorial.md"
}

/// Pages whose `rust` blocks are doctests of cep-connect, each under the feature that it needs.
#[cfg(test)]
const CONNECT_PAGES: &[&str] = &["docs/async.md", "docs/kafka.md", "docs/timely.md"];
