//! SIGHUP with `--follow`.

use std::fs;
use std::thread;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::Folder;
use crate::service::{Service, scrape};

const EVENT: &str = "event E { k: u32, t: i64 }";
const PAIR: &str = "pattern Pair on E { key k; time t; within 1h; skip past_last; begin e{2}; }";
const EACH: &str = "pattern Each on E { time t; begin e; }";

struct Run {
    service: Service,
    folder: Folder,
}

impl Run {
    /// Comes back after the first match, which the folder has to give.
    fn start(folder: Folder, flags: &str) -> Self {
        let service = Service::start(folder.command(&format!("run r --follow {flags}")));
        service.next();
        Self { service, folder }
    }

    /// With a run of `Pair` open for the key 2.
    fn of_pairs(flags: &str) -> Self {
        let folder = Folder::new("").with("r/events.cep", EVENT).with("r/pair.cep", PAIR);
        Self::start(folder.with("log", "k,t,s\n2,0,a\n1,1,b\n1,2,c\n"), &format!("log {flags}"))
    }

    fn edit(&self, name: &str, text: &str) -> &Self {
        fs::write(self.folder.path(name), text).unwrap();
        self
    }

    /// What it has told, up to the verdict.
    fn reload(&self) -> String {
        self.service.send(Signal::SIGHUP).told("reloaded")
    }

    /// The pattern and the key of each output.
    fn outputs<const N: usize>(&self, rows: &str) -> [(String, Value); N] {
        self.folder.append("log", rows);
        std::array::from_fn(|_| self.service.next())
            .map(|it| (it["pattern"].as_str().unwrap().to_owned(), it["key"].clone()))
    }
}

fn pair(key: u32) -> (String, Value) {
    ("Pair".to_owned(), json!(key))
}

fn each() -> (String, Value) {
    ("Each".to_owned(), Value::Null)
}

#[test]
fn rules_are_added_and_removed_and_the_others_keep_their_runs() {
    let run = Run::of_pairs("--state s");
    assert!(run.edit("r/each.cep", EACH).reload().contains("2 patterns: 1 added, 0 changed"));
    assert_eq!(run.outputs("2,3,d\n3,4,e\n"), [each(), pair(2), each()]);
    fs::remove_file(run.folder.path("r/each.cep")).unwrap();
    assert!(run.reload().contains("1 removed"));
    assert_eq!(run.outputs("3,5,f\n"), [pair(3)]);
    run.service.send(Signal::SIGTERM).told("events: 6, matches: 3");
}

#[test]
fn a_pattern_that_feeds_another_can_be_renamed() {
    let source = PAIR.replace("e{2};", "e{2}; emit Paired { k };");
    let fed = "pattern Again on Paired { key k; within 1h; begin p{2}; }";
    let folder = Folder::new("").with("r/events.cep", EVENT).with("r/pair.cep", &source);
    let run = Run::start(folder.with("r/again.cep", fed).with("log", "k,t\n1,1\n1,2\n"), "log");
    let told = run.edit("r/pair.cep", &source.replace("Pair on", "Couple on")).reload();
    assert!(told.contains("1 added, 0 changed, 1 removed"), "{told}");
    assert_eq!(
        run.outputs("1,3\n1,4\n5,9\n"),
        ["Couple", "Again"].map(|it| (it.to_owned(), json!(1)))
    );
}

#[test]
fn a_mistake_leaves_the_old_rules_running() {
    let run = Run::of_pairs("--metrics 0");
    let address = run.service.address();
    for (text, cause) in [
        ("pattern Bad on E { time x; begin e; }", "bad.cep:1:25"),
        (PAIR, "has a pattern `Pair` too"),
        ("table s: set<u32>; pattern Bad on E { time t; begin e where k in s; }", "--table s=FILE"),
    ] {
        let told = run.edit("r/each.cep", EACH).edit("r/bad.cep", text).reload();
        assert!(told.contains(cause) && told.contains("the old rules go on"), "{told}");
    }
    let told =
        run.edit("r/bad.cep", "").edit("r/events.cep", &EVENT.replace("k:", "x: u8, k:")).reload();
    assert!(told.contains("log:1: there is no column `x`"), "{told}");
    assert_eq!(run.outputs("2,3,d\n"), [pair(2)]);
    scrape(&address, "cep_failed_reloads_total 4");
}

#[test]
fn runs_are_carried_over_an_edit_or_the_edit_is_refused() {
    let run = Run::of_pairs("");
    let told = run.edit("r/pair.cep", &PAIR.replace("key k", "key t")).reload();
    assert!(told.contains("`Pair`") && told.contains("the old rules go on"), "{told}");
    let edited = PAIR.replace("e{2};", "e{2}; emit { s };");
    run.edit("r/events.cep", &EVENT.replace("t: i64", "s: str, t: i64"))
        .edit("r/pair.cep", &edited);
    assert!(run.reload().contains("1 changed"));
    run.folder.append("log", "2,3,d\n");
    assert_eq!(run.service.next()["emit"], json!({"s": "d"}));
}

#[test]
fn tables_are_read_again_and_parameters_hold() {
    let rule = "table s: set<u32>;
        pattern Pair on E { param n: u32 = 0; key k; time t; begin e where k in s || k == n; }";
    let folder = Folder::new("").with("r/p.cep", format!("{EVENT} {rule}")).with("set", "1");
    let run = Run::start(folder.with("log", "k,t\n1,1\n"), "log --table s=set --param n=9");
    run.edit("set", "2").reload();
    assert_eq!(run.outputs("1,2\n2,3\n9,4\n"), [pair(2), pair(9)]);
}

#[test]
fn a_pipe_takes_new_rules_but_no_new_events() {
    let folder = Folder::new("").with("r/events.cep", EVENT).with("r/pair.cep", PAIR);
    let mut service = Service::start(folder.command("run r --follow"));
    service.write("k,t\n1,1\n1,2\n");
    service.next();
    let mut run = Run { service, folder };
    assert!(run.edit("r/each.cep", EACH).reload().contains("1 added"));
    assert!(run.edit("r/f.cep", "event F { f: i64 }").reload().contains("<stdin> is a pipe"));
    run.service.write("1,3\n");
    assert_eq!(run.service.next()["pattern"], "Each");
}

#[test]
fn no_row_is_lost_or_matched_twice_while_events_come_and_go_and_files_rotate() {
    const ROWS: usize = 4_000;
    const OTHER: &str = "event F { f: i64 } pattern Other on F { time f; begin e; }";
    let folder = Folder::new("").with("r/events.cep", EVENT).with("r/each.cep", EACH);
    let run = Run::start(folder.with("a", "k,t\n0,0\n").with("b", "k,t\n"), "a b");
    let folder = &run.folder;
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for k in 1..=ROWS {
                if k == ROWS / 2 {
                    fs::rename(folder.path("a"), folder.path("a.1")).unwrap();
                    folder.append("a", "k,t\n");
                }
                folder.append(["a", "b"][k % 2], format!("{k},0\n"));
                thread::sleep(std::time::Duration::from_micros(200));
            }
        });
        for text in [OTHER, ""].into_iter().cycle() {
            let told = run.edit("r/other.cep", text).reload();
            assert!(told.contains("note: reloaded"), "{told}");
            if writer.is_finished() {
                break;
            }
        }
    });
    let next = || run.service.next()["stages"]["e"][0]["k"].as_u64().unwrap() as usize;
    let mut taken = Vec::from_iter(std::iter::repeat_with(next).take(ROWS));
    taken.sort();
    assert!(taken.into_iter().eq(1..=ROWS));
    folder.append("b", "0,0\n");
    assert_eq!(next(), 0);
}
