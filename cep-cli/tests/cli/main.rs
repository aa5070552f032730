//! Runs the `cep` binary.

mod chains;
mod csv;
mod events;
mod explain;
mod fmt;
mod folders;
mod formats;
mod graphs;
mod import_eql;
mod import_sql;
mod init;
mod json;
#[cfg(all(unix, feature = "kafka"))]
mod kafka;
mod keys;
mod large;
mod limits;
mod lines;
mod lists;
mod live;
mod lsp;
mod manual;
mod metrics;
mod order;
mod pipes;
mod recall;
#[cfg(unix)]
mod reloading;
mod resuming;
mod run;
mod samples;
mod service;
#[cfg(unix)]
mod signals;
mod state;
mod tables;
mod testing;
mod times;
mod tools;
mod types;
mod values;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const LOGINS: &str = r#"
event Login { user: u64, status: str, at: i64 }
pattern Twice on Login {
    param bad: str = "fail";
    key user; time at in seconds; within 10s;
    begin fails{2} consecutive where status == bad;
    emit { user, took: last(fails.at) - first(fails.at) };
}"#;

/// Each event is a match, so the output shows the order in which they were taken.
const IN_TIME: &str = "event E { t: i64, s: str } pattern All on E { time t; begin e; }";

/// A folder of files, in which the command runs.
struct Folder(TempDir);

struct Outcome {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    /// With the pattern file `p.cep`.
    fn new(pattern: &str) -> Self {
        Self(TempDir::new().unwrap()).with("p.cep", pattern)
    }

    /// With a pattern that matches every event of these fields, in the order of arrival.
    fn echo(fields: &str) -> Self {
        Self::new(&format!(
            "enum Level {{ Low, VeryHigh }} event E {{ {fields} }}
             pattern All on E {{ processing_time; begin e; }}"
        ))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn append(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let mut file = File::options().create(true).append(true).open(self.path(name)).unwrap();
        file.write_all(content.as_ref()).unwrap();
        self
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cep"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn cep(&self, line: &str) -> Outcome {
        self.piped(line, "")
    }

    fn piped(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        let path = self.path("stdin");
        fs::write(&path, input).unwrap();
        let output = self.command(line).stdin(File::open(path).unwrap()).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Outcome { code: output.status.code(), out, err }
    }

    /// `cep run p.cep` on standard input.
    fn run(&self, flags: &str, input: impl AsRef<[u8]>) -> Outcome {
        self.piped(&format!("run p.cep {flags}"), input)
    }
}

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(content.as_ref()).unwrap();
    packer.finish().unwrap()
}

impl Outcome {
    /// Checks for the exit code that tells of events left out, and lets the output be read.
    #[track_caller]
    fn incomplete(self) -> Self {
        assert_eq!(self.code, Some(3), "{}", self.err);
        Self { code: Some(0), ..self }
    }

    #[track_caller]
    fn text(&self) -> &str {
        assert_eq!(self.code, Some(0), "{}", self.err);
        &self.out
    }

    #[track_caller]
    fn lines(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// What each line has at a JSON pointer.
    #[track_caller]
    fn each(&self, pointer: &str) -> Value {
        self.lines().iter().map(|line| line.pointer(pointer).unwrap().clone()).collect()
    }

    /// The events that the pattern of [`Folder::echo`] has seen.
    #[track_caller]
    fn events(&self) -> Value {
        self.each("/stages/e/0")
    }

    /// One field of [`Outcome::events`].
    #[track_caller]
    fn field(&self, name: &str) -> Value {
        self.each(&format!("/stages/e/0/{name}"))
    }

    #[track_caller]
    fn tells(&self, message: &str) -> &Self {
        assert!(self.err.contains(message), "no {message:?} in:\n{}", self.err);
        self
    }

    #[track_caller]
    fn fails(&self, message: &str) -> &Self {
        assert_eq!(self.code, Some(1), "{}{}", self.out, self.err);
        self.tells(message)
    }

    #[track_caller]
    fn prints(&self, part: &str) -> &Self {
        assert!(self.text().contains(part), "no {part:?} in:\n{}", self.out);
        self
    }
}
