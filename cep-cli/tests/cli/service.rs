//! A command that goes on running.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::Value;

/// Only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Service {
    pub child: Child,
    out: Receiver<String>,
    err: Receiver<String>,
}

fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(pipe).lines().try_for_each(|it| sender.send(it.unwrap())));
    lines
}

impl Service {
    pub fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (out, err) = (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
        Self { child, out, err }
    }

    pub fn write(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        let line = self.out.recv_timeout(PATIENCE);
        let line = line.unwrap_or_else(|_| panic!("{:#?}", Vec::from_iter(self.err.try_iter())));
        serde_json::from_str(&line).unwrap()
    }

    /// Waits for a line of standard error that has `part`. Gives all up to its end.
    #[track_caller]
    pub fn told(&self, part: &str) -> String {
        let mut told = String::new();
        while !told.contains(part) {
            let line = self.err.recv_timeout(PATIENCE);
            told += &(line.unwrap_or_else(|_| panic!("no {part:?} in:\n{told}")) + "\n");
        }
        told
    }

    /// Where it serves its metrics.
    pub fn address(&self) -> String {
        let told = self.told("metrics are at");
        told.rsplit_once("http://").unwrap().1.split('/').next().unwrap().to_owned()
    }

    #[cfg(unix)]
    pub fn send(&self, signal: nix::sys::signal::Signal) -> &Self {
        let id = nix::unistd::Pid::from_raw(self.child.id() as i32);
        nix::sys::signal::kill(id, signal).unwrap();
        self
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub fn ask(address: &str, request: &str) -> String {
    let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "{request}\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

/// Asks until the metrics have this line.
#[track_caller]
pub fn scrape(address: &str, line: &str) -> String {
    let start = std::time::Instant::now();
    loop {
        let page = ask(address, "GET /metrics HTTP/1.1\r\nHost: localhost");
        if page.lines().any(|it| it == line) {
            return page;
        }
        assert!(start.elapsed() < PATIENCE, "no {line:?} in:\n{page}");
    }
}
