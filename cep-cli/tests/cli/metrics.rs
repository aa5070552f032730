//! `--metrics`

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use crate::service::{Service, ask, scrape};
use crate::{Folder, IN_TIME, LOGINS};

#[test]
fn each_pattern_has_its_counts() {
    let folder = Folder::new(&format!(
        "{LOGINS} pattern Never on Login {{ time at in seconds; begin e where user == 0; }}"
    ));
    let mut run = Service::start(folder.command("run p.cep --no-header --skip-bad --metrics 0"));
    let address = run.address();
    run.write("7,fail,1\nx,y,z\n7,fail,2\n");
    let page = scrape(&address, r#"cep_matches_total{pattern="Twice"} 1"#);
    for line in [
        "Content-Type: text/plain; version=0.0.4; charset=utf-8",
        "# TYPE cep_matches_total counter",
        r#"cep_matches_total{pattern="Never"} 0"#,
        r#"cep_events_total{pattern="Never"} 2"#,
        "# TYPE cep_live_runs gauge",
        r#"cep_live_runs{pattern="Twice"} 1"#,
        r#"cep_watermark_seconds{pattern="Twice"} 2.000"#,
        "cep_skipped_rows_total 1",
    ] {
        assert!(page.lines().any(|it| it == line), "no {line:?} in:\n{page}");
    }
}

#[test]
fn a_port_alone_is_on_loopback_and_one_in_use_is_an_error() {
    let folder = Folder::new(IN_TIME);
    for address in ["0", ":0", "127.0.0.1:0"] {
        folder.run(&format!("--metrics {address}"), "").tells("at http://127.0.0.1:").text();
    }
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    folder.run(&format!("--metrics {address}"), "").fails(&format!("cannot listen on {address}"));
    assert_eq!(folder.run("--metrics 99999", "").tells("write it as 9100").code, Some(2));
}

#[test]
fn slow_and_odd_clients_hold_up_neither_the_matching_nor_others() {
    let folder = Folder::new(IN_TIME);
    let mut run = Service::start(folder.command("run p.cep --no-header --metrics 0"));
    let address = run.address();
    let _slow = ["", "GET /met", "GET /metrics HTTP/1.1\r\n\r\n"].map(|sent| {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.write_all(sent.as_bytes()).map(|()| stream).unwrap()
    });
    run.write("1,a\n");
    assert_eq!(run.next()["pattern"], "All");
    for (request, status) in [
        ("GET /metrics?x=1 HTTP/1.0", "200"),
        ("GET /other HTTP/1.0", "404"),
        ("PUT /metrics HTTP/1.0", "405"),
        ("hello", "400"),
    ] {
        assert_eq!(ask(&address, request).split(' ').nth(1), Some(status));
    }
    assert!(ask(&address, "HEAD /metrics HTTP/1.0").ends_with("\r\n\r\n"));
}
