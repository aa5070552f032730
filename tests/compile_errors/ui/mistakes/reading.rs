// Derived from mistakes/reading.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event Unclosed matching r"(?<at>\d+" { at: i64 }
event NoGroup matching r"(?<at>\d+) (\w+)" { at: i64, user: str, host: str from 3 }
event Cut { job: str? from "Content" matching r"job=\w+" }
event Zero { level: str from 0 }
event Bare { level: str from }
event Some { A matching r"a" {}, B {} }
event Both matching r"(?<type>\w)" { A matching r"a" {} }
event Labelled { A from "1" matching r"a" {} }
event Same { A from "1", B from "1" }
}
fn main() {}
