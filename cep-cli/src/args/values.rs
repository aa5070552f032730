//! The values of flags, from their text.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, RangedU64ValueParser, TypedValueParser};

use crate::input::rows::time;

#[derive(Clone)]
pub struct Assignment {
    pub pattern: Option<String>,
    pub name: String,
    pub value: String,
}

pub fn assignment(text: &str) -> Result<Assignment, &'static str> {
    let (target, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    let (pattern, name) =
        target.split_once('.').map_or((None, target), |(pattern, name)| (Some(pattern), name));
    Ok(Assignment { pattern: pattern.map(Into::into), name: name.into(), value: value.into() })
}

pub fn table(text: &str) -> Result<(String, PathBuf), &'static str> {
    let sides = text.split_once('=').filter(|(name, path)| !name.is_empty() && !path.is_empty());
    sides.map(|(name, path)| (name.into(), path.into())).ok_or("write it as NAME=FILE")
}

/// The value is optional, so a file of events that follows the flag must not be taken for it.
pub fn page(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|end| text.to_ascii_lowercase().ends_with(end));
    (is_page || text == "-").then(|| text.into()).ok_or("the name of the page has to end in .html")
}

pub fn state() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.to_str() {
        Some("-") => Err("the state has to be in a file"),
        _ => Ok(path),
    })
}

pub fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let help = |why| format!("{why}; write it as 9100, or as 0.0.0.0:9100 to serve other machines");
    let found = text.to_socket_addrs().map_err(|error| help(error.to_string()))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| help("it has no address".to_owned()))
}

pub fn lag(text: &str) -> Result<Duration, String> {
    time::duration(text)?.try_into().map_err(|_| "it cannot be negative".to_owned())
}

pub fn limit() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1 << 30)
}

pub fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give `tab`, or one ASCII character that is not a quote or a line end"),
    }
}
