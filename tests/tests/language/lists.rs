//! Fields that are lists.

use cep_runtime::cep;

use crate::matches;

struct Mail {
    to: Vec<Box<str>>,
    sizes: Option<[u16; 2]>,
}

cep! {
    event Exec { args: [str], ports: [u16], peers: [ip], at: i64 }
    event Sent = Mail { to: [str], sizes: [u16] }

    pattern Tests on Exec {
        time at;
        begin exec;
        emit {
            has: "-c" in args,
            len: len(args),
            like: args like "*.sh",
            local: peers in cidr["127.0.0.0/8"],
            low: any(ports, port => port < 1024),
            high: all(ports, port => port >= 1024),
            paired: any(ports, one => any(ports, other => other == one + 1)),
            args,
        };
    }
    pattern Shared on Exec {
        time at;
        begin one;
        next other where any(args, arg => arg in one.args);
        emit { ports: one.ports };
    }
    pattern Own on Sent { processing_time; begin mail where "ann" in to; emit { to, sizes }; }
}

fn exec(args: &[&str], ports: &[u16]) -> Exec {
    Exec {
        args: args.iter().map(|&arg| arg.into()).collect(),
        ports: ports.into(),
        peers: Vec::new(),
        at: 0,
    }
}

#[test]
fn a_test_holds_if_any_element_passes() {
    let full =
        Exec { peers: vec![[127, 0, 0, 1].into()], ..exec(&["-c", "a.sh"], &[2000, 80, 81]) };
    let read = |found: TestsMatch<'_>| {
        let it = found.emit();
        (
            it.len,
            it.args.to_vec().join(" "),
            [it.has, it.like, it.local, it.low, it.paired, !it.high],
        )
    };
    assert_eq!(
        matches::<Tests, _>([full, exec(&[], &[])], read),
        [(2, "-c a.sh".into(), [true; 6]), (0, String::new(), [false; 6])]
    );
}

#[test]
fn a_list_of_an_earlier_event_can_be_read() {
    let execs = [exec(&["a", "b"], &[1, 2]), exec(&["b"], &[3]), exec(&["c"], &[4])];
    assert_eq!(matches::<Shared, _>(execs, |found| found.emit().ports.to_vec()), [[1, 2]]);
}

#[test]
fn any_slice_of_ones_own_is_a_list() {
    let mail = |sizes| Mail { to: vec!["ann".into()], sizes };
    let found = matches::<Own, _>([mail(Some([1, 2])), mail(None)], |found| {
        found.emit().into_owned().sizes
    });
    assert_eq!(found, [vec![1, 2], vec![]]);
}
