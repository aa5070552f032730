//! Adds SASL to a mock of one broker, as a proxy on loopback.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::thread;

use crate::cluster::Cluster;

const HANDSHAKE: i16 = 17;
const API_VERSIONS: i16 = 18;
const AUTHENTICATE: i16 = 36;
const AUTHENTICATION_FAILED: i16 = 58;

pub struct Gate {
    pub address: SocketAddr,
    broker: SocketAddr,
    secret: &'static str,
    /// How many more handshakes it hangs up on.
    drops: AtomicI32,
}

impl Gate {
    /// It lets in a client whose login contains the `secret`.
    pub fn open(cluster: &Cluster, secret: &'static str, drops: i32) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, broker) = (listener.local_addr().unwrap(), cluster.brokers.parse().unwrap());
        let gate = Arc::new(Self { address, broker, secret, drops: drops.into() });
        let shared = Arc::clone(&gate);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let gate = Arc::clone(&shared);
                thread::spawn(move || gate.serve(&client));
            }
        });
        gate
    }

    fn serve(&self, client: &TcpStream) -> io::Result<()> {
        let broker = &TcpStream::connect(self.broker)?;
        if self.log_in(client, broker)? {
            thread::scope(|scope| {
                scope.spawn(|| {
                    let _ = io::copy(&mut { client }, &mut { broker });
                    broker.shutdown(Shutdown::Both)
                });
                while receive(broker).and_then(|it| send(client, &self.redirect(it))).is_ok() {}
                client.shutdown(Shutdown::Both)
            })?;
        }
        Ok(())
    }

    fn log_in(&self, client: &TcpStream, broker: &TcpStream) -> io::Result<bool> {
        loop {
            let request = receive(client)?;
            let reply = |body: &[&[u8]]| send(client, &[&request[4..8], &body.concat()].concat());
            match i16::from_be_bytes([request[0], request[1]]) {
                API_VERSIONS => {
                    send(broker, &request)?;
                    send(client, &with_sasl(receive(broker)?))?;
                }
                HANDSHAKE if self.drops.fetch_sub(1, Relaxed) > 0 => return Ok(false),
                // No error, and no list of mechanisms.
                HANDSHAKE => reply(&[&[0; 6]])?,
                AUTHENTICATE if find(&request, self.secret.as_bytes()).is_some() => {
                    // No error, no message and no data.
                    return reply(&[&[0; 8]]).map(|()| true);
                }
                _ => {
                    let why = b"who is that";
                    let length = (why.len() as i16).to_be_bytes();
                    reply(&[&AUTHENTICATION_FAILED.to_be_bytes(), &length, why, &[0; 4]])?;
                }
            }
        }
    }

    /// Names the gate wherever the broker names itself.
    fn redirect(&self, mut response: Vec<u8>) -> Vec<u8> {
        let [from, to] = [self.broker, self.address]
            .map(|it| [&b"127.0.0.1"[..], &i32::from(it.port()).to_be_bytes()].concat());
        while let Some(start) = find(&response, &from) {
            response[start..][..to.len()].copy_from_slice(&to);
        }
        response
    }
}

/// Adds SASL's requests to the list of versions. The mock gives that in its oldest form, after an error.
fn with_sasl(mut response: Vec<u8>) -> Vec<u8> {
    if response[4..6] == [0, 0] {
        response[9] += 2;
        let added = [HANDSHAKE, 0, 1, AUTHENTICATE, 0, 0];
        response.splice(10..10, added.into_iter().flat_map(i16::to_be_bytes));
    }
    response
}

fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

fn receive(mut stream: &TcpStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let mut frame = vec![0; u32::from_be_bytes(length) as usize];
    stream.read_exact(&mut frame).map(|()| frame)
}

fn send(mut stream: &TcpStream, frame: &[u8]) -> io::Result<()> {
    stream.write_all(&[&(frame.len() as u32).to_be_bytes(), frame].concat())
}
