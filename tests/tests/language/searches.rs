//! Wildcards, regular expressions, letter case, addresses and constants.

use std::net::{IpAddr, Ipv4Addr};

use cep_runtime::cep;

use crate::matches;

struct Socket {
    peer: Ipv4Addr,
    via: Option<IpAddr>,
    text: &'static str,
}

cep! {
    const SHELLS = ["sh", "bash"];
    const PROGRAMS = ["*.exe", "a?c", r"C:\Windows\*\x*"];
    const PRIVATE = ["10.0.0.0/8", "fe80::/10"];
    const MANY = [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610, 987, 1597];

    event Line { text: str?, at: i64 }
    event Packet = Socket { peer: ip, via: ip?, text: str }

    pattern Texts on Line {
        time at;
        begin line;
        emit {
            like: text like PROGRAMS,
            ilike: text ilike ["*.EXE", "é?"],
            matches: text matches r"^\d+$",
            shell: lower(text) in SHELLS,
            listed: len(text ?? "") in MANY,
            upper: upper(text),
            trimmed: trim(text),
            has: contains(lower(text), "x"),
        };
    }
    pattern Addresses on Packet {
        processing_time;
        begin packet;
        emit {
            private: peer in cidr[PRIVATE],
            via: via in cidr[PRIVATE, "192.0.2.7"],
            text: text in cidr["10.0.0.0/8"],
            same: via == peer,
            one: peer == "10.0.0.1",
            peer,
        };
    }
}

fn texts(text: Option<&str>) -> TextsEmitOwned {
    matches::<Texts, _>([Line { text: text.map(str::to_owned), at: 0 }], |found| {
        found.emit().into_owned()
    })
    .remove(0)
}

#[test]
fn a_wildcard_fits_the_whole_text() {
    let fitting = ["a.exe", ".exe", "a\n.exe", "abc", "aéc", r"C:\Windows\Temp\xy"];
    assert!(fitting.iter().all(|text| texts(Some(text)).like));
    assert!(
        !["a.exe ", "A.EXE", "ac", "abcd", r"C:\Windows\x"]
            .iter()
            .any(|text| texts(Some(text)).like)
    );
    assert!(texts(Some("A.exe")).ilike && texts(Some("ÉÉ")).ilike && !texts(Some("É")).ilike);
}

#[test]
fn an_expression_is_found_in_the_text() {
    assert!(texts(Some("42")).matches && !texts(Some("4 2")).matches);
}

#[test]
fn case_and_spaces_can_be_put_aside() {
    assert!(texts(Some("BaSh")).shell && texts(Some("eXe")).has && !texts(Some("zsh")).shell);
    let changed = texts(Some(" Straße\t"));
    assert_eq!(
        (changed.upper.as_deref(), changed.trimmed.as_deref()),
        (Some(" STRASSE\t"), Some("Straße"))
    );
    assert!(texts(Some("abc")).listed && !texts(Some("abcd")).listed);
}

#[test]
fn no_test_holds_for_an_absent_text() {
    let TextsEmitOwned { like, ilike, matches, shell, has, upper, .. } = texts(None);
    assert!(!(like || ilike || matches || shell || has) && upper.is_none());
}

#[test]
fn an_address_lies_in_networks() {
    let read = |peer: &str, via: &str, text| {
        let socket = Socket { peer: peer.parse().unwrap(), via: via.parse().ok(), text };
        let found = matches::<Addresses, _>([socket], |found| found.emit().into_owned()).remove(0);
        assert_eq!(found.peer.to_string(), peer);
        [found.private, found.via, found.text, found.same, found.one]
    };
    assert_eq!(read("10.0.0.1", "::ffff:10.0.0.1", "10.255.255.255"), [true; 5]);
    assert_eq!(read("11.0.0.0", "", "ten"), [false; 5]);
    assert_eq!(read("9.255.255.255", "febf::1", "11.0.0.1"), [false, true, false, false, false]);
}
