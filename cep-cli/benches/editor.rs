//! How long `cep lsp` takes to answer, right after a keystroke, in a file of many rules.

use std::io::BufReader;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

const ROUNDS: usize = 9;
const EVENT: &str =
    "event Login { user: str, source: ip, status: u16, bytes: u64, at: timestamp }\n";
/// Of the name `user` in the first rule's `key`.
const CURSOR: [u32; 2] = [5, 9];

fn rule(number: usize) -> String {
    format!(
        r#"
/// Failures of the kind {number}, and then a success from elsewhere.
pattern Rule{number} on Login {{
    param least: u64 = {number};
    key user;
    time at;
    within 10m;
    skip past_last;
    window recent 1h where status >= 400;

    begin fails{{3}} where status == {number} && user like "svc-*" && bytes > least;
    next success where status < 300 && source != last(fails.source) && count(recent) > 5;

    emit {{ user, tries: count(fails), bytes: sum(fails.bytes) }};
}}
"#
    )
}

fn main() -> Result<()> {
    let (few, many) = (measure(200)?, measure(1_000)?);
    println!("| answer | 200 rules | 1,000 rules | ratio |\n| --- | --: | --: | --: |");
    for ((name, few), (_, many)) in few.into_iter().zip(many) {
        println!("| {name} | {few:.0?} | {many:.0?} | {:.1} |", many.div_duration_f64(few));
    }
    Ok(())
}

/// The median time from a change of the text to each answer.
fn measure(rules: usize) -> Result<Vec<(&'static str, Duration)>> {
    let folder = tempfile::tempdir()?;
    let uri = Url::from_file_path(folder.path().join("rules.cep")).ok().context("no address")?;
    let mut server = Command::new(env!("CARGO_BIN_EXE_cep"))
        .arg("lsp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut input, mut output) = (
        server.stdin.take().context("no pipe")?,
        BufReader::new(server.stdout.take().context("no pipe")?),
    );
    let note =
        |method: &str, params: Value| Message::from(Notification::new(method.into(), params));
    let request =
        |method: &str, params: Value| Message::from(Request::new(1.into(), method.into(), params));
    let mut exchange = |messages: Vec<Message>| -> Result<()> {
        let asks = matches!(messages.last(), Some(Message::Request(_)));
        messages.iter().try_for_each(|it| it.write(&mut input))?;
        loop {
            match Message::read(&mut output)?.context("the server has ended")? {
                Message::Response(it) => {
                    ensure!(it.result.is_some_and(|it| !it.is_null()), "no answer: {:?}", it.error);
                    return Ok(());
                }
                Message::Notification(it) => {
                    ensure!(it.params["diagnostics"] == json!([]), "{}", it.params)
                }
                Message::Request(_) => {}
            }
            if !asks {
                return Ok(());
            }
        }
    };

    let text = EVENT.to_owned() + &String::from_iter((0..rules).map(rule));
    let opened =
        json!({ "textDocument": { "uri": uri, "languageId": "cep", "version": 0, "text": text } });
    exchange(vec![request("initialize", json!({ "capabilities": {} }))])?;
    exchange(vec![note("initialized", json!({})), note("textDocument/didOpen", opened)])?;
    let (position, start) = (
        json!({ "line": CURSOR[0], "character": CURSOR[1] }),
        json!({ "line": 1, "character": 0 }),
    );
    let keystroke = json!({
        "textDocument": { "uri": uri, "version": 1 },
        "contentChanges": [{ "range": { "start": start, "end": start }, "text": " " }],
    });
    let params = json!({
        "textDocument": { "uri": uri },
        "position": position,
        "range": { "start": position, "end": position },
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
        "options": { "tabSize": 4, "insertSpaces": true },
        "newName": "account",
    });
    let mut medians = Vec::new();
    for name in [
        "diagnostics",
        "completion",
        "hover",
        "codeAction",
        "definition",
        "references",
        "rename",
        "formatting",
        "semanticTokens/full",
    ] {
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            let question = (name != "diagnostics")
                .then(|| request(&format!("textDocument/{name}"), params.clone()));
            // The server is idle again before the next keystroke.
            std::thread::sleep(Duration::from_millis(rules as u64 / 4));
            let start = Instant::now();
            exchange(
                [note("textDocument/didChange", keystroke.clone())]
                    .into_iter()
                    .chain(question)
                    .collect(),
            )?;
            times.push(start.elapsed());
        }
        times.sort();
        medians.push((name, times[ROUNDS / 2]));
    }
    server.kill()?;
    server.wait()?;
    Ok(medians)
}
