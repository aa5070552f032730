//! Runs each program as a user does, on its sample and on variants of it.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{fs, io};

struct Program {
    path: &'static str,
    sample: &'static str,
    prints: &'static str,
}

const LOGINS: Program = Program {
    path: env!("CARGO_BIN_EXE_failed_logins"),
    sample: include_str!("../data/logins.csv"),
    prints: "\
2026-03-02T09:00:06Z user 103 failed twice, from 198.51.100.7 and 203.0.113.9
2026-03-02T09:00:32Z user 105 failed twice, from 203.0.113.50 and 203.0.113.51
events: 12, matches: 2, timeouts: 3, late: 0, dropped: 0, rejected: 0
",
};

const ORDERS: Program = Program {
    path: env!("CARGO_BIN_EXE_unpaid_orders"),
    sample: include_str!("../data/orders.csv"),
    prints: "\
2026-03-02T09:01:35Z order 5001 was paid after 95 s
2026-03-02T09:06:44Z order 5004 was paid after 4 s
2026-03-02T09:14:00Z order 5003 was paid after 720 s
2026-03-02T09:15:30Z order 5002 was NOT paid in time
2026-03-02T09:35:00Z order 5005 was NOT paid in time
events: 10, matches: 3, timeouts: 2, late: 0, dropped: 0, rejected: 0
",
};

const PRICES: Program = Program {
    path: env!("CARGO_BIN_EXE_price_rebound"),
    sample: include_str!("../data/prices.csv"),
    prints: "\
2026-03-02T09:37:00Z ACME fell from 20.75 to 19.85, rose on 5200 shares: 7 bars
2026-03-02T09:39:00Z BOLT fell from 8.05 to 7.7, rose on 2700 shares: 7 bars
events: 20, matches: 2, timeouts: 1, late: 0, dropped: 0, rejected: 0
",
};

const TEMPERATURES: Program = Program {
    path: env!("CARGO_BIN_EXE_cold_machine"),
    sample: include_str!("../data/temperatures.csv"),
    prints: "\
late, not matched: Reading { timestamp: 2026-03-02T08:45:00Z, value: 42.0 }
2026-03-02T08:20:00Z cold for 6 readings, down to 41.3
events: 15, matches: 1, timeouts: 0, late: 1, dropped: 0, rejected: 0
",
};

const RACKS: Program = Program {
    path: env!("CARGO_BIN_EXE_rack_alert"),
    sample: include_str!("../cookbook/rack_alert.csv"),
    prints: "\
2026-03-02T09:00:30Z warning: rack 1 is at 36.5 degrees
2026-03-02T09:00:30Z warning: rack 2 is at 37.5 degrees
2026-03-02T09:01:30Z warning: rack 1 is at 40.5 degrees
2026-03-02T09:01:30Z ALERT: rack 1 went from 36.5 to 40.5 degrees
2026-03-02T09:01:30Z warning: rack 2 is at 37.5 degrees
events: 8, matches: 5, timeouts: 0, late: 0, dropped: 0, rejected: 0
",
};

const ALL: [Program; 5] = [LOGINS, ORDERS, PRICES, TEMPERATURES, RACKS];

impl Program {
    fn run(&self, arguments: &[&str]) -> Output {
        Command::new(self.path).args(arguments).output().unwrap()
    }

    /// Runs it on a file called `in.csv`, in a folder of the current test's own.
    fn run_on(&self, contents: impl AsRef<[u8]>) -> Output {
        let test = std::thread::current().name().unwrap().to_owned();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs").join(test);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("in.csv"), contents).unwrap();
        Command::new(self.path).arg("in.csv").current_dir(folder).output().unwrap()
    }
}

#[track_caller]
fn printed(output: Output) -> String {
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn error(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1));
    let message = String::from_utf8(output.stderr).unwrap();
    message.strip_prefix("Error: ").unwrap().trim_end().to_owned()
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn each_runs_on_its_sample() {
    for program in ALL {
        assert_eq!(printed(program.run(&[])), program.prints);
    }
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    for program in ALL {
        let sample = program.sample;
        let (header, rows) = sample.split_once('\n').unwrap();
        let variants = [
            sample.to_owned(),
            rows.to_owned(),
            rows.trim_end().to_owned(),
            format!("\u{FEFF}{sample}"),
            format!("\u{FEFF}{rows}"),
            format!("{}\n{rows}", header.to_uppercase()),
            sample.replace(',', ";"),
            rows.replace(',', "\t"),
            format!("my {header}\n{rows}"),
            each_line(sample, |line| format!("{line}\r")),
            each_line(sample, |line| format!("\n  \n,,,\n{line}")),
            each_line(sample, |line| format!(" {} ", line.replace(',', " , "))),
            each_line(sample, |line| format!("\"{}\"", line.replace(',', "\",\""))),
            each_line(sample, |line| format!("{line},,")),
            each_line(sample, |line| format!("note,{line}")),
            each_line(sample, |line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        ];
        for variant in variants {
            assert_eq!(printed(program.run_on(&variant)), program.prints, "on {variant:?}");
        }
    }
}

#[test]
fn words_may_be_in_any_case() {
    assert_eq!(printed(LOGINS.run_on(LOGINS.sample.to_uppercase())), LOGINS.prints);
    assert_eq!(printed(PRICES.run_on(PRICES.sample.replacen("ACME", "Acme", 3))), PRICES.prints);
}

#[test]
fn an_offset_counts() {
    let shifted = TEMPERATURES.sample.replace("2026-03-02 08:20:00", "2026-03-02T10:20:00+02:00");
    assert_eq!(printed(TEMPERATURES.run_on(shifted)), TEMPERATURES.prints);
}

#[test]
fn a_file_without_events_gives_the_summary() {
    for contents in ["", "user,ip,status,at\n"] {
        assert_eq!(
            printed(LOGINS.run_on(contents)),
            "events: 0, matches: 0, timeouts: 0, late: 0, dropped: 0, rejected: 0\n"
        );
    }
}

#[test]
fn a_bad_cell_is_named_with_its_place() {
    let cases = [
        (LOGINS, "x,a,fail,5", "column 1 (user): expected a whole number such as 1250", "x"),
        (LOGINS, "7,,fail,5", "column 2 (ip): expected text", ""),
        (LOGINS, "7,a,failed,5", "column 3 (status): expected success or fail", "failed"),
        (
            ORDERS,
            "7,pay,,1772442000000",
            "column 4 (at): expected Unix time in seconds, such as 1772442000",
            "1772442000000",
        ),
        (
            PRICES,
            "A,20260302093,1,1,1,1,1",
            "column 2 (at): expected a time as YYYYMMDDhhmm",
            "20260302093",
        ),
        (
            PRICES,
            "A.,202603020930,1,1,1,1,1",
            "column 1 (ticker): expected a symbol such as ACME or BRK.B",
            "A.",
        ),
        (
            TEMPERATURES,
            "2026-03-02;48,5",
            "column 2 (value): expected a number such as 12.5",
            "48,5",
        ),
        (TEMPERATURES, "2026-03-02,NaN", "column 2 (value): expected a number such as 12.5", "NaN"),
        (
            TEMPERATURES,
            "03/02/2026,1",
            "column 1 (timestamp): expected a time such as 2026-03-02 09:00:00",
            "03/02/2026",
        ),
    ];
    for (program, row, expected, found) in cases {
        let message = format!("in.csv, line 1, {expected} but found {found:?}");
        assert_eq!(error(program.run_on(row)), message);
    }
    assert_eq!(
        error(LOGINS.run_on(b"7,caf\xE9,fail,5")),
        "in.csv, line 1, column 2 (ip): expected UTF-8 but found \"caf\u{FFFD}\""
    );
}

#[test]
fn blank_lines_and_crlf_count_as_an_editor_counts_them() {
    for start in ["user,ip,status,at\r\n\r\n7,a,fail,5\r\n\r\n", "\n\n\n\n", "\u{FEFF}\n\n\n\n"] {
        let message = error(LOGINS.run_on(format!("{start}7,a,fail,soon\r\n")));
        assert!(message.starts_with("in.csv, line 5, column 4"), "{message}");
    }
}

#[test]
fn other_columns_are_refused() {
    let rows =
        ["2026-03-02|48.5", "2026-03-02,48,5", "timestamp;value;value", "value,time", "Readings"];
    for row in rows {
        assert_eq!(
            error(TEMPERATURES.run_on(row)),
            format!("in.csv, line 1: expected the columns timestamp,value but found {row:?}")
        );
    }
}

#[test]
fn wrong_arguments_are_explained() {
    assert!(error(LOGINS.run(&["missing.csv"])).starts_with("missing.csv: "));
    assert!(error(LOGINS.run(&["a.csv", "b.csv"])).starts_with("give one CSV file"));
    assert!(printed(LOGINS.run(&["--help"])).contains("user,ip,status,at"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let output = Command::new(LOGINS.path).stdout(writer).stderr(Stdio::piped()).output();
    assert_eq!(printed(output.unwrap()), "");
}
