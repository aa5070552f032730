//! Runs the program that takes no input.

use std::process::Command;

#[test]
fn runs_and_counts_survive_the_restart() {
    let output = Command::new(env!("CARGO_BIN_EXE_restart")).output().unwrap();
    let expected = "\
card 1: alert 1, for 90000 cents
stopped with 2 runs waiting
card 2: alert 1, for 70000 cents
card 1: alert 2, for 60000 cents
";
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}
