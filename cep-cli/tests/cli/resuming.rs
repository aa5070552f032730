//! What `--state` remembers of files.

use std::fs;

use serde_json::json;

use crate::{Folder, IN_TIME, LOGINS, gzip};

#[test]
fn the_same_file_again_adds_nothing_and_a_grown_one_goes_on() {
    for [first, second] in [
        ["user,status,at\n7,fail,1\n", "7,fail,2\n"],
        [
            "{\"user\":7,\"status\":\"fail\",\"at\":1}\n",
            "{\"user\":7,\"status\":\"fail\",\"at\":2}\n",
        ],
    ] {
        let folder = Folder::new(LOGINS).with("log", first);
        let run = || folder.run("log --state s", "");
        assert_eq!(run().tells("events: 1,").text(), "");
        assert_eq!(run().tells("events: 0,").tells("log had been read up to line").text(), "");
        folder.append("log", second);
        assert_eq!(run().tells("events: 1,").each("/emit/took"), json!([1]));
        assert_eq!(run().text(), "");
    }
}

#[test]
fn a_file_is_known_after_it_is_renamed_and_packed() {
    let folder = Folder::new(IN_TIME).with("log", "t,s\n1,a\n");
    folder.run("log --state s", "").text();
    let folder = folder.with("log.1.gz", gzip("t,s\n1,a\n2,b\n")).with("log", "t,s\n3,c\n4,d\n");
    assert_eq!(folder.run("log log.1.gz --state s", "").field("s"), json!(["b", "c", "d"]));
    assert_eq!(folder.run("log log.1.gz --state s", "").text(), "");
}

#[test]
fn a_row_that_is_still_being_written_is_read_once_and_whole() {
    let folder = Folder::new(IN_TIME).with("log", "t,s\n1,a\n2");
    assert_eq!(
        folder.run("log --state s", "").tells("left for a later run").field("s"),
        json!(["a"])
    );
    assert_eq!(folder.append("log", "0,b\n").run("log --state s", "").field("t"), json!([20]));
}

#[test]
fn a_file_without_a_last_line_end_is_read_whole_and_once() {
    let folder = Folder::new(IN_TIME).with("log", "t,s\n1,a\n2,b");
    assert_eq!(folder.run("log --state s", "").field("s"), json!(["a", "b"]));
    assert_eq!(folder.run("log --state s", "").text(), "");
    assert_eq!(folder.append("log", "\n3,c").run("log --state s", "").field("s"), json!(["c"]));
}

#[test]
fn what_is_added_to_a_file_is_sorted() {
    let folder = Folder::new(IN_TIME).with("log", "t,s\n2,b\n1,a\n");
    assert_eq!(folder.run("log --state s", "").field("s"), json!(["a", "b"]));
    assert_eq!(
        folder.append("log", "4,d\n3,c\n").run("log --state s", "").field("s"),
        json!(["c", "d"])
    );
}

#[test]
fn a_run_goes_on_from_a_bad_row_once_that_is_mended() {
    let folder = Folder::new(IN_TIME).with("log", "t,s\n1,a\nx,b\n3,c\n");
    let stopped = folder.run("log --state s", "");
    assert_eq!(stopped.fails("log:3:").tells("saved to s").out.lines().count(), 1);
    assert_eq!(folder.run("log --state s", "").fails("log:3:").out, "");
    let mended = folder.with("log", "t,s\n1,a\n2,b\n3,c\n");
    assert_eq!(mended.run("log --state s", "").field("s"), json!(["b", "c"]));
}

#[test]
fn the_draft_that_a_killed_run_left_is_removed() {
    let folder = Folder::new(IN_TIME).with("s.cep-draft", "half");
    folder.run("--state s", "t,s\n1,a\n").text();
    let files = fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().file_name());
    let mut files = Vec::from_iter(files);
    files.sort();
    assert_eq!(files, ["p.cep", "s", "s.lock", "stdin"]);
}

/// The file was saved after the row `7,fail,1`, and describes its pattern.
#[test]
fn a_state_of_version_2_goes_on_after_an_edit() {
    let folder =
        Folder::new(&LOGINS.replace("10s", "20s")).with("s", include_bytes!("../version_2.state"));
    let folder = folder.with("log", "user,status,at\n7,fail,16\n");
    assert_eq!(folder.run("log --state s", "").each("/emit"), json!([{"user": 7, "took": 15}]));
}

/// The file was saved by the first release, after the row `7,fail,1`.
#[test]
fn a_state_of_version_1_goes_on() {
    let folder = Folder::new(LOGINS).with("s", include_bytes!("../version_1.state"));
    let folder = folder.with("log", "user,status,at\n7,fail,4\n");
    assert_eq!(folder.run("log --state s", "").each("/emit"), json!([{"user": 7, "took": 3}]));
    assert_eq!(folder.run("log --state s", "").text(), "");
}
