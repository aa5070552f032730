//! The plan and the generated code of each pattern in `snapshots/patterns`.
//!
//! After a change to either, run this with `INSTA_UPDATE=always` and read the difference.

use std::fs;
use std::path::Path;

use cep_dsl::internal::{self, Program};

/// Compares what `show` makes of the pattern file with the snapshot `<name>.<kind>.snap`.
fn check(name: &str, kind: &str, show: impl Fn(&Program, &str) -> String) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots/patterns");
    let text = fs::read_to_string(folder.join(name).with_extension("cep")).unwrap();
    let compiled = internal::compile(&text);
    assert_eq!(compiled.diagnostics, []);
    let shown = show(&compiled.program.unwrap(), &text);
    insta::with_settings!({
        snapshot_path => folder,
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(format!("{name}.{kind}"), shown);
    });
}

fn plan(program: &Program, _: &str) -> String {
    program.planned().map(|(pattern, plan)| plan.describe(&program.schema, pattern)).collect()
}

fn code(program: &Program, text: &str) -> String {
    let mut file: syn::File = syn::parse2(internal::generate_from_text(program, text)).unwrap();
    file.items = file.items.into_iter().flat_map(with_alloc).collect();
    prettyplease::unparse(&file)
}

/// What the item is with the feature `alloc`. The inside of a macro call would not be formatted.
fn with_alloc(item: syn::Item) -> Vec<syn::Item> {
    match item {
        syn::Item::Macro(call)
            if call.mac.path.segments.iter().any(|it| it.ident == "__if_alloc") =>
        {
            call.mac.parse_body::<syn::File>().unwrap().items
        }
        other => vec![other],
    }
}

macro_rules! patterns {
    ($($name:ident)*) => {$(
        mod $name {
            #[test]
            fn plan() {
                super::check(stringify!($name), "plan", super::plan);
            }

            #[test]
            fn code() {
                super::check(stringify!($name), "code", super::code);
            }
        }
    )*};
}

// From the simplest on.
patterns! {
    sequence links counted optional greedy_until negation
    absence group aggregates variants own_type ordering choice whole_run
    shared_loop join window
}
