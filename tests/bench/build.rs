//! Compiles the workloads' patterns.

fn main() {
    cep_dsl::build::compile("workloads.cep");
}
