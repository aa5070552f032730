//! `--state` in a process that is still running. A fault here may show as a test that never ends.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use nix::sys::signal::{Signal, kill};
use nix::sys::stat::Mode;
use nix::unistd::{Pid, mkfifo};
use serde_json::{Value, json};

use crate::{Folder, IN_TIME, LOGINS, Outcome};

struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
    printed: String,
}

impl Running {
    /// Comes back after the first line of output, by when signals are caught.
    fn start(folder: &Folder, flags: &str, input: impl Into<Stdio>) -> Self {
        let mut command = folder.command(&format!("run p.cep --no-header --state s {flags}"));
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut output, mut printed) =
            (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut printed).unwrap();
        Self { child, output, printed }
    }

    fn send(self, signal: Signal) -> Self {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
        self
    }

    #[track_caller]
    fn dies_of(mut self, signal: Signal) -> Outcome {
        self.output.read_to_string(&mut self.printed).unwrap();
        let output = self.child.wait_with_output().unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.signal(), Some(signal as i32), "{err}");
        Outcome { code: Some(0), out: self.printed, err }
    }

    #[track_caller]
    fn stop(self, signal: Signal) -> Outcome {
        self.send(signal).dies_of(signal)
    }
}

fn pipe_with(text: &str) -> (PipeReader, PipeWriter) {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(text.as_bytes()).unwrap();
    (reader, writer)
}

#[test]
fn each_signal_saves_while_the_pipe_is_quiet_and_does_not_finish() {
    // Under `nohup` the child would ignore it too. One that is caught here has its default there.
    signal_hook::flag::register(Signal::SIGHUP as i32, Arc::new(AtomicBool::new(false))).unwrap();
    let hangup = cfg!(target_os = "linux").then_some(Signal::SIGHUP);
    for signal in [Signal::SIGINT, Signal::SIGTERM].into_iter().chain(hangup) {
        let folder = Folder::new(LOGINS);
        let (reader, _open) = pipe_with("7,fail,1\n7,fail,2\n8,fail,3\n\n");
        let stopped = Running::start(&folder, "--finish", reader).send(signal).stop(signal);
        stopped.tells(&format!("{signal}: <stdin> was read up to and including the row at line 3"));
        assert!(!stopped.tells("saved to s: 2 runs").err.contains("warning"), "{}", stopped.err);
        assert_eq!(folder.run("--no-header --state s", "8,fail,4\n").each("/key"), json!([8]));
    }
}

#[test]
fn a_busy_pipe_is_left_at_the_end_of_a_row() {
    const ROWS: usize = 200_000;
    let formats: [fn(usize) -> String; 2] =
        [|t| format!("{t},\"a\nb\nc\"\r\n"), |t| format!("{{\"t\":{t},\"s\":\"\"}}\n")];
    for row in formats {
        let folder = Folder::new(IN_TIME);
        let (mut reader, mut writer) = io::pipe().unwrap();
        // Far more than it can read ahead while its output is not taken.
        let rows = String::from_iter((0..ROWS).map(row));
        let writing = thread::spawn(move || writer.write_all(rows.as_bytes()).unwrap());
        let stopped =
            Running::start(&folder, "", reader.try_clone().unwrap()).stop(Signal::SIGTERM);
        let mut rest = String::new();
        reader.read_to_string(&mut rest).unwrap();
        writing.join().unwrap();
        let taken = stopped.out.lines().count();
        assert!(taken < ROWS && rest == String::from_iter((taken..ROWS).map(row)));
    }
}

#[test]
fn half_a_row_is_reported_and_not_matched() {
    for writer_dies in [false, true] {
        let folder = Folder::new(IN_TIME);
        let (reader, writer) = pipe_with("1,whole\n2,ha");
        let running = Running::start(&folder, "", reader).send(Signal::SIGINT);
        let _open = (!writer_dies).then_some(writer);
        let stopped = running.dies_of(Signal::SIGINT);
        stopped.tells("<stdin>: left out a row whose end had not come: \"2,ha\"");
        assert_eq!(stopped.each("/stages/e/0/s"), json!(["whole"]));
    }
}

#[test]
fn merged_files_are_left_at_one_time_and_are_taken_up_there() {
    const ROWS: usize = 60_000;
    let rows = |first| String::from_iter((first..ROWS).step_by(2).map(|t| format!("{t},x\n")));
    let folder = Folder::new(IN_TIME).with("a", rows(0)).with("b", rows(1));
    let stopped = Running::start(&folder, "a b --as-stream", Stdio::null()).stop(Signal::SIGINT);
    let taken = stopped.out.lines().count();
    assert!(taken < ROWS && stopped.each("/stages/e/0/t") == Value::from_iter(0..taken));
    for (name, line) in [("a", taken.div_ceil(2)), ("b", taken / 2)] {
        stopped.tells(&format!("{name} was read up to and including the row at line {line}\n"));
    }
    assert!(
        folder.run("a b --no-header --state s", "").field("t") == Value::from_iter(taken..ROWS)
    );
}

#[test]
fn a_stopped_sort_takes_what_a_pipe_gave_and_nothing_of_a_file() {
    let folder = Folder::new(IN_TIME).with("file", "3,x\n");
    let (reader, _open) = pipe_with("2,x\n1,x\nbad\n");
    let mut command = folder.command("run p.cep file - --no-header --sort --skip-bad --state s");
    let mut child =
        command.stdin(reader).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The warning about the last row shows that the others have been read.
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    let stopped = Running { child, output, printed: String::new() }.stop(Signal::SIGINT);
    assert_eq!(stopped.tells("no row of file was taken").each("/stages/e/0/t"), json!([1, 2]));
}

#[test]
fn a_named_pipe_without_a_writer_does_not_hold_it_up() {
    let folder = Folder::echo("n: u8").with("first", "1\n");
    mkfifo(&folder.0.path().join("second"), Mode::S_IRWXU).unwrap();
    let stopped = Running::start(&folder, "first second", Stdio::null()).stop(Signal::SIGTERM);
    stopped.tells("SIGTERM: no row of second was taken").tells("saved to s");
}

#[test]
fn a_second_process_is_refused_until_the_first_is_gone() {
    let folder = Folder::new(IN_TIME);
    let (reader, _open) = pipe_with("1,x\n");
    let first = Running::start(&folder, "", reader);
    folder.run("--state s", "").fails("cannot write the state to s: another `cep run` is using it");
    first.stop(Signal::SIGKILL);
    folder.run("--state s", "").tells("saved to s").text();
}

#[test]
fn output_that_cannot_be_written_keeps_the_state_from_being_saved() {
    let folder = Folder::new(IN_TIME);
    let (reader, mut writer) = pipe_with("1,x\n");
    let Running { child, output, .. } = Running::start(&folder, "", reader);
    drop(output);
    while writer.write_all(b"2,x\n").is_ok() {}
    let output = child.wait_with_output().unwrap();
    let err = String::from_utf8(output.stderr).unwrap();
    assert_eq!(err, "error: standard output is closed\nnote: nothing was saved to s\n");
    assert!(output.status.code() == Some(1) && !folder.0.path().join("s").exists());
}
