//! The words of `cep explain`, for each kind of reason.

use crate::{Folder, LOGINS, Outcome};

/// `events` is as `a1@0 b2@3`, with times in seconds. `a`, `b` and `x` are conditions on the letter.
fn explain(body: &str, events: &str) -> Outcome {
    let folder = Folder::new(&format!(
        "event E {{ kind: char, v: i32, t: i64 }}
         pattern P on E {{
             time t in seconds; let a = kind == 'a'; let b = kind == 'b'; let x = kind == 'x'; {body}
         }}"
    ));
    let row = |word: &str| format!("{},{}\n", &word[..1], word[1..].replace('@', ","));
    folder.piped(
        "explain p.cep --no-header --finish",
        String::from_iter(events.split_whitespace().map(row)),
    )
}

#[test]
fn with_no_match_it_leads_with_the_nearest_run() {
    let body = "within 9s; begin s where a; followed_by u where b && v > s.v; next w where x;";
    assert_eq!(
        explain(body, "a5@0 b3@1 b7@2 b1@3").text(),
        "\
P: no match in 4 events. Run 1 came nearest.
    it took `s` #1, `u` #3
    at #4 (<stdin>:4), run 1 ends: its wait for `next w` closes: `kind == 'x'` is false (kind = 'b'), and `next` allows no event between

#1 1970-01-01T00:00:00Z  <stdin>:1  kind='a' v=5 t=0
    run 1 starts, and takes it as `s`

#2 1970-01-01T00:00:01Z  <stdin>:2  kind='b' v=3 t=1
    run 1 still waits for `followed_by u`: `v > s.v` is false (v = 3, s.v = 5)
    no run starts at `begin s`: `kind == 'a'` is false (kind = 'b')

#3 1970-01-01T00:00:02Z  <stdin>:3  kind='b' v=7 t=2
    run 1 takes it as `u`
    no run starts at `begin s`: `kind == 'a'` is false (kind = 'b')

#4 1970-01-01T00:00:03Z  <stdin>:4  kind='b' v=1 t=3
    run 1 ends: its wait for `next w` closes: `kind == 'x'` is false (kind = 'b'), and `next` allows no event between
    no run starts at `begin s`: `kind == 'a'` is false (kind = 'b')
"
    );
    explain(body, "b1@0").prints("no match in 1 event. No run started.\n    at #1");
}

#[test]
fn links_and_branches() {
    explain("begin s{2} consecutive where a;", "a1@0 b1@1")
        .prints("`consecutive` allows no event between");
    explain("begin s where a; followed_by_any u where b;", "a1@0 a1@0 x1@1 b1@2")
        .prints("P: 2 matches in 4 events.")
        .prints("runs 1, 2 still wait for `followed_by_any u`")
        .prints("run 3 branches off run 1, and takes it as `u`\n    run 3 matches: `s` #1, `u` #4")
        .prints(
            "end of input\n    run 1 ends: the input ends while it waits for `followed_by_any u`",
        );
}

#[test]
fn negations() {
    explain("begin s where a; not_next n where x; followed_by u where b;", "a1@0 x1@1")
        .prints("run 1 ends: `not_next n` forbids the event: `kind == 'x'` is true (kind = 'x')");
    let absence = "begin s where a; not_followed_by n within 5s where x;";
    explain(absence, "a1@0 x1@1").prints("run 1 ends: `not_followed_by n` forbids the event");
    explain(absence, "a1@0 b1@1")
        .prints("still waits for the end of `not_followed_by n`: the event is not forbidden, as `kind == 'x'` is false")
        .prints("time reaches 1970-01-01T00:00:05Z\n    run 1 matches: `s` #1");
}

#[test]
fn until_and_greedy() {
    explain("begin s+ where a until v == 9; followed_by u where b;", "a1@0 a9@1")
        .prints("run 1 stops waiting for another `s`: the `until` of `s` holds: `v == 9` is true (v = 9)")
        .prints("no run starts at `begin s`: the `until` of `s` holds");
    explain("begin s{1,2} greedy where a; followed_by u;", "a1@0 a1@1 a1@2")
        .prints("its wait for `followed_by u` closes: the event fits the greedy stage `s`");
    explain("begin s where b; next u+ greedy where a;", "b1@0 a1@1 a1@2")
        .prints("end of input\n    run 1 matches: `s` #1, `u` #2 #3");
}

#[test]
fn deadlines() {
    explain("within 5s; begin s where a; followed_by u where b;", "a1@0 b1@5").prints(
        "time reaches 1970-01-01T00:00:05Z\n    run 1 times out: `within 5s` has passed since its \
         first event, while it waited for `followed_by u`",
    );
    explain("within 9s; begin s+ gap 2s where a; followed_by u within 4s where b;", "a1@0")
        .prints("00:02Z\n    run 1 stops waiting for another `s`: `gap 2s` has passed")
        .prints("00:04Z\n    run 1 times out: `within 4s` has passed since the run's last event");
    explain("begin s where a; followed_by u{2} starts_within 3s where b;", "a1@0")
        .prints("times out: `starts_within 3s` has passed");
}

#[test]
fn skip_strategies_and_held_matches() {
    let body = "skip past_last; begin s where a; followed_by u where b && v == s.v;";
    explain(body, "a1@0 a2@1 a3@2 b2@3 b1@4")
        .prints("run 2 completes, and its match is held")
        .prints("run 3 is dropped by `skip past_last`, after the match of run 1")
        .prints("the held match of run 2 is dropped by `skip past_last`");
    explain(body, "a1@0 a2@1 b2@3").prints(
        "end of input\n    run 1 ends: the input ends while it waits for `followed_by u`\n    \
         run 2 matches: `s` #2, `u` #3",
    );
}

#[test]
fn late_events_and_limits() {
    let folder = Folder::new(LOGINS);
    folder
        .piped("explain p.cep --no-header --key 7", "8,ok,9\n7,fail,1")
        .prints("1 event was late")
        .prints("<stdin>:2  user=7 status=\"fail\" at=1\n    no run sees it, as it is late");
    folder
        .piped("explain p.cep --no-header --key 7 --max-runs 1 --drop", "7,fail,1\n8,fail,2")
        .prints("run 1 is given up: the limit on runs was reached");
}

#[test]
fn the_key_is_read_by_its_types() {
    let folder = Folder::new(
        "event E { n: i8, s: str, t: i64 }
         pattern Two on E { key n, s; time t; begin e; } pattern None on E { time t; begin e; }",
    )
    .with("in.csv", "n,s,t\n-1,a,0\n-1,\"b,c\",1\n");
    let explain = |flags: &str| folder.cep(&format!("explain p.cep in.csv {flags}"));
    explain("--pattern Two --key -1 --key b,c")
        .prints("Two for n=-1 s=\"b,c\": 1 match in 1 event.");
    explain("--pattern Two --key=-1,a").prints("Two for n=-1 s=\"a\": 1 match");
    explain("--pattern None").prints("None: 2 matches");
    explain("").fails("choose one of `Two`, `None` with --pattern");
    explain("--pattern Two").fails("choose one with --key N --key S");
    explain("--pattern None --key 1").fails("leave out --key");
    explain("--pattern Two --key x,a").fails("--key for `n`: cannot read \"x\"");
    explain("--pattern Two --key 2,a")
        .fails("no event has n=2 s=\"a\"; the first keys are n=-1 s=\"a\"");
}

#[test]
fn the_page_stands_alone_and_keeps_text_as_text() {
    let folder =
        Folder::new(LOGINS).with("in.csv", "user,status,at\n7,fail,1\n7,</title><script>&,2");
    let outcome = folder.cep("explain p.cep in.csv --key 7 --html");
    let page = outcome.prints("<svg").prints("&lt;/title&gt;&lt;script&gt;&amp;").text();
    assert!(["<script", "src=", "://", "url("].iter().all(|part| !page.contains(part)));
    assert_eq!(folder.cep("explain p.cep in.csv --key 7 --html out.html").text(), "");
    assert_eq!(std::fs::read_to_string(folder.0.path().join("out.html")).unwrap(), page);
    assert_eq!(folder.cep("explain p.cep --key 7 --html in.csv").code, Some(2));
}

#[test]
fn the_page_of_a_long_story_shows_the_part_with_the_match() {
    let rows =
        (0..5_000).map(|at| format!("7,{},{at}\n", if at / 2 == 1_200 { "fail" } else { "ok" }));
    Folder::new(LOGINS)
        .piped("explain p.cep --no-header --key 7 --html", String::from_iter(rows))
        .prints("This page has steps 2391 to 4390 of 5000")
        .prints("<li class=\"match\">run 1 matches");
}

#[test]
fn rivals_close_together() {
    let body = "within 9s; begin s+ where a; followed_by any_of ( u where b; w where x; ); next z;";
    explain(body, "a0@0 x0@1").prints(
        "run 1 stops waiting for `followed_by u`: `kind == 'b'` is false (kind = 'x'), and the event fits its rival `w`",
    );
}

#[test]
fn the_nearest_run_of_an_all_of_has_the_most_members() {
    let body =
        "within 9s; begin all_of ( s where a; u where b; y where v == 7; w where x; ) consecutive;";
    explain(body, "x0@0 c0@1 b0@2 a0@3 c0@4")
        .prints("it took `u` #3, `s` #4")
        .prints("and `consecutive` allows no event between");
}

#[test]
fn unless_and_having_give_their_reasons() {
    let body = "within 9s; unless x; begin s+ where a && !(v in s.v); having distinct(s.v) > if v > 1 { 2 } else { 5 };";
    (explain(body, "a1@0 a2@1 a1@2 x0@3"))
        .prints("completes, but `having` refuses it: `distinct(s.v) > (if v > 1 { 2 } else { 5 })` is false (distinct(s.v) = 2, v = 2)")
        .prints("`!(v in s.v)` is false (v = 1, s.v = [1, 2])")
        .prints("ends: the pattern's `unless` holds: `kind == 'x'` is true (kind = 'x')");
}

#[test]
fn a_limit_that_is_a_parameter_shows_its_value() {
    let body = "param w: duration = 2s; within w; begin s where a; followed_by u where b;";
    explain(body, "a0@0").prints("`within w` (2s) has passed");
}

#[test]
fn a_let_keeps_its_name_and_only_needed_parentheses_stay() {
    let body = "let rise = v - s.v; let each = s.v * 2; begin s; next u where rise * rise - (t - 1) + 2 > sum(each) * (v + 1);";
    explain(body, "a5@0 a3@1").prints(
        "`rise * rise - (t - 1) + 2 > sum(each) * (v + 1)` is false (rise = -2, t = 1, sum(each) = 10, v = 3)",
    );
}
