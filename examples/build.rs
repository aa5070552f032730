//! Checks the files in `patterns` and `cookbook`, and makes them available to `include_cep!`.

fn main() {
    cep_dsl::build::Builder::new().path("patterns").path("cookbook").deny_warnings().compile();
}
