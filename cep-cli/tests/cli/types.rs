//! Addresses, and the user's own types.

use serde_json::json;

use crate::Folder;

#[test]
fn an_address_is_read_in_its_usual_spellings() {
    let input =
        "n,a\n1,10.0.0.1\n1, 10.0.0.2 \n1,::ffff:10.0.0.3\n1,[2001:DB8::1]\n1,fe80::1%eth0\n1,-\n";
    assert_eq!(
        Folder::echo("n: u8, a: ip?").run("", input).field("a"),
        json!(["10.0.0.1", "10.0.0.2", "10.0.0.3", "2001:db8::1", "fe80::1", null])
    );
    for (text, why) in [
        ("10.0.0.1:80", "it has a port"),
        ("10.0.0.0/8", "it is a network"),
        ("010.0.0.1", "not an IPv4 or IPv6 address"),
        ("localhost", "not an IPv4 or IPv6 address"),
    ] {
        Folder::echo("a: ip").run("", format!("a\n{text}")).fails(why).tells(":2: column 1");
    }
}

const SPEND: &str = "type Id = uuid::Uuid; type Money = rust_decimal::Decimal: Ord + Add;
    event Pay { t: i64, id: Id, amount: Money }
    pattern P on Pay { key id; time t; begin pays{2}; emit { total: sum(pays.amount) }; }";

#[test]
fn own_types_are_texts_and_exact_numbers() {
    let folder = Folder::new(SPEND);
    let input =
        r#"{"t": 1, "id": 7, "amount": 12345678901234567.1} {"t": 2, "id": "7", "amount": "0.20"}"#;
    folder.run("", input).prints(r#""key":"7""#).prints(r#""total":12345678901234567.3}"#);
    let input = "t;id;amount\n1;a;1.000,10\n2;a;0,2\n";
    folder.run("--decimal-comma --format table", input).prints("total=1000.3");
    folder.piped("explain p.cep --key a --decimal-comma", input).prints("1 match in 2 events");
    folder.run("", input).fails("give --decimal-comma");
    folder.run("", "t,id,amount\n1,a,1e-19").fails("or 18 after it");
    folder.run("", "t,id,amount\n1,a,inf").fails("it is not a plain number");
}

#[test]
fn params_may_be_addresses_and_counts() {
    let folder = Folder::new(
        r#"event E { t: i64, a: ip }
           pattern P on E { param n: u16 = 3; param own: ip = "::1"; time t; begin e{n} where a != own; }"#,
    );
    let input = "t,a\n1,::1\n2,::1\n3,::2\n";
    assert_eq!(folder.run("", input).lines().len(), 0);
    assert_eq!(folder.run("--param n=2 --param own=::2", input).lines().len(), 1);
    folder.run("--param n=0", input).fails("the count `n` has to be from 1");
    folder.cep("graph p.cep --format dot").prints("if fewer than n × e");
    folder.run("--param n=2 --state s", input).text();
    folder.run("--param n=2 --state s", "t,a\n4,::2\n").prints("match");
}
