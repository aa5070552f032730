//! Serves one page over HTTP. Each client gets a thread, one answer, and a bounded time.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

/// Far below the usual limit on open files, which the inputs and the state need too.
const MOST_CLIENTS: usize = 128;
const TIME_FOR_A_CLIENT: Duration = Duration::from_secs(10);
const REQUEST_BYTES: usize = 16 << 10;
const MOST_HEADERS: usize = 100;
/// After a failure to accept, such as for want of files.
const RESPITE: Duration = Duration::from_millis(100);

pub fn spawn(
    listener: TcpListener,
    page: impl Fn() -> String + Send + Sync + 'static,
) -> io::Result<()> {
    let page = Arc::new(page);
    let accept = move || {
        for stream in listener.incoming() {
            // The thread of each client holds one of the references.
            match stream {
                Ok(_) if Arc::strong_count(&page) > MOST_CLIENTS => {}
                Ok(stream) => {
                    let (page, deadline) = (page.clone(), Instant::now() + TIME_FOR_A_CLIENT);
                    // A failure concerns only that client, which sees its connection close.
                    let serve = move || Client { stream, deadline }.answer(&*page);
                    drop(thread::Builder::new().spawn(serve));
                }
                Err(_) => thread::sleep(RESPITE),
            }
        }
    };
    thread::Builder::new().name("metrics".into()).spawn(accept).map(drop)
}

struct Client {
    stream: TcpStream,
    deadline: Instant,
}

impl Client {
    fn answer(mut self, page: &dyn Fn() -> String) -> io::Result<()> {
        let request = self.request()?;
        let request = request.as_ref().map(|(method, path)| (&method[..], &path[..]));
        let (status, body) = match request {
            Some(("GET" | "HEAD", "/metrics" | "/")) => ("200 OK", page()),
            Some(("GET" | "HEAD", _)) => ("404 Not Found", "Ask for /metrics.\n".to_owned()),
            Some(_) => ("405 Method Not Allowed", "Ask with GET.\n".to_owned()),
            None => ("400 Bad Request", "This is not HTTP/1, or it is too long.\n".to_owned()),
        };
        let response = format!(
            "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\
             Content-Length: {}\r\nAllow: GET, HEAD\r\nConnection: close\r\n\r\n{}",
            body.len(),
            if matches!(request, Some(("HEAD", _))) { "" } else { &body }
        );
        let mut rest = response.as_bytes();
        while !rest.is_empty() {
            self.stream.set_write_timeout(Some(self.time_left()?))?;
            rest = &rest[self.stream.write(rest)?..];
        }
        Ok(())
    }

    /// Its method, and its path without a query. `None` if it is malformed.
    fn request(&mut self) -> io::Result<Option<(String, String)>> {
        let (mut bytes, mut length) = (vec![0; REQUEST_BYTES], 0);
        loop {
            self.stream.set_read_timeout(Some(self.time_left()?))?;
            let count @ 1.. = self.stream.read(&mut bytes[length..])? else { return Ok(None) };
            length += count;
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            let Ok(status) = request.parse(&bytes[..length]) else { return Ok(None) };
            if status.is_complete() {
                let path = request.path.and_then(|target| target.split('?').next());
                return Ok(request.method.map(str::to_owned).zip(path.map(str::to_owned)));
            }
        }
    }

    fn time_left(&self) -> io::Result<Duration> {
        self.deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut.into())
    }
}
