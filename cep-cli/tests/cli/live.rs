//! Inputs that stay open. A fault here may show as a test that never ends.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use crate::{Folder, IN_TIME, LOGINS};

const SILENT: &str = "event E { t: i64, s: str }
    pattern Silent on E { key s; time t; begin e; not_followed_by again within 200ms; }";

struct Watched {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Watched {
    fn start(folder: &Folder, flags: &str) -> Self {
        let mut command = folder.command(&format!("run p.cep {flags}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn write(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// The field `s` of the next match.
    fn next(&mut self) -> String {
        let line: Value = serde_json::from_str(&self.output.next().unwrap().unwrap()).unwrap();
        line["stages"]["e"][0]["s"].as_str().unwrap().to_owned()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

#[test]
fn a_table_follows_its_file_and_outlasts_a_mistake_in_it() {
    let pattern = "table wanted: set<str>; event E { t: i64, s: str }
        pattern P on E { time t; begin e where s in wanted; }";
    let folder = Folder::new(pattern).with("f", "a");
    let mut run = Watched::start(&folder, "--table wanted=f");
    let mut told = BufReader::new(run.child.stderr.take().unwrap()).lines().map(Result::unwrap);
    run.write("t,s\n1,b\n2,a\n");
    assert_eq!(run.next(), "a");
    for (text, message) in
        [("b\nc", "`wanted` now has 2 entries"), ("\"a", "stays as it was: f:1:")]
    {
        fs::write(folder.path("draft"), text).unwrap();
        fs::rename(folder.path("draft"), folder.path("f")).unwrap();
        assert!(told.next().unwrap().contains(message));
        run.write("3,a\n3,b\n");
        assert_eq!(run.next(), "b");
    }
}

#[test]
fn an_absence_fires_on_a_quiet_pipe() {
    let folder = Folder::new(SILENT);
    let mut run = Watched::start(&folder, "");
    run.write(&format!("t,s\n{},a\n", now()));
    assert_eq!(run.next(), "a");
}

#[test]
fn an_absence_fires_in_a_followed_file() {
    let folder = Folder::new(SILENT).with("log", format!("t,s\n{},a\n", now()));
    assert_eq!(Watched::start(&folder, "log --follow").next(), "a");
}

#[test]
fn a_slow_replay_fires_none() {
    let folder = Folder::new(SILENT);
    let mut run = Watched::start(&folder, "");
    let then = now() - 3_600_000;
    run.write(&format!("t,s\n{then},a\n"));
    // Longer than the limit, and than the margin that a live input gets.
    sleep(Duration::from_millis(2500));
    run.write(&format!("{},a\n", then + 100));
    drop(run.child.stdin.take());
    assert!(run.output.next().is_none());
    assert!(run.child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn a_file_is_followed_as_it_grows_is_rotated_and_is_emptied() {
    let folder = Folder::new(IN_TIME).with("log", "t,s\n1,a\n2,");
    let mut run = Watched::start(&folder, "log --follow");
    assert_eq!(run.next(), "a");
    folder.append("log", "b\n");
    assert_eq!(run.next(), "b");
    fs::rename(folder.path("log"), folder.path("log.1")).unwrap();
    folder.append("log.1", "3,c\n").append("log", "s,t\nlong enough,4\n");
    assert_eq!([run.next(), run.next()], ["c", "long enough"]);
    fs::write(folder.path("log"), "t,s\n5,e\n").unwrap();
    assert_eq!(run.next(), "e");
}

#[test]
fn a_live_input_is_saved_as_it_goes() {
    let folder = Folder::new(LOGINS).with("log", "user,status,at\n7,fail,1\n");
    let run = Watched::start(&folder, "log --follow --state s");
    while !folder.path("s").exists() {
        sleep(Duration::from_millis(50));
    }
    drop(run);
    let resumed = folder.append("log", "7,fail,5\n").run("log --state s", "");
    assert_eq!(resumed.each("/emit/took"), serde_json::json!([4]));
}
