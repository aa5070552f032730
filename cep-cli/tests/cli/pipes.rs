//! The command between other programs. A fault here shows as a test that never ends.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::{Folder, LOGINS};

fn start(folder: &Folder, line: &str) -> Child {
    let mut command = folder.command(line);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_match_comes_out_while_the_input_is_still_open() {
    let json = |at| format!("{{\"user\":7,\"status\":\"fail\",\"at\":{at}}}\n");
    // Each ends with half a row, which must not hold back the rows before it.
    for text in
        ["user,status,at\r\n7,fail,1\r\n7,fail,2\r\n8,".to_owned(), json(1) + &json(2) + "{"]
    {
        let folder = Folder::new(LOGINS);
        let mut child = start(&folder, "run p.cep --skip-bad");
        child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(line.starts_with(r#"{"type":"match""#), "{line}");
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn processing_time_passes_while_the_input_is_quiet() {
    let folder = Folder::new(
        "event E { n: u8 } pattern Quiet on E { processing_time; begin a; not_followed_by b within 1ms; }",
    );
    let mut child = start(&folder, "run p.cep");
    child.stdin.as_mut().unwrap().write_all(b"n\n1\n").unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(line.starts_with(r#"{"type":"match""#), "{line}");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_it_quietly_though_the_input_is_open() {
    let folder = Folder::new(LOGINS);
    let mut child = start(&folder, "run p.cep --no-header");
    let mut input = child.stdin.take().unwrap();
    drop(child.stdout.take());
    // Another test's child may hold the pipe for a moment, between its fork and its exec.
    while input.write_all(b"7,fail,1\n7,fail,1\n").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_long_input_keeps_every_row_in_order() {
    let rows: String = (0..20_000).map(|n| format!("{n},text {n}\n")).collect();
    let outcome = Folder::echo("n: u32, s: str").run("--no-header", rows);
    let expected = (0..20_000).map(|n| serde_json::json!({"n": n, "s": format!("text {n}")}));
    assert!(outcome.events() == serde_json::Value::from_iter(expected));
}
