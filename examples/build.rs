//! Checks the files in `patterns`, and makes them available to `include_cep!`.

fn main() {
    cep_dsl::build::compile("patterns");
}
